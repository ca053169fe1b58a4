import type { Rule } from "../evidence/evidence.ts";
import { actorOf, does, linesOf, listed, secretNamesOf, secretsWith, takes } from "../evidence/words.ts";
import { unionOf, type Bits } from "../model/bits.ts";
import { secretsOf, type Contract } from "../model/contract.ts";
import type { State } from "../model/state.ts";
import { countUpTo, distinct } from "../model/tables.ts";
import { commitmentsOf } from "../values/world.ts";
import type { Decision, Deed } from "./plays.ts";

const WAIT = "wait";

/** The same words for unlocking a branch and for taking it, so that one rule covers both. */
function actionOf(contract: Contract, members: Bits, state: State, step: Deed | undefined): string {
  if (step?.aim !== undefined) {
    const { node, branch } = step.aim;
    if (node.certain) return `${actorOf(contract, members)} collects any payment that is already certain`;
    const secrets = branch.secrets & secretsOf(contract, members);
    const signers = branch.signers & members;

    const deeds = [
      ...(secrets === 0n ? [] : [`reveals ${secretNamesOf(contract, secrets)}`]),
      ...(signers === 0n ? [] : ["authorises"]),
      takes(contract, node, branch),
    ];
    return `${actorOf(contract, members)} ${deeds.join(" and ")}${branch.after > 0 ? `, from block ${branch.after}` : ""}`;
  }
  const deeds = (step?.moves ?? []).flatMap((move) => {
    if (move.kind === "wait" || move.kind === "done" || move.kind === "fire") return [];
    const node = "serial" in move ? state.live.find(({ serial }) => serial === move.serial)!.node : undefined;
    return `${contract.participants[move.by]} ${does(contract, move, commitmentsOf(step!.belief[0]!.world), node)}`;
  });
  return listed(deeds) || WAIT;
}

function situationOf(contract: Contract, { state, world }: Decision): string {
  if (!state.started) return state.height > 0 ? `before the start, at block ${state.height}` : "before the start";
  const open = state.live.map(({ node }) => node).filter((node) => !node.certain);
  const since = Math.max(0, ...open.map(({ timeouts }) => timeouts[countUpTo(timeouts, state.height) - 1] ?? 0));
  const known = state.revealed & unionOf(open, (node) => node.secrets);
  return [
    open.length > 0 ? `at ${linesOf(open)}` : "at the end",
    ...(since > 0 ? [`from block ${since}`] : []),
    ...(known === 0n ? [] : [`with ${secretsWith(contract, known, commitmentsOf(world))} revealed`]),
  ].join(", ");
}

/**
 * Puts a strategy's decisions as a list of rules, of which the first that applies counts. An action that is never
 * passed over gets one rule; where one is, rules for those situations come first.
 */
export function rulesOf(contract: Contract, members: Bits, decisions: readonly Decision[]): Rule[] {
  let left = decisions.map((decision) => {
    const { state, chosen, options } = decision;
    const offered = new Set(state.started ? options.map((step) => actionOf(contract, members, state, step)) : []);
    return { decision, offered, play: actionOf(contract, members, state, chosen) };
  });
  const rules: Rule[] = [];
  const spellOut = (cases: typeof left): void => {
    for (const { decision, play } of cases) rules.push({ when: situationOf(contract, decision), play });
  };
  spellOut(left.filter(({ decision, play }) => !decision.state.started && play !== WAIT));
  left = left.filter(({ decision }) => decision.state.started);

  for (;;) {
    const passedOver = new Map(left.filter(({ play }) => play !== WAIT).map(({ play }) => [play, 0]));
    if (passedOver.size === 0) return distinct(rules, ({ when, play }) => `${when}: ${play}`);
    for (const { offered, play } of left) {
      for (const action of offered)
        if (action !== play && passedOver.has(action)) passedOver.set(action, passedOver.get(action)! + 1);
    }
    const ranked = [...passedOver].sort((one, other) => one[1] - other[1]);
    const actions = ranked.filter(([, count], rank) => count === 0 || rank === 0).map(([action]) => action);
    const covered = new Set(actions);
    const isCovered = ({ offered }: (typeof left)[number]): boolean => [...offered].some((each) => covered.has(each));
    spellOut(left.filter((each) => isCovered(each) && !covered.has(each.play)));
    for (const play of actions) rules.push({ when: "whenever possible", play });
    left = left.filter((each) => !isCovered(each));
  }
}
