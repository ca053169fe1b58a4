import {
  is,
  isExternallyCallable,
  unparenthesised,
  type Expression,
  type Node,
  type NodeOf,
  type VariableDeclaration,
  type YulExpression,
} from "./ast.ts";
import type { CallGraph } from "./call-graph.ts";

/** One way in which a local variable gets a value. `at` is the declaration, assignment, call or return. */
export type Flow = { readonly at: Node } & (
  | { readonly kind: "expression"; readonly value: Expression }
  | { readonly kind: "result"; readonly variable: VariableDeclaration }
  | { readonly kind: "assembly"; readonly value: YulExpression }
  | { readonly kind: "unknown" }
);

/** Where the values of local variables and parameters come from, regardless of order and of calling context. */
export class Flows {
  readonly #graph: CallGraph;
  readonly #into = new Map<VariableDeclaration, Flow[]>();

  constructor(graph: CallGraph) {
    this.#graph = graph;
    for (const node of graph.liveNodes()) this.#collect(node);
  }

  into(variable: VariableDeclaration): readonly Flow[] {
    return this.#into.get(variable) ?? [];
  }

  get variables(): Iterable<VariableDeclaration> {
    return this.#into.keys();
  }

  /** Whether a parameter or local can change after it is declared. */
  isReassigned(variable: VariableDeclaration): boolean {
    return this.into(variable).some(({ at }) => is(at, "Assignment", "UnaryOperation", "YulAssignment"));
  }

  #add(target: Node | null | undefined, flows: readonly Flow[]): void {
    if (!is(target, "VariableDeclaration") || target.stateVariable) return;
    const known = this.#into.get(target) ?? [];
    this.#into.set(target, known);
    known.push(...flows);
  }

  /** The `index`th of `count` values that an expression gives. */
  #component(written: Expression, index: number, count: number, at: Node): Flow[] {
    const value = unparenthesised(written);
    if (count === 1) return [{ kind: "expression", value, at }];
    if (is(value, "TupleExpression")) return [{ kind: "expression", value: value.components[index]!, at }];
    if (is(value, "Conditional")) {
      return [value.trueExpression, value.falseExpression].flatMap((arm) => this.#component(arm, index, count, at));
    }
    const results = is(value, "FunctionCall") ? this.resultsOf(value, index) : [];
    return results.length > 0
      ? results.map((variable) => ({ kind: "result", variable, at }))
      : [{ kind: "unknown", at }];
  }

  resultsOf(call: NodeOf<"FunctionCall">, index: number): VariableDeclaration[] {
    return this.#graph
      .targetsOf(call)
      .flatMap((target) => (is(target, "FunctionDefinition") && target.returnParameters.parameters[index]) || []);
  }

  #bind(targets: readonly (Node | null | undefined)[], value: Expression, at: Node): void {
    targets.forEach((target, index) => this.#add(target, this.#component(value, index, targets.length, at)));
  }

  #collect(node: Node): void {
    const { program } = this.#graph.contract;
    const variableOf = (written: Expression | null): Node | undefined => {
      const target = written && unparenthesised(written);
      return is(target, "Identifier") ? program.declarationOf(target) : undefined;
    };
    const unknown: Flow[] = [{ kind: "unknown", at: node }];

    if (is(node, "VariableDeclarationStatement") && node.initialValue) {
      this.#bind(node.declarations, node.initialValue, node);
    } else if (is(node, "Assignment")) {
      const left = unparenthesised(node.leftHandSide);
      if (node.operator !== "=") this.#add(variableOf(left), unknown);
      else
        this.#bind((is(left, "TupleExpression") ? left.components : [left]).map(variableOf), node.rightHandSide, node);
    } else if (is(node, "UnaryOperation") && ["++", "--", "delete"].includes(node.operator)) {
      this.#add(variableOf(node.subExpression), unknown);
    } else if (is(node, "Return") && node.expression) {
      const results = program.node(node.functionReturnParameters);
      if (is(results, "ParameterList")) this.#bind(results.parameters, node.expression, node);
    } else if (is(node, "FunctionCall", "ModifierInvocation")) {
      for (const target of this.#graph.targetsOf(node)) {
        this.#graph.argumentsOf(node, target).forEach((value, index) => {
          this.#add(target.parameters.parameters[index], [{ kind: "expression", value, at: node }]);
        });
      }
    } else if (is(node, "YulAssignment")) {
      const flows: Flow[] =
        node.variableNames.length === 1 ? [{ kind: "assembly", value: node.value, at: node }] : unknown;
      for (const name of node.variableNames) this.#add(program.declarationOf(name), flows);
    } else if (is(node, "TryCatchClause")) {
      for (const parameter of node.parameters?.parameters ?? []) this.#add(parameter, unknown);
    } else if (is(node, "FunctionDefinition") && this.#graph.contract.ownerOf(node)) {
      const isCalledFromOutside = isExternallyCallable(node) || this.#graph.callsTo(node).length === 0;
      if (isCalledFromOutside) for (const parameter of node.parameters.parameters) this.#add(parameter, unknown);
    }
  }
}
