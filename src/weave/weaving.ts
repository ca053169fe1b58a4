import { error, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Span } from "../diagnostics/source.ts";
import type { Analysis } from "../solidity/analysis.ts";
import {
  is,
  type Callable,
  type ContractDefinition,
  type Expression,
  type FunctionDefinition,
  type Node,
  type VariableDeclaration,
} from "../solidity/ast.ts";
import type { Call } from "../solidity/call-graph.ts";
import type { Compiler } from "../solidity/compiler.ts";
import type { Contract } from "../solidity/contract.ts";
import { Edits, type Rewrite } from "../solidity/edits.ts";
import { hasEffects, strongest, type Mutability } from "../solidity/effects.ts";
import type { Program, Range } from "../solidity/program.ts";
import { tokensWithComments } from "../solidity/tokens.ts";
import { spellType, typeOf, type Type } from "../solidity/types.ts";
import { wordsIn, type RootScope } from "./bind/root-scope.ts";
import { OLD_MARK } from "./bind/translate.ts";
import { Members } from "./emit/members.ts";
import type { Parameter } from "./model.ts";
import { Scope } from "./names.ts";
import { Formatter } from "./output/format.ts";
import { Symbols } from "./symbols.ts";
import type { TypedSpec } from "./typed-spec.ts";

/** Solidity that reports what monitors do, for `test --monitored`. */
export interface Tracer {
  readonly members: string;
  /** `index` counts the transitions of the automaton's description. */
  readonly transition: (automatonId: string, index: number, fromCode: number) => string;
  /** May use `automaton`, `state`, `trigger` and `key`. */
  readonly violation: string;
  /** A condition on every event. It is false in a derived contract that has monitors of its own. */
  readonly isOn: string;
}

export interface Style {
  readonly compiler: Compiler;
  /** Spend gas to keep the stack shallow. */
  readonly isCramped: boolean;
  /** Given when a contract is woven in place, with every monitor forced on. */
  readonly tracer?: Tracer;
}

/** Text that is made only once every edit is planned, because names of types and bases depend on what gets copied. */
export type Lazy = () => string;

/** One attempt at weaving a contract: the edits planned so far, and the code generated for them. */
export class Weaving {
  readonly typed: TypedSpec;
  readonly analysis: Analysis;
  readonly program: Program;
  readonly contract: Contract;
  readonly scope: RootScope;
  readonly style: Style;
  readonly names: Scope;
  readonly symbols: Symbols;
  readonly members: Members;
  readonly formatter = new Formatter();
  readonly diagnostics: Diagnostic[] = [];
  /** Of the contract and its bases. */
  readonly edits: Edits;
  /** The new names of the contract and of the bases that are copied with it. */
  readonly copies = new Map<ContractDefinition, string>();
  /** Types of copied contracts that other code uses too, so that the copies must keep to the original's. */
  readonly sharedTypes = new Set<Node>();
  /** View and pure functions whose monitors need more. */
  readonly relaxed = new Map<Node, Mutability>();
  readonly #cloneEdits: Edits;
  readonly #locals = new Map<string, string>();
  readonly #renamed = new Map<Node, string>();
  readonly #jobs: (() => void)[] = [];

  constructor(typed: TypedSpec, scope: RootScope, style: Style) {
    this.typed = typed;
    this.analysis = typed.analysis;
    this.program = typed.analysis.program;
    this.contract = typed.analysis.contract;
    this.scope = scope;
    this.style = style;
    const bound = [...typed.spec.machines.flatMap(({ keys }) => keys), ...typed.hooks.flatMap(({ inputs }) => inputs)];
    this.names = scope.spoken.child(bound.map(({ name }) => name));
    this.symbols = new Symbols(this.contract, this.names);
    this.members = new Members(this.names);
    this.edits = new Edits(this.program);
    this.#cloneEdits = new Edits(this.program);
  }

  /** A name for locals of generated code that hides nothing. It is the same in every function. */
  local(wanted: string): string {
    const name = this.#locals.get(wanted) ?? this.names.fresh(wanted);
    this.#locals.set(wanted, name);
    return name;
  }

  word(wanted: string): Parameter {
    return { type: "uint256", name: this.local(wanted) };
  }

  /** Without a data location. */
  readonly spell = (type: Type): string =>
    spellType(type, (definition) =>
      this.symbols.nameOf(definition, this.contract.ownerOf(definition) && !this.sharedTypes.has(definition)),
    );

  spellLocated(type: Type): string {
    return type.location === undefined ? this.spell(type) : `${this.spell(type)} ${type.location}`;
  }

  spellTypeOf(node: Parameters<typeof typeOf>[1]): string {
    return this.spellLocated(typeOf(this.program, node));
  }

