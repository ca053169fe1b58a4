import { Analysis } from "../solidity/analysis.ts";
import {
  is,
  isStored,
  type Block,
  type Expression,
  type FunctionDefinition,
  type Node,
  type NodeOf,
  type VariableDeclaration,
} from "../solidity/ast.ts";
import type { Contract } from "../solidity/contract.ts";
import { mutabilityAt, strongest, type Mutability } from "../solidity/effects.ts";
import type { Origin, Path } from "../solidity/locations.ts";
import type { Range } from "../solidity/program.ts";
import { variablePath, type RawAccess } from "../solidity/storage-use.ts";
import { inMemory, typeOf, type Type } from "../solidity/types.ts";
import { DECLARATIONS_START, PROBE_START, signatureProbe } from "./bind/probe.ts";
import { OLD_MARK } from "./bind/translate.ts";
import type { BoundSpec, Fragment, Hook, Input, Slot, Trigger } from "./model.ts";

export type Old = NodeOf<"TupleExpression">;

/** A bound spec, read against the compiled probe. */
export class TypedSpec {
  readonly spec: BoundSpec;
  readonly analysis: Analysis;
  readonly hooks: readonly Hook[];
  /** What the probe added to the contract. */
  readonly probeRange: Range;
  /** The members from `declarations` blocks. */
  readonly declarations: readonly Node[];
  readonly #standIns: ReadonlyMap<string, Node>;

