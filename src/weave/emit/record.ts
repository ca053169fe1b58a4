import { is, unparenthesised, type Expression } from "../../solidity/ast.ts";
import { INDEX, pathKey } from "../../solidity/locations.ts";
import { indexing, locationOf, typeOf } from "../../solidity/types.ts";
import { ruleFragments } from "../model.ts";
import { pascal } from "../names.ts";
import { cellKey, type Cell } from "../place/layout.ts";
import type { Instance } from "./instance.ts";

/* A monitor in padding lives in a record such as `deals[id]`, whose slot should be hashed once in a call. */

function indicesIn(written: Expression): Expression[] {
  const node = unparenthesised(written);
  if (is(node, "IndexAccess")) return [...indicesIn(node.baseExpression), node];
  return is(node, "MemberAccess") && locationOf(node.expression) === "storage" ? indicesIn(node.expression) : [];
}

/** Whether the expression is the record that holds the cell. `isKey` says whether an index is a given part of the key. */
export function isRecord(
  { weaving, placement, machine }: Instance,
  expression: Expression,
  cell: Cell,
  isKey: (index: Expression, position: number) => boolean,
): boolean {
  const { program, analysis, typed } = weaving;
  const { hops } = cell.base;
  const path = placement.paddings.find((padding) => cellKey(padding.cell) === cellKey(cell))?.occupants[0];
  const [origin, ...others] = analysis.locations.of(expression);
  if (path === undefined || hops.length === 0 || origin?.kind !== "path" || others.length > 0) return false;
  const record = { ...path, steps: path.steps.slice(0, path.steps.lastIndexOf(INDEX) + 1) };
  const accesses = indicesIn(expression);
  return (
    pathKey(origin) === pathKey(record) &&
    accesses.length === hops.length &&
    accesses.every((access, hop) => {
      if (!is(access, "IndexAccess")) return false;
      const { key } = hops[hop]!;
      // A key of another type may be hashed as another word.
      const hasKeyType =
        indexing(typeOf(program, access.baseExpression))!.index.text === typed.typeOfSlot(machine.keys[key]!).text;
      return hasKeyType && isKey(unparenthesised(access.indexExpression!), key);
    })
  );
}

/** Has guards reach the record from the slot that the step is given. */
export function planRecordReuse(instance: Instance): void {
  const { weaving, machine, layout } = instance;
  const { typed, program } = weaving;
  const [home] = layout.cells;
  // An array's bounds check is part of what a guard means.
  if (home === undefined || home.base.hops.some(({ stride }) => stride !== undefined)) return;
  const isKey = (index: Expression, position: number): boolean =>
    is(index, "Identifier") && index.name === machine.keys[position]!.name;
  const guards = machine.hooks.flatMap(ruleFragments).filter(({ type }) => type !== undefined);
  for (const node of guards.flatMap((guard) => typed.nodesAtEvent(guard))) {
    if (
      !is(node, "IndexAccess") ||
      !typeOf(program, node).text.startsWith("struct ") ||
      !isRecord(instance, node, home, isKey)
    )
      continue;
    weaving.edit(node, () => {
      const record = weaving.local("record");
      return weaving.members
        .define({
          name: `_weft${pascal(typeOf(program, node).text.replace(/^.*[ .]/, ""))}At`,
          section: "storage",
          comment: `${program.text(node)}, given its slot.`,
          parameters: instance.parameters,
          returns: [`${weaving.spellTypeOf(node)} ${record}`],
          body: [`assembly { ${record}.slot := ${instance.base} }`],
        })
        .call();
    });
  }
}