  nameOfBase(base: ContractDefinition): string {
    return this.copies.get(base) ?? this.symbols.nameOf(base);
  }

  /** Library and file-level code is never changed where it stands: its edits show only in clones. */
  #editsOf(node: Node): Edits {
    return this.contract.ownerOf(node) ? this.edits : this.#cloneEdits;
  }

  /** `part` narrows the edit to a stretch of the node. */
  edit(node: Node, rewrite: Rewrite | string, part?: Range): void {
    this.#editsOf(node).add(part ?? node, rewrite);
  }

  render(node: Node, substitutes?: ReadonlyMap<Node, string>): string {
    return this.#editsOf(node).render(node, substitutes).replaceAll(OLD_MARK, "");
  }

  /** In the order of the parameters. Named arguments lose their own order, which via-IR follows. */
  positionalArguments(call: Call, target: Callable): Expression[] {
    const ordered = this.analysis.graph.argumentsOf(call, target);
    const written = call.arguments ?? [];
    const isReordered = written.some((argument, index) => argument !== ordered.at(index - written.length));
    if (isReordered && written.some((argument) => hasEffects(this.program, argument))) {
      this.refuse(
        "named-arguments",
        "Weft has to rewrite this call, and that could change the order of its arguments' effects",
        call,
        "list the arguments in the order of the parameters",
      );
    }
    return ordered;
  }

  /** Gives a parameter or local variable a name that hides nothing. */
  renameLocal(local: VariableDeclaration): void {
    const { program } = this;
    const name = this.names.fresh(`${local.name}_`, new Scope(wordsIn(program.text(program.memberOf(local)))));
    this.#renamed.set(local, name);
    this.edit(local, name, program.range({ src: local.nameLocation! }));
    for (const use of this.analysis.graph.nodesOf(program.memberOf(local))) {
      if (!is(use, "Identifier", "YulIdentifier") || program.declarationOf(use) !== local) continue;
      this.edit(use, name + use.name.slice(local.name.length));
    }
  }

  nameOfLocal(local: VariableDeclaration): string {
    return this.#renamed.get(local) ?? local.name;
  }

  /** The white space that begins the line on which the node starts. */
  indentOf(node: Node): string {
    const { unit, start } = this.program.range(node);
    const { text } = unit.mapped;
    return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", start) + 1, start))![0];
  }

  /** Replaces a statement together with its semicolon, which solc leaves out of its range. */
  editStatement(statement: Node, rewrite: Rewrite): void {
    const range = this.program.range(statement);
    for (const { text, end } of tokensWithComments(range.unit.mapped.text, range.end)) {
      if (text === ";") return this.edit(statement, rewrite, { ...range, end });
    }
  }

  precede(statement: Node, added: Lazy): void {
    this.editStatement(statement, (inner) => `${added()}\n${this.indentOf(statement)}${inner()}`);
  }

  /** Adds statements at the start and the end of a body. */
  surround(callable: Callable, first: () => string[], last: () => string[] = () => []): void {
    const indent = this.indentOf(callable);
    const added = (statements: string[]): string =>
      statements.length === 0 ? "" : `\n${indent}    ${this.formatter.statements(statements)}`;
    this.edit(callable.body!, (inner) => {
      const head = added(first());
      const old = inner().slice(1, -1).trimEnd();
      const body = old === "" || /^[ \t]*\n/.test(old) ? old : `\n${indent}    ${old.trimStart()}`;
      return `{${head}${body}${added(last())}\n${indent}}`;
    });
  }

  /** What a function must be declared as to hold these nodes of the spec. */
  mutabilityOf(nodes: readonly Node[]): Mutability {
    const calls = this.relaxed.size === 0 ? [] : nodes.filter((node) => is(node, "FunctionCall"));
    const targets = calls.flatMap((call) => this.analysis.graph.targetsOf(call));
    return strongest([this.typed.mutabilityOf(nodes), ...targets.flatMap((target) => this.relaxed.get(target) ?? [])]);
  }

  declaredMutability(definition: FunctionDefinition): Mutability | "payable" {
    return this.relaxed.get(definition) ?? definition.stateMutability;
  }

  refuse(code: string, message: string, where: Node | Span, hint: string): void {
    const found = error(code, message, "nodeType" in where ? this.program.span(where) : where, hint);
    if (!this.diagnostics.some((known) => JSON.stringify(known) === JSON.stringify(found)))
      this.diagnostics.push(found);
  }

  /** Generates members once planning is over. */
  later(job: () => void): void {
    this.#jobs.push(job);
  }

  runJobs(): void {
    for (const job of this.#jobs.splice(0)) job();
  }
}
