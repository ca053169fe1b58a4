import { toHex } from "../bitcoin/bytes.ts";
import { LIMITS } from "../limits.ts";
import type { BinaryOperator, Bytes, BytesShape, Expression, Integer, IntegerShape } from "./program.ts";
import type { Scanner } from "./scanner.ts";

type Reads = Integer["reads"];

const OWN_READS: Partial<Record<(IntegerShape | BytesShape)["kind"], Reads>> = {
  integerDefinition: "definitions",
  bytesDefinition: "definitions",
  item: "state",
  // The spender chooses the witness, so an assumption about it is no precondition.
  witness: "state",
  signed: "state",
  revealed: "state",
};

/** Builds expression nodes. Generated specifications repeat themselves a great deal, so equal nodes are shared. */
export class Nodes {
  readonly strings: Uint8Array[] = [];
  readonly #known = new Map<string, Integer | Bytes>();
  readonly #scanner: Scanner;

  constructor(scanner: Scanner) {
    this.#scanner = scanner;
  }

  make(shape: IntegerShape): Integer;
  make(shape: BytesShape): Bytes;
  make(shape: IntegerShape | BytesShape): Integer | Bytes {
    const fields: (string | number | bigint | Uint8Array | Integer | Bytes)[] = Object.values(shape);
    let key = "";
    let depth = 0;
    let reads = OWN_READS[shape.kind] ?? "inputs";
    for (const field of fields) {
      if (typeof field !== "object") key += `${field.toString(32)} `;
      else if (field instanceof Uint8Array) key += toHex(field);
      else {
        key += `${field.id} `;
        depth = Math.max(depth, field.depth + 1);
        if (reads !== "state" && field.reads !== "inputs") reads = field.reads;
      }
    }
    let node = this.#known.get(key);
    if (node === undefined) {
      this.ensureDepth(depth);
      if (shape.kind === "bytes") this.strings.push(shape.value);
      this.#known.set(key, (node = { id: this.#known.size, depth, reads, ...shape }));
    }
    return node;
  }

  ensureDepth(depth: number): void {
    if (depth <= LIMITS.nesting) return;
    this.#scanner.fail("too-deep", `an expression may nest ${LIMITS.nesting} deep`, "name its parts with DEFINE");
  }

  integer(value: bigint): Integer {
    return this.make({ kind: "integer", value });
  }

  /** Folds constants that are plainly constants, so that limits and divisors can be checked while parsing. */
  binary(operator: BinaryOperator, left: Integer, right: Integer): Integer {
    if (left.kind === "integer" && right.kind === "integer" && (operator === "+" || operator === "-")) {
      const value = operator === "+" ? left.value + right.value : left.value - right.value;
      if (BigInt.asIntN(LIMITS.bits, value) === value) return this.integer(value);
    }
    return this.make({ kind: "binary", operator, left, right });
  }

  not(operand: Integer): Integer {
    return operand.kind === "not" ? operand.operand : this.make({ kind: "not", operand });
  }

  /** `value * 2^bits`. A right shift is a left shift by a negative count. */
  shift(value: Integer, bits: bigint): Integer {
    return this.binary("<<", value, this.integer(bits));
  }

  /** A byte string counts as the Script number that it spells. */
  asInteger(expression: Expression): Integer {
    if (expression.type !== "bytes") return expression.node;
    const { node } = expression;
    return node.kind === "encode" ? node.operand : this.make({ kind: "decode", operand: node });
  }

  /** An integer counts as its shortest encoding. */
  asBytes(expression: Expression): Bytes {
    return expression.type === "bytes" ? expression.node : this.make({ kind: "encode", operand: expression.node });
  }
}
