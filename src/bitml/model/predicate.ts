/** `constant + Σ coefficient × secret`, over the integers. No coefficient is zero. */
export interface Sum {
  readonly coefficients: ReadonlyMap<number, number>;
  readonly constant: number;
}

export interface Constraint extends Sum {
  readonly kind: "zero" | "at-most-zero";
}

export type Predicate =
  | Constraint
  | { readonly kind: "not"; readonly operand: Predicate }
  | { readonly kind: "and" | "or"; readonly operands: readonly Predicate[] };

export function addSums(left: Sum, right: Sum, factor: number): Sum {
  const coefficients = new Map(left.coefficients);
  for (const [secret, coefficient] of right.coefficients) {
    const total = (coefficients.get(secret) ?? 0) + factor * coefficient;
    if (total === 0) coefficients.delete(secret);
    else coefficients.set(secret, total);
  }
  return { coefficients, constant: left.constant + factor * right.constant };
}

/** `values` is indexed by secret. */
export function satisfies(predicate: Predicate | undefined, values: readonly number[]): boolean {
  switch (predicate?.kind) {
    case undefined:
      return true;
    case "not":
      return !satisfies(predicate.operand, values);
    case "and":
      return predicate.operands.every((operand) => satisfies(operand, values));
    case "or":
      return predicate.operands.some((operand) => satisfies(operand, values));
    case "zero":
    case "at-most-zero": {
      let total = predicate.constant;
      for (const [secret, coefficient] of predicate.coefficients) total += coefficient * values[secret]!;
      return predicate.kind === "zero" ? total === 0 : total <= 0;
    }
  }
}

export function constraintsOf(predicate: Predicate): Constraint[] {
  if ("coefficients" in predicate) return [predicate];
  return predicate.kind === "not" ? constraintsOf(predicate.operand) : predicate.operands.flatMap(constraintsOf);
}
