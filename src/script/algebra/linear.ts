import { gcd, hull, intersect, type Interval } from "./integers.ts";
import {
  bounds,
  boundsWithin,
  constant,
  fromParts,
  linear,
  makeAtom,
  mapParts,
  narrow,
  sameTerm,
  soleAtom,
  valueOf,
  ZERO,
  type Atom,
  type Sum,
  type Term,
} from "./term.ts";

export function scale(term: Term, by: bigint): Term {
  return by === 1n ? term : linear(term.factor * by, term.sum, term.constant * by);
}

export function offset(term: Term, by: bigint): Term {
  return linear(term.factor, term.sum, term.constant + by);
}

export function not(condition: Term): Term {
  return linear(-condition.factor, condition.sum, 1n - condition.constant);
}

export function subtract(a: Term, b: Term): Term {
  return add(a, scale(b, -1n));
}

export function add(a: Term, b: Term): Term {
  if (a.sum === undefined) return offset(b, a.constant);
  if (b.sum === undefined) return offset(a, b.constant);
  if (a.sum === b.sum) return linear(a.factor + b.factor, a.sum, a.constant + b.constant);
  return narrow(addParts(a, a.sum, b, b.sum), boundsByCases(a, b) ?? boundsByCases(b, a) ?? plus(bounds(a), bounds(b)));
}

function plus(a: Interval, b: Interval): Interval {
  return { lo: a.lo + b.lo, hi: a.hi + b.hi };
}

/** `x - c * (x >= c)` has tighter bounds than its two parts suggest. */
function boundsByCases(a: Term, b: Term): Interval | undefined {
  const threshold = b.sum!.threshold;
  if (threshold === undefined || threshold.subject !== a.sum) return undefined;
  const given = (condition: Term): Interval => plus(boundsGiven(a, condition), boundsGiven(b, condition));
  return hull(given(threshold.condition), given(not(threshold.condition)));
}

function addParts(a: Term, left: Sum, b: Term, right: Sum): Term {
  const atoms: Atom[] = [];
  const coefficients: bigint[] = [];
  const mergedGates: Term[] = [];
  const ofLeft = a.factor === 1n ? left.coefficients : left.coefficients.map((own) => own * a.factor);
  const ofRight = b.factor === 1n ? right.coefficients : right.coefficients.map((own) => own * b.factor);
  for (let i = 0, j = 0; i < ofLeft.length || j < ofRight.length;) {
    const x = left.atoms[i];
    const y = right.atoms[j];
    if (y === undefined || (x !== undefined && x.rank < y.rank)) {
      atoms.push(x!);
      coefficients.push(ofLeft[i++]!);
    } else if (x === undefined || y.rank < x.rank) {
      atoms.push(y);
      coefficients.push(ofRight[j++]!);
    } else if (x === y) {
      const coefficient = ofLeft[i++]! + ofRight[j++]!;
      if (coefficient === 0n) continue;
      atoms.push(x);
      coefficients.push(coefficient);
    } else {
      mergedGates.push(addGates(x, ofLeft[i++]!, y, ofRight[j++]!));
    }
  }
  return add(fromParts(atoms, coefficients, a.constant + b.constant), total(mergedGates));
}

/** Remembered, since nested gates share their parts and would otherwise be visited along every route. */
function addGates(x: Atom, timesX: bigint, y: Atom, timesY: bigint): Term {
  return x.alone.store.remember(`${timesX.toString(32)}*${x.id}+${timesY.toString(32)}*${y.id}`, () =>
    gate(x.operands[0]!, add(scale(x.operands[1]!, timesX), scale(y.operands[1]!, timesY))),
  );
}

/** Adds in a balanced tree, so that a long list does not leave a long sum behind for each of its prefixes. */
export function total(terms: readonly Term[]): Term {
  if (terms.length <= 1) return terms[0] ?? ZERO;
  const half = terms.length >> 1;
  return add(total(terms.slice(0, half)), total(terms.slice(half)));
}

/** The value that the sum of a condition has when the condition holds. */
export function valueWhenTrue(condition: Term): bigint {
  return (1n - condition.constant) * condition.factor;
}

export interface Claim extends Interval {
  readonly subject: Sum;
}

/** The bounds that a condition, when it holds, puts on some other sum. */
export function claimOf(condition: Term): Claim | undefined {
  const atom = soleAtom(condition);
  if (atom?.kind === "zero" && condition.factor > 0n) {
    const { sum, constant: shift } = atom.operands[0]!;
    return { subject: sum!, lo: -shift, hi: -shift };
  }
  const threshold = condition.sum?.threshold;
  if (threshold === undefined) return undefined;
  const { subject, least } = threshold;
  const agrees = condition.factor === threshold.condition.factor;
  return agrees ? { subject, lo: least, hi: subject.hi } : { subject, lo: subject.lo, hi: least - 1n };
}

function boundsGiven(term: Term, condition: Term): Interval {
  if (term.sum === undefined) return bounds(term);
  if (term.sum === condition.sum) return bounds(assuming(term, condition));
  const claim = claimOf(condition);
  return claim?.subject === term.sum ? boundsWithin(term, intersect(claim, term.sum)) : bounds(term);
}

/** A term that equals the given one whenever the condition holds, without that condition at its top level. */
export function assuming(term: Term, condition: Term): Term {
  const { sum } = condition;
  if (term.sum === undefined || sum === undefined) return term;
  if (term.sum === sum) return constant(term.factor * valueWhenTrue(condition) + term.constant);
  const mentions = (atom: Atom): boolean =>
    atom.alone === sum || (atom.kind === "gate" && atom.operands[0]!.sum === sum);
  if (!term.sum.atoms.some(mentions)) return term;
  const replaced: Term[] = [];
  const rest = mapParts(term, term.constant, (coefficient, atom) => {
    if (!mentions(atom)) return coefficient;
    if (atom.alone === sum) replaced.push(constant(coefficient * valueWhenTrue(condition)));
    else if (sameTerm(atom.operands[0]!, condition)) replaced.push(scale(atom.operands[1]!, coefficient));
    return 0n;
  });
  return add(rest, total(replaced));
}

/** `term` if the condition holds, and otherwise 0. */
export function gate(condition: Term, term: Term): Term {
  return merge(condition, term, ZERO);
}

export function merge(condition: Term, ifTrue: Term, ifFalse: Term): Term {
  const known = valueOf(condition);
  if (known !== undefined) return known === 0n ? ifFalse : ifTrue;
  const interval = hull(boundsGiven(ifTrue, condition), boundsGiven(ifFalse, not(condition)));
  const sum = condition.sum!;
  if (ifTrue.sum === ifFalse.sum && ifTrue.factor === ifFalse.factor) {
    return narrow(add(ifFalse, scale(condition, ifTrue.constant - ifFalse.constant)), interval);
  }
  sum.gatedBy ??= condition;
  if (!sameTerm(sum.gatedBy, condition)) return merge(sum.gatedBy, ifFalse, ifTrue);

  const base = assuming(ifFalse, not(condition));
  const change = assuming(subtract(ifTrue, base), condition);
  return narrow(add(base, gateAtom(condition, change)), interval);
}

function gateAtom(condition: Term, term: Term): Term {
  const known = valueOf(term);
  if (known !== undefined) return scale(condition, known);
  const common = gcd(term.factor, term.constant) * (term.factor < 0n ? -1n : 1n);
  const gated = linear(term.factor / common, term.sum, term.constant / common);
  return scale(makeAtom("gate", [condition, gated], hull(bounds(gated), bounds(ZERO))), common);
}
