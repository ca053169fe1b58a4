// The operations that the rest of the prover builds terms with.
import { bounded, GaveUp, LIMITS } from "../limits.ts";
import { crossing, floor, nonNegative } from "./floors.ts";
import { hull, max, min, spanning, valuesIn, type Interval } from "./integers.ts";
import { add, claimOf, gate, merge, not, offset, scale, subtract, total } from "./linear.ts";
import { conjunction, equalsZero } from "./logic.ts";
import { tabulate } from "./tables.ts";
import {
  bounds,
  constant,
  linear,
  makeAtom,
  narrow,
  ONE,
  sameTerm,
  soleAtom,
  valueOf,
  ZERO,
  type Term,
} from "./term.ts";

export const POWER = "power";

/** A term with more values than this is not taken apart into cases. */
const MOST_CASES = 80n;

export function atLeast(a: Term, b: Term): Term {
  const excess = subtract(a, b);
  const { lo, hi } = bounds(excess);
  if (lo >= 0n || hi < 0n) return lo >= 0n ? ONE : ZERO;
  const [subject, least] = [excess.sum!, crossing(excess)];
  // A comparison that halves the range extracts a digit, which is better known as a floor.
  const halves = least - subject.lo === subject.hi + 1n - least;
  const condition = (halves ? undefined : tabulate([excess], ([value]) => value! >= 0n)) ?? nonNegative(excess);
  if (condition.sum !== undefined && condition.sum !== subject) {
    condition.sum.threshold = { condition: excess.factor > 0n ? condition : not(condition), subject, least };
  }
  return condition;
}

export function less(a: Term, b: Term): Term {
  return not(atLeast(a, b));
}

export function between(term: Term, lo: bigint | number, hi: bigint | number): Term {
  return all([atLeast(term, constant(lo)), atLeast(constant(hi), term)]);
}

export function isZero(term: Term): Term {
  return tabulate([term], ([value]) => value === 0n) ?? equalsZero(term);
}

export function equal(a: Term, b: Term): Term {
  return isZero(subtract(a, b));
}

export function all(conditions: readonly Term[]): Term {
  const open = conditions.filter((condition) => valueOf(condition) !== 1n);
  if (open.length <= 1) return open[0] ?? ONE;
  return tabulate(open, (values) => !values.includes(0n)) ?? conjunction(open);
}

export function any(conditions: readonly Term[]): Term {
  return not(all(conditions.map(not)));
}

export function implies(premise: Term, conclusion: Term): Term {
  return any([not(premise), conclusion]);
}

export function isCondition(term: Term): boolean {
  const { lo, hi } = bounds(term);
  return lo >= 0n && hi <= 1n;
}

export function choose(condition: Term, ifTrue: Term, ifFalse: Term): Term {
  if (sameTerm(ifTrue, ifFalse)) return ifTrue;
  const known = valueOf(condition);
  if (known !== undefined) return known === 0n ? ifFalse : ifTrue;
  const tabulated = tabulate([condition, ifTrue, ifFalse], ([test, a, b]) => (test === 0n ? b! : a!));
  return (
    tabulated ??
    breakTie(condition, ifTrue, ifFalse) ??
    breakTie(not(condition), ifFalse, ifTrue) ??
    merge(condition, ifTrue, ifFalse)
  );
}

/** "If the digits are equal, then as before, and else by the digits" is a comparison with a carry. */
function breakTie(tie: Term, before: Term, byDigits: Term): Term | undefined {
  const equality = soleAtom(tie)?.kind === "zero" && tie.factor > 0n ? claimOf(tie) : undefined;
  const order = equality && isCondition(before) && isCondition(byDigits) ? claimOf(byDigits) : undefined;
  if (equality === undefined || order?.subject !== equality.subject) return undefined;
  const { subject, lo: point } = equality;
  const difference = linear(1n, subject, -point);
  const isAbove = order.hi >= subject.hi && (order.lo === point || order.lo === point + 1n);
  const isBelow = order.lo <= subject.lo && (order.hi === point || order.hi === point - 1n);
  return isAbove || isBelow ? atLeast(add(scale(difference, isAbove ? 1n : -1n), before), ONE) : undefined;
}

