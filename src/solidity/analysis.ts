import {
  callKind,
  is,
  unparenthesised,
  type Expression,
  type Node,
  type NodeOf,
  type VariableDeclaration,
} from "./ast.ts";
import { CallGraph } from "./call-graph.ts";
import type { Contract } from "./contract.ts";
import { variesWithinCall } from "./effects.ts";
import { Flows } from "./flows.ts";
import { Locations } from "./locations.ts";
import type { Program } from "./program.ts";
import { StorageUse } from "./storage-use.ts";
import { locationOf } from "./types.ts";

/** The whole-contract analyses, each built on the one before. */
export class Analysis {
  readonly program: Program;
  readonly contract: Contract;
  readonly graph: CallGraph;
  readonly flows: Flows;
  readonly locations: Locations;
  readonly storage: StorageUse;

  constructor(contract: Contract, extraRoots: readonly Node[]) {
    this.program = contract.program;
    this.contract = contract;
    this.graph = new CallGraph(contract, extraRoots);
    this.flows = new Flows(this.graph);
    this.locations = new Locations(this.graph, this.flows);
    this.storage = new StorageUse(this.graph, this.locations);
  }

  /** Whether the expression has the same value, and no effect, wherever in one call it is evaluated. */
  isStable(expression: Expression): boolean {
    const ownNodesAreStable = this.graph.nodesOf(expression).every((node) => {
      const variable = this.program.declarationOf(node);
      if (!is(node, "Identifier") || !is(variable, "VariableDeclaration") || variable.stateVariable) return true;
      return !this.flows.isReassigned(variable) && !this.mayBeMutated(variable);
    });
    return (
      ownNodesAreStable && !this.graph.nodesReachedFrom(expression).some((node) => variesWithinCall(this.program, node))
    );
  }

  /** Whether a parameter's memory can change, also through another parameter that was given the same. */
  mayChangeInCall(parameter: VariableDeclaration): boolean {
    const { parameters } = this.program.parentOf(parameter) as NodeOf<"ParameterList">;
    return parameter.storageLocation === "memory" && parameters.some((other) => this.mayBeMutated(other));
  }

  /** Whether the memory that a variable refers to can change, through it or through an alias. */
  mayBeMutated(variable: VariableDeclaration, seen = new Set<VariableDeclaration>()): boolean {
    if (variable.storageLocation !== "memory" || seen.has(variable)) return false;
    seen.add(variable);
    const inAssembly = this.graph
      .nodesOf(this.program.memberOf(variable))
      .some(
        (node) =>
          is(node, "InlineAssembly") &&
          node.externalReferences.some(({ declaration }) => declaration === variable.id) &&
          /\b(?:mstore8?|m?copy|\w+copy)\b/.test(this.program.text(node)),
      );
    return (
      inAssembly || this.program.referencesTo(variable).some((use) => this.#mutatesOrEscapes(use as Expression, seen))
    );
  }

  #mutatesOrEscapes(use: Expression, seen: Set<VariableDeclaration>): boolean {
    const parent = this.program.parentOf(use);
    const isPart = !is(unparenthesised(use), "Identifier");
    if ("lValueRequested" in use && use.lValueRequested) return isPart;
    if (locationOf(use) !== "memory") return false;
    if (is(parent, "IndexAccess")) return parent.baseExpression === use && this.#mutatesOrEscapes(parent, seen);
    const call = is(parent, "MemberAccess") ? this.graph.callOf(parent) : parent;
    if (is(parent, "MemberAccess") && call === undefined) return this.#mutatesOrEscapes(parent, seen);
    if (is(call, "FunctionCall") && call.kind === "typeConversion") return this.#mutatesOrEscapes(call, seen);
    if (is(call, "FunctionCall") && call.kind === "functionCall" && callKind(call) !== "internal") return false;
    if (is(call, "FunctionCall", "ModifierInvocation") && call.kind !== "structConstructorCall") {
      return this.graph.targetsOf(call).some((target) => {
        const parameter = target.parameters.parameters[this.graph.argumentsOf(call, target).indexOf(use)];
        return parameter !== undefined && this.mayBeMutated(parameter, seen);
      });
    }
    // Copying into storage makes no alias. Anything else might.
    return !(is(parent, "Assignment") && locationOf(parent.leftHandSide) === "storage");
  }
}
