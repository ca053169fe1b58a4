import { findAll, is, type Node, type NodeOf } from "../../solidity/ast.ts";
import type { Contract } from "../../solidity/contract.ts";
import { MappedText } from "../../solidity/mapped-text.ts";
import type { Range, Unit } from "../../solidity/program.ts";
import { tokenize } from "../../solidity/tokens.ts";
import { spellType, type Type } from "../../solidity/types.ts";
import { codeOfMonitor, type Monitor } from "../../spec/ast.ts";
import { textOf } from "../../diagnostics/source.ts";
import { BUILT_INS, Scope } from "../names.ts";
import { Symbols } from "../symbols.ts";

export type Member = NodeOf<"FunctionDefinition" | "VariableDeclaration">;

export interface Splice {
  readonly range: Range;
  readonly text: MappedText;
}

export function wordsIn(text: string): string[] {
  return tokenize(text).flatMap(({ kind, text: word }) => (kind === "word" ? [word] : []));
}

/** What a spec can name inside the monitored contract, and the edits that make private members reachable. */
export class RootScope {
  readonly contract: Contract;
  /** Names that mean something in the contract already. */
  readonly visible: Scope;
  /** Every word of the contract and the spec. Generated members avoid them all. */
  readonly spoken: Scope;
  readonly specWords: ReadonlySet<string>;
  readonly symbols: Symbols;
  readonly splices: Splice[] = [];
  readonly #membersByName: ReadonlyMap<string, Member[]>;
  readonly #wordsByContract: ReadonlyMap<Node, ReadonlySet<string>>;
  readonly #exposed = new Map<Member, string>();

  constructor(contract: Contract, monitors: readonly Monitor[]) {
    const { program, members, linearization, unit } = contract;
    this.contract = contract;
    this.specWords = new Set(monitors.flatMap(codeOfMonitor).flatMap((code) => wordsIn(textOf(code))));
    // Other heirs of a base are compiled with the probe too.
    const family = program.nodes.filter(
      (node) =>
        is(node, "ContractDefinition") &&
        linearization.some(
          (base) =>
            base === node || (base.contractKind === "contract" && node.linearizedBaseContracts.includes(base.id)),
        ),
    );
    this.#wordsByContract = new Map(family.map((member) => [member, new Set(wordsIn(program.text(member)))]));
    this.#membersByName = Map.groupBy(
      members.filter((member) => is(member, "FunctionDefinition", "VariableDeclaration")),
      ({ name }) => name,
    );
    this.visible = new Scope([
      ...BUILT_INS,
      ...members.flatMap((member) => ("name" in member && member.name) || []),
      ...[...program.units.values()].flatMap(({ ast }) => Object.keys(ast.exportedSymbols)),
      ...monitors.flatMap(({ declarations }) => (declarations ? declaredNames(textOf(declarations)) : [])),
    ]);
    this.spoken = this.visible.child([
      ...this.specWords,
      ...[...this.#wordsByContract.values()].flatMap((words) => [...words]),
    ]);
    this.symbols = new Symbols(contract, this.spoken);
    for (const word of this.specWords) if (!(word in unit.ast.exportedSymbols)) this.symbols.offer(word);
  }

  /** With its data location, for a parameter of the probe. */
  spell(type: Type): string {
    const text = spellType(type, (definition) =>
      this.symbols.nameOf(definition, this.contract.ownerOf(definition) !== undefined),
    );
    return type.location === undefined ? text : `${text} ${type.location}`;
  }

  /** The functions or the variable that a name stands for. A private member counts only if nothing else does. */
  lookup(name: string, qualifier?: string): Member[] {
    const { contract } = this;
    const named = this.#membersByName.get(name) ?? [];
    const inScope = named.filter((member) => qualifier === undefined || contract.ownerOf(member)!.name === qualifier);
    const visible = inScope.filter((member) => !this.#isHidden(member));
    return visible.length > 0 ? visible : inScope;
  }

  /** Whether the contract's own code could use the name. */
  isVisible(name: string): boolean {
    return this.lookup(name).some((member) => !this.#isHidden(member));
  }

  #isHidden(member: Member): boolean {
    return member.visibility === "private" && this.contract.ownerOf(member) !== this.contract.definition;
  }

  /** Makes a private member of a base internal, and returns the name that the monitor calls it by. */
  expose(member: Member): string {
    if (!this.#isHidden(member)) return member.name;
    const known = this.#exposed.get(member);
    if (known !== undefined) return known;
    const { contract } = this;
    const { program } = contract;
    const owner = contract.ownerOf(member)!;
    // Once inherited, the name would capture or shadow any other use of that word.
    const clashes = [...this.#wordsByContract].some(([other, words]) => other !== owner && words.has(member.name));
    const name = clashes ? this.visible.fresh(`${member.name}Of${owner.name}`, this.spoken) : member.name;
    for (const overload of this.#membersByName.get(member.name)!) {
      if (contract.ownerOf(overload) !== owner || overload.visibility !== "private") continue;
      this.#exposed.set(overload, name);
      this.#replace(program.keyword(overload, "private"), "internal /* was private */");
      if (clashes) for (const range of this.#mentionsOf(overload)) this.#replace(range, name);
    }
    return name;
  }

  #mentionsOf(member: Member): Range[] {
    const { program } = this.contract;
    const inAssembly = findAll(program.topLevelOf(member), "InlineAssembly")
      .flatMap(({ externalReferences }) => externalReferences)
      .filter(({ declaration }) => declaration === member.id)
      .map((reference) => program.range(reference))
      .map((range) => ({ ...range, end: range.start + member.name.length }));
    const inSolidity = program
      .referencesTo(member)
      .map((reference) => program.range(reference))
      .map((range) => ({ ...range, start: range.end - member.name.length }));
    return [program.range({ src: member.nameLocation! }), ...inAssembly, ...inSolidity];
  }

  #replace(range: Range, text: string): void {
    this.splices.push({
      range,
      text: new MappedText().write(text, range.unit.mapped.originOf(range.start, range.end)),
    });
  }

  /** The bases that were edited to expose a member. */
  get openedBases(): { unit: Unit; name: string }[] {
    const owners = new Set([...this.#exposed.keys()].map((member) => this.contract.ownerOf(member)!));
    return [...owners].map((owner) => ({ unit: this.contract.program.range(owner).unit, name: owner.name }));
  }
}

/** The words of a `declarations` block outside any brackets, which include every name that it declares. */
function declaredNames(text: string): string[] {
  let depth = 0;
  return tokenize(text).flatMap((token) => {
    depth += Number("({[".includes(token.text)) - Number(")}]".includes(token.text));
    return depth === 0 && token.kind === "word" ? [token.text] : [];
  });
}
