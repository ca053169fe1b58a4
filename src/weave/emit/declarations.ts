import { is, type VariableDeclaration } from "../../solidity/ast.ts";
import { indexing, inMemory, structMembers, typeOf, type Type } from "../../solidity/types.ts";
import { DECLARATIONS_START } from "../bind/probe.ts";
import { pascal } from "../names.ts";
import type { Weaving } from "../weaving.ts";
import { returnsClause } from "./members.ts";
import { boxed, namespaceSlot } from "./runtime.ts";

/*
 * Each variable of a `declarations` block gets a namespace to itself. So it cannot meet a variable that a later
 * version of the contract appends, and adding or reordering declarations moves nothing.
 */

export function storedDeclarations({ typed }: Weaving): VariableDeclaration[] {
  return typed.declaredVariables.filter(({ storageLocation }) => storageLocation !== "transient");
}

export function placeOfDeclared(weaving: Weaving, variable: VariableDeclaration): string {
  const slot = namespaceSlot(weaving, `weft.declarations.${variable.name}`);
  return boxed(weaving, pascal(variable.name), weaving.spell(typeOf(weaving.program, variable)), slot);
}

/** What solc would generate for a public variable. */
function getter(weaving: Weaving, variable: VariableDeclaration): string {
  const { program } = weaving;
  const isCollection = (type: Type): boolean => type.text !== "bytes" && indexing(type) !== undefined;
  const parameters: string[] = [];
  let type = typeOf(program, variable);
  let place = placeOfDeclared(weaving, variable);
  while (isCollection(type)) {
    const { index, element } = indexing(type)!;
    const name = weaving.local(`index${parameters.length || ""}`);
    parameters.push(`${weaving.spellLocated(index)} ${name}`);
    place += `[${name}]`;
    type = element;
  }
  const fields = structMembers(type).map((member) => ({
    type: typeOf(program, member),
    place: `${place}.${member.name}`,
  }));
  const results = fields.length > 0 ? fields.filter((field) => !isCollection(field.type)) : [{ type, place }];
  const types = results.map((result) => weaving.spellLocated(inMemory(result.type)));
  const header = `${variable.name}(${parameters.join(", ")}) external view${returnsClause(types)}`;
  return `function ${header} { return (${results.map((result) => result.place).join(", ")}); }`;
}

export function planDeclarations(weaving: Weaving): void {
  const { program, typed } = weaving;
  const { unit, end } = typed.probeRange;
  const { text } = unit.mapped;
  for (const variable of storedDeclarations(weaving)) {
    for (const use of program.referencesTo(variable)) {
      const isGetterCall = is(use, "MemberAccess") && use.typeDescriptions.typeString?.startsWith("function ");
      if (!isGetterCall) weaving.edit(use, () => placeOfDeclared(weaving, variable));
    }
    if (variable.documentation) weaving.edit(variable.documentation, "");
    weaving.editStatement(variable, () => (variable.visibility === "public" ? getter(weaving, variable) : ""));
  }
  weaving.later(() => {
    const start = text.lastIndexOf(DECLARATIONS_START, end) + DECLARATIONS_START.length;
    const declarations = weaving.edits.render({ unit, start, end }).trim();
    if (declarations !== "") weaving.members.add("declarations", declarations);
  });
}
