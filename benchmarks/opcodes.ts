/** A step of `debug_traceTransaction`. */
export interface TraceStep {
  readonly op: string;
  readonly gas: number;
  readonly gasCost: number;
  readonly depth: number;
}

export type Tally = Map<string, { count: number; gas: number }>;

const BASE_FEE = 21_000;
const CALLS = /^(?:CALL|CALLCODE|DELEGATECALL|STATICCALL|CREATE2?)$/;

export function add(tally: Tally, row: string, count: number, gas: number): void {
  const before = tally.get(row) ?? { count: 0, gas: 0 };
  tally.set(row, { count: before.count + count, gas: before.gas + gas });
}

/** A call's `gasCost` includes what it forwards, so its own price is what is gone afterwards, less the callee's steps. */
function ownCosts(steps: readonly TraceStep[]): number[] {
  const costs = steps.map(({ gasCost }) => gasCost);
  for (let index = steps.length - 1; index >= 0; index--) {
    const { op, depth, gas } = steps[index]!;
    if (!CALLS.test(op)) continue;
    let [next, inside] = [index + 1, 0];
    for (; steps[next]!.depth > depth; next++) inside += costs[next]!;
    costs[index] = gas - steps[next]!.gas - inside;
  }
  return costs;
}

/** The steps that compare the selector: solc emits `DUP1 PUSH4 EQ|GT PUSH JUMPI` for each comparison. */
function dispatchSteps(steps: readonly TraceStep[]): Set<number> {
  const found = new Set<number>();
  for (let index = 0; index + 4 < steps.length; index++) {
    const window = steps.slice(index, index + 5).map(({ op }) => op);
    if (!/^(?:DUP1 PUSH[34]|PUSH[34] DUP2) (?:EQ|GT) PUSH\d JUMPI$/.test(window.join(" "))) continue;
    for (let offset = 0; offset < window.length; offset++) found.add(index + offset);
  }
  return found;
}

function rowOf(op: string, cost: number): string {
  if (op === "SLOAD") return cost > 100 ? "SLOAD, cold" : "SLOAD, warm";
  if (op === "SSTORE") return `SSTORE at ${cost}`;
  return op.replace(/^(PUSH|DUP|SWAP)\d+$/, "$1");
}

/** Where a transaction's gas went. The rows add up to `gasUsed`. */
export function tallyOf(steps: readonly TraceStep[], data: Uint8Array, gasUsed: number): Tally {
  const tally: Tally = new Map();
  const dispatch = dispatchSteps(steps);
  for (const [index, cost] of ownCosts(steps).entries()) {
    add(tally, dispatch.has(index) ? "selector dispatch" : rowOf(steps[index]!.op, cost), 1, cost);
  }
  add(
    tally,
    "base fee and calldata",
    0,
    data.reduce((sum, byte) => sum + (byte === 0 ? 4 : 16), BASE_FEE),
  );
  add(
    tally,
    "refunds",
    0,
    [...tally.values()].reduce((rest, { gas }) => rest - gas, gasUsed),
  );
  return tally;
}
