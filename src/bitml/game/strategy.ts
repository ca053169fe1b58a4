import type { Evidence, Rule } from "../evidence/evidence.ts";
import { actorOf, does, linesOf, listed, secretNamesOf, secretsWith, takes } from "../evidence/words.ts";
import { unionOf, type Bits } from "../model/bits.ts";
import { secretsOf, type Contract } from "../model/contract.ts";
import type { State } from "../model/state.ts";
import { countUpTo, distinct } from "../model/tables.ts";
import { commitmentsOf } from "../values/world.ts";
import type { Step } from "./moves.ts";
import type { Decision } from "./plays.ts";

const WAIT = "wait";
const ALWAYS = "whenever possible";

/** A decision in words. */
interface Case {
  readonly started: boolean;
  readonly when: string;
  readonly offered: ReadonlySet<string>;
  readonly play: string;
}

/** The same words for unlocking a branch and for taking it, so that one rule covers both. */
function actionOf(contract: Contract, members: Bits, state: State, step: Step | undefined): string {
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
function rulesOf(cases: readonly Case[]): Rule[] {
  const rules: Rule[] = [];
  const spellOut = (exceptions: readonly Case[]): void => {
    for (const { when, play } of exceptions) rules.push({ when, play });
  };
  spellOut(cases.filter(({ started, play }) => !started && play !== WAIT));
  let left = cases.filter(({ started }) => started);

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
    const isCovered = ({ offered }: Case): boolean => [...offered].some((each) => covered.has(each));
    spellOut(left.filter((each) => isCovered(each) && !covered.has(each.play)));
    for (const play of actions) rules.push({ when: ALWAYS, play });
    left = left.filter((each) => !isCovered(each));
  }
}

function prescribed(rules: readonly Rule[], { when, offered }: Case): string {
  const applies = (rule: Rule): boolean =>
    (rule.when === when || rule.when === ALWAYS) && (rule.play === WAIT || offered.has(rule.play));
  return rules.find(applies)?.play ?? WAIT;
}

/** The rules leave out some of the past, so they are followed through every decision to see if that matters. */
export function strategyOf(
  contract: Contract,
  members: Bits,
  decisions: readonly Decision[],
): Pick<Evidence, "strategy" | "outline"> {
  const cases = decisions.map((decision): Case => {
    const { state, chosen, options } = decision;
    return {
      started: state.started,
      when: situationOf(contract, decision),
      offered: new Set(Array.from(options(), (step) => actionOf(contract, members, state, step))),
      play: actionOf(contract, members, state, chosen),
    };
  });
  const strategy = rulesOf(cases);
  return cases.every((each) => prescribed(strategy, each) === each.play) ? { strategy } : { strategy, outline: true };
}
