import type { Solver } from "../../smt/solver.ts";
import { cone, evaluator } from "../algebra/evaluate.ts";
import { conjuncts } from "../algebra/logic.ts";
import { all } from "../algebra/operations.ts";
import { keyOf, valueOf, type Atom, type Term } from "../algebra/term.ts";
import type { Run } from "../concrete/run.ts";
import type { Scenario } from "../concrete/scenario.ts";
import { OUT_OF_TIME, type Deadline } from "../limits.ts";
import type { World } from "../symbolic/world.ts";
import { axiomsFor, correction } from "./axioms.ts";
import { applicationId, type Candidate } from "./candidate.ts";
import { encode, widthFor, type Theory } from "./encode.ts";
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
const SOLVER_EXCUSES = { timeout: OUT_OF_TIME, "gave-up": "the solver gave up", crashed: "the solver crashed" };
const MOST_CORRECTIONS = 12;
/** Beyond this, bit-blasting is no use as a second attempt. */
const WIDEST_RETRY = 140;
/** One hard question must leave time for the others. */
const SHARE_OF_TIME = 0.4;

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

  async decide(goal: Term, facts: readonly Term[], replay: Replay): Promise<Decision> {
    if (valueOf(goal) === 0n) return IMPOSSIBLE;
    if (this.#deadline.remainingMs <= 0) return { kind: "unknown", reason: OUT_OF_TIME };
    if (facts.length > 0 && this.#isImpossibleAlone(goal)) return IMPOSSIBLE;

    const world = this.#world;
    const formula = all([goal, ...facts]);
    const literals = new Set(this.#literals);
    for (const { digest } of world.knownDigests.values()) literals.delete(digest.constant);
    const confirm = (candidate: Candidate): Run | undefined => replay(realise(world, formula, candidate, literals));
    const searched = search(world.store, formula, confirm);
    if (searched.kind !== "unknown")
      return searched.kind === "found" ? { kind: "found", run: searched.found } : IMPOSSIBLE;

    const core = all([goal, ...relevantFacts(goal, facts)]);
    if (core.sum !== formula.sum && valueOf(core) === undefined) {
      const solved = await this.#solve([core, ...axiomsFor(world, core)]);
      if (solved.kind !== "model") return solved;
    }
    return this.#solveAndConfirm([formula, ...axiomsFor(world, formula)], confirm);
  }

  #isImpossibleAlone(goal: Term): boolean {
    const key = keyOf(goal);
    if (!this.#impossibleAlone.has(key)) {
      this.#impossibleAlone.set(key, search(this.#world.store, goal, () => true).kind === "impossible");
    }
    return this.#impossibleAlone.get(key)!;
  }

  async #solveAndConfirm(conditions: Term[], confirm: (candidate: Candidate) => Run | undefined): Promise<Decision> {
    for (let round = 0; round < MOST_CORRECTIONS; round++) {
      const solved = await this.#solve(conditions);
      if (solved.kind !== "model") return solved;
      const { model } = solved;
      const evaluate = evaluator((atom) => model.get(atom)!);
      const applications = [...model]
        .filter(([{ kind }]) => kind === "apply")
        .map(([atom, value]) => ({ atom, value, operands: atom.operands.map(evaluate) }));
      const claims = new Map(applications.map(({ atom, operands, value }) => [applicationId(atom, operands), value]));
      const run = confirm({ variables: new Map([...model].filter(([{ kind }]) => kind === "variable")), claims });
      if (run !== undefined) return { kind: "found", run };
      const corrections = applications.flatMap(({ atom, operands, value }) => correction(atom, operands, value) ?? []);
      if (corrections.length === 0) break;
      conditions.push(...corrections);
    }
    return {
      kind: "unknown",
      reason: "the solver's examples do not replay, as when they need a hash with chosen bits",
    };
  }

  async #solve(conditions: readonly Term[]): Promise<Solved> {
    if (this.#solver.name === "bitwuzla") return this.#solveIn("bit-vectors", conditions);
    const solved = await this.#solveIn("integers", conditions);
    return solved.kind === "unknown" && widthFor(conditions) <= WIDEST_RETRY
      ? this.#solveIn("bit-vectors", conditions)
      : solved;
  }

  async #solveIn(theory: Theory, conditions: readonly Term[]): Promise<Solved> {
    const { text, free, decode } = encode(conditions, theory);
    const numbers = new Map<string, number>();
    const shape = text.replace(/\b([nb])(\d+)/g, (_, sort: string, id: string) => {
      if (!numbers.has(id)) numbers.set(id, numbers.size);
      return sort + numbers.get(id)!;
    });
    if (this.#refuted.has(shape)) return IMPOSSIBLE;
    const { remainingMs } = this.#deadline;
    if (remainingMs <= 0) return { kind: "unknown", reason: OUT_OF_TIME };

    this.solverQueries++;
    const timeoutMs = Math.max(SHARE_OF_TIME * remainingMs, Math.min(remainingMs, 2000));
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
