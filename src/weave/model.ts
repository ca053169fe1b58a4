import type { Span } from "../diagnostics/source.ts";
import type { Automaton, Code, Monitor, Phase, Transition } from "../spec/ast.ts";

/*
 * A spec bound to a contract. It holds names and text, not syntax trees, because it is made from one compilation
 * and then read against a second, which has the spec's Solidity in it (see `bind/probe.ts`).
 */

export interface Parameter {
  /** With its data location. */
  readonly type: string;
  readonly name: string;
}

/** A value that an event carries. A `local` is a variable of the function in which the event happens. */
export interface Input extends Parameter {
  readonly role: "argument" | "result" | "index" | "local";
  readonly position: number;
}

/** A piece of a spec's Solidity, which solc checks as a function of its own. */
export interface Fragment {
  /** The name of that function. */
  readonly name: string;
  readonly code: Code;
  /** The type that an expression must have; undefined for statements. */
  readonly type?: string;
  readonly parameters: readonly Parameter[];
  /** From the spec's names to those of the generated code. */
  readonly renames: ReadonlyMap<string, string>;
  /** Whether `old(...)` has a meaning here. */
  readonly hasEntry: boolean;
}

export type Trigger =
  | { readonly kind: "call"; readonly phase: Phase; readonly signature: string }
  | { readonly kind: "transfer" | "selfdestruct"; readonly phase: Phase }
  | {
      readonly kind: "write";
      readonly phase: "after";
      /** A state variable, or an accessor function. */
      readonly root: string;
      readonly isAccessor: boolean;
      readonly steps: readonly string[];
    };

export type KeySource =
  { readonly kind: "input"; readonly input: Input } | { readonly kind: "expression"; readonly fragment: Fragment };

/** A transition, with its code. */
export interface Rule {
  readonly transition: Transition;
  readonly from: readonly string[];
  readonly to: string;
  /** The condition of a write event. */
  readonly condition?: Fragment;
  readonly guard?: Fragment;
  readonly action?: Fragment;
}

/** All that one automaton says about one thing that can happen. */
export interface Hook {
  readonly machine: Machine;
  readonly span: Span;
  /** Identifies the event in `MonitorViolation`. */
  readonly number: number;
  /** For people: `after deliverA`, `write to deals[_].status`. */
  readonly label: string;
  readonly constant: string;
  readonly trigger: Trigger;
  readonly inputs: readonly Input[];
  readonly keys: readonly KeySource[];
  readonly rules: readonly Rule[];
  readonly isStart: boolean;
  /** The condition of `monitoring when`. */
  readonly when?: Fragment;
}

/** A key or a variable. */
export interface Slot {
  readonly specName: string;
  readonly name: string;
  /** The state variable that stands for it while solc checks the spec. */
  readonly standIn: string;
  readonly type: Code;
}

export interface Machine {
  readonly automaton: Automaton;
  readonly monitor: BoundMonitor;
  readonly name: string;
  readonly constant: string;
  readonly initial: string;
  readonly stateConstants: ReadonlyMap<string, string>;
  readonly keys: readonly Slot[];
  readonly variables: readonly Slot[];
  readonly parties: readonly Fragment[];
  readonly hooks: readonly Hook[];
}

export interface BoundMonitor {
  readonly spec: Monitor;
  /** Written by Weft to implement a part of the language; it has no views and no entry in the manifest. */
  readonly isBuiltIn: boolean;
  readonly initialisation?: Fragment;
  readonly initialiser?: Fragment;
  readonly reparation?: Fragment;
  readonly satisfaction?: Fragment;
}

export interface BoundSpec {
  readonly monitors: readonly BoundMonitor[];
  readonly machines: readonly Machine[];
  readonly fragments: readonly Fragment[];
  /** Whether entry points check that the contract is enabled, and what holds before the spec says. */
  readonly gate?: "starts-enabled" | "starts-disabled";
}

/** What a reparation or satisfaction block can read. */
export const FACTS: readonly Parameter[] = [
  { type: "bytes4", name: "LARVA_automaton" },
  { type: "uint256", name: "LARVA_state" },
  { type: "uint256", name: "LARVA_event" },
  { type: "bytes32", name: "LARVA_key" },
];

export function codeOfRule({ condition, guard, action }: Rule): Fragment[] {
  return [condition, guard, action].filter((fragment) => fragment !== undefined);
}

export function keyFragments({ keys }: Hook): Fragment[] {
  return keys.flatMap((key) => (key.kind === "expression" ? [key.fragment] : []));
}

/** The code that runs once the instance is known. */
export function ruleFragments({ rules }: Hook): Fragment[] {
  return [...new Set(rules.flatMap(codeOfRule))];
}

export function fragmentsOf(hook: Hook): Fragment[] {
  return [...keyFragments(hook), ...(hook.when ? [hook.when] : []), ...ruleFragments(hook)];
}

export function declaration({ type, name }: Parameter): string {
  return `${type} ${name}`;
}
