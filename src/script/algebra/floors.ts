// Carries, borrows, shifts and remainders all become the same few floors and comparisons here. That is what lets a
// script's compare-and-subtract meet its specification's `%` and `>>` without a solver.
import { abs, ceilDivide, floorDivide, gcd, max, min, modulo, type Interval } from "./integers.ts";
import { add, assuming, merge, not, offset, scale, subtract } from "./linear.ts";
import { equalsZero, splitAt, splitAtTop, type Digits } from "./logic.ts";
import {
  BOOLEAN,
  bounds,
  constant,
  keyOf,
  linear,
  makeAtom,
  mapParts,
  narrow,
  ONE,
  soleAtom,
  valueOf,
  ZERO,
  type Atom,
  type Sum,
  type Term,
} from "./term.ts";

/** Low digits that carry more than this into the high ones are not treated as digits. */
const MOST_CARRY = 7n;

function quotientBounds(term: Term, divisor: bigint): Interval {
  const { lo, hi } = bounds(term);
  return { lo: floorDivide(lo, divisor), hi: floorDivide(hi, divisor) };
}

function constantQuotient(term: Term, divisor: bigint): Term | undefined {
  const { lo, hi } = quotientBounds(term, divisor);
  return lo === hi ? constant(lo) : undefined;
}

function constantSign(term: Term): Term | undefined {
  const { lo, hi } = bounds(term);
  return lo >= 0n ? ONE : hi < 0n ? ZERO : undefined;
}

/** Moves the newest gate outside a function, if on one side of its condition the function is constant. */
function liftGate(
  term: Term,
  apply: (term: Term) => Term,
  ifConstant: (term: Term) => Term | undefined,
): Term | undefined {
  let newest: Atom | undefined;
  for (const atom of term.sum!.atoms) if (newest === undefined || atom.id > newest.id) newest = atom;
  if (newest?.kind !== "gate") return undefined;
  const condition = newest.operands[0]!;
  for (const side of [not(condition), condition]) {
    const result = ifConstant(assuming(term, side));
    if (result !== undefined) return merge(side, result, apply(assuming(term, not(side))));
  }
  return undefined;
}

/** `high + floor(low / weight)`, which is the whole term over the weight, if the low digits carry little. */
function carryInto({ weight, high, low }: Digits): Term | undefined {
  const { lo, hi } = quotientBounds(low, weight);
  return hi - lo <= MOST_CARRY ? add(high, floor(low, weight)) : undefined;
}

/** The operand and divisor of a term that is one floor plus a constant. */
function asFloor(term: Term): { readonly dividend: Term; readonly divisor: bigint } | undefined {
  const atom = soleAtom(term);
  if (atom?.kind !== "quotient" || term.factor !== 1n) return undefined;
  const divisor = valueOf(atom.operands[1]!);
  return divisor === undefined ? undefined : { dividend: offset(atom.operands[0]!, divisor * term.constant), divisor };
}

/** A term over a positive divisor, rounded down. */
export function floor(term: Term, divisor: bigint): Term {
  if (divisor === 1n) return term;
  const known = constantQuotient(term, divisor);
  if (known !== undefined) return known;
  const quotient = term.sum!.store.remember(`${keyOf(term)}/${divisor.toString(32)}`, () => {
    const lifted = liftGate(
      term,
      (side) => floor(side, divisor),
      (side) => constantQuotient(side, divisor),
    );
    const result = lifted ?? withoutMultiples(term, divisor) ?? reducedFloor(term, divisor);
    narrow(subtract(term, scale(result, divisor)), { lo: 0n, hi: divisor - 1n });
    return result;
  });
  return narrow(quotient, quotientBounds(term, divisor));
}

