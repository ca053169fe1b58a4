import { is, type Node } from "../../solidity/ast.ts";
import { callsOut, halts } from "../../solidity/effects.ts";
import { around, type SiteCode } from "../emit/site.ts";
import { block } from "../emit/members.ts";
import type { Hook } from "../model.ts";
import type { Weaving } from "../weaving.ts";
import type { Sites } from "./sites.ts";

/** The statement `if iszero(opcode) { ... revert(...) }`, if that is where the opcode stands. */
export function revertsUnless({ program }: Weaving, opcode: Node): Node | undefined {
  const test = program.parentOf(opcode);
  const statement =
    is(test, "YulFunctionCall") && test.functionName.name === "iszero" ? program.parentOf(test) : undefined;
  const last = is(statement, "YulIf") ? statement.body.statements.at(-1) : undefined;
  const reverts =
    is(last, "YulExpressionStatement") &&
    is(last.expression, "YulFunctionCall") &&
    last.expression.functionName.name === "revert";
  return reverts ? statement : undefined;
}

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
  const statement = revertsUnless(weaving, opcode) ?? program.parentOf(opcode)!;
  const runsOnce =
    is(statement, "YulExpressionStatement", "YulAssignment", "YulIf") && program.parentOf(statement) === assembly.AST;
  const interferes = (node: Node): boolean => node !== opcode && (halts(node) || callsOut(program, node));
  if (!runsOnce || !sites.isInRoot(assembly) || analysis.graph.nodesOf(assembly).some(interferes)) return false;
  sites.enter(assembly);
  for (const hook of hooks) sites.note(hook, assembly);
  weaving.edit(assembly, (inner) => weaving.formatter.statements([block(around([inner()], codes()))]));
  return true;
}
