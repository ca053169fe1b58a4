import { is } from "../../solidity/ast.ts";
import { indexing, isMapping, structMembers, typeOf, type Type } from "../../solidity/types.ts";
import { around } from "../emit/site.ts";
import { block, comment } from "../emit/members.ts";
import { pascal } from "../names.ts";
import type { Weaving } from "../weaving.ts";
import type { Replacement } from "./operands.ts";
import type { WriteTarget } from "./write-target.ts";

const VERBS = new Map([
  ["=", "assign"],
  ["+=", "add to"],
  ["-=", "subtract from"],
  ["++", "increment"],
  ["--", "decrement"],
]);

export interface Manner {
  /** The write replaces a struct that holds monitor state. */
  readonly keepsPadding: boolean;
  /** A `push()` that must give the new element's index. */
  readonly givesIndex: boolean;
}

/** Assigns `value`, or deletes, member by member: solc may write a whole struct as whole slots. */
function byMembers(weaving: Weaving, place: string, type: Type, value?: string): string[] {
  const isName = /^[\w$]+$/.test(place);
  const pointer = isName ? place : weaving.local("whole");
  const members = structMembers(type).filter((member) => !isMapping(typeOf(weaving.program, member)));
  const writes = members.map(({ name }) =>
    value ? `${pointer}.${name} = ${value}.${name};` : `delete ${pointer}.${name};`,
  );
  const note = comment("Member by member, which leaves the monitor's bits in the padding alone.");
  return [...(isName ? [] : [`${weaving.spell(type)} storage ${pointer} = ${place};`]), note + writes.join("\n")];
}

/** A write to an array as writes to its elements, each of which exists while its events run. */
function byElements(
  weaving: Weaving,
  target: WriteTarget,
  value: string | undefined,
  plain: readonly string[],
  keepsPadding: boolean,
): string[] {
  const { place, write } = target;
  const index = weaving.local("element");
  const element = `${place}[${index}]`;
  const observed = (statements: readonly string[]): string[] => around(statements, target.codes("element"));
  const findLast = `uint256 ${index} = ${place}.length - 1;`;
  const clearLast = [findLast, ...observed([`delete ${element};`])];
  const each = (length: string, statements: readonly string[]): string =>
    `for (uint256 ${index}; ${index} < ${length}; ${index}++) ${block(statements)}`;
  if (write.kind === "pop") return [`if (${place}.length > 0) ${block(clearLast)}`, ...plain];
  if (write.kind === "delete") return [each(`${place}.length`, observed([`delete ${element};`])), ...plain];
  if (write.kind === "push") {
    const type = indexing(typeOf(weaving.program, write.target))!.element;
    return [
      `${place}.push();`,
      findLast,
      ...observed(keepsPadding ? byMembers(weaving, element, type, value) : [`${element} = ${value};`]),
    ];
  }
  return [
    `while (${place}.length > ${value}.length) ${block([...clearLast, `${place}.pop();`])}`,
    each(`${value}.length`, [
      `if (${index} == ${place}.length) ${place}.push();`,
      ...observed([`${element} = ${value}[${index}];`]),
    ]),
  ];
}

function spelling({ write: { node, kind }, place }: WriteTarget, value: string | undefined): string {
  if (is(node, "FunctionCall")) return `${place}.${kind}(${value ?? ""})`;
  if (is(node, "Assignment")) return `${place} ${node.operator} ${value}`;
  return node.prefix ? `${node.operator} ${place}` : `${place}${node.operator}`;
}

/** The function that does a write and runs its events. `value` names the operand that is assigned or pushed. */
export function replacementOf(
  weaving: Weaving,
  target: WriteTarget,
  value: string | undefined,
  { keepsPadding, givesIndex }: Manner,
): Replacement {
  const { program } = weaving;
  const { write, place, matches } = target;
  const { node, kind } = write;
  const type = typeOf(program, write.target);
  const result = weaving.local("outcome");
  const isUsed = !is(program.parentOf(node), "ExpressionStatement") && !typeOf(program, node).text.startsWith("tuple");
  const operation = givesIndex
    ? [`${result} = ${place}.length;`, `${spelling(target, value)};`]
    : [`${isUsed ? `${result} = ` : ""}${spelling(target, value)};`];

  let plain = program.enclosing(node, "UncheckedBlock") ? [`unchecked ${block(operation)}`] : operation;
  if (keepsPadding && kind === "push") plain = byMembers(weaving, `${place}.push()`, indexing(type)!.element, value);
  else if (keepsPadding) plain = byMembers(weaving, place, type, value);
  const isByElements = matches.some(({ bearing }) => bearing === "element");
  const observed = isByElements
    ? [...byElements(weaving, target, value, plain, keepsPadding), ...(isUsed ? [`${result} = ${place};`] : [])]
    : plain;
  const subject = matches[0]?.watch.firing.hook.label.replace("write to", "") ?? type.text.replace(/^.*[ .]/, "");
  return {
    name: `_weft${pascal(VERBS.get("operator" in node ? node.operator : "") ?? (kind === "assign" ? "update" : kind), subject)}`,
    returns: givesIndex ? [`uint256 ${result}`] : isUsed ? [`${weaving.spellTypeOf(node)} ${result}`] : [],
    body: around(observed, target.codes("direct")),
    plain,
  };
}
