import type { Span } from "../diagnostics/source.ts";

export interface Name extends Span {
  readonly text: string;
}

/** A stretch of Solidity inside a spec. */
export type Code = Span;

export interface Declared {
  readonly type: Code;
  readonly name: Name;
}

/** An argument or result of an event. It has no name where the spec says `_`. */
export interface Binder {
  readonly name?: Name;
  readonly type?: Code;
}

export type Phase = "before" | "after";

interface EventBase {
  readonly span: Span;
  /** The expressions after `for`. */
  readonly keys?: readonly Code[];
}

export interface CallEvent extends EventBase {
  readonly kind: "call";
  readonly phase: Phase;
  readonly name: Name;
  readonly parameters?: readonly Binder[];
  readonly results?: readonly Binder[];
}

export type PathStep =
  { readonly kind: "index"; readonly name?: Name } | { readonly kind: "member"; readonly name: Name };

export interface WriteEvent extends EventBase {
  readonly kind: "write";
  readonly name: Name;
  /** The name is a function that returns a storage struct, as ERC-7201 accessors do. */
  readonly isAccessor: boolean;
  /** The library that holds the accessor, if one does. */
  readonly library?: Name;
  readonly steps: readonly PathStep[];
  readonly condition?: Code;
}

export interface EtherEvent extends EventBase {
  readonly kind: "transfer" | "selfdestruct";
  readonly phase: Phase;
  readonly parameters?: readonly Binder[];
}

export type Event = CallEvent | WriteEvent | EtherEvent;

export interface Transition {
  readonly span: Span;
  readonly from: readonly Name[];
  readonly to: Name;
  readonly event: Event;
  readonly guard?: Code;
  readonly action?: Code;
}

export type StateTag = "initial" | "accept" | "bad";

export interface State {
  readonly name: Name;
  readonly tag?: StateTag;
}

export type Policy =
  { readonly kind: "opt-in" | "opt-out" | "always" } | { readonly kind: "when"; readonly condition: Code };

export interface Automaton {
  readonly kind: "DEA" | "transaction";
  readonly name: Name;
  readonly keys: readonly Declared[];
  readonly variables: readonly Declared[];
  readonly policy: Policy;
  /** Replaces `Monitored` or `Unmonitored` in the names of added entry points. */
  readonly suffix?: Name;
  /** The parties of `waivable by`. */
  readonly parties: readonly Code[];
  readonly states: readonly State[];
  readonly transitions: readonly Transition[];
}

export interface Initialisation {
  readonly body: Code;
  /** Runs when `LARVA_Constructor` is called, not at deployment. */
  readonly deferred: boolean;
  /** Who may call it, if not the deployer. */
  readonly by?: Code;
}

export interface Monitor {
  readonly span: Span;
  readonly contract: Name;
  /** The file that declares the contract, where the name alone does not settle it. */
  readonly from?: Name;
  readonly storage?: "own" | "padding";
  /** The author accepts that plain ether transfers to the contract need more than the 2300-gas stipend. */
  readonly receiveNeedsGas: boolean;
  readonly declarations?: Code;
  readonly initialisation?: Initialisation;
  readonly reparation?: Code;
  readonly satisfaction?: Code;
  readonly automata: readonly Automaton[];
}

/** Whether some instances can go unmonitored. */
export function isOptional(automaton: Automaton): boolean {
  return automaton.policy.kind !== "always" || automaton.parties.length > 0;
}

export function initialState(automaton: Automaton): string | undefined {
  return automaton.states.find(({ tag }) => tag === "initial")?.name.text;
}

export function statesTagged(automaton: Automaton, tag: StateTag): string[] {
  return automaton.states.filter((state) => state.tag === tag).map(({ name }) => name.text);
}

/** Every expression, action and type in an automaton, by what it must parse as. */
export function codeOfAutomaton(automaton: Automaton): { expressions: Code[]; actions: Code[]; types: Code[] } {
  const { policy, parties, transitions, keys, variables } = automaton;
  const expressions = transitions.flatMap(({ event, guard }) => [
    ...(event.keys ?? []),
    event.kind === "write" ? event.condition : undefined,
    guard,
  ]);
  return {
    expressions: [policy.kind === "when" ? policy.condition : undefined, ...parties, ...expressions].filter(
      (code) => code !== undefined,
    ),
    actions: transitions.flatMap(({ action }) => action ?? []),
    types: [...keys, ...variables].map(({ type }) => type),
  };
}

export function blocksOf({ initialisation, reparation, satisfaction }: Monitor): Code[] {
  return [initialisation?.body, reparation, satisfaction].filter((code) => code !== undefined);
}

export function codeOfMonitor(monitor: Monitor): Code[] {
  return [
    ...[monitor.declarations, monitor.initialisation?.by].filter((code) => code !== undefined),
    ...blocksOf(monitor),
    ...monitor.automata.flatMap((automaton) => Object.values(codeOfAutomaton(automaton)).flat()),
  ];
}
