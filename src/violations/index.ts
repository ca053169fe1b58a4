import type { AutomatonDescription } from "../automaton/description.ts";
import { findViolation, type ViolationFacts } from "./facts.ts";
import { violationInWords } from "./words.ts";

export type { ViolationFacts };

/** The contents of weft-manifest.json. The type is loose enough for what importing a JSON file gives. */
export interface AutomataByContract {
  readonly contracts: Readonly<Record<string, { readonly automata: readonly object[] }>>;
}

export interface Violation {
  /** For example `Swap #7: collectB is not allowed in state DeliveredA (monitors/Exchange.dea:31); expected deliverB`. */
  readonly message: string;
  /** The name of the original contract. */
  readonly contract: string;
  readonly automaton: string;
  /** The state in which the event happened. */
  readonly state: string;
  readonly event: string;
  /** The ABI word of a single key of a value type, zero with no key, and otherwise the hash of the encoded keys. */
  readonly key: string;
  /** `path:line` in the spec. */
  readonly place: string;
}

/** Undefined if the manifest does not know the automaton, its state or its event: it is from another weave. */
export function describeViolation(manifest: AutomataByContract, facts: ViolationFacts): Violation | undefined {
  for (const [contract, { automata }] of Object.entries(manifest.contracts)) {
    const automaton = (automata as AutomatonDescription[]).find(({ id }) => id === facts.automaton);
    const state = automaton?.states.find(({ code }) => code === Number(facts.state))?.name;
    const event = automaton?.events[Number(facts.trigger)]?.label;
    if (automaton === undefined || state === undefined || event === undefined) continue;
    const words = violationInWords(automaton, state, Number(facts.trigger), facts.key);
    return { ...words, contract, automaton: automaton.name, state, event, key: facts.key };
  }
  return undefined;
}

/** Takes an error thrown by ethers or by a provider, or bare revert data. Undefined if that holds no violation. */
export function decodeViolation(manifest: AutomataByContract, thrown: unknown): Violation | undefined {
  const facts = findViolation(thrown);
  return facts && describeViolation(manifest, facts);
}
