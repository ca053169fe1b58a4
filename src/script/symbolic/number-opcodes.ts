import { add, not, offset, scale, subtract } from "../algebra/linear.ts";
import { absolute, all, atLeast, choose, equal, isZero, less } from "../algebra/operations.ts";
import { bounds, narrow, type Term } from "../algebra/term.ts";
import { max, min } from "../algebra/integers.ts";
import { OPERAND_BYTES } from "../bitcoin/rules.ts";
import { hasAtMost, operandValue, type Item } from "./items.ts";
import type { Path } from "./path.ts";

export function operand(path: Path, item: Item, mostBytes: number = OPERAND_BYTES): Term {
  path.require(hasAtMost(item, mostBytes), "SCRIPTNUM");
  return operandValue(item, mostBytes);
}

function extreme(pick: typeof min, firstWins: Term, a: Term, b: Term): Term {
  const [x, y] = [bounds(a), bounds(b)];
  return narrow(choose(firstWins, a, b), { lo: pick(x.lo, y.lo), hi: pick(x.hi, y.hi) });
}

type Arithmetic = (a: Term, b: Term, c: Term) => Term;

/** Each function's parameters are its operands, deepest first. */
export const ARITHMETIC: ReadonlyMap<string, Arithmetic> = new Map(
  Object.entries<Arithmetic>({
    "1ADD": (a) => offset(a, 1n),
    "1SUB": (a) => offset(a, -1n),
    NEGATE: (a) => scale(a, -1n),
    ABS: absolute,
    NOT: isZero,
    "0NOTEQUAL": (a) => not(isZero(a)),
    ADD: add,
    SUB: subtract,
    BOOLAND: (a, b) => all([not(isZero(a)), not(isZero(b))]),
    BOOLOR: (a, b) => not(all([isZero(a), isZero(b)])),
    NUMEQUAL: equal,
    NUMNOTEQUAL: (a, b) => not(equal(a, b)),
    LESSTHAN: less,
    GREATERTHAN: (a, b) => less(b, a),
    LESSTHANOREQUAL: (a, b) => atLeast(b, a),
    GREATERTHANOREQUAL: atLeast,
    MIN: (a, b) => extreme(min, less(a, b), a, b),
    MAX: (a, b) => extreme(max, atLeast(a, b), a, b),
    WITHIN: (a, b, c) => all([atLeast(a, b), less(a, c)]),
  }),
);
