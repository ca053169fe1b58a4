import {
  is,
  unparenthesised,
  type Expression,
  type FunctionDefinition,
  type Node,
  type NodeOf,
  type VariableDeclaration,
} from "../../solidity/ast.ts";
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

  constructor(weaving: Weaving, definition: FunctionDefinition, firing: Firing) {
    this.#weaving = weaving;
    this.#definition = definition;
    this.#firing = firing;
    this.#settled = declaredAtTop(definition).flatMap(({ declarations: [local, ...others], initialValue }) =>
      local && initialValue && others.length === 0 && !weaving.analysis.flows.isReassigned(local)
        ? [{ local, value: unparenthesised(initialValue) }]
        : [],
    );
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

  #isKey(index: Expression, position: number, pointer: VariableDeclaration): boolean {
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
      program.range(at).end > program.range(pointer).start;
    return variable === variableOf(this.#definition, source.input) && !analysis.flows.into(variable).some(changesLater);
  }

  readonly record = (cell: Cell): Parameter | undefined => {
    const found = this.#settled.find(
      ({ local, value }) =>
        local.storageLocation === "storage" &&
        isRecord(this.#firing.instance, value, cell, (index, position) => this.#isKey(index, position, local)),
    );
    return found && { name: found.local.name, type: this.#weaving.spellTypeOf(found.local) };
  };
}
