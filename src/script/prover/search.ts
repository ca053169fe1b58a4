import { cone } from "../algebra/evaluate.ts";

import { claimOf, not, subtract } from "../algebra/linear.ts";
import { conjuncts } from "../algebra/logic.ts";
import { all } from "../algebra/operations.ts";
import { vanishes } from "../algebra/polynomial.ts";
import { rewrite } from "../algebra/rewrite.ts";
import { bounds, linear, soleAtom, termOf, valueOf, type Atom, type Store, type Term } from "../algebra/term.ts";
import { applicationId, evaluatorOf, type Candidate } from "./candidate.ts";
import { nudge, probe } from "./probe.ts";
import { propagate, splitter } from "./propagate.ts";

export type Finding<Found> =
  { readonly kind: "impossible" | "unknown" } | { readonly kind: "found"; readonly found: Found };

// The search is for questions that are easy. These stop it before it costs more than asking a solver would.
const MOST_ATOMS_VISITED = 12_000;
const MOST_WORK = 400_000;
const MOST_DEPTH = 400;
const MOST_DEAD_ENDS = 3;
const MOST_COMPARED = 8;
const MOST_PROBING_STEPS = 20_000;

type Trail = readonly ReadonlyMap<Atom, Term>[];

/** Values for the variables of comparisons that cannot be split further, found by nudging one variable for each. */
function nudged(conditions: readonly Term[]): Candidate {
  const candidate: Candidate = { variables: new Map(), claims: new Map() };
  for (const condition of [...conditions, ...conditions]) {
    const evaluate = evaluatorOf(candidate);
    const test = soleAtom(condition);
    if ((test?.kind !== "zero" && test?.kind !== "nonNegative") || evaluate(condition) === 1n) continue;
    const tested = test.operands[0]!;
    const gap = (condition.factor > 0n ? 0n : test.kind === "zero" ? 1n : -1n) - evaluate(tested);
    nudge(candidate.variables, tested, gap);
  }
  return candidate;
}

/** Undoes the substitutions, newest first, to get values for the atoms that they replaced. */
function unwind(trail: Trail, candidate: Candidate): Candidate {
  const evaluate = evaluatorOf(candidate);
  for (const replacements of trail.toReversed()) {
    for (const [atom, replacement] of [...replacements].sort(([a], [b]) => a.id - b.id)) {
      if (atom.kind === "variable") candidate.variables.set(atom, evaluate(replacement));
      else candidate.claims.set(applicationId(atom, atom.operands.map(evaluate)), evaluate(replacement));
    }
  }
  return candidate;
}

function deniesAnIdentity(condition: Term): boolean {
  const atom = soleAtom(condition);
  if (atom?.kind !== "zero" || condition.factor > 0n) return false;
  const difference = atom.operands[0]!;
  return difference.sum!.atoms.some(({ kind }) => kind === "gate" || kind === "product") && vanishes(difference);
}

/** Whether two comparisons ask for more of a gap between their sums than the difference of those sums can make. */
function haveClash(conditions: readonly Term[]): boolean {
  const claims = conditions
    .flatMap((condition) => claimOf(condition) ?? [])
    .filter(({ subject }) => subject.atoms.length > 1)
    .slice(0, MOST_COMPARED);
  return claims.some((a, index) =>
    claims.slice(0, index).some((b) => {
      const { lo, hi } = bounds(subtract(linear(1n, a.subject, 0n), linear(1n, b.subject, 0n)));
      return a.lo - b.hi > hi || a.hi - b.lo < lo;
    }),
  );
}

function comparesInputs({ kind, operands }: Atom): boolean {
  const parts = kind === "nonNegative" ? operands[0]!.sum!.atoms : [];
  return parts.length > 1 && parts.every((atom) => atom.kind === "variable");
}

function within(formula: Term, side: Term): Term {
  return all([side, rewrite(formula, new Map(), side)]);
}

/** A comparison of inputs under which the formula is plainly false, as the top limbs decide between two numbers. */
function decisiveTest(formula: Term, atoms: readonly Atom[]): Term | undefined {
  const stated = new Set(conjuncts(formula).map(({ sum }) => sum));
  const tests = atoms.filter((atom) => comparesInputs(atom) && !stated.has(atom.alone)).map(termOf);
  const sides = [...new Set([...tests.slice(-2), ...tests.slice(0, 2)])].flatMap((test) => [test, not(test)]);
  return sides.find((side) => valueOf(within(formula, side)) === 0n);
}

/** Splits cases and normalises again, in search of values that satisfy a formula or a proof that none do. */
export function search<Found>(
  store: Store,
  formula: Term,
  confirm: (candidate: Candidate) => Found | undefined,
): Finding<Found> {
  const workLimit = store.work + MOST_WORK;

  let visited = 0;
  let deadEnds = 0;

  function guess(conditions: readonly Term[], trail: Trail): Finding<Found> {
    const attempt = (candidate: Candidate): Found | undefined => confirm(unwind(trail, candidate));
    const found = attempt(nudged(conditions)) ?? probe(all(conditions), MOST_PROBING_STEPS, attempt);
    if (found !== undefined) return { kind: "found", found };
    deadEnds++;
    return { kind: "unknown" };
  }

  function explore(current: Term, trail: Trail, splits: readonly Term[]): Finding<Found> {
    const depth = trail.length + splits.length;
    const known = valueOf(current);
    if (known !== undefined) return known === 0n ? { kind: "impossible" } : guess([], trail);
    const conditions = conjuncts(current);
    if (deadEnds >= MOST_DEAD_ENDS || visited > MOST_ATOMS_VISITED || store.work > workLimit || depth > MOST_DEPTH) {
      return { kind: "unknown" };
    }
    if (conditions.some(deniesAnIdentity) || (depth === 0 && haveClash(conditions))) return { kind: "impossible" };
    const atoms = cone([current]);
    visited += atoms.length;

    const substitution = propagate(conditions);
    if (substitution !== undefined) {
      const { replacements, proviso } = substitution;
      return explore(all([proviso, rewrite(current, replacements)]), [...trail, replacements], splits);
    }
    const split = decisiveTest(current, atoms) ?? splitter(conditions, splits);
    if (split === undefined) return guess(conditions, trail);
    const given = (side: Term): Finding<Found> => explore(within(current, side), trail, [...splits, side]);
    const first = given(split);
    if (first.kind === "found" || (first.kind === "unknown" && deadEnds >= MOST_DEAD_ENDS)) return first;
    const second = given(not(split));
    return second.kind === "impossible" ? first : second;
  }

  return explore(formula, [], []);
}
