import type { HardhatConfig } from "hardhat/types/config";
import type { AutomatonDescription } from "../../automaton/description.ts";
import { decodeViolation } from "../../violations/index.ts";
import { eventInWords, guardInWords } from "../../violations/words.ts";
import { forcedAutomata } from "./explain.ts";
import { transitionMark } from "./tracer.ts";

/** A fuzz test can break one rule under thousands of keys. */
const MOST_VIOLATIONS_LISTED = 20;

/** One message for each mark that is a violation. */
export function marksInWords(config: HardhatConfig, marks: Iterable<string>): string[] {
  const automata = forcedAutomata(config);
  return [...marks].flatMap((mark) => decodeViolation(automata, mark)?.message ?? []);
}

/** A transition counts once for each state that it leaves. One into a bad state is not meant to be taken. */
function coverage(contract: string, automaton: AutomatonDescription, marks: ReadonlySet<string>): string[] {
  const states = new Map(automaton.states.map((state) => [state.name, state]));
  const steps = automaton.transitions.flatMap((transition, index) => {
    const { from, to, event, place } = transition;
    if (states.get(to)!.tag === "bad") return [];
    const label = [eventInWords(automaton, event), guardInWords(transition) ?? []].flat().join(" | ");
    return from.map((state) => ({
      line: `    ${place}  ${state} -[${label}]-> ${to}`,
      isTaken: marks.has(transitionMark(automaton.id, index, states.get(state)!.code)),
    }));
  });
  const untaken = steps.filter(({ isTaken }) => !isTaken).map(({ line }) => line);
  const count = `${contract}.${automaton.name}: the tests took ${steps.length - untaken.length} of ${steps.length} transitions`;
  return [`  ${count}${untaken.length > 0 ? ". Never taken:" : ""}`, ...untaken];
}

export function formatReport(config: HardhatConfig, marks: ReadonlySet<string>, violations: readonly string[]): string {
  const lines = Object.entries(forcedAutomata(config).contracts).flatMap(([contract, { automata }]) =>
    automata.flatMap((automaton) => coverage(contract, automaton, marks)),
  );
  const listed = violations.slice(0, MOST_VIOLATIONS_LISTED).map((words) => `    ${words}`);
  if (violations.length > listed.length) listed.push(`    and ${violations.length - listed.length} more`);
  return ["Monitors", ...lines, violations.length > 0 ? "  Violations:" : "  No violations", ...listed].join("\n");
}
