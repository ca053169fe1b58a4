import { error, InputError, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import { placeOf, textOf } from "../../diagnostics/source.ts";
import { normalised } from "../../solidity/tokens.ts";
import type { Code, Transition } from "../../spec/ast.ts";
import type { Fragment, Hook, Input, KeySource, Machine, Parameter, Rule, Slot } from "../model.ts";
import type { Scope } from "../names.ts";
import type { Context, Fragments } from "./fragments.ts";
import { wordsIn, type RootScope } from "./root-scope.ts";
import { matchEvent, type Match, type Offer } from "./triggers.ts";

export interface Binding {
  readonly scope: RootScope;
  readonly fragments: Fragments;
  readonly diagnostics: Diagnostic[];
}

interface Mention extends Match {
  readonly transition: Transition;
}

function keyParameter({ name, type }: Slot): Parameter {
  const text = normalised(textOf(type));
  return { name, type: text === "string" || text === "bytes" ? `${text} memory` : text };
}

export function machineContext(machine: Machine): Context {
  const renames = new Map([...machine.keys, ...machine.variables].map(({ specName, name }) => [specName, name]));
  return { parameters: machine.keys.map(keyParameter), renames, hasEntry: false };
}

/** Binds the transitions of one automaton on one trigger. */
class HookBinder {
  readonly #binding: Binding;
  readonly #machine: Machine;
  readonly #owner: string;
  readonly #names: Scope;
  readonly #inputs = new Map<string, Input>();

  constructor(binding: Binding, machine: Machine, owner: string) {
    this.#binding = binding;
    this.#machine = machine;
    this.#owner = owner;
    this.#names = binding.scope.visible.child(machine.keys.map(({ name }) => name));
  }

  get inputs(): Input[] {
    return [...this.#inputs.values()];
  }

  /** Transitions may call one argument by different names; generated code uses the first. */
  #input(role: Input["role"], position: number, wanted: string, type: string): Input {
    const identity = `${role} ${position}`;
    const input = this.#inputs.get(identity) ?? { role, position, type, name: this.#names.fresh(wanted) };
    this.#inputs.set(identity, input);
    return input;
  }

  #offered({ role, position, name, type }: Offer): Input {
    return this.#input(role, position, name!, this.#binding.scope.spell(type));
  }

  /** The names that a transition's code can use. Until the key is computed, the key's own name is an input like any. */
  context({ offers, trigger, transition }: Mention, knowsKey: boolean): Context {
    const base = knowsKey ? machineContext(this.#machine) : { parameters: [], renames: new Map<string, string>() };
    const renames = new Map(base.renames);
    const parameters = [...base.parameters];
    const keyIsComputed = transition.event.keys !== undefined;
    for (const offer of offers) {
      if (offer.name === undefined || (renames.has(offer.name) && !keyIsComputed)) continue;
      const input = this.#offered(offer);
      renames.set(offer.name, input.name);
      parameters.push(input);
    }
    if (!knowsKey && trigger.kind !== "call") {
      // A write or a transfer has no arguments of its own, so a key's name in `for` is the enclosing function's.
      const words = new Set(transition.event.keys?.flatMap((code) => wordsIn(textOf(code))));
      this.#machine.keys.forEach((key, position) => {
        if (renames.has(key.specName) || !words.has(key.specName) || this.#binding.scope.isVisible(key.specName))
          return;
        const input = this.#input("local", position, key.specName, keyParameter(key).type);
        renames.set(key.specName, input.name);
        parameters.push(input);
      });
    }
    if (transition.event.kind === "write" && !this.#machine.monitor.isBuiltIn) {
      const { text } = transition.event.name;
      const root = trigger.kind === "write" ? trigger.root : text;
      renames.set(`LARVA_previous_${text}`, `old(${root})`);
      const index = offers[0]?.name === undefined ? undefined : renames.get(offers[0].name);
      if (index !== undefined) renames.set(`LARVA_previous_${text}_value`, `old(${root}[${index}])`);
    }
    return { parameters, renames, hasEntry: trigger.phase === "after" };
  }

  fragment(code: Code | undefined, type: string | undefined, context: Context): Fragment | undefined {
    return code && this.#binding.fragments.of(this.#owner, code, type, context);
  }

  keys(mention: Mention): KeySource[] {
    const { event } = mention.transition;
    const context = this.context(mention, false);
    return this.#machine.keys.flatMap((key, position): KeySource[] => {
      const offer = mention.offers.find(({ name }) => name === key.specName);
      const code = event.keys?.[position];
      if (code === undefined && offer === undefined) return [];
      const { type } = keyParameter(key);
      const renamed = context.renames.get(code ? textOf(code) : key.specName);
      const input = context.parameters.find(({ name }) => name === renamed) as Input | undefined;
      if (input && sameType(input.type, type)) return [{ kind: "input", input }];
      // solc decides whether an argument of another type converts to the key's.
      return [
        { kind: "expression", fragment: this.fragment(code ?? bindingOf(mention, key.specName), type, context)! },
      ];
    });
  }

  rule(mention: Mention): Rule {
    const { transition } = mention;
    const { event, guard, action, from, to } = transition;
    const context = this.context(mention, true);
    const condition =
      event.kind === "write" && event.condition && textOf(event.condition) !== "true" ? event.condition : undefined;
    return {
      transition,
      from: from.map(({ text }) => text),
      to: to.text,
      condition: this.fragment(condition, "bool", context),
      guard: this.fragment(guard, "bool", context),
      action: this.fragment(action, undefined, context),
    };
  }
}

