import type { LabelAt } from "../evidence/trace.ts";
import { BROKEN, MET } from "../logic/residuals.ts";
import { has } from "../model/bits.ts";
import type { Move } from "../model/play.ts";
import { applyMoves, openingMoves, type State } from "../model/state.ts";
import { withoutSecrets, type World } from "../values/world.ts";
import { LOST, WON, type Game, type Match } from "./game.ts";
import type { Position, Step } from "./moves.ts";

/** A play in which the winner follows her strategy. */
export interface Line {
  readonly moves: readonly Move[];
  readonly world: World;
  /** How many moves it takes to settle the formula. The rest only make the run fair. */
  readonly decisive: number;
}

/** What the coalition's strategy does in one position. */
export interface Decision {
  readonly state: State;
  readonly world: World;
  /** Made on demand: in a wide split they outweigh all the rest. */
  readonly options: () => Iterable<Step>;
  /** Undefined if it rests. */
  readonly chosen: Step | undefined;
}

export interface Exploration {
  /** In the first, the loser resists as well as she can. */
  readonly lines: readonly Line[];
  readonly decisions: readonly Decision[];
  /** Whether every position that the loser can reach against the winner's strategy is on some line. */
  readonly complete: boolean;
}

/** Steps that a line passed over. They are generated only if there is room to follow them. */
interface Fork {
  readonly steps: Iterable<Step>;
  readonly line: readonly Move[];
  readonly after: number;
}

/** The work spent on replays by default. It is divided by the square of the participants, who each have queries. */
const REPLAY_STEPS = 200_000;
/** How many of the opponents' actions are tried, when waiting would serve them as well. */
const ACTIONS_TRIED = 16;

