import { getAddress, toBeHex } from "ethers";
import type { AutomatonDescription } from "../automaton/description.ts";

type Transition = AutomatonDescription["transitions"][number];

const either = new Intl.ListFormat("en", { type: "disjunction" });

function anyOf(choices: readonly string[]): string {
  return either.format(new Set(choices));
}

/** A key whose type has a name of its own (an enum, a contract) is told by its size. */
function keyInWords(type: string, word: string): string {
  const value = BigInt(word);
  const width = /^bytes(\d+)$/.exec(type)?.[1];
  if (width !== undefined) return word.slice(0, 2 + 2 * Number(width));
  if (type === "string" || type === "bytes" || type.endsWith("]")) return `with key hash ${word}`;
  if (type === "bool") return String(value !== 0n);
  if (/^int\d*$/.test(type)) return `#${BigInt.asIntN(256, value)}`;
  const isUint = /^uint\d*$/.test(type);
  if (type.startsWith("address") || (!isUint && value >= 1n << 128n && value < 1n << 160n)) {
    return getAddress(toBeHex(value, 20));
  }
  return value < 1n << 128n ? `#${value}` : word;
}

function instanceInWords({ name, keys }: AutomatonDescription, word: string): string {
  if (keys.length === 0) return name;
  return `${name} ${keys.length === 1 ? keyInWords(keys[0]!.type, word) : `with key hash ${word}`}`;
}

/** A call goes by its function's name alone, unless the automaton watches both of its ends. */
export function eventInWords({ events }: AutomatonDescription, position: number): string {
  const { label, function: called } = events[position]!;
  if (called === undefined) return label.replace(/^write/, "a write");
  return events.some((other) => other.function === called && other.label !== label) ? label : called;
}

export function guardInWords({ guard }: Transition): string | undefined {
  return guard?.replace(/\s+/g, " ");
}

/** Says why `event`, in `state`, broke the automaton, and what the spec allows there. */
export function violationInWords(
  automaton: AutomatonDescription,
  state: string,
  event: number,
  key: string,
): { message: string; place: string } {
  const tagOf = (name: string): string | undefined => automaton.states.find((other) => other.name === name)?.tag;
  const exits = automaton.transitions.filter(({ from }) => from.includes(state));
  const allowed = exits.filter(({ to }) => tagOf(to) !== "bad");
  const fatal = exits.filter((exit) => exit.event === event && !allowed.includes(exit));
  const guarded = allowed.filter((exit) => exit.event === event);
  const subject = `${instanceInWords(automaton, key)}: ${eventInWords(automaton, event)}`;

  // The revert data does not say which guard held. Only a transaction can also fail because none did.
  const mustHaveMoved = automaton.kind === "DEA" || [...fatal, ...guarded].some(({ guard }) => guard === undefined);
  if (fatal.length > 0 && mustHaveMoved) {
    const { place } = fatal[0]!;
    const targets = anyOf(fatal.map(({ to }) => to));
    const guards = fatal.map(guardInWords);
    const reason = guards.every((guard) => guard !== undefined) ? `, because ${anyOf(guards)}` : "";
    return { place, message: `${subject} in state ${state} leads to the bad state ${targets} (${place})${reason}` };
  }

  const finished = tagOf(state) === "accept" && allowed.length === 0;
  const { place } = guarded[0] ?? fatal[0] ?? allowed[0] ?? automaton;
  const expected =
    guarded.length > 0
      ? guarded.flatMap((exit) => guardInWords(exit) ?? [])
      : allowed.map((exit) => eventInWords(automaton, exit.event));
  const advice = expected.length > 0 ? `; expected ${anyOf(expected)}` : finished ? "; it has already finished" : "";
  return { place, message: `${subject} is not allowed in state ${state} (${place})${advice}` };
}