/** Moves multiples of the divisor out of a floor, leaving coefficients as near zero as they can be. */
function withoutMultiples(term: Term, divisor: bigint): Term | undefined {
  const most = divisor / 2n;
  const least = most + 1n - divisor;
  const multiples = (coefficient: bigint): bigint =>
    coefficient >= least && coefficient <= most ? 0n : floorDivide(coefficient - least, divisor);
  const whole = mapParts(term, floorDivide(term.constant, divisor), multiples);
  if (whole.sum === undefined && whole.constant === 0n) return undefined;
  return add(whole, floor(subtract(term, scale(whole, divisor)), divisor));
}

function reducedFloor(term: Term, divisor: bigint): Term {
  const sum = term.sum!;
  const common = gcd(term.factor, divisor);
  if (common > 1n)
    return floor(linear(term.factor / common, sum, floorDivide(term.constant, common)), divisor / common);
  if (term.factor < 0n) return scale(floor(offset(scale(term, -1n), divisor - 1n), divisor), -1n);
  const inner = asFloor(term);
  if (inner !== undefined) return floor(inner.dividend, inner.divisor * divisor);

  const interval = quotientBounds(term, divisor);
  if (interval.hi - interval.lo === 1n) return offset(compare(offset(term, -interval.hi * divisor)), interval.lo);
  const weight = sum.coefficients.reduce((best, own) => (own === 1n ? best : max(best, gcd(own, divisor))), 1n);
  const carried = weight > 1n ? carryInto(splitAt(term, weight)) : undefined;
  if (carried !== undefined) return floor(carried, divisor / weight);
  return makeAtom("quotient", [term, constant(divisor)], interval);
}

/** The condition `term >= 0`. */
export function nonNegative(term: Term): Term {
  const known = constantSign(term) ?? liftGate(term, nonNegative, constantSign);
  if (known !== undefined) return known;
  const divisor = revealingDivisor(term);
  return divisor === undefined ? compare(term) : narrow(offset(floor(term, divisor), 1n), BOOLEAN);
}

/** Within `[-m, m)`, `x >= 0` is `floor(x / m) + 1`. That is worth writing if some atom then leaves the floor. */
function revealingDivisor(term: Term): bigint | undefined {
  const { lo, hi } = bounds(term);
  const least = max(-lo, hi + 1n);
  const threshold = ceilDivide(least, abs(term.factor));
  const large = term.sum!.coefficients.filter((own) => abs(own) >= threshold).map((own) => abs(own * term.factor));
  if (large.length === 0) return undefined;
  return [-term.constant, term.constant + 1n, least, large.reduce(min)].find(
    (divisor) => divisor >= least && large.some((coefficient) => modulo(coefficient, divisor) === 0n),
  );
}

/** The least value of its sum at which a term is on the far side of zero. */
export function crossing({ factor, constant: shift }: Term): bigint {
  return factor > 0n ? ceilDivide(-shift, factor) : floorDivide(shift, -factor) + 1n;
}

function compare(term: Term, byDigits = true): Term {
  const known = constantSign(term);
  if (known !== undefined) return known;
  const sum = term.sum!;
  const least = crossing(term);
  const reached = sum.store.remember(`${sum.id}>=${least.toString(32)}`, () => reaches(sum, least, byDigits));
  return term.factor > 0n ? reached : not(reached);
}

function reaches(sum: Sum, least: bigint, byDigits: boolean): Term {
  const excess = linear(1n, sum, -least);
  if (least === sum.hi) return equalsZero(excess);
  if (least === sum.lo + 1n) return not(equalsZero(offset(excess, 1n)));
  const inner = asFloor(excess);
  if (inner !== undefined) return compare(inner.dividend, byDigits);
  const digits = byDigits ? splitAtTop(sum, least) : undefined;
  const carried = digits && carryInto(digits);
  if (carried !== undefined) return compare(carried, false);
  const condition = makeAtom("nonNegative", [excess], BOOLEAN);
  if (condition.sum !== undefined) condition.sum.threshold = { condition, subject: sum, least };
  return condition;
}
