import { is, unparenthesised, type Node } from "../solidity/ast.ts";
import { callsOut } from "../solidity/effects.ts";
import type { Write } from "../solidity/storage-use.ts";
import { codeOfRule, type Fragment, type Machine, type Rule, type Slot } from "./model.ts";
import type { TypedSpec } from "./typed-spec.ts";

export interface Use {
  readonly reads: ReadonlySet<Slot>;
  readonly writes: ReadonlySet<Slot>;
  /** Certain to be given a new value. */
  readonly overwrites: ReadonlySet<Slot>;
}

/** How the code of one automaton uses its variables. */
export class VariableUse {
  readonly #typed: TypedSpec;
  readonly #machine: Machine;
  readonly #variables: ReadonlyMap<Node | undefined, Slot>;
  readonly #uses = new Map<Fragment, Use>();

  constructor(typed: TypedSpec, machine: Machine) {
    this.#typed = typed;
    this.#machine = machine;
    this.#variables = new Map(machine.variables.map((variable) => [typed.standInOf(variable), variable]));
  }

  /** The automaton's own variable that a write goes to, if it can go nowhere else. */
  ownTarget({ origins }: Write): Slot | undefined {
    const targets = origins.map((origin) =>
      origin.kind === "path" && origin.root.kind === "variable" ? this.#variables.get(origin.root.variable) : undefined,
    );
    return targets.includes(undefined) ? undefined : targets[0];
  }

  of(fragments: readonly Fragment[]): Use {
    const uses = fragments.map((fragment) => this.#ofFragment(fragment));
    const union = (part: keyof Use): Set<Slot> => new Set(uses.flatMap((use) => [...use[part]]));
    return { reads: union("reads"), writes: union("writes"), overwrites: union("overwrites") };
  }

  /** The variables that the fragments read or write, in declared order. */
  mentionedBy(fragments: readonly Fragment[]): Slot[] {
    const { reads, writes } = this.of(fragments);
    return this.#machine.variables.filter((variable) => reads.has(variable) || writes.has(variable));
  }

  #ofFragment(fragment: Fragment): Use {
    const known = this.#uses.get(fragment);
    if (known !== undefined) return known;
    const { program, graph, storage } = this.#typed.analysis;
    const code = this.#typed.codeOf(fragment);
    const nodes = graph.nodesOf(code);
    const writes = nodes.flatMap((node) => storage.writesAt(node));
    const replacing = writes.filter(({ kind, node, target }) => {
      const isReplacement = kind === "delete" || (is(node, "Assignment") && node.operator === "=");
      return isReplacement && is(unparenthesised(target), "Identifier");
    });
    const slotsOf = (list: readonly Write[]): Set<Slot> =>
      new Set(list.flatMap((write) => this.ownTarget(write) ?? []));
    const read = nodes.filter((node) => !replacing.some(({ target }) => target === node));
    const use = {
      reads: new Set(read.flatMap((node) => this.#variables.get(program.declarationOf(node)) ?? [])),
      writes: slotsOf(writes),
      overwrites: slotsOf(replacing.filter(({ node }) => program.parentOf(program.parentOf(node)!) === code)),
    };
    this.#uses.set(fragment, use);
    return use;
  }

  /**
   * Whether an action can change the contract's own storage or cause further events. Such an action runs after the
   * new state is stored, and keeps its variables in storage, because nothing held in a local would stay current.
   */
  isOpen(action: Fragment): boolean {
    const typed = this.#typed;
    const { program, graph, storage } = typed.analysis;
    const probe = typed.probeOf(action);
    const observed = typed.hooks.flatMap(({ trigger }) => (trigger.kind === "call" ? [typed.functionOf(trigger)] : []));
    if (observed.some((definition) => graph.reach(probe).has(definition))) return true;
    const leavesSpec = ({ origins }: Write): boolean =>
      origins.some(
        (origin) =>
          origin.kind !== "path" || origin.root.kind !== "variable" || !typed.isFromSpec(origin.root.variable),
      );
    return graph
      .nodesReachedFrom(probe)
      .some((node) => callsOut(program, node) || is(node, "InlineAssembly") || storage.writesAt(node).some(leavesSpec));
  }

  /** The variables that can be packed into words and handled as locals. */
  get packable(): Slot[] {
    const open = this.#rules.flatMap(({ action }) => (action && this.isOpen(action) ? [action] : []));
    const inOpenActions = this.mentionedBy([...new Set(open)]);
    return this.#machine.variables.filter((variable) => {
      const { location, text } = this.#typed.typeOfSlot(variable);
      return location === undefined && !text.startsWith("function ") && !inOpenActions.includes(variable);
    });
  }

  get #rules(): Rule[] {
    return this.#machine.hooks.flatMap(({ rules }) => rules);
  }

  /** The states in which a variable's value can still be read. */
  #liveStates(variable: Slot): Set<string> {
    const machine = this.#machine;
    // The condition of a write says in every state whether the write is an event.
    const readAnywhere = [...machine.parties, ...this.#rules.flatMap(({ condition }) => condition ?? [])];
    if (this.of(readAnywhere).reads.has(variable)) return new Set(machine.stateConstants.keys());
    const uses = this.#rules.map((rule) => ({ rule, ...this.of(codeOfRule(rule)) }));
    const live = new Set(uses.flatMap(({ rule, reads }) => (reads.has(variable) ? rule.from : [])));
    const keeping = Map.groupBy(
      uses.filter(({ overwrites }) => !overwrites.has(variable)),
      ({ rule }) => rule.to,
    );
    for (const state of live)
      for (const { rule } of keeping.get(state) ?? []) for (const from of rule.from) live.add(from);
    return live;
  }

  /** Whether two variables can have the same bits: neither is written while the other is live. */
  canShare(a: Slot, b: Slot): boolean {
    if (this.#typed.typeOfSlot(a).text !== this.#typed.typeOfSlot(b).text) return false;
    const clobbers = (written: Slot, other: Slot): boolean => {
      const live = this.#liveStates(other);
      return this.#rules.some((rule) => live.has(rule.to) && this.of(codeOfRule(rule)).writes.has(written));
    };
    const meet = this.#machine.hooks.some(({ rules }) => {
      const mentioned = this.mentionedBy(rules.flatMap(codeOfRule));
      return mentioned.includes(a) && mentioned.includes(b);
    });
    return !meet && !clobbers(a, b) && !clobbers(b, a);
  }
}
