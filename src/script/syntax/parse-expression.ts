import type { Span } from "../../diagnostics/source.ts";
import { abs } from "../algebra/integers.ts";
import { isHashName } from "../bitcoin/hashes.ts";
import { MAX_STACK_ITEMS } from "../bitcoin/rules.ts";
import { LIMITS } from "../limits.ts";
import { bytesLiteral, integerLiteral, smallNumber } from "./literals.ts";
import type { Nodes } from "./nodes.ts";
import type { Area, ArithmeticOperator, Bytes, Expression, Integer } from "./program.ts";
import { EXPRESSION_TOKEN, type Scanner } from "./scanner.ts";
import type { Scope } from "./scope.ts";

const COMPARISON = 3;
/** Loosest first. Shifts bind like `*`, as in Pomelo. */
const LEVELS = [
  ["=>"],
  ["||"],
  ["&&"],
  ["==", "!=", "<", "<=", ">", ">="],
  ["+", "-"],
  ["*", "/", "%", "<<", ">>", "++"],
];
const PRECEDENCE: ReadonlyMap<string, number> = new Map(
  LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, level] as const)),
);

/** No arithmetic opcode yields this many bytes, so a hex literal this long that meets bytes is meant as bytes. */
const SHORTEST_HEX_STRING = 8;

const WORDS = /^(?:if|then|else|true|false|stack|altstack|witness|size|signed|revealed|after|older)$/;

export function isReservedWord(name: string): boolean {
  return WORDS.test(name.toLowerCase()) || isHashName(name.toUpperCase());
}

/** A hex literal is an integer, unless it is used where bytes are wanted. */
type Operand = Expression & { readonly spelling?: Uint8Array | undefined };

const integer = (node: Integer): Expression => ({ type: "integer", node });
const condition = (node: Integer): Expression => ({ type: "condition", node });
const bytes = (node: Bytes): Expression => ({ type: "bytes", node });

function powerOfTwoModulo(exponent: bigint, modulus: bigint): bigint {
  let result = 1n;
  for (const bit of exponent.toString(2)) result = (result * result * (bit === "1" ? 2n : 1n)) % modulus;
  return result;
}

function oversizedShift(node: Integer): { readonly value: Integer; readonly bits: bigint } | undefined {
  if (node.kind !== "binary" || node.operator !== "<<" || node.right.kind !== "integer") return undefined;
  return abs(node.right.value) > LIMITS.bits ? { value: node.left, bits: node.right.value } : undefined;
}

/** Parses and type-checks one `{ ... }`, and leaves the scanner on the closing brace. */
export class ExpressionParser {
  readonly needs: Record<Area, number> = { stack: 0, altstack: 0 };
  readonly #scanner: Scanner;
  readonly #nodes: Nodes;
  readonly #scope: Scope;
  readonly #knownStack: readonly Bytes[];
  #depth = 0;
  #oversizedShifts = 0;

  /** `knownStack` has the inputs while nothing else has touched the stack, and is otherwise empty. */
  constructor(scanner: Scanner, nodes: Nodes, scope: Scope, knownStack: readonly Bytes[]) {
    this.#scanner = scanner;
    this.#nodes = nodes;
    this.#scope = scope;
    this.#knownStack = knownStack;
  }

  parse(): Operand {
    this.#advance();
    this.#expect("{");
    const value = this.#binary(0);
    if (this.#scanner.token !== "}") this.#unexpected('an operator or "}"');
    if (this.#oversizedShifts > 0) {
      this.#scanner.fail("too-large", `a shift may be by ${LIMITS.bits} bits, unless "% constant" follows it`);
    }
    return value;
  }

  asCondition(operand: Expression, user: string, where: Span): Integer {
    if (operand.type === "condition") return operand.node;
    return this.#scanner.fail("type", `${user} needs a condition here`, "compare the value, as in x != 0", where);
  }

  #binary(loosest: number): Operand {
    const scanner = this.#scanner;
    this.#nodes.ensureDepth(++this.#depth);
    let left = this.#unary();
    for (let previous: number | undefined; ;) {
      if (scanner.token === "=") scanner.widen(/=>/y);
      const { token, span } = scanner;
      const level = PRECEDENCE.get(token);
      if (level === undefined || level < loosest) break;
      if (level === COMPARISON && previous === level)
        scanner.fail("syntax", "comparisons do not chain", "join them with &&");
      this.#advance();
      left = this.#combine(token, left, this.#binary(token === "=>" ? level : level + 1), span);
      previous = level;
    }
    this.#depth--;
    return left;
  }

