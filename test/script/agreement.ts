import { isDeepStrictEqual } from "node:util";
import type { RuleSet } from "../../src/script/bitcoin/rules.ts";
import { runProgram } from "../../src/script/concrete/run.ts";
import type { Scenario } from "../../src/script/concrete/scenario.ts";
import { evaluatorIn } from "../../src/script/prover/realise.ts";
import { Executor } from "../../src/script/symbolic/executor.ts";
import { itemValue, type Item } from "../../src/script/symbolic/items.ts";
import { TOO_DEEP } from "../../src/script/symbolic/path.ts";
import { World } from "../../src/script/symbolic/world.ts";
import { isCheck, type Program } from "../../src/script/syntax/program.ts";

/**
 * Executes a program symbolically once. The function returned evaluates the resulting terms on a scenario, and
 * says how that differs from a concrete run, if it does: in where the script stops, in a check, or in the stacks.
 */
export function comparer(program: Program, set: RuleSet): (scenario: Scenario) => string | undefined {
  const world = new World(program, set, program.inputs);
  const executor = new Executor(world);
  const events = program.steps.map((step, index) => {
    const exposure = executor.execute(step, index);
    return { step, exposure, hazards: executor.hazards.splice(0) };
  });

  return (scenario) => {
    const run = runProgram(program, set, scenario);
    const evaluate = evaluatorIn(world, scenario);
    const stop = run.ending.kind === "completed" ? undefined : run.ending;
    for (const { step, exposure, hazards } of events) {
      const failure = hazards.find(({ condition }) => evaluate(condition) === 1n)?.failure;
      if (failure === TOO_DEEP) return undefined;
      const expected = stop?.step === step && stop.kind === "failed" ? stop.failure : undefined;
      if (failure !== expected) return `at offset ${step.start}: symbolic ${failure}, concrete ${expected}`;
      if (failure === undefined && isCheck(step)) {
        const holds = evaluate(exposure!.reached) === 1n ? evaluate(exposure!.violated) === 0n : undefined;
        if (holds !== run.checks.get(step)) return `${step.label} at offset ${step.start}: symbolic ${holds}`;
      }
      if (stop?.step === step) return undefined;
    }
    const taken = executor.paths.filter(({ condition }) => evaluate(condition) === 1n);
    if (taken.length !== 1) return `${taken.length} paths are taken`;
    const { stack, altstack, drawn } = taken[0]!;
    const values = (items: readonly Item[]): Uint8Array[] => items.map((item) => itemValue(item, evaluate));
    const missing = Math.max(0, drawn - scenario.witness.length);
    const whole = [...scenario.witness.slice(drawn).reverse(), ...values(stack.slice(missing))];
    return isDeepStrictEqual([whole, values(altstack)], [run.stack, run.altstack]) ? undefined : "the stacks differ";
  };
}
