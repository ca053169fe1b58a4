import { connected, isSubset, unionOf } from "../model/bits.ts";
import { isUnconditional, secretsOf } from "../model/contract.ts";
import { initialState } from "../model/state.ts";
import type { SecretValues } from "../values/secret-values.ts";
import { openWorld, type World } from "../values/world.ts";
import { couplingOf } from "./objective.ts";
import { OutcomeGame } from "./outcome-game.ts";
import type { Plan } from "./plan.ts";
import type { Setting } from "./setting.ts";

/**
 * The world to start the outermost game from. If the contract opens by splitting into separate games, their scores add
 * up, so the coalition's best values can be chosen game by game instead of in every combination.
 */
export function openingWorld(setting: Setting, { goal, members, fixed }: Plan, values: SecretValues): World {
  const { contract, stipulation, reductions } = setting;
  const own = secretsOf(contract, members);
  const [opening, ...others] = contract.root.branches;
  let world = openWorld(contract);
  // A choice made before the start must not depend on the block it starts at, or on the opponents' commitments.
  if (goal === undefined || !reductions.has("split") || stipulation !== "immediate" || !isSubset(fixed, own))
    return world;
  if (others.length > 0 || !isUnconditional(opening!)) return world;

  const game = new OutcomeGame(setting, values, members, goal);
  const parts = connected(opening!.next, (node) => couplingOf(contract, node, 0n, 0n));
  for (const part of parts.length > 1 ? parts : []) {
    const state = { ...initialState(contract), started: true, live: part.map((node, serial) => ({ serial, node })) };
    const secrets = unionOf(part, (node) => node.secrets);
    const choices = values.assign(world, secrets & own, secrets);
    let best = -Infinity;
    for (const choice of choices.length > 1 ? choices : []) {
      const score = game.score(state, choice, best);
      if (score > best) [best, world] = [score, choice];
    }
  }
  return world;
}
