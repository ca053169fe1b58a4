import type { Interval } from "../algebra/integers.ts";
import { isAbort, type Failure } from "../bitcoin/failures.ts";
import type { RuleSet } from "../bitcoin/rules.ts";
import { runProgram, type Run } from "../concrete/run.ts";
import { sample } from "../concrete/samples.ts";
import type { Scenario } from "../concrete/scenario.ts";
import { shrink } from "../concrete/shrink.ts";
import type { Deadline } from "../limits.ts";
import type { Replay } from "../prover/decider.ts";
import type { Check, Program } from "../syntax/program.ts";

export type Shows = (run: Run) => boolean;

// In steps of the concrete interpreter.
const SAMPLING_BUDGET = 60_000;
const SHRINKING_BUDGET = 150_000;
const FEWEST_SAMPLES = 3;
const MOST_SAMPLES = 24;

export const completes: Shows = ({ ending }) => ending.kind === "completed";

/** An assertion must hold whatever is assumed after it. An assumption need hold only on permitted inputs. */
export function breaks(check: Check): Shows {
  return ({ checks, permitted }) => checks.get(check) === false && (permitted || check.kind === "assert");
}

export function abortsWith(failure: Failure): Shows {
  return ({ ending, permitted }) => permitted && ending.kind === "failed" && ending.failure === failure;
}

/** What concrete runs of one program have shown. Nothing is reported as a counterexample unless it is in here. */
export class Runs {
  readonly broken = new Map<Check, Run>();
  readonly satisfied = new Set<Check>();
  readonly aborts = new Map<Failure, Run>();
  first: Run | undefined;
  completed: Run | undefined;
  readonly #program: Program;
  readonly #set: RuleSet;
  readonly #deadline: Deadline;
  /** What a run costs, counting the specification by its length. */
  readonly #cost: number;
  #shrinkingLeft = 3 * SHRINKING_BUDGET;

  constructor(program: Program, set: RuleSet, deadline: Deadline) {
    this.#program = program;
    this.#set = set;
    this.#deadline = deadline;
    this.#cost = Math.max(program.steps.length, program.source.text.length / 20, program.inputs.length);
  }

  hasBroken(kind: Check["kind"]): boolean {
    return [...this.broken.keys()].some(
      (check) => check.kind === kind && (kind === "assert" || check.condition.reads !== "inputs"),
    );
  }

  /** Runs scenarios, learns what it can from each, and passes on those that show something. */
  replay(shows: Shows): Replay {
    return (scenario) => {
      const run = this.#learnFrom(scenario);
      return shows(run) ? run : undefined;
    };
  }

  trySamples(ranges: readonly Interval[]): void {
    const affordable = Math.max(FEWEST_SAMPLES, Math.min(MOST_SAMPLES, SAMPLING_BUDGET / this.#cost));
    const count = this.#program.inputs.length === 0 || this.#program.role === "lock" ? 1 : affordable;
    for (let round = 0; round < count && (round === 0 || this.#deadline.remainingMs > 0); round++) {
      this.#learnFrom(sample(this.#program, ranges, round));
    }
  }

  /** The first few examples of a file get most of the effort. */
  shrink(run: Run, shows: Shows): Run {
    const replay: Replay = (scenario) => {
      this.#shrinkingLeft -= this.#cost;
      const smaller = runProgram(this.#program, this.#set, scenario);
      return shows(smaller) && (smaller.permitted || !run.permitted) ? smaller : undefined;
    };
    return shrink(this.#program, run, replay, Math.floor(Math.min(SHRINKING_BUDGET, this.#shrinkingLeft) / this.#cost));
  }

  #learnFrom(scenario: Scenario): Run {
    const run = runProgram(this.#program, this.#set, scenario);
    const { ending, checks, permitted } = run;
    this.first ??= run;
    for (const [check, holds] of checks) {
      if (holds) this.satisfied.add(check);
      else if (!this.broken.has(check) && breaks(check)(run)) this.broken.set(check, run);
    }
    if (ending.kind === "completed") this.completed ??= run;
    // A witness that makes a lock abort merely fails to spend it.
    const isFault = ending.kind === "failed" && permitted && isAbort(ending.failure) && this.#program.role === "gadget";
    if (isFault && !this.aborts.has(ending.failure)) this.aborts.set(ending.failure, run);
    return run;
  }
}
