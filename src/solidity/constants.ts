import { keccak_256 } from "@noble/hashes/sha3.js";
import { calleeOf, callKind, is, isMagic, typeStringOf, unparenthesised, type Expression } from "./ast.ts";
import type { Program } from "./program.ts";

function keccak(bytes: Uint8Array): bigint {
  return BigInt(`0x${Buffer.from(keccak_256(bytes)).toString("hex")}`);
}

export function hex(value: bigint, bytes: number): string {
  return `0x${value.toString(16).padStart(bytes * 2, "0")}`;
}

function wordBytes(value: bigint): Buffer {
  return Buffer.from(hex(value, 32).slice(2), "hex");
}

/** The first slot of a namespace, by the formula of ERC-7201. */
export function erc7201(id: string): bigint {
  return keccak(wordBytes(keccak(Buffer.from(id)) - 1n)) & ~0xffn;
}

/** Four bytes that identify a text, as a selector identifies a signature. */
export function selectorOf(text: string): string {
  return hex(keccak(Buffer.from(text)) >> 224n, 4);
}

const OPERATORS: Record<string, (left: bigint, right: bigint) => bigint> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "&": (left, right) => left & right,
};

/** The value of a constant word, for the forms in which contracts spell storage slots. */
export function constantWord(program: Program, written: Expression): bigint | undefined {
  const expression = unparenthesised(written);
  const literal = /^int_const (\d+)$/.exec(typeStringOf(expression));
  if (literal) return BigInt(literal[1]!);
  if (is(expression, "Literal"))
    return /^0x[\da-f]+$/i.test(expression.value ?? "") ? BigInt(expression.value!) : undefined;
  if (!/^(?:uint256|bytes32)$/.test(typeStringOf(expression))) return undefined;

  const declaration = program.declarationOf(expression);
  if (is(declaration, "VariableDeclaration") && declaration.constant) return constantWord(program, declaration.value!);
  if (is(expression, "UnaryOperation") && expression.operator === "~") {
    const operand = constantWord(program, expression.subExpression);
    return operand === undefined ? undefined : BigInt.asUintN(256, ~operand);
  }
  if (is(expression, "BinaryOperation")) {
    const left = constantWord(program, expression.leftExpression);
    const right = constantWord(program, expression.rightExpression);
    const result =
      left === undefined || right === undefined ? undefined : OPERATORS[expression.operator]?.(left, right);
    return result === undefined ? undefined : BigInt.asUintN(256, result);
  }
  if (!is(expression, "FunctionCall") || expression.arguments.length !== 1) return undefined;
  const argument = expression.arguments[0]!;
  if (expression.kind === "typeConversion") return constantWord(program, argument);
  if (isMagic(calleeOf(expression), "erc7201") && is(argument, "Literal")) return erc7201(argument.value ?? "");
  if (!isMagic(calleeOf(expression), "keccak256")) return undefined;
  if (is(argument, "Literal")) return keccak(Buffer.from(argument.hexValue, "hex"));
  if (!is(argument, "FunctionCall") || callKind(argument) !== "abiencode") return undefined;
  const words = argument.arguments.map((word) => constantWord(program, word));
  return words.every((word) => word !== undefined) ? keccak(Buffer.concat(words.map(wordBytes))) : undefined;
}
