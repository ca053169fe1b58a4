import { is, isMagic, type Node } from "../../solidity/ast.ts";
import { isTotal } from "../../solidity/effects.ts";
import { normalised } from "../../solidity/tokens.ts";
import { inMemory, typeOf } from "../../solidity/types.ts";
import { declaration, fragmentsOf, type Hook, type Parameter } from "../model.ts";
import { camel, pascal } from "../names.ts";
import type { Old } from "../typed-spec.ts";
import type { Weaving } from "../weaving.ts";
import { block, tuple } from "./members.ts";

/** With more, they travel in one struct in memory, to spare the stack. */
const MOST_ON_STACK = 2;
const LONGEST_NAME = 32;

/** The values of `old(...)` that one event needs, each computed once. */
export class Olds {
  readonly #weaving: Weaving;
  readonly #label: string;
  readonly #values: { name: string; old: Old }[];
  readonly #struct: string | undefined;

  constructor(weaving: Weaving, hook: Hook) {
    const { typed, program } = weaving;
    this.#weaving = weaving;
    this.#label = pascal(hook.machine.name, hook.label);
    const olds = [...new Set(fragmentsOf(hook))].flatMap((fragment) => typed.oldsOf(fragment));
    const groups = [...Map.groupBy(olds, (old) => normalised(program.text(old)))];
    const most = weaving.style.isCramped ? 1 : MOST_ON_STACK;
    this.#struct = groups.length > most ? weaving.names.fresh("atEntry") : undefined;
    this.#values = groups.map(([text, group]) => {
      const name = weaving.names.fresh(camel("old", text).slice(0, LONGEST_NAME));
      for (const old of group) weaving.edit(old, this.#struct ? `${this.#struct}.${name}` : name);
      return { name, old: group[0]! };
    });
  }

  get nodes(): Node[] {
    return this.#values.flatMap(({ old }) => this.#weaving.analysis.graph.nodesOf(old));
  }

  /** Whether computing them cannot revert. */
  get areTotal(): boolean {
    return this.#values.every(({ old }) => isTotal(old));
  }

  get #fields(): Parameter[] {
    const weaving = this.#weaving;
    return this.#values.map(({ name, old }) => {
      const type = inMemory(typeOf(weaving.program, old));
      return { name, type: this.#struct ? weaving.spell(type) : weaving.spellLocated(type) };
    });
  }

  get parameters(): Parameter[] {
    if (this.#struct === undefined) return this.#fields;
    const fields = block(this.#fields.map((field) => `${declaration(field)};`));
    const type = this.#weaving.members.declare(
      `Weft${this.#label}Entry`,
      (name) => `struct ${name} ${fields}`,
      this.#struct,
    );
    return [{ type: `${type} memory`, name: this.#struct }];
  }

  /** The expressions as they stand, unless one of the `hiding` names at the site would capture a name in them. */
  #inPlace(valueOf: (name: string) => string | undefined, hiding: readonly string[]): string | undefined {
    const weaving = this.#weaving;
    const { program } = weaving;
    const substitutes = new Map<Node, string>();
    for (const node of this.nodes) {
      // Only a payable or an internal function may mention the value.
      if (is(node, "MemberAccess") && node.memberName === "value" && isMagic(node.expression, "msg")) return undefined;
      if (!is(node, "Identifier")) continue;
      const isInput = is(program.parentOf(program.declarationOf(node) ?? node), "ParameterList");
      if (isInput) substitutes.set(node, valueOf(node.name)!);
      else if (hiding.includes(node.name)) return undefined;
    }
    const values = this.#values.map(({ old }) => weaving.render(old.components[0]!, substitutes));
    return tuple(values);
  }

  /** An expression that gives `parameters`. `inputs` are what the expressions can mention. */
  compute(
    inputs: readonly Parameter[],
    valueOf: (name: string) => string | undefined,
    hiding?: readonly string[],
  ): string {
    const weaving = this.#weaving;
    const inPlace = hiding && !this.#struct && !weaving.style.isCramped ? this.#inPlace(valueOf, hiding) : undefined;
    if (inPlace !== undefined) return inPlace;
    const prefix = this.#struct ? `${this.#struct}.` : "";
    return weaving.members
      .define({
        name: `_weft${this.#label}Entry`,
        section: "steps",
        parameters: inputs,
        returns: this.parameters.map(declaration),
        body: this.#values.map(({ name, old }) => `${prefix}${name} = ${weaving.render(old.components[0]!)};`),
        needs: weaving.mutabilityOf(this.nodes),
      })
      .call(valueOf);
  }
}
