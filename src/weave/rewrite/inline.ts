import {
  calleeOf,
  findAll,
  is,
  unparenthesised,
  type Expression,
  type FunctionDefinition,
  type ModifierInvocation,
  type Node,
  type NodeOf,
  type VariableDeclaration,
} from "../../solidity/ast.ts";
import { typeOf } from "../../solidity/types.ts";
import { around, type Firing, type Site } from "../emit/firing.ts";
import { indexOfRecord } from "../emit/record.ts";
import { slotOf } from "../emit/runtime.ts";
import type { Fragment, Input } from "../model.ts";
import type { Cell } from "../place/layout.ts";
import type { Weaving } from "../weaving.ts";
import { canStartDuring, haltIn, localsOf, type Observed } from "./observed.ts";
import type { Sites } from "./sites.ts";

/* The cheapest way to observe a function: statements in its own body, which reuse what the body has computed. */

const BODY_MARK = "\0body";

function variableOf(
  { parameters, returnParameters }: FunctionDefinition,
  { role, position }: Input,
): VariableDeclaration {
  return (role === "result" ? returnParameters : parameters).parameters[position]!;
}

/** Whether the body runs exactly once, and nothing of the modifier after it. */
function onlyPrecedes({ analysis }: Weaving, invocation: ModifierInvocation): boolean {
  const body = analysis.graph.targetsOf(invocation)[0]?.body;
  if (!body) return false;
  const exits = findAll(body, "PlaceholderStatement", "Return");
  return exits.length === 1 && exits[0] === body.statements!.at(-1) && is(exits[0], "PlaceholderStatement");
}

function declaredAtTop(definition: FunctionDefinition): NodeOf<"VariableDeclarationStatement">[] {
  return definition.body!.statements!.filter((statement) => is(statement, "VariableDeclarationStatement"));
}

export function canInline(weaving: Weaving, { definition, firings, gate, isRelayed, bodyName }: Observed): boolean {
  const { contract, analysis, style } = weaving;
  if (style.isCramped || isRelayed || bodyName || contract.ownerOf(definition) !== contract.definition) return false;
  const after = firings.filter(({ hook }) => hook.trigger.phase === "after");
  const actsAtEntry = gate !== undefined || firings.length > after.length || after.some(({ hasOlds }) => hasOlds);
  if (actsAtEntry && definition.modifiers.length > 0) return false;
  const variables = (list: readonly Firing[]): VariableDeclaration[] =>
    list.flatMap(({ inputs }) => inputs.map((input) => variableOf(definition, input)));
  if (variables(firings).some(({ name }) => name === "")) return false;
  if (after.length === 0) return true;

  const hiding = declaredAtTop(definition).flatMap(({ declarations }) => declarations.map((local) => local?.name));
  const keepsValue = (variable: VariableDeclaration): boolean =>
    !hiding.includes(variable.name) &&
    (definition.returnParameters.parameters.includes(variable) ||
      (!analysis.flows.isReassigned(variable) && !analysis.mayBeMutated(variable)));
  return (
    findAll(definition.body!, "Return").length === 0 &&
    haltIn(weaving, definition) === undefined &&
    definition.modifiers.every((invocation) => onlyPrecedes(weaving, invocation)) &&
    variables(after).every(keepsValue)
  );
}

/** The locals of the body that are still in scope at its end, with the one value that each has had. */
function settledLocals(
  { analysis }: Weaving,
  definition: FunctionDefinition,
): { local: VariableDeclaration; value: Expression }[] {
  return declaredAtTop(definition).flatMap(({ declarations: [local, ...others], initialValue }) =>
    local && initialValue && others.length === 0 && !analysis.flows.isReassigned(local)
      ? [{ local, value: unparenthesised(initialValue) }]
      : [],
  );
}

/** Equal for two expressions that apply the same declarations in the same way. */
function shapeOf(weaving: Weaving, expression: Expression, rename: (declared: Node) => Node): string {
  const { program, analysis } = weaving;
  return JSON.stringify(
    analysis.graph.nodesOf(expression).map((node) => {
      const declared = program.declarationOf(node);
      if (declared) return (rename(declared) as { id: number }).id;
      const { operator, memberName, name, names, hexValue, subdenomination } = node as unknown as Record<
        string,
        unknown
      >;
      return [
        node.nodeType,
        operator,
        memberName,
        name,
        names,
        hexValue,
        subdenomination,
        is(node, "FunctionCall") && [node.arguments.length, calleeOf(node).nodeType],
      ];
    }),
  );
}

function keyAtHand(
  weaving: Weaving,
  definition: FunctionDefinition,
  { hook }: Firing,
  fragment: Fragment,
): string | undefined {
  const { typed, analysis, program } = weaving;
  const parameters = typed.probeOf(fragment).parameters.parameters;
  const inFunction = (declared: Node): Node => {
    const input =
      parameters.includes(declared as VariableDeclaration) &&
      hook.inputs.find(({ name }) => name === (declared as VariableDeclaration).name);
    return input ? variableOf(definition, input) : declared;
  };
  const key = typed.expressionOf(fragment);
  const wanted = shapeOf(weaving, key, inFunction);
  const found = settledLocals(weaving, definition).find(
    ({ local, value }) =>
      shapeOf(weaving, value, (declared) => declared) === wanted &&
      typeOf(program, local).text === typeOf(program, key).text &&
      typeOf(program, local).location === undefined &&
      analysis.isStable(value),
  );
  return typed.oldsOf(fragment).length === 0 ? found?.local.name : undefined;
}

/** A pointer of the body to `mapping[key]`, for the mapping that holds the cell. */
function baseAtHand(
  weaving: Weaving,
  definition: FunctionDefinition,
  cell: Cell,
  keys: readonly string[],
): string | undefined {
  const { program, analysis } = weaving;

  const found = settledLocals(weaving, definition).find(({ local, value }) => {
    const index = local.storageLocation === "storage" ? indexOfRecord(weaving, value, cell, keys) : undefined;
    if (index === undefined) return false;
    const changesLater = analysis.flows
      .into(index)
      .some(
        ({ at }) =>
          program.memberOf(at) === definition &&
          at !== definition &&
          program.range(at).end > program.range(local).start,
      );
    return !changesLater;
  });
  return found && slotOf(weaving, weaving.spellTypeOf(found.local), found.local.name);
}

export function planInline(weaving: Weaving, sites: Sites, { definition, firings, gate }: Observed): void {
  const siteOf = (firing: Firing): Site => ({
    valueOf: (input) => variableOf(definition, input).name,
    locals: localsOf(definition),
    canStartMeanwhile: canStartDuring(weaving, sites, definition, firing),
    ...(firing.hook.trigger.phase === "after" && {
      keyAtHand: (fragment) => keyAtHand(weaving, definition, firing, fragment),
      baseAtHand: (cell, keys) => baseAtHand(weaving, definition, cell, keys),
    }),
  });
  let statements: string[] = [];
  const first = (): string[] => {
    statements = [
      ...(gate ? [gate()] : []),
      ...around(
        [BODY_MARK],
        firings.map((firing) => firing.at(siteOf(firing))),
      ),
    ];
    return statements.slice(0, statements.indexOf(BODY_MARK));
  };
  weaving.surround(definition.body!, first, () => statements.slice(statements.indexOf(BODY_MARK) + 1));
}
