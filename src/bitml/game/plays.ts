import type { LabelAt } from "../evidence/trace.ts";
import { BROKEN, MET } from "../logic/residuals.ts";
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
  readonly moves: readonly Move[];
  readonly world: World;
}

export interface Exploration {
  /** In the first, the loser resists as well as she can. */
  readonly lines: readonly Line[];
  readonly decisions: readonly Decision[];
  /** Whether every option of the loser, in every position that the winner's strategy allows, is in some line. */
  readonly complete: boolean;
}

interface Departure {
  readonly step: Step;
  readonly before: readonly Move[];
}

/** Reads the winner's strategy off the scores, and plays it against the loser's options in turn. */
export function explore(
  match: Match,
  game: Game,
  start: Position,
  opening: readonly Move[],
  most: number,
): Exploration {
  const { rounds, deadlines, setting } = match;
  const scoreAfter = (step: Step): number => rounds.proved(() => game.score(game.arrive(step)));
  const arrive = (step: Step): Position => rounds.proved(() => game.arrive(step));
  const won = rounds.proved(() => game.score(start)) !== LOST;
  const visited = new Set<string>();
  const departures: Departure[] = [];
  const decisions: Decision[] = [];
  let complete = true;

  /** The next step, or undefined if the run rests for ever. */
  function choose(position: Position, moves: readonly Move[]): Step | undefined {
    const score = rounds.proved(() => game.score(position));
    const key = game.keyOf(position);
    const isNew = !visited.has(key);
    visited.add(key);
    const own = [...game.moves.own(position, game.plan.members & ~position.state.done)].flat();
    const resting = rounds.proved(() => game.restingScore(position));
    const intended = won
      ? own.find((step) => scoreAfter(step) >= score)
      : (own.find((step) => scoreAfter(step) > score) ?? own[0]);
    const unopposed = intended === undefined ? resting : scoreAfter(intended);
    // Opponents step in if the coalition would otherwise do better, or if it is waiting for them.
    const owed = intended === undefined && !position.state.started && setting.stipulation !== "optional";
    const interrupts = unopposed === undefined || unopposed > score || owed || (!won && resting === WON);
    let chosen = intended;
    if (interrupts) {
      for (const step of game.moves.opposing(position)) {
        chosen = step;
        if (scoreAfter(step) <= score) break;
      }
    }
    if (!isNew) return chosen;

    if (won && intended)
      decisions.push({ state: position.state, moves: intended.moves, world: intended.belief[0]!.world });
    const alternatives = won ? game.moves.opposing(position) : interrupts ? [] : own.slice(1);
    for (const step of complete ? alternatives : []) {
      if (interrupts && JSON.stringify(step.moves) === JSON.stringify(chosen?.moves) && sameWorlds(step, chosen!))
        continue;
      complete = departures.push({ step, before: [...moves] }) < most;
      if (!complete) break;
    }
    // The coalition's own move must be tried as well when the main line cuts it off.
    if (won && interrupts && intended && complete)
      complete = departures.push({ step: intended, before: [...moves] }) < most;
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
    const [world] = game.moves.commitments(reached, game.moves.uncommittedSecrets(state));
    const duties = openingMoves(contract, state.committed);
    const rest = stipulation === "immediate" ? [...duties, ...waits] : [...waits, ...duties];
    return { moves: [...moves, ...rest], world: world!, decisive: moves.length };
  }

  const lines = [follow(start, [...opening])];
  for (const { step, before } of departures) {
    if (lines.length < most) lines.push(follow(arrive(step), [...before, ...step.moves]));
  }
  return { lines, decisions, complete };
}

function isSettled({ belief }: Position): boolean {
  return belief.some(({ residual }) => residual === BROKEN) || belief.every(({ residual }) => residual === MET);
}

function sameWorlds(left: Step, right: Step): boolean {
  const [one, other] = [left.belief[0]!.world, right.belief[0]!.world];
  return one.invalid === other.invalid && one.values.every((value, secret) => value === other.values[secret]);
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
