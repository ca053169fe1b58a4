import { is, type Node, type VariableDeclaration } from "../../solidity/ast.ts";
import { isMapping, typeOf } from "../../solidity/types.ts";
import { ruleFragments } from "../model.ts";
import { pascal } from "../names.ts";
import type { Cell } from "../place/layout.ts";
import type { Weaving } from "../weaving.ts";
import type { Instance } from "./instance.ts";

/* A monitor in padding lives in a record `mapping[key]`, whose slot should be hashed once in a call. */

/** The variable that holds the key, if the expression is the record that holds the cell. `keys` are variable names. */
export function indexOfRecord(
  { program, analysis }: Weaving,
  node: Node,
  cell: Cell,
  keys: readonly string[],
): VariableDeclaration | undefined {
  const [hop, ...more] = cell.base.hops;
  if (cell.kind !== "padding" || hop === undefined || more.length > 0 || hop.offset !== 0) return undefined;
  if (!is(node, "IndexAccess") || !is(node.indexExpression, "Identifier")) return undefined;
  const [mapping, ...others] = analysis.locations.of(node.baseExpression);
  const isRoot = mapping?.kind === "path" && mapping.steps.length === 0 && others.length === 0;
  if (!isRoot || analysis.storage.slotsOf(mapping.root)?.first !== BigInt(cell.base.slot)) return undefined;
  const index = program.declarationOf(node.indexExpression);
  const isKey = is(index, "VariableDeclaration") && !index.stateVariable && index.name === keys[hop.key];
  const type = typeOf(program, node.baseExpression);
  // Fixed bytes of another size hash differently.
  return isKey && isMapping(type) && !typeOf(program, index).text.match(/^bytes(?!32)/) ? index : undefined;
}

/** Has guards reach the record from the slot that the step is given. */
export function planRecordReuse(instance: Instance): void {
  const { weaving, machine, layout } = instance;
  const { typed, program, analysis } = weaving;
  const [home] = layout.cells;
  const keys = machine.keys.map(({ name }) => name);
  const guards = machine.hooks.flatMap(ruleFragments).filter(({ type }) => type !== undefined);
  for (const node of guards.flatMap((guard) => typed.nodesAtEvent(guard))) {
    const isStruct = is(node, "IndexAccess") && typeOf(program, node).text.startsWith("struct ");
    const key = home && isStruct ? indexOfRecord(weaving, node, home, keys) : undefined;
    if (!is(node, "IndexAccess") || key === undefined || analysis.flows.isReassigned(key)) continue;
    weaving.edit(node, () => {
      const record = weaving.local("record");
      return weaving.members
        .define({
          name: `_weft${pascal(program.text(node.baseExpression))}At`,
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
