import type { Solver } from "../../smt/solver.ts";
import { cone, evaluator, exhaust } from "../algebra/evaluate.ts";
import { conjuncts } from "../algebra/logic.ts";
import { all } from "../algebra/operations.ts";
import { keyOf, sameTerm, valueOf, type Atom, type Term } from "../algebra/term.ts";
import type { Run } from "../concrete/run.ts";
import type { Scenario } from "../concrete/scenario.ts";
import { Deadline, OUT_OF_TIME } from "../limits.ts";
import type { World } from "../symbolic/world.ts";
import { axiomsFor, correction, inconsistencies, type Application } from "./axioms.ts";
import { applicationId, idleValue, realValue, type Candidate } from "./candidate.ts";
import { encode, isNonlinear, visibleAtoms, widthFor, type Theory } from "./encode.ts";
import { probe } from "./probe.ts";
import { realise } from "./realise.ts";
import { search } from "./search.ts";

export type Decision =
  | { readonly kind: "impossible" }
  | { readonly kind: "found"; readonly run: Run }
  | { readonly kind: "unknown"; readonly reason: string };

/** Gives the concrete run of a scenario, if it shows what the question asks for. */
export type Replay = (scenario: Scenario) => Run | undefined;

type Solved = Exclude<Decision, { kind: "found" }> | { readonly kind: "model"; readonly model: Map<Atom, bigint> };

const IMPOSSIBLE = { kind: "impossible" } as const;
const TIMED_OUT = { kind: "unknown", reason: OUT_OF_TIME } as const;
const SOLVER_EXCUSES = { timeout: OUT_OF_TIME, "gave-up": "the solver gave up", crashed: "the solver crashed" };
const MOST_CORRECTIONS = 12;
/** Beyond this, bit-blasting is no use as a second attempt. */
const WIDEST_RETRY = 140;
const SHORT_TURN_MS = 2500;
/** About what it costs to load the solver. */
const MOST_EXHAUSTIVE_STEPS = 3_000_000;
const MOST_PROBING_STEPS = 1_000_000;

/** The facts that share variables with the goal, directly or through each other. */
function relevantFacts(goal: Term, facts: readonly Term[]): Term[] {
  const variablesOf = (term: Term): Atom[] => cone([term]).filter(({ kind }) => kind === "variable");
  const linked = new Set(variablesOf(goal));
  const waiting = new Map(facts.flatMap(conjuncts).map((fact) => [fact, variablesOf(fact)]));
  const relevant: Term[] = [];
  for (let before = -1; before < relevant.length;) {
    before = relevant.length;
    for (const [fact, variables] of waiting) {
      if (!variables.some((variable) => linked.has(variable))) continue;
      for (const variable of variables) linked.add(variable);
      waiting.delete(fact);
      relevant.push(fact);
    }
  }
  return relevant;
}

function interpret(model: ReadonlyMap<Atom, bigint>): { candidate: Candidate; applications: Application[] } {
  const variables = new Map([...model].filter(([{ kind }]) => kind === "variable"));
  const evaluate = evaluator((atom, operands) => {
    if (atom.kind === "apply") return model.get(atom) ?? realValue(atom, operands);
    if (!variables.has(atom)) variables.set(atom, idleValue(atom));
    return variables.get(atom)!;
  });
  const applications = [...model]
    .filter(([{ kind }]) => kind === "apply")
    .map(([atom, value]) => ({ atom, value, operands: atom.operands.map(evaluate) }));
  const claims = new Map(applications.map(({ atom, operands, value }) => [applicationId(atom, operands), value]));
  return { candidate: { variables, claims }, applications };
}

/** Decides whether some scenario meets a goal: by the normal form, then by splitting cases, then by a solver. */
export class Decider {
  solverQueries = 0;
  readonly #world: World;
  readonly #solver: Solver;
  readonly #deadline: Deadline;
  readonly #literals: readonly bigint[];
  /** Queries that had no model, with their names numbered afresh, since big scripts repeat one gadget many times. */
  readonly #refuted = new Set<string>();
  readonly #impossibleAlone = new Map<string, boolean>();

  /** `literals` are the values in the file that could be digests. */
  constructor(world: World, solver: Solver, deadline: Deadline, literals: readonly bigint[]) {
    this.#world = world;
    this.#solver = solver;
    this.#deadline = deadline;
    this.#literals = literals;
  }