  constructor(spec: BoundSpec, contract: Contract) {
    const { program, unit, definition } = contract;
    const end = program.range(definition).end - 1;
    const declarationsStart = unit.mapped.text.lastIndexOf(DECLARATIONS_START, end);
    this.spec = spec;
    this.hooks = spec.machines.flatMap(({ hooks }) => hooks);
    this.probeRange = { unit, start: unit.mapped.text.lastIndexOf(PROBE_START, declarationsStart), end };
    const added = definition.nodes.filter((member) => this.#isAfter(contract, member, this.probeRange.start));
    const standIns = added.filter((member) => !this.#isAfter(contract, member, declarationsStart));
    this.declarations = added.slice(standIns.length);
    this.#standIns = new Map(standIns.map((member) => [(member as { name: string }).name, member]));
    const probes = spec.fragments.flatMap(({ name }) => this.#standIns.get(name) ?? []);
    this.analysis = new Analysis(contract, probes);
  }

  #isAfter({ program }: Contract, node: Node, offset: number): boolean {
    return program.range(node).start > offset;
  }

  /** Whether the node comes from the spec and not from the contract. */
  isFromSpec(node: Node): boolean {
    const { unit, start } = this.analysis.program.range(node);
    return unit === this.probeRange.unit && start >= this.probeRange.start && start < this.probeRange.end;
  }

  /** The contract's own entry points, without those that the spec declares. */
  get entryPoints(): FunctionDefinition[] {
    return this.analysis.contract.entryPoints.filter((entry) => !this.isFromSpec(entry));
  }

  /**
   * Without the delegatecall of a UUPS upgrade. That runs the next implementation, which answers for its own monitor.
   */
  get rawAccesses(): RawAccess[] {
    const isUpgrade = (origin: Origin): boolean =>
      origin.kind === "unknown" &&
      is(origin.at, "FunctionDefinition") &&
      /^upgradeTo(?:AndCall)?$/.test(origin.at.name);
    return this.analysis.storage.raw.filter(
      ({ kind, origins }) => kind !== "delegatecall" || !origins.every(isUpgrade),
    );
  }

  get declaredVariables(): VariableDeclaration[] {
    return this.declarations.filter(isStored);
  }

  /** False for a fragment that was left out because it has errors. */
  has(fragment: Fragment): boolean {
    return this.#standIns.has(fragment.name);
  }

  probeOf(fragment: Fragment): FunctionDefinition {
    return this.#standIns.get(fragment.name) as FunctionDefinition;
  }

  expressionOf(fragment: Fragment): Expression {
    const statement = this.probeOf(fragment).body!.statements![0]!;
    return is(statement, "IfStatement")
      ? statement.condition
      : (statement as NodeOf<"VariableDeclarationStatement">).initialValue!;
  }

  /** The statements of an action or block, without braces that only group them. */
  blockOf(fragment: Fragment): Block {
    const body = this.probeOf(fragment).body!;
    const [only, ...others] = body.statements ?? [];
    return is(only, "Block") && others.length === 0 ? only : body;
  }

  codeOf(fragment: Fragment): Expression | Block {
    return fragment.type === undefined ? this.blockOf(fragment) : this.expressionOf(fragment);
  }

  /** Each outermost `old(...)` that depends on when it is evaluated. */
  oldsOf(fragment: Fragment): Old[] {
    const { program, graph } = this.analysis;
    const isOld = (node: Node): node is Old => {
      if (!is(node, "TupleExpression")) return false;
      const { unit, start } = program.range(node);
      return unit.mapped.text.startsWith(OLD_MARK, start - OLD_MARK.length) && !node.isPure;
    };
    const olds = graph.nodesOf(this.probeOf(fragment)).filter(isOld);
    return olds.filter((old) => !olds.some((outer) => outer !== old && graph.nodesOf(outer).includes(old)));
  }

  /** The nodes that are evaluated at the event, as opposed to at entry. */
  nodesAtEvent(fragment: Fragment): Node[] {
    const { graph } = this.analysis;
    const atEntry = new Set(this.oldsOf(fragment).flatMap((old) => graph.nodesOf(old)));
    return graph.nodesOf(this.codeOf(fragment)).filter((node) => !atEntry.has(node));
  }

  /** The names of the probe parameters that the nodes read. */
  parametersUsedBy(nodes: readonly Node[]): Set<string> {
    const { program } = this.analysis;
    const used = nodes
      .map((node) => program.declarationOf(node))
      .filter((declared) => is(declared, "VariableDeclaration"));
    return new Set(used.filter((variable) => is(program.parentOf(variable), "ParameterList")).map(({ name }) => name));
  }

  mutabilityOf(nodes: readonly Node[]): Mutability {
    const { program, storage } = this.analysis;
    return strongest(
      nodes.map((node) => (storage.writesAt(node).length > 0 ? "nonpayable" : mutabilityAt(program, node))),
    );
  }

  standInOf(slot: Slot): VariableDeclaration {
    return this.#standIns.get(slot.standIn) as VariableDeclaration;
  }

  typeOfSlot(slot: Slot): Type {
    return inMemory(typeOf(this.analysis.program, this.standInOf(slot)));
  }

  typeOfInput(hook: Hook, input: Input): Type {
    const probe = this.#standIns.get(signatureProbe(hook)) as FunctionDefinition;
    return typeOf(this.analysis.program, probe.parameters.parameters[hook.inputs.indexOf(input)]!);
  }

  functionOf(trigger: Trigger & { kind: "call" }): FunctionDefinition {
    return this.analysis.contract.functionWith(trigger.signature);
  }

  /** The declaration that a write event starts from: a state variable, or an accessor's result. */
  rootOf({ root, isAccessor }: Trigger & { kind: "write" }): VariableDeclaration {
    const { contract, program } = this.analysis;
    if (isAccessor) {
      const [library, name] = root.split(".") as [string, string?];
      const [accessor] = name
        ? program.libraryFunctions(library, name)
        : [this.functionOf({ kind: "call", phase: "after", signature: `${root}()` })];
      return accessor!.returnParameters.parameters[0]!;
    }
    const isVisible = (variable: VariableDeclaration): boolean =>
      variable.visibility !== "private" || contract.ownerOf(variable) === contract.definition;
    return contract.members.filter(isStored).find((variable) => variable.name === root && isVisible(variable))!;
  }

  /** Undefined if an accessor does not always return the same storage. */
  pathOf(trigger: Trigger & { kind: "write" }): Path | undefined {
    const root = this.rootOf(trigger);
    const [origin, ...others] = trigger.isAccessor ? this.analysis.locations.ofPointer(root) : [variablePath(root)];
    if (origin?.kind !== "path" || origin.steps.length > 0 || others.length > 0) return undefined;
    return { ...origin, steps: trigger.steps };
  }
}
