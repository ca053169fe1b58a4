import { modulo } from "../algebra/integers.ts";
import { EMPTY, joinBytes, sameBytes } from "../bitcoin/bytes.ts";
import { hashWith, type Digester } from "../bitcoin/hashes.ts";
import { decodeNumber, encodeNumber } from "../bitcoin/numbers.ts";
import { isAfter, isOlder, type Transaction } from "../bitcoin/timelocks.ts";
import { bounded, GaveUp, LIMITS } from "../limits.ts";
import type { Area, BinaryOperator, Bytes, Expression, Integer } from "../syntax/program.ts";
import type { Scenario, Value } from "./scenario.ts";

export interface Context extends Readonly<Record<Area, readonly Uint8Array[]>> {
  readonly scenario: Scenario;
  readonly transaction: Transaction;
  readonly digest: Digester;
  readonly definitions: readonly Value[];
  /** The keys of the valid signatures checked so far. */
  readonly signers: readonly Uint8Array[];
  /** What the hash opcodes have returned so far. */
  readonly digests: readonly Uint8Array[];
}

const LONGEST_TIME = 2n ** 39n;

function calculate(operator: BinaryOperator, a: bigint, b: bigint): bigint {
  switch (operator) {
    case "+":
      return a + b;
    case "-":
      return a - b;
    case "*":
      return a * b;
    case "/":
      return b === 0n ? 0n : a / b;
    case "%":
      return b === 0n ? a : modulo(a, b);
    case "<<":
      if (b > LIMITS.bits) throw new GaveUp(`a shift may exceed ${LIMITS.bits} bits`);
      return a << b;
    case "==":
      return a === b ? 1n : 0n;
    case ">=":
      return a >= b ? 1n : 0n;
    case "&&":
      return a & b;
  }
}

/** Evaluates the specification during one concrete run. */
export class Evaluator {
  readonly #context: Context;
  readonly #integers = new Map<Integer, bigint>();
  readonly #strings = new Map<Bytes, Uint8Array>();

  constructor(context: Context) {
    this.#context = context;
  }

  value(expression: Expression): Value {
    return expression.type === "bytes" ? this.bytes(expression.node) : this.integer(expression.node);
  }

  integer(node: Integer): bigint {
    if (node.kind === "integer") return node.value;
    let value = this.#integers.get(node);
    if (value !== undefined) return value;
    value = BigInt(this.#integer(node));
    if (node.reads !== "state") this.#integers.set(node, value);
    return value;
  }

  bytes(node: Bytes): Uint8Array {
    const value = this.#strings.get(node) ?? this.#bytes(node);
    if (node.reads !== "state") this.#strings.set(node, value);
    return value;
  }

  #integer(node: Exclude<Integer, { kind: "integer" }>): bigint | boolean | number {
    const context = this.#context;
    switch (node.kind) {
      case "integerInput":
        return context.scenario.inputs[node.input] as bigint;
      case "integerDefinition":
        return context.definitions[node.slot] as bigint;
      case "binary":
        return bounded(calculate(node.operator, this.integer(node.left), this.integer(node.right)));
      case "not":
        return 1n - this.integer(node.operand);
      case "integerIf":
        return this.integer(this.integer(node.test) === 1n ? node.ifTrue : node.ifFalse);
      case "sameBytes":
        return sameBytes(this.bytes(node.left), this.bytes(node.right));
      case "decode":
        return decodeNumber(this.bytes(node.operand));
      case "size":
        return this.bytes(node.operand).length;
      case "signed":
      case "revealed": {
        const wanted = this.bytes(node.operand);
        return (node.kind === "signed" ? context.signers : context.digests).some((seen) => sameBytes(seen, wanted));
      }
      case "after":
      case "older": {
        const time = this.integer(node.operand);
        return time < LONGEST_TIME && (node.kind === "after" ? isAfter : isOlder)(Number(time), context.transaction);
      }
    }
  }

  #bytes(node: Bytes): Uint8Array {
    const context = this.#context;
    switch (node.kind) {
      case "bytes":
        return node.value;
      case "bytesInput":
        return context.scenario.inputs[node.input] as Uint8Array;
      case "bytesDefinition":
        return context.definitions[node.slot] as Uint8Array;
      case "item":
        return context[node.area].at(-1 - node.index)!;
      case "witness":
        return context.scenario.witness[node.index] ?? EMPTY;
      case "encode":
        return encodeNumber(this.integer(node.operand));
      case "hash":
        return hashWith(context.digest, node.name, this.bytes(node.operand));
      case "join": {
        const joined = joinBytes(this.bytes(node.left), this.bytes(node.right));
        if (joined.length > LIMITS.bits) throw new GaveUp("a byte string in the specification is too long");
        return joined;
      }
      case "bytesIf":
        return this.bytes(this.integer(node.test) === 1n ? node.ifTrue : node.ifFalse);
    }
  }
}