  async decide(goal: Term, facts: readonly Term[], replay: Replay, solverMs: number): Promise<Decision> {
    if (valueOf(goal) === 0n) return IMPOSSIBLE;
    if (this.#deadline.remainingMs <= 0) return TIMED_OUT;
    if (facts.length > 0 && this.#isImpossibleAlone(goal)) return IMPOSSIBLE;

    const world = this.#world;
    const formula = all([goal, ...facts]);
    // Facts about other inputs would only distract the search.
    const core = all([goal, ...relevantFacts(goal, facts)]);
    if (core.sum !== formula.sum && this.#isImpossibleAlone(core)) return IMPOSSIBLE;

    const literals = new Set(this.#literals);
    for (const { digest } of world.knownDigests.values()) literals.delete(digest.constant);
    const confirm = (candidate: Candidate): Run | undefined => replay(realise(world, formula, candidate, literals));
    const searched = search(world.store, formula, confirm);
    if (searched.kind !== "unknown")
      return searched.kind === "found" ? { kind: "found", run: searched.found } : IMPOSSIBLE;

    const point = exhaust(core, MOST_EXHAUSTIVE_STEPS);
    if (point === "none") return IMPOSSIBLE;
    const run = point === "too many" ? undefined : confirm({ variables: point, claims: new Map() });
    if (run !== undefined) return { kind: "found", run };
    const probed = probe(formula, MOST_PROBING_STEPS, confirm);
    if (probed !== undefined) return { kind: "found", run: probed };

    const turn = new Deadline(Math.min(solverMs, this.#deadline.remainingMs));
    if (point === "too many" && core.sum !== formula.sum) {
      const solved = await this.#solve([core], turn);
      if (solved.kind !== "model") return solved;
    }
    return this.#solveAndConfirm(formula, confirm, turn);
  }

  #isImpossibleAlone(goal: Term): boolean {
    const key = keyOf(goal);
    if (!this.#impossibleAlone.has(key)) {
      this.#impossibleAlone.set(key, search(this.#world.store, goal, () => true).kind === "impossible");
    }
    return this.#impossibleAlone.get(key)!;
  }

  async #solveAndConfirm(
    formula: Term,
    confirm: (candidate: Candidate) => Run | undefined,
    turn: Deadline,
  ): Promise<Decision> {
    const conditions = [formula];
    for (let corrected = 0; corrected < MOST_CORRECTIONS;) {
      const solved = await this.#solve(conditions, turn);
      if (solved.kind !== "model") return solved;
      const { candidate, applications } = interpret(solved.model);
      const run = confirm(candidate);
      if (run !== undefined) return { kind: "found", run };
      const clashes = inconsistencies(applications);
      const lemmas =
        clashes.length > 0 ? clashes : applications.flatMap((application) => correction(application) ?? []);
      const news = lemmas.filter((lemma) => !conditions.some((known) => sameTerm(known, lemma)));
      if (news.length === 0) break;
      if (clashes.length === 0) corrected++;
      conditions.push(...news);
    }
    return {
      kind: "unknown",
      reason: "the solver's examples do not replay, as when they need a hash with chosen bits",
    };
  }

  /** Either theory may be the one that is quick, so where both will do, each gets a short turn before a long one. */
  async #solve(given: readonly Term[], turn: Deadline): Promise<Solved> {
    const conditions = [...given, ...axiomsFor(this.#world, given)];
    if (this.#solver.name === "bitwuzla") return this.#solveIn("bit-vectors", conditions, turn.remainingMs);
    if (widthFor(conditions) > WIDEST_RETRY) return this.#solveIn("integers", conditions, turn.remainingMs);
    const theories: Theory[] = ["integers", "bit-vectors"];
    if (visibleAtoms(conditions).some(isNonlinear)) theories.reverse();
    let solved: Solved = TIMED_OUT;
    for (const isShort of turn.remainingMs > 4 * SHORT_TURN_MS ? [true, false] : [false]) {
      const timeoutMs = isShort ? SHORT_TURN_MS : turn.remainingMs / theories.length;
      for (const theory of theories) {
        if (solved.kind === "unknown") solved = await this.#solveIn(theory, conditions, timeoutMs);
      }
    }
    return solved;
  }

  async #solveIn(theory: Theory, conditions: readonly Term[], timeoutMs: number): Promise<Solved> {
    const { text, free, decode } = encode(conditions, theory);
    const numbers = new Map<string, number>();
    const shape = text.replace(/\b([nb])(\d+)/g, (_, sort: string, id: string) => {
      if (!numbers.has(id)) numbers.set(id, numbers.size);
      return sort + numbers.get(id)!;
    });
    if (this.#refuted.has(shape)) return IMPOSSIBLE;
    if (timeoutMs <= 0) return TIMED_OUT;

    this.solverQueries++;
    const answer = await this.#solver.check({ text, variables: [...free.keys()], timeoutMs });
    if (answer.status === "unknown") return { kind: "unknown", reason: SOLVER_EXCUSES[answer.reason] };
    if (answer.status === "sat") {
      return {
        kind: "model",
        model: new Map([...free].map(([name, atom]) => [atom, decode(answer.model.get(name)!)])),
      };
    }
    this.#refuted.add(shape);
    return IMPOSSIBLE;
  }
}
