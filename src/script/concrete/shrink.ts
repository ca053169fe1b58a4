import { abs } from "../algebra/integers.ts";
import type { Program } from "../syntax/program.ts";
import type { Run } from "./run.ts";
import type { Scenario, Value } from "./scenario.ts";

/**
 * Makes the inputs of a run as small as the budget of replays allows.
 * `replay` gives the run of a scenario if that run still shows what the first one did.
 */
export function shrink(
  program: Program,
  run: Run,
  replay: (scenario: Scenario) => Run | undefined,
  budget: number,
): Run {
  const smallest = program.inputs.map(({ type, lo }): Value => (type === "integer" ? 0n : new Uint8Array(Number(lo))));
  const current = (index: number): Value => run.scenario.inputs[index]!;

  function attempt(change: (value: Value, index: number) => Value): boolean {
    const smaller = budget-- > 0 ? replay({ ...run.scenario, inputs: run.scenario.inputs.map(change) }) : undefined;
    if (smaller !== undefined) run = smaller;
    return smaller !== undefined;
  }

  function clear(indices: readonly number[]): void {
    const chosen = new Set(indices);
    if (budget <= 0 || attempt((value, index) => (chosen.has(index) ? smallest[index]! : value)) || indices.length < 2)
      return;
    clear(indices.slice(indices.length >> 1));
    clear(indices.slice(0, indices.length >> 1));
  }

  /** Bisects, which finds the least size if every larger one fails too, and a small one otherwise. */
  function reduce(index: number, least: bigint, size: bigint, ofSize: (size: bigint) => Value): void {
    for (let [low, high] = [least, size]; high - low > 1n && budget > 0;) {
      const middle = low === least ? least + 1n : (low + high) / 2n;
      if (attempt((value, at) => (at === index ? ofSize(middle) : value))) high = middle;
      else low = middle;
    }
  }

  // Long byte strings are keys and digests, which are easier to tell apart if they stay as they are.
  const indices = [...program.inputs.keys()].filter(
    (index) => current(index) !== 0n && program.inputs[index]!.lo < 16n,
  );
  if (indices.length > 0) clear(indices);
  for (const index of indices) {
    const value = current(index);
    if (typeof value === "bigint") reduce(index, 0n, abs(value), (size) => (value < 0n ? -size : size));
    else reduce(index, program.inputs[index]!.lo, BigInt(value.length), (size) => value.slice(0, Number(size)));
  }
  return run;
}
