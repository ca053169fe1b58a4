import type {
  Expression,
  FunctionCall,
  FunctionDefinition,
  ModifierDefinition,
  VariableDeclaration,
} from "solidity-ast";
import type { Node as SolidityNode, YulNode } from "solidity-ast/node.js";

export type * from "solidity-ast";
export type Node = SolidityNode | YulNode;
export type NodeOf<Type extends Node["nodeType"]> = Extract<Node, { nodeType: Type }>;
export type Callable = FunctionDefinition | ModifierDefinition;

export function is<Type extends Node["nodeType"]>(
  node: Node | null | undefined,
  ...types: Type[]
): node is NodeOf<Type> {
  return (types as (string | undefined)[]).includes(node?.nodeType);
}

export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (const value of Object.values(node) as unknown[]) {
    if (typeof value !== "object") continue;
    for (const child of Array.isArray(value) ? (value as unknown[]) : [value]) {
      if ((child as Partial<Node> | null)?.nodeType !== undefined) children.push(child as Node);
    }
  }
  return children;
}

/** The node and everything under it, parents first. */
export function descendants(root: Node): Node[] {
  const found: Node[] = [];
  const pending = [root];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    found.push(node);
    for (const child of childrenOf(node).reverse()) pending.push(child);
  }
  return found;
}

export function findAll<Type extends Node["nodeType"]>(root: Node, ...types: Type[]): NodeOf<Type>[] {
  return descendants(root).filter((node) => is(node, ...types));
}

export function unparenthesised(expression: Expression): Expression {
  const isParenthesis = is(expression, "TupleExpression") && !expression.isInlineArray;
  const only = isParenthesis && expression.components.length === 1 ? expression.components[0] : undefined;
  return only ? unparenthesised(only) : expression;
}

export function typeStringOf(node: Expression | VariableDeclaration): string {
  return node.typeDescriptions.typeString ?? "";
}

export function typeIdOf(node: Expression | VariableDeclaration): string {
  return node.typeDescriptions.typeIdentifier ?? "";
}

/** The called expression without `{value: ...}` and the like. */
export function calleeOf(call: FunctionCall): Expression {
  const callee = unparenthesised(call.expression);
  return is(callee, "FunctionCallOptions") ? unparenthesised(callee.expression) : callee;
}

/** solc's name for the kind of function called: internal, external, transfer, arraypush, barecall, ... */
export function callKind(call: FunctionCall): string | undefined {
  return call.kind === "functionCall" ? /^t_function_([a-z0-9]+)_/i.exec(typeIdOf(call.expression))?.[1] : undefined;
}

export function isMagic(node: Node | null | undefined, name: string): boolean {
  // Built-ins have negative ids, which some builds of solc print as unsigned.
  return is(node, "Identifier") && node.name === name && ((node.referencedDeclaration ?? -1) | 0) < 0;
}

/** A variable in storage or transient storage. */
export function isStored(
  node: Node | undefined,
): node is VariableDeclaration & { mutability: "mutable"; stateVariable: true } {
  return is(node, "VariableDeclaration") && node.stateVariable && node.mutability === "mutable";
}

export function isExternallyCallable(definition: FunctionDefinition): boolean {
  return definition.kind !== "constructor" && ["public", "external"].includes(definition.visibility);
}

export function isReadOnly({ stateMutability }: FunctionDefinition): boolean {
  return stateMutability === "view" || stateMutability === "pure";
}

/** The name by which a spec knows a function; `receive` and `fallback` have none in the AST. */
export function nameOf(definition: FunctionDefinition): string {
  return definition.name || definition.kind;
}

/** Calls in inline assembly to any of the named opcodes. */
export function opcodeCalls(root: Node, ...names: string[]): NodeOf<"YulFunctionCall">[] {
  return findAll(root, "YulFunctionCall").filter(({ functionName }) => names.includes(functionName.name));
}
