import { is, type Node } from "../../solidity/ast.ts";
import { callsOut, halts } from "../../solidity/effects.ts";
import { around, type SiteCode } from "../emit/firing.ts";
import { block } from "../emit/members.ts";
import type { Hook } from "../model.ts";
import type { Weaving } from "../weaving.ts";
import type { Sites } from "./sites.ts";

/**
 * Puts events round the assembly block that holds an opcode. That is exact only if the block runs the opcode once, and
 * then ends with no other call made. Returns whether it could.
 */
export function aroundAssembly(
  weaving: Weaving,
  sites: Sites,
  opcode: Node,
  hooks: readonly Hook[],
  codes: () => SiteCode[],
): boolean {
  const { program, analysis } = weaving;
  const assembly = program.enclosing(opcode, "InlineAssembly")!;
  const statement = program.parentOf(opcode)!;
  const runsOnce =
    is(statement, "YulExpressionStatement", "YulAssignment") && program.parentOf(statement) === assembly.AST;
  const interferes = (node: Node): boolean => node !== opcode && (halts(node) || callsOut(program, node));
  if (!runsOnce || !sites.isInRoot(assembly) || analysis.graph.nodesOf(assembly).some(interferes)) return false;
  sites.enter(assembly);
  for (const hook of hooks) sites.note(hook, assembly);
  weaving.edit(assembly, (inner) => weaving.formatter.statements([block(around([inner()], codes()))]));
  return true;
}
