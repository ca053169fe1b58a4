import { nameOf, type FunctionDefinition } from "../../solidity/ast.ts";
import { inMemory, typeOf } from "../../solidity/types.ts";
import { around } from "../emit/site.ts";
import { block, comment, mutabilityKeyword, returnsClause, tuple } from "../emit/members.ts";
import { deepCopy, supports } from "../emit/runtime.ts";
import { declaration, type Input, type Parameter } from "../model.ts";
import { camel, pascal } from "../names.ts";
import type { Weaving } from "../weaving.ts";
import { canStartDuring, haltIn, localsOf, selectorOfEntry, type Observed } from "./observed.ts";
import { innerFrame, ownChoice, returnRaw } from "./relay.ts";
import type { Sites } from "./sites.ts";

/* The general way to observe a function: another of the same signature, which calls it between the events. */

export function parametersOf(weaving: Weaving, { parameters }: FunctionDefinition): Parameter[] {
  return parameters.parameters.map((parameter, index) => ({
    type: weaving.spellTypeOf(parameter),
    name: parameter.name || weaving.local(`argument${index}`),
  }));
}

/** With the names that they have, which are part of the ABI. */
export function resultsOf(weaving: Weaving, { returnParameters }: FunctionDefinition): string[] {
  return returnParameters.parameters.map((result) => `${weaving.spellTypeOf(result)} ${result.name}`.trim());
}

export function forwarding(weaving: Weaving, definition: FunctionDefinition, callee: string): string {
  const call = `${callee}(${parametersOf(weaving, definition)
    .map(({ name }) => name)
    .join(", ")})`;
  return `${definition.returnParameters.parameters.length > 0 ? "return " : ""}${call};`;
}

export function actsAtExit({ firings, isRelayed }: Observed): boolean {
  return isRelayed === true || firings.some(({ hook }) => hook.trigger.phase === "after");
}

/** `callee` runs the function itself. */
export function wrapperBody(weaving: Weaving, sites: Sites, observed: Observed, callee: string): string[] {
  const { program, analysis, contract } = weaving;
  const { definition, firings, gate, isRelayed } = observed;
  const parameters = parametersOf(weaving, definition);
  const declared = definition.returnParameters.parameters;
  const areNamed = declared.every(({ name }) => name !== "");
  const results = declared.map((result, index) => ({
    type: weaving.spellTypeOf(result),
    name: areNamed ? result.name : weaving.local(`weftResult${index || ""}`),
  }));
  const inputsAtExit = firings.flatMap(({ hook, inputs }) => (hook.trigger.phase === "after" ? inputs : []));

  const copies = new Map<number, string>();
  for (const { role, position } of inputsAtExit) {
    const isMutated =
      role === "argument" &&
      contract.chainOf(definition).some((member) => analysis.mayChangeInCall(member.parameters.parameters[position]!));
    if (isMutated) copies.set(position, weaving.local(camel("weft", parameters[position]!.name, "as passed")));
  }
  const copying = [...copies].map(([position, name]) => {
    const type = weaving.spell(typeOf(program, definition.parameters.parameters[position]!));
    return `${type} memory ${name} = ${deepCopy(parameters[position]!.name, type)};`;
  });
  const codes = firings.map((firing) => {
    const valueOf = ({ role, position }: Input): string =>
      role === "result"
        ? results[position]!.name
        : (firing.hook.trigger.phase === "after" && copies.get(position)) || parameters[position]!.name;
    return firing.at({
      valueOf,
      locals: localsOf(definition),
      canStartMeanwhile: canStartDuring(weaving, sites, definition, firing),
    });
  });
  const choice = isRelayed ? ownChoice(weaving, selectorOfEntry(weaving, definition)) : undefined;
  const between = (middle: readonly string[]): string[] => [
    ...(gate ? [gate()] : []),
    ...(choice ? [choice.enter] : []),
    ...copying,
    ...around(middle, codes),
    ...(choice ? [choice.leave] : []),
  ];
  const receive = (value: string): string =>
    results.length === 0
      ? `${value};`
      : `${tuple(results.map((result) => (areNamed ? result.name : declaration(result))))} = ${value};`;

  if (!actsAtExit(observed)) return between([forwarding(weaving, definition, callee)]);
  if (haltIn(weaving, definition) === undefined) {
    const call = `${callee}(${parameters.map(({ name }) => name).join(", ")})`;
    return [...between([receive(call)]), ...(areNamed ? [] : [`return ${tuple(results.map(({ name }) => name))};`])];
  }
  const output = weaving.local("weftOutput");
  const frame = innerFrame(
    weaving,
    [`${results.length === 0 ? "return " : ""}${forwarding(weaving, definition, callee)}`],
    output,
  );
  const types = declared.map((result) => weaving.spell(inMemory(typeOf(program, result))));
  const decoded = definition.kind === "fallback" ? output : `abi.decode(${output}, (${types.join(", ")}))`;
  const decoding = inputsAtExit.some(({ role }) => role === "result") ? [receive(decoded)] : [];
  return [frame.dispatch, ...between([...frame.call, ...decoding]), returnRaw(weaving, output)];
}

