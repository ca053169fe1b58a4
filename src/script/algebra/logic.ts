import { abs, ceilDivide, floorDivide, intersect, max, type Interval } from "./integers.ts";
import { claimOf, not, offset } from "./linear.ts";
import {
  BOOLEAN,
  bounds,
  linear,
  makeAtom,
  mapParts,
  ONE,
  soleAtom,
  valueOf,
  ZERO,
  type Sum,
  type Term,
} from "./term.ts";

/** The conditions whose conjunction this is. */
export function conjuncts(condition: Term): readonly Term[] {
  const atom = soleAtom(condition);
  return atom?.kind === "all" && condition.factor > 0n ? atom.operands : [condition];
}

export function conjunction(conditions: readonly Term[]): Term {
  const parts = new Map<Sum, Term>();
  for (const part of conditions.flatMap(conjuncts)) {
    const known = valueOf(part);
    if (known === 0n) return ZERO;
    if (known !== undefined) continue;
    if (parts.get(part.sum!)?.factor === -part.factor) return ZERO;
    parts.set(part.sum!, part);
  }
  if (parts.size <= 1) return [...parts.values()][0] ?? ONE;

  const claimed = new Map<Sum, Interval>();
  const kept: Term[] = [];
  for (const part of parts.values()) {
    const claim = claimOf(part);
    if (claim !== undefined) {
      const interval = intersect(claim, claimed.get(claim.subject) ?? claim.subject);
      if (interval.lo > interval.hi) return ZERO;
      claimed.set(claim.subject, interval);
    }
    const denied = conjuncts(not(part));
    if (denied.length > 1) {
      if (denied.every(({ sum, factor }) => parts.get(sum!)?.factor === factor)) return ZERO;
      // Dropping a part is safe because the part that implies it is older, and so is not dropped on its account.
      if (denied.some(({ sum, factor }) => parts.get(sum!)?.factor === -factor)) continue;
    }
    kept.push(part);
  }
  kept.sort((a, b) => a.sum!.id - b.sum!.id);
  return kept.length === 1 ? kept[0]! : makeAtom("all", kept, BOOLEAN);
}

export interface Digits {
  readonly weight: bigint;
  readonly high: Term;
  readonly low: Term;
}

/** Writes a term as `weight * high + low`, as if its atoms were the digits of a number. */
export function splitAt(term: Term, weight: bigint): Digits {
  const high = mapParts(term, 0n, (coefficient) => (coefficient % weight === 0n ? coefficient / weight : 0n));
  const low = mapParts(term, term.constant, (coefficient) => (coefficient % weight === 0n ? 0n : coefficient));
  return { weight, high, low };
}

/** Splits a sum, less a constant, at its largest coefficient. */
export function splitAtTop(sum: Sum, less: bigint): Digits | undefined {
  const weight = sum.coefficients.reduce((largest, coefficient) => max(largest, abs(coefficient)), 1n);
  return weight === 1n ? undefined : splitAt(linear(1n, sum, -less), weight);
}

export function equalsZero(term: Term): Term {
  const { lo, hi } = bounds(term);
  if (lo > 0n || hi < 0n) return ZERO;
  if (lo === hi) return ONE;
  if (term.constant % term.factor !== 0n) return ZERO;
  const sum = term.sum!;
  const target = -term.constant / term.factor;
  if (sum.hi - sum.lo === 1n) return target === sum.hi ? linear(1n, sum, -sum.lo) : linear(-1n, sum, sum.hi);
  return sum.store.remember(`${sum.id}==${target.toString(32)}`, () => equalsByDigits(sum, target));
}

/** Two numbers are equal when their digits are. */
function equalsByDigits(sum: Sum, target: bigint): Term {
  const digits = splitAtTop(sum, target);
  if (digits !== undefined) {
    const { weight, high, low } = digits;
    const { lo, hi } = bounds(low);
    const [first, last] = [ceilDivide(lo, weight), floorDivide(hi, weight)];
    if (first > last) return ZERO;
    if (first === last) return conjunction([equalsZero(offset(high, first)), equalsZero(offset(low, -first * weight))]);
  }
  return makeAtom("zero", [linear(1n, sum, -target)], BOOLEAN);
}
