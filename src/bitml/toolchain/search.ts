import { foresightOf } from "../game/foresight.ts";
import { couplingOf, goalOf, Objective, type Goal } from "../game/objective.ts";
import type { Setting } from "../game/setting.ts";
import type { Formula } from "../logic/formula.ts";
import { isTrueIn } from "../logic/observations.ts";
import { MET, Residuals, type Labels, type Residual } from "../logic/residuals.ts";
import { connected } from "../model/bits.ts";
import type { Move } from "../model/play.ts";
import { holdings, type State } from "../model/state.ts";
import type { World } from "../values/world.ts";
import type { Pledges } from "./pledges.ts";
import type { Configuration, Runs, Transition } from "./runs.ts";

/** A run that breaks the formula if any does. */
export interface Witness {
  readonly holds: boolean;
  readonly moves: readonly Move[];
  readonly world: World;
}

/** A search that can tell how bad the rest of a run can get, given what it has noted about the past. */
interface Judge<Note> {
  readonly first: Note;
  readonly after: (note: Note, next: Configuration) => Note;
  /** If `ended`, the run stays here. Negative means that the formula is broken. */
  readonly worst: (here: Configuration, note: Note, ended: boolean) => number;
}

export function findWitness(
  setting: Setting,
  runs: Runs,
  pledges: Pledges,
  path: Formula,
  start: Configuration,
): Witness {
  const separable = setting.reductions.has("outcomes") && pledges.triggers.length === 0 && pledges.destroyed === 0n;
  const goal = separable ? goalOf(setting.contract, path) : undefined;
  if (goal === undefined) return follow(runs, start, pathJudge(setting, runs, path, start));
  return follow(runs, start, outcomeJudge(setting, runs, pledges, goal));
}

function follow<Note>(runs: Runs, start: Configuration, judge: Judge<Note>): Witness {
  const worst = judge.worst(start, judge.first, false);
  const moves: Move[] = [];
  let here = start;
  for (let note = judge.first; ;) {
    let chosen: Transition | undefined;
    for (chosen of runs.from(here)) {
      const { next } = chosen;
      if ((next ? judge.worst(next, judge.after(note, next), false) : judge.worst(here, note, true)) === worst) break;
    }
    if (chosen?.next === undefined) return { holds: worst >= 0, moves, world: here.world };
    for (const move of chosen.moves) moves.push(move);
    here = chosen.next;
    note = judge.after(note, here);
  }
}

function pathJudge(setting: Setting, runs: Runs, path: Formula, start: Configuration): Judge<Residual> {
  const { contract, budget } = setting;
  const foresee = foresightOf(setting);
  const residuals = new Residuals(path, budget);
  const labels =
    ({ state, world }: Configuration): Labels =>
    (leaf) =>
      leaf.kind === "atom" && isTrueIn(leaf.atom, contract, "immediate", state, world);
  const after = (residual: Residual, next: Configuration): Residual => residuals.advance(residual, labels(next), true);
  const known = new Map<string, number>();

  function worst(here: Configuration, residual: Residual, ended: boolean): number {
    if (ended || residual <= MET) return residuals.isMetAtRest(residual, labels(here)) ? 0 : -1;
    budget.spend(here.state.live.length + 1);
    const key = `${residual} ${runs.keyOf(here)} ${runs.watchedPayments(here.state)}`;
    let result = known.get(key);
    if (result !== undefined) return result;
    const fate = residuals.fate(residual, foresee(here.state));
    if (fate !== undefined) return fate ? 0 : -1;
    result = 0;
    for (const { next } of runs.from(here)) {
      result = next ? worst(next, after(residual, next), false) : worst(here, residual, true);
      if (result < 0) break;
    }
    known.set(key, result);
    return result;
  }

  return { first: residuals.first(labels(start)), after, worst };
}

/** For goals that depend only on the end, where independent contracts can be judged one by one. */
function outcomeJudge({ contract, budget }: Setting, runs: Runs, pledges: Pledges, goal: Goal): Judge<undefined> {
  const objective = new Objective(contract, goal, pledges.kept, 0n);
  const known = new Map<string, number>();
  const standing = (state: State): number =>
    goal.kind === "payout" ? holdings(contract, state, goal.participant) - goal.atLeast : 0;
  // A deposit that its owner may spend elsewhere is gone by the end of the worst run.
  const secured = (state: State): number => standing({ ...state, spent: state.spent | ~pledges.kept });

  function futureGain(here: Configuration): number {
    const { state } = here;
    let sum = 0;
    for (const live of connected(state.live, ({ node }) =>
      couplingOf(contract, node, state.revealed | here.buried, state.spent),
    )) {
      const { least, most } = objective.rangeOfAll(live.map(({ node }) => node));
      sum += least === most ? least : lowestGain({ ...here, state: { ...state, live } }, least);
    }
    return sum;
  }

  function lowestGain(here: Configuration, least: number): number {
    budget.spend(here.state.live.length);
    const key = runs.keyOf(here);
    let gain = known.get(key);
    if (gain !== undefined) return gain;
    gain = Infinity;
    for (const { next } of runs.from(here)) {
      const frozen = here.state.live.length * objective.frozen;
      gain = Math.min(gain, next ? secured(next.state) - secured(here.state) + futureGain(next) : frozen);
      if (gain === least) break;
    }
    known.set(key, gain);
    return gain;
  }

  return {
    first: undefined,
    after: () => undefined,
    worst: (here, _, ended) =>
      ended ? standing(here.state) + here.state.live.length * objective.frozen : secured(here.state) + futureGain(here),
  };
}
