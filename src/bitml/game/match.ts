import type { Quantifier } from "../logic/formula.ts";
import { cached, sortedSet } from "../model/tables.ts";
import { Game, type Match } from "./game.ts";
import { planOf, type Plan } from "./plan.ts";
import { Rounds } from "./rounds.ts";
import type { Setting } from "./setting.ts";
import { valuePlanOf } from "./value-plan.ts";

/** Sets up the game of an outermost quantifier. The games of nested ones are made when they are first needed. */
export function openMatch(setting: Setting, quantifier: Quantifier, payee?: number): { match: Match; game: Game } {
  const plan = planOf(setting, quantifier);
  const games = new Map<Plan, Game>();
  const match: Match = {
    ...valuePlanOf(setting, plan),
    setting,
    deadlines: sortedSet([...setting.contract.root.timeouts, ...plan.seen.heights]),
    rounds: new Rounds(),
    gameOf: (inner) => cached(games, inner, () => new Game(match, inner)),
    signalledValues: 0n,
  };
  return { match, game: new Game(match, plan, payee) };
}
