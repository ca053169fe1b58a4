import {
  is,
  isExternallyCallable,
  nameOf,
  typeStringOf,
  type Callable,
  type ContractDefinition,
  type FunctionDefinition,
  type Node,
} from "./ast.ts";
import type { ContractOutput } from "./compiler.ts";
import type { Program, Unit } from "./program.ts";
import { withoutLocations } from "./types.ts";

/** Equal for a function and its overrides. */
export function signatureOf(callable: Callable): string {
  if (is(callable, "ModifierDefinition")) return `modifier ${callable.name}`;
  if (callable.name === "") return callable.kind;
  const types = callable.parameters.parameters.map((parameter) => withoutLocations(typeStringOf(parameter)));
  return `${callable.name}(${types.join(",")})`;
}

/** A contract together with everything that it inherits. */
export class Contract {
  readonly program: Program;
  readonly unit: Unit;
  readonly definition: ContractDefinition;
  /** Most derived first. */
  readonly linearization: readonly ContractDefinition[];
  readonly members: readonly Node[];
  /** Each function once, as virtual calls find it. Constructors are left out. */
  readonly functions: readonly FunctionDefinition[];
  readonly #chains: ReadonlyMap<string, Callable[]>;

  constructor(program: Program, unit: Unit, definition: ContractDefinition) {
    this.program = program;
    this.unit = unit;
    this.definition = definition;
    this.linearization = definition.linearizedBaseContracts.map((id) => program.node(id) as ContractDefinition);
    this.members = this.linearization.flatMap((contract): Node[] => contract.nodes);
    const callables = this.members.filter((member) => is(member, "FunctionDefinition", "ModifierDefinition"));
    this.#chains = Map.groupBy(callables, signatureOf);
    this.functions = [...this.#chains.values()]
      .map((chain) => this.resolve(chain[0]!))
      .filter((callable) => is(callable, "FunctionDefinition"))
      .filter(({ kind }) => kind !== "constructor");
  }

  static find(program: Program, unitName: string, name: string): Contract | undefined {
    const unit = program.units.get(unitName)!;
    const definition = unit.ast.nodes.find((node) => is(node, "ContractDefinition") && node.name === name);
    return is(definition, "ContractDefinition") ? new Contract(program, unit, definition) : undefined;
  }

  get output(): ContractOutput {
    return this.program.output.contracts![this.unit.name]![this.definition.name]!;
  }

  /** The contract or base that holds the node; undefined for library and file-level code. */
  ownerOf(node: Node): ContractDefinition | undefined {
    const owner = this.program.topLevelOf(node);
    return this.linearization.find((contract) => contract === owner);
  }

  /** A function or modifier with all that it overrides and that override it, most derived first. */
  chainOf<Kind extends Callable>(callable: Kind): readonly Kind[] {
    return this.ownerOf(callable) ? (this.#chains.get(signatureOf(callable)) as Kind[]) : [callable];
  }

  /** What a virtual call runs. */
  resolve<Kind extends Callable>(callable: Kind): Kind {
    return this.chainOf(callable).find(({ body }) => body) ?? callable;
  }

  /** What `super.f` runs when `caller` says it. */
  resolveSuper(definition: FunctionDefinition, caller: ContractDefinition): FunctionDefinition {
    const position = this.linearization.indexOf(caller);
    const isLater = (candidate: Node): boolean => this.linearization.indexOf(this.ownerOf(candidate)!) > position;
    return this.chainOf(definition).find((candidate) => candidate.body && isLater(candidate)) ?? definition;
  }

  /** The function that a virtual call with this signature runs. */
  functionWith(signature: string): FunctionDefinition {
    return this.resolve(this.#chains.get(signature)![0] as FunctionDefinition);
  }

  get entryPoints(): FunctionDefinition[] {
    return this.functions.filter((definition) => isExternallyCallable(definition) && definition.body);
  }

  get ownConstructor(): FunctionDefinition | undefined {
    return this.definition.nodes
      .filter((node) => is(node, "FunctionDefinition"))
      .find(({ kind }) => kind === "constructor");
  }

  /** `name(type,...)` as the ABI has it. */
  abiSignature(definition: FunctionDefinition): string {
    const identifiers = Object.entries(this.output.evm!.methodIdentifiers!);
    return identifiers.find(([, selector]) => selector === definition.functionSelector)?.[0] ?? nameOf(definition);
  }

  /** The bases that an override in this contract has to list. Before 0.8.12, solc looks no further than the first in each. */
  overriddenBy(definition: FunctionDefinition, seesAll: boolean): ContractDefinition[] {
    const owners = this.chainOf(definition).map((member) => this.ownerOf(member));
    const nearest = (contract: ContractDefinition): ContractDefinition[] =>
      contract.baseContracts.flatMap(({ baseName }) => {
        const base = this.program.declarationOf(baseName) as ContractDefinition;
        return owners.includes(base) ? [base] : nearest(base).slice(0, seesAll ? undefined : 1);
      });
    return [...new Set(nearest(this.definition))];
  }
}
