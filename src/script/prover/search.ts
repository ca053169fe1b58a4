import { cone } from "../algebra/evaluate.ts";
import { clamp } from "../algebra/integers.ts";
import { not } from "../algebra/linear.ts";
import { conjuncts } from "../algebra/logic.ts";
import { all } from "../algebra/operations.ts";
import { vanishes } from "../algebra/polynomial.ts";
import { rewrite } from "../algebra/rewrite.ts";
import { soleAtom, valueOf, type Atom, type Store, type Term } from "../algebra/term.ts";
import { applicationId, evaluatorOf, type Candidate } from "./candidate.ts";
import { propagate, splitter } from "./propagate.ts";

export type Finding<Found> =
  { readonly kind: "impossible" | "unknown" } | { readonly kind: "found"; readonly found: Found };

// The search is for questions that are easy. These stop it before it costs more than asking a solver would.
const MOST_ATOMS_VISITED = 12_000;
const MOST_WORK = 400_000;
const MOST_DEPTH = 400;
const MOST_DEAD_ENDS = 3;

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
    tested.sum!.atoms.some((atom, index) => {
      const coefficient = tested.sum!.coefficients[index]!;
      if (atom.kind !== "variable" || gap % coefficient !== 0n) return false;
      const value = candidate.variables.get(atom)! + gap / coefficient;
      return value === clamp(value, atom.alone) && candidate.variables.set(atom, value);
    });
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
    const found = confirm(unwind(trail, nudged(conditions)));
    if (found !== undefined) return { kind: "found", found };
    deadEnds++;
    return { kind: "unknown" };
  }

  function explore(current: Term, trail: Trail, depth: number): Finding<Found> {
    const known = valueOf(current);
    if (known !== undefined) return known === 0n ? { kind: "impossible" } : guess([], trail);
    const conditions = conjuncts(current);
    if (deadEnds >= MOST_DEAD_ENDS || visited > MOST_ATOMS_VISITED || store.work > workLimit || depth > MOST_DEPTH) {
      return { kind: "unknown" };
    }
    if (conditions.some(deniesAnIdentity)) return { kind: "impossible" };
    visited += cone([current]).length;

    const substitution = propagate(conditions);
    if (substitution !== undefined) {
      const { replacements, proviso } = substitution;
      return explore(all([proviso, rewrite(current, replacements)]), [...trail, replacements], depth + 1);
    }
    const split = splitter(conditions);
    if (split === undefined) return guess(conditions, trail);
    const given = (side: Term): Finding<Found> =>
      explore(all([side, rewrite(current, new Map(), side)]), trail, depth + 1);
    const first = given(split);
    if (first.kind === "found" || (first.kind === "unknown" && deadEnds >= MOST_DEAD_ENDS)) return first;
    const second = given(not(split));
    return second.kind === "impossible" ? first : second;
  }

  return explore(formula, [], 0);
}
