import { positionAt, type Source, type Span } from "../../diagnostics/source.ts";
import type { HashName } from "../bitcoin/hashes.ts";
import type { Instruction } from "../bitcoin/opcodes.ts";
import type { Transaction } from "../bitcoin/timelocks.ts";

export interface Input {
  readonly name: string;
  readonly type: "integer" | "bytes";
  /** The range of an integer, or of the length of a byte string. */
  readonly lo: bigint;
  readonly hi: bigint;
}

/** Equal expressions are one node. */
interface Node {
  readonly id: number;
  readonly depth: number;
  /** What its value depends on besides inputs. Only a `state` node can have different values at different steps. */
  readonly reads: "inputs" | "definitions" | "state";
}

export type ArithmeticOperator = "+" | "-" | "*" | "/" | "%" | "<<";
export type BinaryOperator = ArithmeticOperator | "==" | ">=" | "&&";
export type Area = "stack" | "altstack";

/** Conditions are the integers 0 and 1. */
export type IntegerShape =
  | { readonly kind: "integer"; readonly value: bigint }
  | { readonly kind: "integerInput"; readonly input: number }
  | { readonly kind: "integerDefinition"; readonly slot: number }
  | { readonly kind: "binary"; readonly operator: BinaryOperator; readonly left: Integer; readonly right: Integer }
  | { readonly kind: "not"; readonly operand: Integer }
  | { readonly kind: "integerIf"; readonly test: Integer; readonly ifTrue: Integer; readonly ifFalse: Integer }
  | { readonly kind: "sameBytes"; readonly left: Bytes; readonly right: Bytes }
  | { readonly kind: "decode" | "size" | "signed" | "revealed"; readonly operand: Bytes }
  | { readonly kind: "after" | "older"; readonly operand: Integer };

export type BytesShape =
  | { readonly kind: "bytes"; readonly value: Uint8Array }
  | { readonly kind: "bytesInput"; readonly input: number }
  | { readonly kind: "bytesDefinition"; readonly slot: number }
  | { readonly kind: "item"; readonly area: Area; readonly index: number }
  | { readonly kind: "witness"; readonly index: number }
  | { readonly kind: "encode"; readonly operand: Integer }
  | { readonly kind: "hash"; readonly name: HashName; readonly operand: Bytes }
  | { readonly kind: "join"; readonly left: Bytes; readonly right: Bytes }
  | { readonly kind: "bytesIf"; readonly test: Integer; readonly ifTrue: Bytes; readonly ifFalse: Bytes };

export type Integer = Node & IntegerShape;
export type Bytes = Node & BytesShape;

export type Expression =
  { readonly type: "integer" | "condition"; readonly node: Integer } | { readonly type: "bytes"; readonly node: Bytes };

interface Directive extends Span {
  readonly label: string;
  /** How many items of each stack its expression needs. */
  readonly needs: Readonly<Record<Area, number>>;
}

export interface Check extends Directive {
  readonly kind: "assert" | "assume";
  readonly condition: Integer;
  /** Whether it stands outside every IF. */
  readonly unconditional: boolean;
}

export interface Definition extends Directive {
  readonly kind: "define";
  readonly slot: number;
  readonly value: Expression;
  /** Whether examples show it, as EVAL asks. */
  readonly shown: boolean;
}

export type Step =
  | (Span & { readonly kind: "instruction"; readonly instruction: Instruction })
  | (Span & { readonly kind: "push"; readonly value: Bytes })
  /** Follows the last opcode of a locking script, so that later assertions speak of successful spends. */
  | (Span & { readonly kind: "accept" })
  | Check
  | Definition;

export interface Program {
  readonly source: Source;
  /** A lock starts on a stack that the spender chooses, and a gadget on an empty one. */
  readonly role: "lock" | "gadget";
  readonly steps: readonly Step[];
  readonly inputs: readonly Input[];
  /** The inputs that stand for the spending transaction, if anything looks at it. */
  readonly transaction: Transaction | undefined;
  /** The unconditional assumptions about inputs alone. They say which inputs are permitted. */
  readonly preconditions: readonly Check[];
  /** The byte strings written in the specification. */
  readonly strings: readonly Uint8Array[];
}

export function lineOf({ source, start }: Step): number {
  return positionAt(source, start).line;
}

export function isCheck(step: Step): step is Check {
  return step.kind === "assert" || step.kind === "assume";
}
