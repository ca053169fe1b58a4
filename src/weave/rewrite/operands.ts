import { placeOf } from "../../diagnostics/source.ts";
import type { Node } from "../../solidity/ast.ts";
import type { Hook, Input } from "../model.ts";
import type { Lazy, Weaving } from "../weaving.ts";
import type { Sites } from "./sites.ts";

export interface Replacement {
  readonly name: string;
  readonly returns: readonly string[];
  readonly body: readonly string[];
  /** The body without monitors. */
  readonly plain: readonly string[];
}

/** What a piece of state-changing code hands to the function that stands in for it. */
export class Operands {
  readonly #weaving: Weaving;
  readonly #sites: Sites;
  readonly #node: Node;
  readonly #all: { name: string; type: Lazy; argument: Lazy }[] = [];

  constructor(weaving: Weaving, sites: Sites, node: Node) {
    this.#weaving = weaving;
    this.#sites = sites;
    this.#node = node;
    sites.enter(node);
  }

  /** Operands are evaluated in the order in which they are added. Returns the parameter's name. */
  add(wanted: string, type: Lazy, argument: Lazy): string {
    let name = this.#weaving.local(wanted);
    for (let number = 2; this.#all.some((operand) => operand.name === name); number++) {
      name = this.#weaving.local(`${wanted}${number}`);
    }
    this.#all.push({ name, type, argument });
    return name;
  }

  addLocal(hook: Hook, input: Input): string {
    const weaving = this.#weaving;
    const local = this.#sites.localFor(hook, input, this.#node);
    return this.add(
      `${hook.machine.keys[input.position]!.specName}Here`,
      () => weaving.spellLocated(weaving.typed.typeOfInput(hook, input)),
      local,
    );
  }

  /** Defines the function, and gives the call that replaces the code. */
  call({ name, returns, body, plain }: Replacement): string {
    const { members, program } = this.#weaving;
    const parameters = this.#all.map((operand) => ({ name: operand.name, type: operand.type() }));
    const helper = members.define({
      name,
      section: "sites",
      comment: `Stands in for the code at ${placeOf(program.span(this.#node))}, and for any like it.`,
      parameters,
      returns,
      body,
      needs: "nonpayable",
      keepsParameters: true,
    });
    const callee = this.#sites.nameAt(this.#node, { ...helper, returns, plain });
    return `${callee}(${this.#all.map(({ argument }) => argument()).join(", ")})`;
  }
}
