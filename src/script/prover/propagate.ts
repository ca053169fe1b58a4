import { cone } from "../algebra/evaluate.ts";
import { abs, intersect, type Interval } from "../algebra/integers.ts";
import { claimOf, not, scale, subtract, valueWhenTrue } from "../algebra/linear.ts";
import { between, isZero } from "../algebra/operations.ts";
import { constant, linear, ONE, soleAtom, termOf, ZERO, type Atom, type Term } from "../algebra/term.ts";

export interface Substitution {
  readonly replacements: ReadonlyMap<Atom, Term>;
  /** What the bounds of the replaced atoms ask of their replacements. */
  readonly proviso: Term;
}

function isFree({ kind }: Atom): boolean {
  return kind === "variable" || kind === "apply";
}

/** The bounds that a condition puts on a single free atom. */
function boundOf(condition: Term): readonly [Atom, Interval] | undefined {
  const test = soleAtom(condition);
  if (test === undefined) return undefined;
  if (isFree(test)) return [test, { lo: valueWhenTrue(condition), hi: valueWhenTrue(condition) }];
  const subject = test.kind === "zero" || test.kind === "nonNegative" ? soleAtom(test.operands[0]!) : undefined;
  if (subject === undefined || !isFree(subject)) return undefined;
  const { lo, hi } = subject.alone;
  const pivot = -test.operands[0]!.constant;
  const holds = condition.factor > 0n;
  if (test.kind === "zero" && holds) return [subject, { lo: pivot, hi: pivot }];
  if (subject.kind !== "variable") return undefined;
  if (test.kind === "nonNegative") return [subject, holds ? { lo: pivot, hi } : { lo, hi: pivot - 1n }];
  if (pivot === lo) return [subject, { lo: lo + 1n, hi }];
  return pivot === hi ? [subject, { lo, hi: hi - 1n }] : undefined;
}

/** Replaces each bounded atom by a constant, or by a new variable that has the tighter range. */
function byBounds(conditions: readonly Term[]): Substitution | undefined {
  const ranges = new Map<Atom, Interval>();
  for (const [atom, interval] of conditions.map(boundOf).filter((bound) => bound !== undefined)) {
    ranges.set(atom, intersect(interval, ranges.get(atom) ?? atom.alone));
  }
  const replacements = new Map<Atom, Term>();
  for (const [atom, range] of ranges) {
    if (range.lo > range.hi) return { replacements, proviso: ZERO };
    replacements.set(atom, range.lo === range.hi ? constant(range.lo) : termOf(atom.alone.store.variable(range)));
  }
  return replacements.size > 0 ? { replacements, proviso: ONE } : undefined;
}

/** Solves an equation for one of its variables. */
function byEquation(condition: Term): Substitution | undefined {
  const test = soleAtom(condition);
  if (test?.kind !== "zero" || condition.factor < 0n) return undefined;
  const difference = test.operands[0]!;
  const { atoms, coefficients } = difference.sum!;
  const nested = new Set(cone(atoms.flatMap(({ operands }) => operands)));
  const index = atoms.findLastIndex(
    (atom, at) => atom.kind === "variable" && abs(coefficients[at]!) === 1n && !nested.has(atom),
  );
  const variable = atoms[index];
  if (variable === undefined) return undefined;
  const solution = subtract(termOf(variable), scale(difference, coefficients[index]!));
  return {
    replacements: new Map([[variable, solution]]),
    proviso: between(solution, variable.alone.lo, variable.alone.hi),
  };
}

/** The equations that follow from comparisons which close in on one value from both sides. */
function pinnedSums(conditions: readonly Term[]): Term[] {
  const claims = conditions.flatMap((condition) => claimOf(condition) ?? []);
  return [...Map.groupBy(claims, ({ subject }) => subject)].flatMap(([subject, group]) => {
    const { lo, hi } = group.reduce<Interval>(intersect, subject);
    return group.length > 1 && lo === hi ? [isZero(linear(1n, subject, -lo))] : [];
  });
}

/** A substitution that uses up some of the conditions, all of which are to hold. */
export function propagate(conditions: readonly Term[]): Substitution | undefined {
  let substitution = byBounds(conditions);
  for (const condition of [...conditions, ...pinnedSums(conditions)]) substitution ??= byEquation(condition);
  return substitution;
}

/**
 * A condition on which to split cases: the first way to meet the shortest disjunction, or else the newest inner test.
 * Normalising can bring back a test that was `used` already, and splitting on it again would never end.
 */
export function splitter(conditions: readonly Term[], used: readonly Term[]): Term | undefined {
  const atoms = conditions.flatMap(({ sum }) => sum?.atoms ?? []);
  const disjunctions = conditions.map(soleAtom).filter((atom) => atom?.kind === "all");
  const shortest = disjunctions.sort((a, b) => a!.operands.length - b!.operands.length)[0];
  if (shortest !== undefined) return not(shortest.operands[0]!);
  const compound = conditions.filter((condition) => soleAtom(condition) === undefined);
  const tests = cone([...compound, ...atoms.flatMap(({ operands }) => operands)])
    .filter(({ kind, alone }) => kind === "gate" || (alone.lo === 0n && alone.hi === 1n))
    .map((atom) => (atom.kind === "gate" ? atom.operands[0]! : termOf(atom)));
  return tests.findLast(({ sum }) => !used.some((split) => split.sum === sum));
}
