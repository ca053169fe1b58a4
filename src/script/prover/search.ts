import { cone } from "../algebra/evaluate.ts";
import { clamp } from "../algebra/integers.ts";
import { not } from "../algebra/linear.ts";
import { conjuncts } from "../algebra/logic.ts";
import { all } from "../algebra/operations.ts";
import { vanishes } from "../algebra/polynomial.ts";
import { rewrite } from "../algebra/rewrite.ts";
import { soleAtom, valueOf, type Atom, type Store, type Term } from "../algebra/term.ts";
import { applicationId, evaluatorOf, idleValue, type Candidate } from "./candidate.ts";
import { propagate, splitter } from "./propagate.ts";

export type Finding<Found> =
  { readonly kind: "impossible" | "unknown" } | { readonly kind: "found"; readonly found: Found };

// The search is for questions that are easy. These stop it before it costs more than asking a solver would.
const MOST_ATOMS_VISITED = 12_000;
const MOST_GROWTH = 400_000;
const MOST_DEPTH = 400;
const MOST_DEAD_ENDS = 2;

type Trail = readonly ReadonlyMap<Atom, Term>[];

function spreadValue(atom: Atom): bigint {
  return clamp(idleValue(atom) + BigInt(1 + (atom.id % 13)), atom.alone);
}

/** Undoes the substitutions, newest first, to get values for the atoms that they replaced. */
function candidateOf(trail: Trail, idle: (atom: Atom) => bigint): Candidate {
  const candidate: Candidate = { variables: new Map(), claims: new Map() };
  const evaluate = evaluatorOf(candidate, idle);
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
  const sizeLimit = store.size + MOST_GROWTH;
  const original = cone([formula]).filter(({ kind }) => kind === "variable");
  let visited = 0;
  let deadEnds = 0;

  function guess(trail: Trail): Finding<Found> {
    for (const idle of [idleValue, spreadValue]) {
      const candidate = candidateOf(trail, idle);
      for (const atom of original) if (!candidate.variables.has(atom)) candidate.variables.set(atom, idle(atom));
      const found = confirm(candidate);
      if (found !== undefined) return { kind: "found", found };
    }
    deadEnds++;
    return { kind: "unknown" };
  }

  function explore(current: Term, trail: Trail, depth: number): Finding<Found> {
    const known = valueOf(current);
    if (known !== undefined) return known === 0n ? { kind: "impossible" } : guess(trail);
    const conditions = conjuncts(current);
    if (deadEnds >= MOST_DEAD_ENDS || visited > MOST_ATOMS_VISITED || store.size > sizeLimit || depth > MOST_DEPTH) {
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
    if (split === undefined) return guess(trail);
    const given = (side: Term): Finding<Found> =>
      explore(all([side, rewrite(current, new Map(), side)]), trail, depth + 1);
    const first = given(split);
    if (first.kind === "found" || (first.kind === "unknown" && deadEnds >= MOST_DEAD_ENDS)) return first;
    const second = given(not(split));
    return second.kind === "impossible" ? first : second;
  }

  return explore(formula, [], 0);
}
