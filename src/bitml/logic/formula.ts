import type { Satoshi } from "../model/amount.ts";
import type { Bits } from "../model/bits.ts";

export type Comparison = "=" | "!=" | "<" | "<=" | ">" | ">=";

export type Atom =
  | { readonly kind: "initialized" | "liquidated" }
  | { readonly kind: "committed" | "valid" | "invalid" | "revealed"; readonly secret: number }
  | { readonly kind: "revealed-as"; readonly secret: number; readonly value: number }
  | { readonly kind: "expired"; readonly height: number }
  | { readonly kind: "done"; readonly participant: number }
  | { readonly kind: "total"; readonly participant: number; readonly comparison: Comparison; readonly amount: Satoshi };

/** `<<coalition>> path`. */
export interface Quantifier {
  readonly kind: "can";
  readonly coalition: Bits;
  readonly path: Formula;
  /** How messages quote it. */
  readonly text: string;
}

/** A formula whose truth depends on the present state alone. */
export type Leaf = { readonly kind: "atom"; readonly atom: Atom } | Quantifier;

export type Formula =
  | Leaf
  | { readonly kind: "true" }
  | { readonly kind: "not" | "next"; readonly operand: Formula }
  | { readonly kind: "and" | "until"; readonly left: Formula; readonly right: Formula };

/** A formula to decide, or the greatest amount that a coalition can secure for one participant. */
export type Question =
  | { readonly kind: "formula"; readonly formula: Formula }
  | { readonly kind: "payout"; readonly participant: number; readonly coalition: Bits };

export const TRUE: Formula = { kind: "true" };

export function atom(fact: Atom): Formula {
  return { kind: "atom", atom: fact };
}

export function not(operand: Formula): Formula {
  return operand.kind === "not" ? operand.operand : { kind: "not", operand };
}

export function and(left: Formula, right: Formula): Formula {
  return { kind: "and", left, right };
}

export function or(left: Formula, right: Formula): Formula {
  return not(and(not(left), not(right)));
}

export function implies(left: Formula, right: Formula): Formula {
  return or(not(left), right);
}

export function iff(left: Formula, right: Formula): Formula {
  return and(implies(left, right), implies(right, left));
}

export function until(left: Formula, right: Formula): Formula {
  return { kind: "until", left, right };
}

export function release(left: Formula, right: Formula): Formula {
  return not(until(not(left), not(right)));
}

export function weakUntil(left: Formula, right: Formula): Formula {
  return release(right, or(left, right));
}

export function eventually(operand: Formula): Formula {
  return until(TRUE, operand);
}

export function always(operand: Formula): Formula {
  return not(eventually(not(operand)));
}

/** φ, if the formula is `F φ`. */
export function underEventually(formula: Formula | undefined): Formula | undefined {
  return formula?.kind === "until" && formula.left.kind === "true" ? formula.right : undefined;
}

/** φ, if the formula is `G φ`. */
export function underAlways(formula: Formula | undefined): Formula | undefined {
  const negated = formula && underEventually(not(formula));
  return negated && not(negated);
}

export function operandsOf(formula: Formula): Formula[] {
  if ("left" in formula) return [formula.left, formula.right];
  return "operand" in formula ? [formula.operand] : [];
}

/** The formula and its parts, each once, down to but not inside strategy quantifiers. */
export function partsOf(formula: Formula): Formula[] {
  const parts = new Set([formula]);
  for (const part of parts) for (const operand of operandsOf(part)) parts.add(operand);
  return [...parts];
}

export function quantifiersOf(formula: Formula): Quantifier[] {
  return partsOf(formula).filter((part) => part.kind === "can");
}

export function isStateFormula(formula: Formula): boolean {
  return partsOf(formula).every(({ kind }) => kind !== "next" && kind !== "until");
}

export function conjunctsOf(formula: Formula): Formula[] {
  return formula.kind === "and" ? [...conjunctsOf(formula.left), ...conjunctsOf(formula.right)] : [formula];
}

export function compare(left: number, comparison: Comparison, right: number): boolean {
  if (left === right) return comparison.includes("=") && comparison !== "!=";
  return comparison === "!=" || comparison.startsWith(left < right ? "<" : ">");
}
