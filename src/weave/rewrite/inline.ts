import { findAll, is, type ModifierInvocation, type Node, type VariableDeclaration } from "../../solidity/ast.ts";
import type { Firing } from "../emit/firing.ts";
import { around, type Site } from "../emit/site.ts";
import type { Weaving } from "../weaving.ts";
import { AtHand, declaredAtTop, variableOf } from "./at-hand.ts";
import { canStartDuring, haltIn, localsOf, type Observed } from "./observed.ts";
import type { Sites } from "./sites.ts";

/* The cheapest way to observe a function: statements in its own body, which reuse what the body has computed. */

const BODY_MARK = "\0body";

/** Whether the body runs exactly once, and nothing of the modifier after it. */
function onlyPrecedes({ analysis }: Weaving, invocation: ModifierInvocation): boolean {
  const body = analysis.graph.targetsOf(invocation)[0]?.body;
  if (!body) return false;
  const exits = findAll(body, "PlaceholderStatement", "Return");
  return exits.length === 1 && exits[0] === body.statements!.at(-1) && is(exits[0], "PlaceholderStatement");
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
      (!analysis.flows.isReassigned(variable) && !analysis.mayChangeInCall(variable)));
  return (
    findAll(definition.body!, "Return").length === 0 &&
    haltIn(weaving, definition) === undefined &&
    definition.modifiers.every((invocation) => onlyPrecedes(weaving, invocation)) &&
    variables(after).every(keepsValue)
  );
}

export function planInline(weaving: Weaving, sites: Sites, { definition, firings, gate }: Observed): void {
  const hoisted = new Map<Node, string>();
  const after = firings.filter(({ hook }) => hook.trigger.phase === "after");
  const atHand = new Map(after.map((firing) => [firing, new AtHand(weaving, definition, firing, hoisted)]));
  const siteOf = (firing: Firing): Site => ({
    valueOf: (input) => variableOf(definition, input).name,
    locals: localsOf(definition),
    canStartMeanwhile: canStartDuring(weaving, sites, definition, firing),
    atHand: atHand.get(firing),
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
  weaving.surround(definition, first, () => statements.slice(statements.indexOf(BODY_MARK) + 1));
}
