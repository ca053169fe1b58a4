import type { Solver } from "../../smt/solver.ts";
import type { Interval } from "../algebra/integers.ts";
import { not } from "../algebra/linear.ts";
import { Store, valueOf, type Term } from "../algebra/term.ts";
import { toUnsigned } from "../bitcoin/bytes.ts";
import { isAbort, type Failure } from "../bitcoin/failures.ts";
import { DIGEST_BYTES } from "../bitcoin/hashes.ts";
import type { RuleSet } from "../bitcoin/rules.ts";
import { asGivingUp, GaveUp, OUT_OF_TIME, unlessGivingUp, type Deadline } from "../limits.ts";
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

/** Whether some input breaks a check, or aborts the script at a step. */
type Question = { readonly goal: Term; readonly facts: number } & (
  { readonly step: Check; readonly failure?: undefined } | { readonly step: Step; readonly failure: Failure }
);

const STEPS_BETWEEN_REPORTS = 4096;

// One hard question must not starve the rest. Each gets a short turn when it arises, and a long one after the last step.
const FIRST_TURN = { shareOfTimeout: 0.1, leastMs: 4000 };
/** After so many first turns have run out, the other questions wait for their long ones. */
const MOST_WASTED_TURNS = 2;
const SHARE_FOR_LONG_TURNS = 0.9;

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

  /** Why execution did not reach the end, if it did not. */
  stopped: string | undefined;
  readonly #job: Job;
  readonly #leading: ReadonlySet<Check>;
  /** The preconditions that stand after an assertion. They cannot help that assertion, but they do excuse aborts. */
  #late: Term[] = [];
  /** Why each question that was tried is still open. */
  readonly #open = new Map<Question, string>();
  readonly #abandoned = new Map<Check, string>();
  #wastedTurns = 0;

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
        if (exposure instanceof GaveUp) this.#abandoned.set(step, exposure.message);
        else await this.#settleCheck(step, exposure!);
      }
    } catch (cause) {
      this.stopped = asGivingUp(cause).message;
    }
    await this.#giveLongTurns();
  }

  /** Why each check that was tried is neither proved nor refuted. */
  openChecks(): Map<Check, string> {
    const open = [...this.#open].flatMap(([{ step, failure }, reason]) => (failure ? [] : [[step, reason] as const]));
    return new Map([...this.#abandoned, ...open]);
  }

  /** The first step at which each kind of abort is neither ruled out nor shown. */
  openAborts(): Map<Failure, { readonly step: Step; readonly reason: string }> {
    const open = [...this.#open].sort(([a], [b]) => b.step.start - a.step.start);
    return new Map(
      open.flatMap(([{ step, failure }, reason]) =>
        failure && !this.#job.runs.aborts.has(failure) ? [[failure, { step, reason }] as const] : [],
      ),
    );
  }

  /** Looks for a run that meets the goal and the first so many facts. */
  decide(goal: Term, shows: Shows, facts = this.facts.length): Promise<Decision> {
    return this.#decide(goal, shows, facts, [], this.#job.deadline.remainingMs / 2);
  }

  async #decide(goal: Term, shows: Shows, facts: number, more: readonly Term[], solverMs: number): Promise<Decision> {
    const conditions =
      valueOf(goal) === 0n ? [] : [...this.facts.slice(0, facts).map(({ condition }) => condition), ...more];
    try {
      return await this.decider.decide(goal, conditions, this.#job.runs.replay(shows), solverMs);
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

  #isAnswered({ step, failure }: Question): boolean {
    const { runs } = this.#job;
    return failure === undefined ? runs.broken.has(step) : runs.aborts.has(failure);
  }

  /** Whether it is proved that no permitted input does what the question asks about. */
  async #ask(question: Question, solverMs: number): Promise<boolean> {
    this.#open.delete(question);
    if (this.#isAnswered(question)) return false;
    const { goal, facts, step, failure } = question;
    const shows = failure === undefined ? breaks(step) : abortsWith(failure);
    const decision = await this.#decide(goal, shows, facts, step.kind === "assert" ? [] : this.#late, solverMs);
    if (decision.kind === "unknown") this.#open.set(question, decision.reason);
    if (decision.kind === "impossible" && failure === undefined) this.proved.add(step);
    return decision.kind === "impossible";
  }

  async #giveFirstTurn(question: Question): Promise<boolean> {
    const turnMs = Math.max(FIRST_TURN.leastMs, FIRST_TURN.shareOfTimeout * this.#job.deadline.totalMs);
    const isProved = await this.#ask(question, this.#wastedTurns < MOST_WASTED_TURNS ? turnMs : 0);
    if (this.#open.get(question) === OUT_OF_TIME) this.#wastedTurns++;
    return isProved;
  }

  /** Assertions come first. Once one of them fails, the verdict is known and nobody should have to wait for the rest. */
  async #giveLongTurns(): Promise<void> {
    const { deadline, runs, progress } = this.#job;
    const waiting = [...this.#open.keys()].filter((question) => this.#open.get(question) === OUT_OF_TIME);
    waiting.sort((a, b) => Number(b.step.kind === "assert") - Number(a.step.kind === "assert"));
    const reserveMs = (1 - SHARE_FOR_LONG_TURNS) * deadline.remainingMs;
    for (const question of waiting) {
      const leftMs = deadline.remainingMs - reserveMs;
      if (leftMs <= 0 || runs.hasBroken("assert")) return;
      progress(`a longer try at line ${lineOf(question.step)}`);
      await this.#ask(question, question === waiting.at(-1) ? leftMs : leftMs / 2);
    }
  }

  async #settleHazard({ failure, condition }: Hazard, step: Step): Promise<void> {
    if (failure === TOO_DEEP) {
      if ((await this.decide(condition, () => true)).kind === "impossible") return;
      throw new GaveUp("the spender chooses how deep into the witness OP_PICK or OP_ROLL reaches");
    }
    if (this.#job.program.role === "gadget" && isAbort(failure)) {
      const question = { goal: condition, facts: this.facts.length, step, failure };
      // Big scripts repeat one hazard thousands of times.
      if (this.#wastedTurns >= MOST_WASTED_TURNS) this.#open.set(question, OUT_OF_TIME);
      else if ((await this.#giveFirstTurn(question)) && this.#late.length === 0) return;
    }
    this.#learn({ condition: not(condition), step, failure });
  }

  async #settleCheck(check: Check, exposure: Exposure): Promise<void> {
    const facts = this.facts.length;
    this.visits.set(check, { ...exposure, facts });
    if (valueOf(exposure.violated) === undefined) this.#job.progress(`${check.label}, line ${lineOf(check)}`);
    const wantsProof = check.kind === "assert" || check.condition.reads !== "inputs";
    // The hints that follow a false one are hard, since they hold only on what is left of the inputs, and tell little.
    const isMoot = check.kind === "assume" && valueOf(exposure.violated) !== 0n && this.#job.runs.hasBroken("assume");
    if (isMoot) this.#abandoned.set(check, "it was not tried, since another assumption excludes permitted inputs");
    const isProved =
      wantsProof && !isMoot && (await this.#giveFirstTurn({ goal: exposure.violated, facts, step: check }));
    if (check.kind === "assume" && (!isProved || this.#late.length > 0)) {
      this.#learn({ condition: not(exposure.violated), step: check });
    }
    if (isProved || check.kind === "assume") this.executor.adopt(check);
  }
}
