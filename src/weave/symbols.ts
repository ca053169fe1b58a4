import { is, type Node } from "../solidity/ast.ts";
import type { Contract } from "../solidity/contract.ts";
import type { Scope } from "./names.ts";

/** Names for file-level declarations that mean the same in every file, so that generated code can use them anywhere. */
export class Symbols {
  /** What generated code has used, and so may have to import. */
  readonly used = new Map<string, Node>();
  readonly #contract: Contract;
  readonly #scope: Scope;
  readonly #meanings = new Map<string, Set<Node | undefined>>();
  readonly #names = new Map<Node, string>();

  constructor(contract: Contract, scope: Scope) {
    this.#contract = contract;
    this.#scope = scope;
    const { program, members } = contract;
    const note = (name: string, meaning: Node | undefined): void => {
      this.#meanings.set(name, (this.#meanings.get(name) ?? new Set()).add(meaning));
    };
    for (const { ast } of program.units.values()) {
      for (const [name, ids] of Object.entries(ast.exportedSymbols))
        for (const id of ids ?? []) note(name, program.node(id));
    }
    for (const member of members) if ("name" in member && member.name) note(member.name, member);
  }

  /** Lets a spec use a file-level name that the contract's own file does not import, if it has one meaning. */
  offer(name: string): void {
    const [meaning, ...others] = this.#meanings.get(name) ?? [];
    if (meaning === undefined || others.length > 0 || is(meaning, "ImportDirective")) return;
    if (this.#contract.program.topLevelOf(meaning) === meaning) this.used.set(name, meaning);
  }

  /** `inherited` says that a member of a contract can go by its bare name. */
  nameOf(declaration: Node & { readonly name: string }, inherited = false): string {
    const owner = this.#contract.program.topLevelOf(declaration) as typeof declaration;
    if (owner !== declaration) return inherited ? declaration.name : `${this.nameOf(owner)}.${declaration.name}`;
    let name = this.#names.get(declaration);
    if (name === undefined) {
      name = this.#meanings.get(declaration.name)?.size === 1 ? declaration.name : this.#scope.fresh(declaration.name);
      this.#names.set(declaration, name);
      this.used.set(name, declaration);
    }
    return name;
  }
}
