import type { Solver } from "../../smt/solver.ts";
import type { Interval } from "../algebra/integers.ts";
import { not } from "../algebra/linear.ts";
import { Store, valueOf, type Term } from "../algebra/term.ts";
import { toUnsigned } from "../bitcoin/bytes.ts";
import { isAbort, type Failure } from "../bitcoin/failures.ts";
import { DIGEST_BYTES } from "../bitcoin/hashes.ts";
import type { RuleSet } from "../bitcoin/rules.ts";
import { asGivingUp, GaveUp, unlessGivingUp, type Deadline } from "../limits.ts";
import { Decider, type Decision } from "../prover/decider.ts";
import { Executor, type Exposure } from "../symbolic/executor.ts";
import { TOO_DEEP, type Hazard } from "../symbolic/path.ts";
import { leadingPreconditions, tighten } from "../symbolic/preconditions.ts";
import { World } from "../symbolic/world.ts";
import { isCheck, lineOf, type Check, type Program, type Step } from "../syntax/program.ts";
import { abortsWith, breaks, type Runs, type Shows } from "./runs.ts";

export interface Job {
  readonly program: Program;
  readonly set: RuleSet;
  readonly solver: Solver;
  readonly deadline: Deadline;
  readonly runs: Runs;
  readonly progress: (message: string) => void;
}

/** A condition that every input meets which gets past the step. */
export interface Fact {
  readonly condition: Term;
  readonly step: Step;
  /** What befalls the other inputs, unless an assumption excludes them. */
  readonly failure?: Failure;
}

/** The exposure of a check, and how many facts were known when it was reached. */
export interface Visit extends Exposure {
  readonly facts: number;
}

const STEPS_BETWEEN_REPORTS = 4096;

function possibleDigests({ steps, strings }: Program): bigint[] {
  const sizes = new Set<number>(Object.values(DIGEST_BYTES));
  const pushed = steps.flatMap((step) =>
    step.kind === "instruction" && step.instruction.name === "PUSH" ? [step.instruction.data] : [],
  );
  return [...pushed, ...strings].filter(({ length }) => sizes.has(length)).map(toUnsigned);
}

/** Executes a program symbolically, and settles each check and each hazard as it comes. */
export class Proof {
  readonly world: World;
  readonly executor: Executor;
  readonly decider: Decider;
  readonly facts: Fact[] = [];
  readonly visits = new Map<Check, Visit>();
  readonly proved = new Set<Check>();
  /** Why each check or kind of abort that was tried is still open. */
  readonly openChecks = new Map<Check, string>();
  readonly openAborts = new Map<Failure, { readonly step: Step; readonly reason: string }>();
  /** Why execution did not reach the end, if it did not. */
  stopped: string | undefined;
  readonly #job: Job;
  readonly #leading: ReadonlySet<Check>;
  /** The preconditions that stand after an assertion. They cannot help that assertion, but they do excuse aborts. */
  #late: Term[] = [];

  constructor(job: Job, ranges: readonly Interval[]) {
    this.#job = job;
    this.world = new World(job.program, job.set, ranges, new Store(() => job.deadline.check()));
    this.executor = new Executor(this.world);
    this.decider = new Decider(this.world, job.solver, job.deadline, possibleDigests(job.program));
    this.#leading = new Set(leadingPreconditions(job.program));
  }

  async run(): Promise<void> {
    const { program, deadline, progress } = this.#job;
    const { executor } = this;
    try {
      this.#assumePreconditions();
      for (let index = 0; index < program.steps.length; index++) {
        const step = program.steps[index]!;
        if (index % STEPS_BETWEEN_REPORTS === 0) progress(`step ${index + 1} of ${program.steps.length}`);
        if (index % 16 === 0) deadline.check();
        const exposure =
          step.kind === "assert" ? unlessGivingUp(() => executor.execute(step, index)) : executor.execute(step, index);
        if (executor.hazards.length > 0)
          for (const hazard of executor.hazards.splice(0)) await this.#settleHazard(hazard, step);
        if (!isCheck(step) || this.#leading.has(step)) continue;
        if (exposure instanceof GaveUp) this.openChecks.set(step, exposure.message);
        else await this.#settleCheck(step, exposure!);
      }
    } catch (cause) {
      this.stopped = asGivingUp(cause).message;
    }
  }

  /** Looks for a run that meets the goal and the first so many facts. */
  async decide(goal: Term, shows: Shows, facts = this.facts.length, more: readonly Term[] = []): Promise<Decision> {
    const conditions =
      valueOf(goal) === 0n ? [] : [...this.facts.slice(0, facts).map(({ condition }) => condition), ...more];
    try {
      return await this.decider.decide(goal, conditions, this.#job.runs.replay(shows));
    } catch (cause) {
      return { kind: "unknown", reason: asGivingUp(cause).message };
    }
  }

  #assumePreconditions(): void {
    const { translator } = this.executor;
    for (const step of this.#leading) this.#learn({ condition: translator.integer(step.condition), step });
    const late = this.#job.program.preconditions.filter((check) => !this.#leading.has(check));
    tighten([...this.#leading], translator);
    this.#late = late.map(({ condition }) => translator.integer(condition));
  }

  #learn(fact: Fact): void {
    if (valueOf(fact.condition) !== 1n) this.facts.push(fact);
  }

  async #settleHazard({ failure, condition }: Hazard, step: Step): Promise<void> {
    const { program, runs } = this.#job;
    if (failure === TOO_DEEP) {
      if ((await this.decide(condition, () => true)).kind === "impossible") return;
      throw new GaveUp("the spender chooses how deep into the witness OP_PICK or OP_ROLL reaches");
    }
    if (program.role === "gadget" && isAbort(failure) && !runs.aborts.has(failure) && !this.openAborts.has(failure)) {
      const decision = await this.decide(condition, abortsWith(failure), this.facts.length, this.#late);
      if (decision.kind === "impossible" && this.#late.length === 0) return;
      if (decision.kind === "unknown") this.openAborts.set(failure, { step, reason: decision.reason });
    }
    this.#learn({ condition: not(condition), step, failure });
  }

  async #settleCheck(check: Check, exposure: Exposure): Promise<void> {
    const { runs, progress } = this.#job;
    this.visits.set(check, { ...exposure, facts: this.facts.length });
    const wantsProof = check.kind === "assert" || check.condition.reads !== "inputs";
    if (wantsProof && !runs.broken.has(check)) {
      if (valueOf(exposure.violated) === undefined) progress(`${check.label}, line ${lineOf(check)}`);
      const decision = await this.decide(exposure.violated, breaks(check));
      if (decision.kind === "impossible") this.proved.add(check);
      if (decision.kind === "unknown") this.openChecks.set(check, decision.reason);
    }
    const isProved = this.proved.has(check);
    if (check.kind === "assume" && !isProved) this.#learn({ condition: not(exposure.violated), step: check });
    if (isProved || check.kind === "assume") this.executor.adopt(check);
  }
}