function functionText(
  weaving: Weaving,
  definition: FunctionDefinition,
  visibility: string,
  specifiers: string,
  body: readonly string[],
): string {
  const name = definition.kind === "function" ? `function ${definition.name}` : definition.kind;
  const parameters = parametersOf(weaving, definition).map(declaration).join(", ");
  const mutability = mutabilityKeyword(weaving.declaredMutability(definition));
  return `${name}(${parameters}) ${visibility}${mutability} ${specifiers}${returnsClause(resultsOf(weaving, definition))} ${block(body)}`;
}

export function bodyNameOf(weaving: Weaving, definition: FunctionDefinition): string {
  return weaving.names.fresh(`_weftBodyOf${pascal(nameOf(definition))}`);
}

/** Moves the body, with its modifiers, to an internal function, and leaves `statements` in its place. */
function split(
  weaving: Weaving,
  definition: FunctionDefinition,
  bodyName: string,
  visibility: string,
  isVirtual: boolean,
  statements: () => string[],
): void {
  const indent = weaving.indentOf(definition);
  weaving.edit(definition, () => {
    const { overrides, modifiers, parameters, returnParameters, body } = definition;
    const specifiers = [isVirtual ? "virtual" : "", overrides ? weaving.render(overrides) : ""].join(" ");
    const mutability = weaving.declaredMutability(definition);
    // Being virtual, it draws no warning that it could be a view.
    const header = [
      `function ${bodyName}${weaving.render(parameters)} internal${mutability === "payable" ? "" : mutabilityKeyword(mutability)} virtual`,
      ...modifiers.map((modifier) => weaving.render(modifier)),
      ...(returnParameters.parameters.length > 0 ? [`returns ${weaving.render(returnParameters)}`] : []),
    ];
    const wrapper = weaving.formatter.members(functionText(weaving, definition, visibility, specifiers, statements()));
    const note = comment(`Weft: the original ${nameOf(definition)}.`);
    return `${wrapper}\n\n${indent}${note}${indent}${header.join(" ")} ${weaving.render(body!)}`;
  });
}

export function makePublic(weaving: Weaving, definition: FunctionDefinition): void {
  if (definition.visibility === "external")
    weaving.edit(definition, "public /* was external */", weaving.program.keyword(definition, "external"));
}

export function planWrapper(weaving: Weaving, sites: Sites, observed: Observed): void {
  const { contract, program } = weaving;
  const { definition, needsPublic, bodyName } = observed;
  if (contract.ownerOf(definition) === contract.definition) {
    const name = bodyName ?? bodyNameOf(weaving, definition);
    const visibility = needsPublic ? "public" : definition.visibility;
    split(weaving, definition, name, visibility, definition.virtual, () => wrapperBody(weaving, sites, observed, name));
    return;
  }

  // `super` reaches neither an external function nor one without a name.
  const isNamed = definition.kind === "function";
  const callee = isNamed ? `super.${definition.name}` : bodyNameOf(weaving, definition);
  if (isNamed) {
    makePublic(weaving, definition);
    const visibility = program.keyword(definition, definition.visibility);
    if (!definition.virtual) weaving.edit(definition, (inner) => `${inner()} virtual`, visibility);
  } else {
    split(weaving, definition, callee, "external", true, () => [forwarding(weaving, definition, callee)]);
  }
  weaving.later(() => {
    const bases = contract
      .overriddenBy(definition, supports(weaving, "0.8.12"))
      .map((base) => weaving.nameOfBase(base));
    const specifiers = `virtual override${bases.length > 1 ? `(${bases.join(", ")})` : ""}`;
    const visibility = isNamed && definition.visibility === "external" ? "public" : definition.visibility;
    weaving.members.add(
      "sites",
      functionText(weaving, definition, visibility, specifiers, wrapperBody(weaving, sites, observed, callee)),
    );
  });
}