/** Reads the winner's strategy off the scores, and plays it against the loser's options in turn. */
export function explore(
  match: Match,
  game: Game,
  start: Position,
  opening: readonly Move[],
  most: number | undefined,
): Exploration {
  const { rounds, deadlines, setting } = match;
  const scoreAfter = (step: Step): number => rounds.proved(() => game.score(game.arrive(step)));
  const arrive = (step: Step): Position => rounds.proved(() => game.arrive(step));
  const won = rounds.proved(() => game.score(start)) !== LOST;
  const visited = new Set<string>();
  const forks: Fork[] = [];
  const decisions: Decision[] = [];
  const allowance = setting.budget.spent + REPLAY_STEPS / setting.contract.participants.length ** 2;

  function* ownSteps(position: Position): Generator<Step> {
    for (const option of game.moves.own(position, game.plan.members & ~position.state.done)) yield* option;
  }

  /** Of equally good steps, one that gives money away comes last, after resting. */
  function winningStep(position: Position, score: number, resting: number | undefined): Step | undefined {
    const { goal } = game.plan;
    const givesAway = ({ aim }: Step): boolean =>
      aim !== undefined &&
      goal?.kind === "payout" &&
      aim.branch.payee !== goal.participant &&
      !aim.branch.next.some(({ payees }) => has(payees, goal.participant));
    const useful = find(ownSteps(position), (step) => !givesAway(step) && scoreAfter(step) >= score);
    if (useful !== undefined || (resting !== undefined && resting >= score)) return useful;
    return find(ownSteps(position), (step) => scoreAfter(step) >= score);
  }

  /** Opponents who can keep a payout down by acting do so, rather than leave it to a race after the deadline. */
  function opposingStep(position: Position, score: number): Step | undefined {
    let waiting: Step | undefined;
    let tried = 0;
    for (const step of game.moves.opposing(position)) {
      if (waiting !== undefined && ++tried > ACTIONS_TRIED) break;
      if (scoreAfter(step) > score) continue;
      if (!Number.isFinite(score) || step.aim !== undefined) return step;
      waiting ??= step;
    }
    return waiting;
  }

  /** The next step, or undefined if the run rests for ever. */
  function choose(position: Position, moves: readonly Move[]): Step | undefined {
    const score = rounds.proved(() => game.score(position));
    const key = game.keyOf(position);
    const isNew = !visited.has(key);
    visited.add(key);
    const [first] = ownSteps(position);
    const resting = rounds.proved(() => game.restingScore(position));
    const intended = won
      ? winningStep(position, score, resting)
      : (find(ownSteps(position), (step) => scoreAfter(step) > score) ?? first);
    const unopposed = intended === undefined ? resting : scoreAfter(intended);
    // Opponents step in if the coalition would otherwise do better, or if it is waiting for them.
    const owed = intended === undefined && !position.state.started && setting.stipulation !== "optional";
    const interrupts = unopposed === undefined || unopposed > score || owed || (!won && resting === WON);
    const chosen = interrupts ? opposingStep(position, score) : intended;
    if (!isNew) return chosen;

    if (won && first !== undefined) {
      const options = (): Iterable<Step> => ownSteps(position);
      decisions.push({ state: position.state, world: position.belief[0]!.world, options, chosen: intended });
    }
    const fork = (steps: Iterable<Step>): number => forks.push({ steps, line: moves, after: moves.length });
    if (won) fork(game.moves.opposing(position));
    if (won && interrupts && intended) fork([intended]);
    if (!won && !interrupts) fork(ownSteps(position));
    return chosen;
  }

  function follow(from: Position, moves: Move[]): Line {
    const roundStarts = new Set<string>();
    let position = from;
    while (!isSettled(position)) {
      let step = choose(position, moves);
      if (step === undefined) break;
      if (step.state.height > position.state.height && !game.plan.singleRound) {
        // A round that ends as it began would repeat until the deadline is near.
        const until = game.moves.nextDeadline(position.state) - rounds.limit;
        const key = game.keyOf(arrive(step));
        if (roundStarts.has(key) && until > step.state.height)
          step = game.moves.step(position, [{ kind: "wait", until }], false);
        roundStarts.add(key);
      }
      for (const move of step.moves) moves.push(move);
      position = arrive(step);
    }
    visited.add(game.keyOf(position));
    const { state, belief } = position;
    const broken = belief.find(({ residual }) => residual === BROKEN)?.world;
    const world = broken ?? (won ? undefined : rounds.proved(() => game.brokenAtRest(position))) ?? belief[0]!.world;
    return completed(state, world, moves);
  }

  function completed(state: State, reached: World, moves: readonly Move[]): Line {
    const { contract, stipulation } = setting;
    const waits = deadlines.filter((until) => until > state.height).map((until): Move => ({ kind: "wait", until }));
    if (state.started || stipulation === "optional")
      return { moves: [...moves, ...waits], world: reached, decisive: moves.length };
    const world = match.values.assignAny(reached, game.moves.uncommittedSecrets(state) & game.plan.fixed);
    const duties = openingMoves(contract, state.committed);
    const rest = stipulation === "immediate" ? [...duties, ...waits] : [...waits, ...duties];
    return { moves: [...moves, ...rest], world, decisive: moves.length };
  }

  const lines = [follow(start, [...opening])];
  for (const { steps, line, after } of forks) {
    for (const step of steps) {
      const position = arrive(step);
      if (visited.has(game.keyOf(position))) continue;
      const enough = most === undefined ? setting.budget.spent > allowance : lines.length >= most;
      if (enough) return { lines, decisions, complete: false };
      lines.push(follow(position, [...line.slice(0, after), ...step.moves]));
    }
  }
  return { lines, decisions, complete: true };
}

function find(steps: Iterable<Step>, test: (step: Step) => boolean): Step | undefined {
  for (const step of steps) if (test(step)) return step;
  return undefined;
}

function isSettled({ belief }: Position): boolean {
  return belief.some(({ residual }) => residual === BROKEN) || belief.every(({ residual }) => residual === MET);
}

/** The truth of a nested quantifier after the first `count` moves of a line. */
export function labelsAlong(match: Match, game: Game, from: State, { moves, world }: Line): LabelAt {
  const states = [from];
  return (quantifier, count) => {
    const { contract } = match.setting;
    while (states.length <= count) states.push(applyMoves(contract, states.at(-1)!, [moves[states.length - 1]!]));
    const state = states[count]!;
    const actual = withoutSecrets(world, game.moves.uncommittedSecrets(state));
    return match.rounds.proved(() => game.isTrue(quantifier, state, actual));
  };
}
