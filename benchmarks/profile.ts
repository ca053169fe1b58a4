import { getBytes } from "ethers";
import { Chain, type Provider } from "../src/gas/chain.ts";
import type { LoadedScenario } from "../src/gas/loaded-scenario.ts";
import { subjectOf, type Build } from "../src/gas/measure.ts";
import { record } from "../src/gas/record.ts";
import { wovenAction } from "../src/gas/replay.ts";
import type { Mode } from "../src/gas/report.ts";
import type { Round, Step } from "../src/gas/step.ts";
import { signed } from "../src/gas/print/numbers.ts";
import type { Table } from "../src/gas/print/tables.ts";
import { add, tallyOf, type Tally, type TraceStep } from "./opcodes.ts";

/** What one call of the woven contract spends beyond the original, by kind of opcode. */
export interface CallProfile {
  readonly label: string;
  readonly extra: Tally;
}

async function lastTrace(provider: Provider): Promise<TraceStep[]> {
  const block = await provider.request({ method: "eth_getBlockByNumber", params: ["latest", false] });
  const options = { disableMemory: true, disableStack: true, disableStorage: true };
  const params = [(block as { transactions: string[] }).transactions[0], options];
  return ((await provider.request({ method: "debug_traceTransaction", params })) as { structLogs: TraceStep[] })
    .structLogs;
}

export async function profile(
  loaded: LoadedScenario,
  build: Build,
  provider: Provider,
  mode: Mode,
  round: Round,
): Promise<CallProfile[]> {
  const chain = await Chain.open(provider);
  const subject = await subjectOf(loaded, build);
  const steps = await record(chain, loaded, subject.original, build.artifactOf);
  const calls = new Map<Step, Tally>();
  for (const sign of [-1, 1]) {
    await chain.isolated(async () => {
      for (const step of steps) {
        const action = sign < 0 ? step.action : wovenAction(step, subject, mode);
        const { gas } = await chain.perform(action);
        if (step.phase !== round || action.kind !== "send") continue;
        if (sign < 0) calls.set(step, new Map());
        for (const [row, spent] of tallyOf(await lastTrace(provider), getBytes(action.data), gas)) {
          add(calls.get(step)!, row, sign * spent.count, sign * spent.gas);
        }
      }
    });
  }
  return [...calls].map(([{ label }, extra]) => ({ label, extra }));
}

export function totalOf(calls: readonly CallProfile[]): Tally {
  const total: Tally = new Map();
  for (const [row, { count, gas }] of calls.flatMap(({ extra }) => [...extra])) add(total, row, count, gas);
  return total;
}

export function gasIn(tally: Tally): number {
  return [...tally.values()].reduce((sum, { gas }) => sum + gas, 0);
}

/** A column of extra gas for each call, and the dearest row first. */
export function profileTable(calls: readonly CallProfile[]): Table {
  const total = totalOf(calls);
  const shown = (gas = 0): string => (gas === 0 ? "" : signed(gas));
  const rows = [...total]
    .filter(([row]) => calls.some(({ extra }) => extra.get(row)?.gas))
    .sort(([, one], [, other]) => other.gas - one.gas);
  return {
    head: ["Opcode", "Count", "Gas", ...calls.map(({ label }) => label)],
    rows: rows.map(([row, { count, gas }]) => [
      row,
      shown(count),
      shown(gas),
      ...calls.map(({ extra }) => shown(extra.get(row)?.gas)),
    ]),
    foot: ["Total", "", signed(gasIn(total)), ...calls.map(({ extra }) => signed(gasIn(extra)))],
  };
}