  #combine(operator: string, left: Operand, right: Operand, where: Span): Expression {
    const nodes = this.#nodes;
    if (operator === "++")
      return bytes(nodes.make({ kind: "join", left: this.#bytes(left), right: this.#bytes(right) }));
    if (operator === "==") return condition(this.#equality(left, right));
    if (operator === "!=") return condition(nodes.not(this.#equality(left, right)));
    if (operator === "&&" || operator === "||" || operator === "=>") {
      const [a, b] = [this.asCondition(left, operator, where), this.asCondition(right, operator, where)];
      if (operator === "&&") return condition(nodes.binary("&&", a, b));
      return condition(nodes.not(nodes.binary("&&", operator === "||" ? nodes.not(a) : a, nodes.not(b))));
    }
    const [a, b] = [nodes.asInteger(left), nodes.asInteger(right)];
    if (PRECEDENCE.get(operator) === COMPARISON) {
      const atLeast = operator === ">=" || operator === "<" ? nodes.binary(">=", a, b) : nodes.binary(">=", b, a);
      return condition(operator.endsWith("=") ? atLeast : nodes.not(atLeast));
    }
    if (operator === ">>") return integer(this.#arithmetic("<<", a, nodes.binary("-", nodes.integer(0n), b), where));
    return integer(this.#arithmetic(operator as ArithmeticOperator, a, b, where));
  }

  #arithmetic(operator: ArithmeticOperator, a: Integer, b: Integer, where: Span): Integer {
    const nodes = this.#nodes;
    if ((operator === "/" || operator === "%") && b.kind === "integer") {
      if (b.value === 0n) this.#scanner.fail("division-by-zero", "division by zero", undefined, where);
      // Field arithmetic writes powers such as (1 << (p - 1)) % p, which fit nowhere until they are reduced.
      const shift = operator === "%" ? oversizedShift(a) : undefined;
      if (shift !== undefined && shift.bits > 0n) {
        this.#oversizedShifts--;
        return nodes.binary(
          "%",
          nodes.binary("*", shift.value, nodes.integer(powerOfTwoModulo(shift.bits, b.value))),
          b,
        );
      }
    }
    const result = nodes.binary(operator, a, b);
    if (oversizedShift(result) !== undefined) this.#oversizedShifts++;
    return result;
  }

  #equality(left: Operand, right: Operand): Integer {
    const nodes = this.#nodes;
    if (this.#bothBytes(left, right))
      return nodes.make({ kind: "sameBytes", left: this.#bytes(left), right: this.#bytes(right) });
    return nodes.binary("==", nodes.asInteger(left), nodes.asInteger(right));
  }

  #bothBytes(...operands: readonly Operand[]): boolean {
    return (
      operands.some(({ type }) => type === "bytes") &&
      operands.every(({ type, spelling }) => type === "bytes" || (spelling?.length ?? 0) >= SHORTEST_HEX_STRING)
    );
  }

  #bytes(operand: Operand): Bytes {
    return operand.spelling
      ? this.#nodes.make({ kind: "bytes", value: operand.spelling })
      : this.#nodes.asBytes(operand);
  }

  #unary(): Operand {
    const [scanner, nodes] = [this.#scanner, this.#nodes];
    const { token, span } = scanner;
    if (token === "(") {
      this.#advance();
      const inner = this.#binary(0);
      this.#expect(")");
      return this.#withBit(inner);
    }
    if (/^\d/.test(token)) {
      const literal = { ...integer(nodes.integer(integerLiteral(scanner))), spelling: bytesLiteral(token) };
      this.#advance();
      return literal;
    }
    const word = token.toLowerCase();
    const hashName = token.toUpperCase();
    if (isHashName(hashName))
      return bytes(nodes.make({ kind: "hash", name: hashName, operand: this.#bytes(this.#argument()) }));
    switch (word) {
      case "!":
        return condition(nodes.not(this.asCondition(this.#argument(), token, span)));
      case "-":
        return integer(nodes.binary("-", nodes.integer(0n), nodes.asInteger(this.#argument())));
      case "size":
        return integer(nodes.make({ kind: word, operand: this.#bytes(this.#argument()) }));
      case "signed":
      case "revealed":
        return condition(nodes.make({ kind: word, operand: this.#bytes(this.#argument()) }));
      case "after":
      case "older":
        this.#scope.needTransaction();
        return condition(nodes.make({ kind: word, operand: nodes.asInteger(this.#argument()) }));
      case "true":
      case "false":
        this.#advance();
        return condition(nodes.integer(BigInt(word === "true")));
      case "if":
        return this.#conditional();
      case "stack":
      case "altstack":
      case "witness":
        return this.#withBit(bytes(this.#item(word, this.#index(MAX_STACK_ITEMS))));
      default:
        return this.#withBit(this.#nameOrString());
    }
  }

  #argument(): Operand {
    this.#advance();
    return this.#binary(LEVELS.length);
  }

  #conditional(): Expression {
    const nodes = this.#nodes;
    const { span } = this.#scanner;
    this.#advance();
    const test = this.asCondition(this.#binary(0), "if", span);
    this.#expect("then");
    const a = this.#binary(0);
    this.#expect("else");
    const b = this.#binary(0);
    if (this.#bothBytes(a, b))
      return bytes(nodes.make({ kind: "bytesIf", test, ifTrue: this.#bytes(a), ifFalse: this.#bytes(b) }));
    const node = nodes.make({ kind: "integerIf", test, ifTrue: nodes.asInteger(a), ifFalse: nodes.asInteger(b) });
    return a.type === "condition" && b.type === "condition" ? condition(node) : integer(node);
  }

  #item(area: Area | "witness", index: number): Bytes {
    if (area === "witness") {
      this.#scope.hasWitness = true;
      return this.#nodes.make({ kind: area, index });
    }
    const known = area === "stack" ? this.#knownStack.at(-1 - index) : undefined;
    if (known !== undefined) return known;
    this.needs[area] = Math.max(this.needs[area], index + 1);
    return this.#nodes.make({ kind: "item", area, index });
  }

  #nameOrString(): Expression {
    const scanner = this.#scanner;
    scanner.widen(/<\w*>/y);
    const name = /^<?([a-z]\w*)>?$/i.exec(scanner.token)?.[1];
    const limbs = name === undefined ? undefined : this.#scope.limbs.get(name);
    if (limbs !== undefined) return integer(limbs[this.#index(limbs.length)]!);
    const value = name !== undefined && this.#scope.has(name) ? undefined : bytesLiteral(scanner.token);
    if (value === undefined && (name === undefined || isReservedWord(name))) this.#unexpected("a value");
    const expression =
      value === undefined ? this.#scope.resolve(name!) : bytes(this.#nodes.make({ kind: "bytes", value }));
    this.#advance();
    return expression;
  }

  #index(count: number): number {
    this.#advance();
    this.#expect("[");
    const index = smallNumber(this.#scanner, "an index", 0, count - 1);
    this.#advance();
    this.#expect("]");
    return index;
  }

  /** `x.(k)` is bit k of x. */
  #withBit(operand: Operand): Operand {
    if (this.#scanner.token !== ".") return operand;
    const nodes = this.#nodes;
    this.#advance();
    this.#expect("(");
    const bit = smallNumber(this.#scanner, "a bit number", 0, LIMITS.bits);
    this.#advance();
    this.#expect(")");
    return integer(nodes.binary("%", nodes.shift(nodes.asInteger(operand), BigInt(-bit)), nodes.integer(2n)));
  }

  #advance(): void {
    this.#scanner.next(EXPRESSION_TOKEN);
  }

  #expect(token: string): void {
    if (this.#scanner.token.toLowerCase() !== token) this.#unexpected(`"${token}"`);
    this.#advance();
  }

  #unexpected(wanted: string): never {
    const hint = this.#scanner.token === "=" ? "equality is written ==" : undefined;
    return this.#scanner.fail("syntax", `expected ${wanted}, found ${this.#scanner.found}`, hint);
  }
}