export function absolute(term: Term): Term {
  return choose(atLeast(term, ZERO), term, scale(term, -1n));
}

export function multiply(a: Term, b: Term): Term {
  if (a.sum === undefined) return scale(b, a.constant);
  if (b.sum === undefined) return scale(a, b.constant);
  const [left, right] = a.sum.id <= b.sum.id ? [a.sum, b.sum] : [b.sum, a.sum];
  const [x, y] = [linear(1n, left, 0n), linear(1n, right, 0n)];
  const crossTerms = [scale(offset(a, -a.constant), b.constant), scale(b, a.constant)];
  return narrow(total([scale(multiplySums(x, y), a.factor * b.factor), ...crossTerms]), productBounds(a, b));
}

function productBounds(a: Term, b: Term): Interval {
  const [x, y] = [bounds(a), bounds(b)];
  const { lo, hi } = spanning(x.lo * y.lo, x.lo * y.hi, x.hi * y.lo, x.hi * y.hi);

  return { lo: sameTerm(a, b) ? max(lo, 0n) : bounded(lo), hi: bounded(hi) };
}

function multiplySums(a: Term, b: Term): Term {
  for (const [one, other] of [
    [a, b],
    [b, a],
  ] as const) {
    const { lo } = bounds(one);
    if (isCondition(offset(one, -lo))) return add(scale(other, lo), gate(offset(one, -lo), other));
  }
  return makeAtom("product", [a, b], productBounds(a, b));
}

/** Rounds down. A divisor below 1 counts as 1. */
export function quotient(dividend: Term, divisor: Term): Term {
  const byCases = select(divisor, (value) => floor(dividend, max(value, 1n)));
  if (byCases !== undefined) return byCases;
  const positive = choose(atLeast(divisor, ONE), divisor, ONE);
  if (positive.sum === undefined) return floor(dividend, positive.constant);
  const { lo, hi } = bounds(dividend);
  const result = makeAtom("quotient", [dividend, positive], { lo: min(lo, 0n), hi: max(hi, 0n) });
  narrow(subtract(dividend, multiply(result, positive)), { lo: 0n, hi: bounds(positive).hi - 1n });
  return result;
}

export function remainder(term: Term, divisor: bigint): Term {
  return narrow(subtract(term, scale(floor(term, divisor), divisor)), { lo: 0n, hi: divisor - 1n });
}

/** A function of a term, built case by case, if the term has few values. */
function select(term: Term, ofValue: (value: bigint) => Term): Term | undefined {
  const { factor, sum, constant: shift } = term;
  if (sum === undefined) return ofValue(shift);
  if (sum.hi - sum.lo >= MOST_CASES) return undefined;
  const [first, ...others] = valuesIn(sum).map((value) => factor * value + shift);
  return chooseAmong(
    others.map((value) => [equal(term, constant(value)), ofValue(value)]),
    ofValue(first!),
  );
}

/** The value of the case whose condition holds. No two of the conditions may hold together. */
export function chooseAmong(cases: readonly (readonly [Term, Term])[], otherwise: Term): Term {
  const changes = cases.map(([condition, value]) => gate(condition, subtract(value, otherwise)));
  const interval = cases.reduce((sofar, [, value]) => hull(sofar, bounds(value)), bounds(otherwise));
  return narrow(total([otherwise, ...changes]), interval);
}

/** Two to the exponent. A negative exponent counts as 0. */
export function power(exponent: Term): Term {
  const { lo, hi } = bounds(exponent);
  if (hi > LIMITS.bits) throw new GaveUp(`a shift may exceed ${LIMITS.bits} bits`);
  if (lo === hi || hi <= 0n) return constant(1n << max(hi, 0n));
  return makeAtom("apply", [exponent], { lo: 1n << max(lo, 0n), hi: 1n << hi }, POWER);
}

/** `term * 2^bits`, rounded down. */
export function shift(term: Term, bits: Term): Term {
  const byCases = select(bits, (value) =>
    value < 0n ? quotient(term, power(constant(-value))) : multiply(term, power(constant(value))),
  );
  return byCases ?? quotient(multiply(term, power(bits)), power(scale(bits, -1n)));
}
