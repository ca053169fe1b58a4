import {
  is,
  unparenthesised,
  type Expression,
  type FunctionDefinition,
  type Node,
  type NodeOf,
  type VariableDeclaration,
} from "../../solidity/ast.ts";
import { hasEffects } from "../../solidity/effects.ts";
import { typeOf } from "../../solidity/types.ts";
import type { Firing } from "../emit/firing.ts";
import { isRecord } from "../emit/record.ts";
import type { Fragment, Input, Parameter } from "../model.ts";
import type { Cell } from "../place/layout.ts";
import type { Weaving } from "../weaving.ts";

export function variableOf(
  { parameters, returnParameters }: FunctionDefinition,
  { role, position }: Input,
): VariableDeclaration {
  return (role === "result" ? returnParameters : parameters).parameters[position]!;
}

export function declaredAtTop(definition: FunctionDefinition): NodeOf<"VariableDeclarationStatement">[] {
  return definition.body!.statements!.filter((statement) => is(statement, "VariableDeclarationStatement"));
}

/** What a function's body has computed by its end, and an event there would otherwise compute again. */
export class AtHand {
  readonly #weaving: Weaving;
  readonly #definition: FunctionDefinition;
  readonly #firing: Firing;
  /** The locals that are still in scope, with the one value that each has had. */
  readonly #settled: { local: VariableDeclaration; value: Expression }[];

  readonly #records = new Map<Cell, { name: string; value: Expression } | undefined>();

  /** `hoisted` holds the pointers that other events of the function have added. */
  constructor(weaving: Weaving, definition: FunctionDefinition, firing: Firing, hoisted: Map<Node, string>) {
    this.#weaving = weaving;
    this.#definition = definition;
    this.#firing = firing;
    this.#settled = declaredAtTop(definition).flatMap(({ declarations: [local, ...others], initialValue }) =>
      local && initialValue && others.length === 0 && !weaving.analysis.flows.isReassigned(local)
        ? [{ local, value: unparenthesised(initialValue) }]
        : [],
    );
    for (const cell of firing.cellsAtSite) this.#records.set(cell, this.#pointerTo(cell) ?? this.#hoist(cell, hoisted));
  }

  /** Equal for two expressions that apply the same declarations in the same way. */
  #shapeOf(expression: Expression, rename: (declared: Node) => Node = (declared) => declared): string {
    const { program, analysis } = this.#weaving;
    return JSON.stringify(
      analysis.graph.nodesOf(expression).map((node) => {
        const declared = program.declarationOf(node);
        if (declared) return [node.nodeType, (rename(declared) as { id: number }).id];
        const { operator, memberName, name, names, hexValue, subdenomination, typeDescriptions } =
          node as unknown as Record<string, unknown>;
        return [node.nodeType, operator, memberName, name, names, hexValue, subdenomination, typeDescriptions];
      }),
    );
  }

  /** Whether an expression of the body has, wherever it stands, the value that the spec's expression has. */
  #computes(value: Expression, fragment: Fragment): boolean {
    const { typed, analysis } = this.#weaving;
    const { inputs } = this.#firing.hook;
    const parameters = typed.probeOf(fragment).parameters.parameters;
    const inFunction = (declared: Node): Node => {
      const name = parameters.find((parameter) => parameter === declared)?.name;
      const input = inputs.find((candidate) => candidate.name === name);
      return input ? variableOf(this.#definition, input) : declared;
    };
    const isSame = this.#shapeOf(value) === this.#shapeOf(typed.expressionOf(fragment), inFunction);
    return isSame && typed.oldsOf(fragment).length === 0 && analysis.isStable(value);
  }

  readonly key = (fragment: Fragment): string | undefined => {
    const { program } = this.#weaving;
    return this.#settled.find(({ local, value }) => {
      const type = typeOf(program, local);
      return (
        type.location === undefined && type.text === typeOf(program, value).text && this.#computes(value, fragment)
      );
    })?.local.name;
  };

  #isKey(index: Expression, position: number, use: Node): boolean {
    const { program, analysis } = this.#weaving;
    const source = this.#firing.hook.keys[position]!;
    const variable = is(index, "Identifier") ? program.declarationOf(index) : undefined;
    if (source.kind === "expression") {
      const value = this.#settled.find(({ local }) => local === variable)?.value ?? index;
      return this.#computes(value, source.fragment);
    }
    const changesLater = ({ at }: { at: Node }): boolean =>
      at !== this.#definition &&
      program.memberOf(at) === this.#definition &&
      program.range(at).end > program.range(use).start;
    return variable === variableOf(this.#definition, source.input) && !analysis.flows.into(variable).some(changesLater);
  }

  #holds(cell: Cell, value: Expression, at: Node): boolean {
    return isRecord(this.#firing.instance, value, cell, (index, position) => this.#isKey(index, position, at));
  }

  #pointerTo(cell: Cell): { name: string; value: Expression } | undefined {
    const pointers = this.#settled.filter(({ local }) => local.storageLocation === "storage");
    const found = pointers.find(({ local, value }) => this.#holds(cell, value, local));
    return found && { name: found.local.name, value: found.value };
  }

  /** Where the body spells the record out, gives it a pointer. A mapping's entry can be found early with no effect. */
  #hoist(cell: Cell, hoisted: Map<Node, string>): { name: string; value: Expression } | undefined {
    const weaving = this.#weaving;
    const { program, analysis } = weaving;
    if (cell.base.hops.some(({ stride }) => stride !== undefined)) return undefined;
    for (const statement of this.#definition.body!.statements!) {
      if (!is(statement, "ExpressionStatement", "VariableDeclarationStatement")) continue;
      const value = analysis.graph
        .nodesOf(statement)
        .filter((node) => is(node, "IndexAccess"))
        .find(
          (node) =>
            typeOf(program, node).text.startsWith("struct ") &&
            !hasEffects(program, node) &&
            this.#holds(cell, node, statement),
        );
      if (value === undefined) continue;
      if (hoisted.has(value)) return { name: hoisted.get(value)!, value };
      const name = weaving.local(`weftRecord${hoisted.size || ""}`);
      hoisted.set(value, name);
      weaving.edit(value, name);
      weaving.precede(
        statement,
        () =>
          `${weaving.spellTypeOf(value)} ${name} = ${weaving.render(value.baseExpression)}[${weaving.render(value.indexExpression!)}];`,
      );
      return { name, value };
    }
    return undefined;
  }

  readonly record = (cell: Cell): Parameter | undefined => {
    const found = this.#records.get(cell);
    return found && { name: found.name, type: this.#weaving.spellTypeOf(found.value) };
  };
}
