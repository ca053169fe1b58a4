import {
  calleeOf,
  callKind,
  descendants,
  is,
  isMagic,
  isStored,
  typeIdOf,
  typeStringOf,
  type Expression,
  type Node,
} from "./ast.ts";
import type { Program } from "./program.ts";
import { locationOf } from "./types.ts";

export const MUTABILITIES = ["pure", "view", "nonpayable"] as const;
export type Mutability = (typeof MUTABILITIES)[number];

export function strongest(mutabilities: readonly (Mutability | "payable")[]): Mutability {
  if (mutabilities.includes("nonpayable") || mutabilities.includes("payable")) return "nonpayable";
  return mutabilities.includes("view") ? "view" : "pure";
}

const WRITING_OPCODE = /^(?:[st]store|log\d|call|callcode|delegatecall|create2?|selfdestruct)$/;
const READING_OPCODE =
  /^(?:[st]load|staticcall|gas|address|(?:self)?balance|caller|callvalue|extcode\w+|origin|gasprice|blockhash|coinbase|timestamp|number|difficulty|prevrandao|gaslimit|chainid|(?:blob)?basefee|blobhash)$/;

function readsEnvironment(program: Program, node: Node): boolean {
  const declaration = is(node, "Identifier", "MemberAccess") ? program.declarationOf(node) : undefined;
  if (is(declaration, "VariableDeclaration") && declaration.stateVariable) {
    const isLiteral = declaration.value && typeStringOf(declaration.value).startsWith("int_const");
    return isStored(declaration) || (declaration.mutability === "immutable" && !isLiteral);
  }
  if (isMagic(node, "this")) {
    const grandparent = program.parentOf(program.parentOf(node)!);
    return !(is(grandparent, "MemberAccess") && grandparent.memberName === "selector");
  }
  if (is(node, "IndexAccess")) return locationOf(node.baseExpression) === "storage";
  if (!is(node, "MemberAccess")) return false;
  const { expression, memberName } = node;
  if (isMagic(expression, "msg")) return memberName !== "data" && memberName !== "sig";
  if (isMagic(expression, "block") || isMagic(expression, "tx") || locationOf(expression) === "storage") return true;
  return typeIdOf(expression).startsWith("t_address") && ["balance", "code", "codehash"].includes(memberName);
}

/** What solc demands of a function that holds this node, leaving aside assignments and the node's children. */
export function mutabilityAt(program: Program, node: Node): Mutability {
  if (is(node, "YulFunctionCall")) {
    const { name } = node.functionName;
    return WRITING_OPCODE.test(name) ? "nonpayable" : READING_OPCODE.test(name) ? "view" : "pure";
  }
  if (is(node, "FunctionCall") && node.kind === "functionCall") {
    const declared = /^t_function_[a-z0-9]+_(pure|view|nonpayable|payable)/i.exec(typeIdOf(node.expression));
    return strongest([declared![1] as Mutability]);
  }
  return readsEnvironment(program, node) ? "view" : "pure";
}

/** Whether the node hands control to other code that may change state, this contract's included. */
export function callsOut(program: Program, node: Node): boolean {
  if (is(node, "YulFunctionCall"))
    return /^(?:call|callcode|delegatecall|create2?|selfdestruct)$/.test(node.functionName.name);
  if (!is(node, "FunctionCall") || mutabilityAt(program, node) !== "nonpayable") return false;
  return /^(?:external|bare\w+|creation|transfer|send|selfdestruct)$/.test(callKind(node) ?? "");
}

/** Whether the node ends the whole call successfully, so that no code after it runs. */
export function halts(node: Node): boolean {
  if (is(node, "YulFunctionCall")) return ["return", "stop", "selfdestruct"].includes(node.functionName.name);
  return is(node, "FunctionCall") && callKind(node) === "selfdestruct";
}

/** Whether the node can see the selector of the call. */
export function seesSelector(program: Program, node: Node): boolean {
  if (is(node, "YulFunctionCall")) {
    const offset = { calldataload: node.arguments[0], calldatacopy: node.arguments[1] }[node.functionName.name];
    // An offset that starts from a calldata parameter lies beyond the selector.
    const fromParameter = (part: Node): boolean =>
      is(part, "YulIdentifier") && program.assemblyReference(part)?.suffix === "offset";
    return offset !== undefined && "nodeType" in offset && !descendants(offset).some(fromParameter);
  }
  if (!is(node, "MemberAccess") || !isMagic(node.expression, "msg")) return false;
  const parent = program.parentOf(node);
  const isLength = is(parent, "MemberAccess") && parent.memberName === "length";
  return node.memberName === "sig" || (node.memberName === "data" && !isLength);
}

/** Whether the node's value can differ between two moments of one call. */
export function variesWithinCall(program: Program, node: Node): boolean {
  if (is(node, "FunctionCall") && callKind(node) === "internal") return false;
  if (is(node, "FunctionCall") && callKind(node) === "external") return true;
  if (is(node, "MemberAccess") && ["msg", "block", "tx"].some((name) => isMagic(node.expression, name))) return false;
  const declaration = program.declarationOf(node);
  if (isMagic(node, "this") || (is(declaration, "VariableDeclaration") && declaration.mutability === "immutable"))
    return false;
  return mutabilityAt(program, node) !== "pure";
}

/** Whether evaluating the expression can neither revert nor change anything. */
export function isTotal(expression: Expression): boolean {
  return descendants(expression).every((node) => {
    if (is(node, "FunctionCall"))
      return node.kind === "typeConversion" && is(calleeOf(node), "ElementaryTypeNameExpression");
    if (is(node, "IndexAccess")) return typeIdOf(node.baseExpression).startsWith("t_mapping");
    if (is(node, "BinaryOperation")) return node.isPure || !/^(?:[-+*/%]|\*\*)$/.test(node.operator);
    if (is(node, "UnaryOperation")) return node.operator === "!" || node.operator === "~";
    return !is(node, "Assignment", "IndexRangeAccess");
  });
}

/** Whether evaluating the expression can change a variable or storage. */
export function hasEffects(program: Program, expression: Node): boolean {
  return descendants(expression).some(
    (node) =>
      is(node, "Assignment") ||
      (is(node, "UnaryOperation") && ["++", "--", "delete"].includes(node.operator)) ||
      mutabilityAt(program, node) === "nonpayable",
  );
}
