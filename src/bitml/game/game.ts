import type { Leaf, Quantifier } from "../logic/formula.ts";
import { isTrueIn } from "../logic/observations.ts";
import { BROKEN, MET, Residuals, type Labels } from "../logic/residuals.ts";
import { bit, bitsKey, indicesOf, unionOf, type Bits } from "../model/bits.ts";
import { secretsOf } from "../model/contract.ts";
import { holdings, liveKey, type State } from "../model/state.ts";
import { countUpTo } from "../model/tables.ts";
import { withoutSecrets, type World } from "../values/world.ts";
import { foresightOf, type Fates } from "./foresight.ts";
import { Moves, type Belief, type Option, type Position, type Step } from "./moves.ts";
import { OutcomeGame } from "./outcome-game.ts";
import type { Plan } from "./plan.ts";
import type { Rounds } from "./rounds.ts";
import type { Setting } from "./setting.ts";
import type { ValuePlan } from "./value-plan.ts";

export const LOST = -Infinity;
export const WON = Infinity;

/** What the games of one formula's quantifiers share. */
export interface Match extends ValuePlan {
  readonly setting: Setting;
  /** The contract's timeouts and the formula's. */
  readonly deadlines: readonly number[];
  readonly rounds: Rounds;
  readonly gameOf: (plan: Plan) => Game;
  /** Set when a win may depend on a range of values being finite. */
  signalledValues: Bits;
}

/**
 * The game of one quantifier, searched depth first over public states and beliefs. Moves cannot be undone and deadlines
 * run out, so the graph has no cycles. A score is `WON` or `LOST`, or the payout of `payee` if there is one.
 */
export class Game {
  readonly plan: Plan;
  readonly moves: Moves;
  readonly #match: Match;
  readonly #payee: number | undefined;
  readonly #residuals: Residuals;
  readonly #outcomes: OutcomeGame | undefined;
  readonly #nested: ReadonlyMap<Quantifier, Plan>;
  readonly #payees: readonly number[];
  readonly #foresee: (state: State) => Fates;
  readonly #scores = new Map<string, number>();