function sameType(a: string, b: string): boolean {
  const plain = (type: string): string =>
    type.replace(/\bu?int\b/, "$&256").replace(/ (?:calldata|memory|payable)|\s/g, "");
  return plain(a) === plain(b);
}

/** Where an event binds a name. */
function bindingOf({ transition: { event } }: Mention, name: string): Code {
  const binders =
    event.kind === "write"
      ? event.steps
      : [...(event.parameters ?? []), ...((event.kind === "call" && event.results) || [])];
  return binders.find((binder) => binder.name?.text === name)?.name ?? event.span;
}

function keyIdentity(keys: readonly KeySource[]): string {
  const spell = ({ code, renames }: Fragment): string =>
    normalised(textOf(code)).replace(/[\w$]+/g, (word) => renames.get(word) ?? word);
  return keys.map((key) => (key.kind === "input" ? key.input.name : spell(key.fragment))).join(", ");
}

function bindHook(binding: Binding, machine: Machine, mentions: readonly Mention[], number: number): Hook {
  const first = mentions[0]!;
  const { label, trigger } = first;
  const constant = binding.scope.visible.fresh(
    `LARVA_${machine.name}_${label.replace(/[^\w$]+/g, "_").replace(/_+$/, "")}`,
  );
  const binder = new HookBinder(binding, machine, constant);
  const keys = binder.keys(first);
  for (const mention of mentions.slice(1)) {
    const others = binder.keys(mention);
    if (keyIdentity(others) === keyIdentity(keys) || Math.min(keys.length, others.length) < machine.keys.length)
      continue;
    const message = `${label} selects its ${machine.name} differently at ${placeOf(first.transition.span)}`;
    const hint = "one event moves one instance: use the same key, or a second transaction";
    binding.diagnostics.push(error("inconsistent-key", message, mention.transition.event.span, hint));
  }
  const rules = mentions.map((mention) => binder.rule(mention));
  const start = mentions.find(({ transition }) => transition.from.some(({ text }) => text === machine.initial));
  const { policy } = machine.automaton;
  const when =
    start && policy.kind === "when"
      ? binding.fragments.of(`${constant} when`, policy.condition, "bool", binder.context(start, true))
      : undefined;
  const isStart = start !== undefined && machine.automaton.kind === "transaction";
  const span = first.transition.event.span;
  return { machine, span, number, label, constant, trigger, inputs: binder.inputs, keys, rules, isStart, when };
}

/** One hook for each thing in the contract that the automaton mentions, in order of first mention. */
export function bindHooks(binding: Binding, machine: Machine): Hook[] {
  const mentions = machine.automaton.transitions.flatMap((transition): Mention[] => {
    try {
      const words = new Set(wordsIn(textOf(transition.span)));
      return matchEvent(binding.scope, transition.event, words).map((match) => ({ ...match, transition }));
    } catch (cause) {
      if (!(cause instanceof InputError)) throw cause;
      binding.diagnostics.push(...cause.diagnostics);
      return [];
    }
  });
  const groups = Map.groupBy(mentions, ({ trigger }) => JSON.stringify(trigger));
  return [...groups.values()].map((group, number) => bindHook(binding, machine, group, number));
}
