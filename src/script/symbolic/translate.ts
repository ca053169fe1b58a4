import { magnitude } from "../algebra/integers.ts";
import { add, gate, not, scale, subtract } from "../algebra/linear.ts";
import * as operations from "../algebra/operations.ts";
import { bounds, constant, termOf, valueOf, ZERO, type Term } from "../algebra/term.ts";
import { EMPTY } from "../bitcoin/bytes.ts";
import { bounded } from "../limits.ts";
import type { BinaryOperator, Bytes, Expression, Integer } from "../syntax/program.ts";
import { wasSeen, wasSeenAsSum, type Evidence } from "./evidence.ts";
import {
  asBytes,
  chooseItem,
  constantItem,
  equalItems,
  joinItems,
  numberItem,
  numberValue,
  type Item,
} from "./items.ts";
import type { Path } from "./path.ts";
import { isAfter, isOlder } from "./timelocks.ts";
import type { World } from "./world.ts";

const { absolute, all, atLeast, choose, equal, isZero, less, multiply, quotient, remainder, shift } = operations;

function withSign(negative: Term, term: Term): Term {
  return choose(negative, scale(term, -1n), term);
}

/** Rounds toward zero. */
function divide(a: Term, b: Term): Term {
  const signed = withSign(less(b, ZERO), withSign(less(a, ZERO), quotient(absolute(a), absolute(b))));
  return gate(not(isZero(b)), signed);
}

/** Takes the divisor's sign. */
function modulo(a: Term, b: Term): Term {
  const divisor = valueOf(b);
  if (divisor !== undefined && divisor > 0n) return remainder(a, divisor);
  const negative = less(b, ZERO);
  const [dividend, size] = [withSign(negative, a), absolute(b)];
  return withSign(negative, subtract(dividend, multiply(quotient(dividend, size), size)));
}

const OPERATORS: Readonly<Record<BinaryOperator, (a: Term, b: Term) => Term>> = {
  "+": add,
  "-": subtract,
  "*": multiply,
  "/": divide,
  "%": modulo,
  "<<": shift,
  "==": equal,
  ">=": atLeast,
  "&&": (a, b) => all([a, b]),
};

/** Turns the specification into terms. Expressions that read the stacks need a path. */
export class Translator {
  /** Integers are kept as number items. */
  readonly definitions: Item[] = [];
  readonly #world: World;
  readonly #evidence: Evidence;
  readonly #integers = new Map<Integer, Term>();
  readonly #strings = new Map<Bytes, Item>();

  constructor(world: World, evidence: Evidence) {
    this.#world = world;
    this.#evidence = evidence;
  }

  value(expression: Expression, path: Path): Item {
    return expression.type === "bytes"
      ? this.bytes(expression.node, path)
      : numberItem(this.integer(expression.node, path));
  }

  integer(node: Integer, path?: Path): Term {
    const term = this.#integers.get(node) ?? this.#integer(node, path);
    if (node.reads !== "state") this.#integers.set(node, term);
    return term;
  }

  bytes(node: Bytes, path?: Path): Item {
    const item = this.#strings.get(node) ?? this.#bytes(node, path);
    if (node.reads !== "state") this.#strings.set(node, item);
    return item;
  }

  #integer(node: Integer, path: Path | undefined): Term {
    switch (node.kind) {
      case "integer":
        return constant(node.value);
      case "integerInput":
        return numberValue(this.#world.input(node.input));
      case "integerDefinition":
        return numberValue(this.definitions[node.slot]!);
      case "binary": {
        const result = OPERATORS[node.operator](this.integer(node.left, path), this.integer(node.right, path));
        bounded(magnitude(bounds(result)));
        return result;
      }
      case "not":
        return not(this.integer(node.operand, path));
      case "integerIf":
        return choose(this.integer(node.test, path), this.integer(node.ifTrue, path), this.integer(node.ifFalse, path));
      case "sameBytes":
        return equalItems(this.bytes(node.left, path), this.bytes(node.right, path));
      case "decode":
        return numberValue(this.bytes(node.operand, path));
      case "size":
        return asBytes(this.bytes(node.operand, path)).length;
      case "signed":
        return wasSeenAsSum(this.#evidence.signers, this.bytes(node.operand, path));
      case "revealed":
        return wasSeen(this.#evidence.digests, this.bytes(node.operand, path));
      case "after":
        return isAfter(this.integer(node.operand, path), this.#world.transaction);
      case "older": {
        const delay = this.integer(node.operand, path);
        return all([less(delay, constant(2n ** 39n)), isOlder(delay, this.#world.transaction)]);
      }
    }
  }

  #bytes(node: Bytes, path: Path | undefined): Item {
    const world = this.#world;
    switch (node.kind) {
      case "bytes":
        return constantItem(node.value);
      case "bytesInput":
        return world.input(node.input);
      case "bytesDefinition":
        return this.definitions[node.slot]!;
      case "item":
        return path![node.area].at(-1 - node.index)!;
      case "witness": {
        const exists = less(constant(node.index), termOf(world.witnessSize));
        return chooseItem(exists, world.witnessItem(node.index), constantItem(EMPTY));
      }
      case "encode":
        return numberItem(this.integer(node.operand, path));
      case "hash":
        return world.hash(node.name, this.bytes(node.operand, path));
      case "join":
        return joinItems(this.bytes(node.left, path), this.bytes(node.right, path));
      case "bytesIf":
        return chooseItem(this.integer(node.test, path), this.bytes(node.ifTrue, path), this.bytes(node.ifFalse, path));
    }
  }
}