  constructor(match: Match, plan: Plan, payee?: number) {
    const { setting, values, deadlines } = match;
    this.plan = plan;
    this.moves = new Moves(setting, plan, values, deadlines);
    this.#match = match;
    this.#payee = payee;
    this.#residuals = new Residuals(plan.quantifier.path, setting.budget);
    this.#outcomes = plan.goal && new OutcomeGame(setting, values, plan.members, plan.goal);
    this.#nested = new Map(plan.nested.map((inner) => [inner.quantifier, inner]));
    this.#foresee = foresightOf(setting);
    this.#payees = indicesOf(plan.seen.totals);
    if (!plan.singleRound) match.rounds.onChange(() => this.#scores.clear());
  }

  /** The worlds that agree with the actual one on what is revealed, and on the secrets that some member sees. */
  start(state: State, actual: World): Position {
    const { contract } = this.#match.setting;
    const { members, divided, visible } = this.plan;
    const committed = secretsOf(contract, state.committed) & this.moves.relevantSecrets(state);
    const views = divided ? indicesOf(members).map((member) => secretsOf(contract, bit(member))) : [visible];
    const worlds = views.flatMap((view) => {
      const kept = view | state.revealed;
      return this.moves.commitments(withoutSecrets(actual, ~kept), committed & ~kept);
    });
    const belief = worlds.map((world) => ({ world, residual: this.#residuals.first(this.#labels(state, world)) }));
    return { state, belief };
  }

  arrive({ state, belief, counted }: Step): Position {
    const advanced = belief.map(({ world, residual }) => ({
      world,
      residual: this.#residuals.advance(residual, this.#labels(state, world), counted),
    }));
    return { state, belief: advanced };
  }

  isTrue(leaf: Leaf, state: State, world: World): boolean {
    const { contract, stipulation } = this.#match.setting;
    if (leaf.kind === "atom") return isTrueIn(leaf.atom, contract, stipulation, state, world);
    const inner = this.#match.gameOf(this.#nested.get(leaf)!);
    return inner.score(inner.start(state, world)) === WON;
  }

  score({ state, belief: whole }: Position): number {
    if (whole.some(({ residual }) => residual === BROKEN)) return LOST;
    const belief = whole.filter(({ residual }) => residual !== MET);
    if (belief.length === 0) return WON;
    const position = { state, belief };
    const { members } = this.plan;
    if (this.#outcomes && state.started && belief.length === 1 && (state.done === 0n || state.done === members)) {
      if (this.#payee !== undefined) return this.#outcomes.score(state, belief[0]!.world);
      return this.#outcomes.meetsGoal(state, belief[0]!.world) ? WON : LOST;
    }
    const key = this.keyOf(position);
    let score = this.#scores.get(key);
    if (score !== undefined) return score;
    if (this.#payee === undefined) {
      const fateOf = this.#foresee(state);
      const fates = belief.map(({ residual }) => this.#residuals.fate(residual, fateOf));
      if (fates.includes(false)) return LOST;
      if (fates.every((fate) => fate === true)) return WON;
    }

    // The scheduler is against the coalition, so opponents can move before any member does, or signals.
    score = WON;
    for (const step of this.moves.opposing(position)) {
      score = Math.min(score, this.#isCapped(state, step) ? this.#scoreCapped(step) : this.score(this.arrive(step)));
      if (score === LOST) break;
    }
    const active = members & ~state.done;
    if (score !== LOST && (active !== 0n || !this.moves.hasTurns(state))) {
      score = Math.min(
        score,
        this.plan.divided ? this.#dividedScore(position) : this.#bestScore(position, active, score),
      );
    }
    this.#scores.set(key, score);
    return score;
  }

  /** The score if the coalition never moves again, or undefined if that would neglect a duty. */
  restingScore({ state, belief }: Position): number | undefined {
    const { contract, stipulation } = this.#match.setting;
    if (this.moves.hasTurns(state)) return undefined;
    if (!state.started && stipulation !== "optional") {
      const { members, opponents } = this.plan;
      // Fairness makes the opponents move on, and their moves have been scored already.
      return opponents === 0n || (this.moves.uncommitted(state) & members) !== 0n ? undefined : WON;
    }
    if (this.#payee !== undefined) return holdings(contract, state, this.#payee);
    return this.brokenAtRest({ state, belief }) === undefined ? WON : LOST;
  }

  brokenAtRest({ state, belief }: Position): World | undefined {
    return belief.find(({ world, residual }) => !this.#residuals.isMetAtRest(residual, this.#labels(state, world)))
      ?.world;
  }

  keyOf({ state, belief }: Position): string {
    const { deadlines, rounds, values } = this.#match;
    const { singleRound, projects } = this.plan;
    const secrets = this.moves.relevantSecrets(state);
    const watched = projects && this.#payees.length === 0;
    const deposits = watched ? unionOf(state.live, ({ node }) => node.deposits) : -1n;
    const roundLimit = singleRound ? (state.done === 0n ? 1 : 2) : rounds.limit;
    const roundsLeft = Math.min(this.moves.nextDeadline(state) - state.height, roundLimit);
    const time = `${countUpTo(deadlines, state.height)}.${roundsLeft}.${bitsKey(state.done)}`;
    const contracts = state.started ? liveKey(this.moves.relevantContracts(state)) : `c${bitsKey(state.committed)}`;
    const paid = this.#payees.map((payee) => state.paid[payee]).join();
    const worlds = belief.map(({ world, residual }) => `${residual}:${values.keyOf(world, secrets)}`);
    const possible = worlds.length === 1 ? worlds[0] : [...new Set(worlds)].sort().join(";");
    return `${time} ${contracts} ${bitsKey(state.revealed & secrets)} ${bitsKey(state.spent & deposits)} ${paid} ${possible}`;
  }

  #labels(state: State, world: World): Labels {
    return (leaf) => this.isTrue(leaf, state, world);
  }

  /** Whether the step ends a round that stands for all the earlier rounds of a long interval. */
  #isCapped(state: State, step: Step): boolean {
    if (this.plan.singleRound || step.state.height === state.height) return false;
    const { deadlines, rounds } = this.#match;
    const passed = countUpTo(deadlines, state.height);
    const deadline = deadlines[passed]!;
    return deadline - state.height >= rounds.limit && deadline - (deadlines[passed - 1] ?? 0) > rounds.limit;
  }

  #scoreCapped(step: Step): number {
    const { rounds } = this.#match;
    const deadline = this.moves.nextDeadline(step.state);
    const withRoundsLeft = (left: number): number =>
      this.score(this.arrive({ ...step, state: { ...step.state, height: deadline - left } }));
    const score = withRoundsLeft(rounds.limit - 1);
    rounds.require(() => withRoundsLeft(rounds.limit) === score);
    return score;
  }

  /** The best that members who know the same can do. Stops at `enough`. */
  #bestScore(position: Position, active: Bits, enough: number): number {
    let best = this.restingScore(position) ?? LOST;
    if (best >= enough) return best;
    for (const option of this.moves.own(position, active)) {
      best = Math.max(best, this.#scoreOf(option));
      if (best >= enough) break;
    }
    return best;
  }

  #scoreOf(option: Option): number {
    let score = WON;
    for (const step of option) if (score !== LOST) score = Math.min(score, this.score(this.arrive(step)));
    return score;
  }

  /** For members who know different things. */
  #dividedScore(position: Position): number {
    const { state, belief } = position;
    const { values, linked, setting } = this.#match;
    const active = this.plan.members & ~state.done;
    if (!this.moves.hasTurns(state) && !this.moves.isPaused(state)) {
      // With endless rounds ahead, each member can tell the others all she knows by when she ends her turn.
      const joint = secretsOf(setting.contract, active);
      const parts = Map.groupBy(belief, ({ world }) => values.keyOf(world, joint));
      return [...parts.values()].every((part) => this.#bestScore({ state, belief: part }, active, WON) === WON)
        ? WON
        : LOST;
    }
    // Acting on a pattern of values is a strategy over all naturals. Acting on exact values may work only in a range.
    if (this.#peels(position, (world, own) => values.patternOf(world, own | state.revealed))) return WON;
    const signalled = linked & secretsOf(setting.contract, active) & ~state.revealed;
    if (signalled === 0n || !this.#peels(position, (world, own) => values.keyOf(world, own))) return LOST;
    this.#match.signalledValues |= signalled;
    return WON;
  }

  /**
   * Looks for a member who can win on all the worlds that look alike to her, removes those worlds and repeats. Idle
   * steps are public, so each such type can act after its own number of them, which tells the others what she knows.
   * Winning survives the removal of worlds, so no choice needs to be taken back.
   */
  #peels({ state, belief }: Position, typeOf: (world: World, own: Bits) => string): boolean {
    const { contract } = this.#match.setting;
    let left: Belief = belief;
    for (let before = Infinity; left.length > 0 && left.length < before;) {
      before = left.length;
      for (const member of indicesOf(this.plan.members & ~state.done)) {
        const own = secretsOf(contract, bit(member));
        const types = Map.groupBy(left, ({ world }) => typeOf(world, own));
        left = [...types.values()].filter((type) => !this.#canAct({ state, belief: type }, member)).flat();
      }
    }
    return left.length === 0 || this.restingScore({ state, belief: left }) === WON;
  }

  #canAct(position: Position, member: number): boolean {
    for (const option of this.moves.own(position, bit(member))) if (this.#scoreOf(option) === WON) return true;
    return false;
  }
}
