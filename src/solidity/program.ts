import type { Span } from "../diagnostics/source.ts";
import { childrenOf, is, type Node, type NodeOf, type SourceUnit } from "./ast.ts";
import type { CompilerMessage, CompilerOutput } from "./compiler.ts";
import { offsetConverter, type MappedText } from "./mapped-text.ts";
import { tokenize, type Token } from "./tokens.ts";

/** One file as solc saw it. */
export interface Unit {
  readonly name: string;
  readonly mapped: MappedText;
  readonly ast: SourceUnit;
  readonly toOffset: (byteOffset: number) => number;
}

export interface Range {
  readonly unit: Unit;
  readonly start: number;
  readonly end: number;
}

export function spanOfMessage(
  location: CompilerMessage["sourceLocation"],
  texts: ReadonlyMap<string, MappedText>,
): Span | undefined {
  const mapped = location && texts.get(location.file);
  if (!mapped || location.start < 0) return undefined;
  const toOffset = offsetConverter(mapped.text);
  return mapped.originOf(toOffset(location.start), toOffset(location.end));
}

/** A type-checked compilation: its syntax trees, and the text behind them. */
export class Program {
  readonly output: CompilerOutput;
  readonly units = new Map<string, Unit>();
  /** Every node, parents first. */
  readonly nodes: Node[] = [];
  readonly #unitsByIndex = new Map<number, Unit>();
  readonly #nodesById = new Map<number, Node>();
  readonly #parents = new Map<Node, Node>();
  readonly #references = new Map<number, Node[]>();

  constructor(texts: ReadonlyMap<string, MappedText>, output: CompilerOutput) {
    this.output = output;
    for (const [name, { id, ast }] of Object.entries(output.sources ?? {})) {
      const mapped = texts.get(name)!;
      const unit = { name, mapped, ast, toOffset: offsetConverter(mapped.text) };
      this.units.set(name, unit);
      this.#unitsByIndex.set(id, unit);
      this.#index(ast);
    }
  }

  #index(node: Node): void {
    this.nodes.push(node);
    if ("id" in node) this.#nodesById.set(node.id, node);
    if (is(node, "Identifier", "IdentifierPath", "MemberAccess") && typeof node.referencedDeclaration === "number") {
      const references = this.#references.get(node.referencedDeclaration) ?? [];
      this.#references.set(node.referencedDeclaration, references);
      references.push(node);
    }
    for (const child of childrenOf(node)) {
      this.#parents.set(child, node);
      this.#index(child);
    }
  }

  node(id: number | null | undefined): Node | undefined {
    return this.#nodesById.get(id ?? -1);
  }

  /** What a name refers to, in Solidity or in inline assembly. */
  declarationOf(node: Node | null | undefined): Node | undefined {
    if (is(node, "YulIdentifier")) return this.node(this.assemblyReference(node)?.declaration);
    return node && "referencedDeclaration" in node ? this.node(node.referencedDeclaration) : undefined;
  }

  assemblyReference(identifier: NodeOf<"YulIdentifier">): { declaration: number; suffix?: string } | undefined {
    return this.enclosing(identifier, "InlineAssembly")!.externalReferences.find(({ src }) => src === identifier.src);
  }

  /** The internal functions of that name in libraries of that name. */
  libraryFunctions(library: string, name: string): NodeOf<"FunctionDefinition">[] {
    return [...this.units.values()]
      .flatMap(({ ast }): Node[] => ast.nodes)
      .flatMap((node): Node[] =>
        is(node, "ContractDefinition") && node.contractKind === "library" && node.name === library ? node.nodes : [],
      )
      .filter((member) => is(member, "FunctionDefinition"))
      .filter((definition) => definition.name === name && definition.visibility === "internal");
  }

  /** Outside inline assembly. */
  referencesTo(declaration: { readonly id: number }): readonly Node[] {
    return this.#references.get(declaration.id) ?? [];
  }

  parentOf(node: Node): Node | undefined {
    return this.#parents.get(node);
  }

  enclosing<Type extends Node["nodeType"]>(node: Node, ...types: Type[]): NodeOf<Type> | undefined {
    let ancestor = this.parentOf(node);
    while (ancestor !== undefined && !is(ancestor, ...types)) ancestor = this.parentOf(ancestor);
    return ancestor;
  }

  /** The member of a contract or a file that holds the node, which may be the node itself. */
  memberOf(node: Node): Node {
    const parent = this.parentOf(node);
    return parent === undefined || is(parent, "ContractDefinition", "SourceUnit") ? node : this.memberOf(parent);
  }

  /** The declaration at file level that holds the node, which may be the node itself. */
  topLevelOf(node: Node): Node {
    const parent = this.parentOf(node);
    return parent === undefined || is(parent, "SourceUnit") ? node : this.topLevelOf(parent);
  }

  range({ src }: { readonly src: string }): Range {
    const [start, length, index] = src.split(":").map(Number) as [number, number, number];
    const unit = this.#unitsByIndex.get(index)!;
    return { unit, start: unit.toOffset(start), end: unit.toOffset(start + length) };
  }

  text(node: Node): string {
    const { unit, start, end } = this.range(node);
    return unit.mapped.text.slice(start, end);
  }

  /** Where the user wrote the node: in a Solidity file, or in a spec. */
  span(node: Node): Span {
    const { unit, start, end } = this.range(node);
    return unit.mapped.originOf(start, end);
  }

  /** The tokens of a declaration, up to its body or initial value. */
  #header(node: NodeOf<"FunctionDefinition" | "ModifierDefinition" | "VariableDeclaration">): Token[] {
    const { unit, start, end } = this.range(node);
    const rest = is(node, "VariableDeclaration") ? node.value : node.body;
    return tokenize(unit.mapped.text, start, rest ? this.range(rest).start : end);
  }

  /** Where a keyword such as `private` or `view` stands in a declaration, outside any brackets. */
  keyword(node: NodeOf<"FunctionDefinition" | "ModifierDefinition" | "VariableDeclaration">, word: string): Range {
    let depth = 0;
    const token = this.#header(node).findLast(({ text }) => {
      depth += Number(text === ")") - Number(text === "(");
      return depth === 0 && text === word;
    })!;
    return { unit: this.range(node).unit, start: token.start, end: token.end };
  }
}
