import type { Budget } from "../budget.ts";
import type { Constraint } from "../model/predicate.ts";
import { cached, Interner, sortedSet } from "../model/tables.ts";
import { eliminate, lcmOf, passes, simplified, sumAt, type Test } from "./presburger.ts";
import type { Space } from "./space.ts";
import { OPEN } from "./world.ts";

/** Secrets that are added, subtracted or ordered. No finite range serves for these, but types still do. */
export class ArithmeticSpace implements Space {
  readonly symmetric = false;
  readonly #predicates: readonly Test[];
  readonly #tests = new Map<string, readonly Test[]>();
  readonly #typeOfCell = new Map<string, number>();
  readonly #typeOfValuation = new Map<string, number>();
  readonly #types = new Interner();

  constructor(secrets: readonly number[], constraints: readonly Constraint[]) {
    this.#predicates = simplified(
      constraints.map(({ kind, coefficients, constant }) => ({
        kind,
        coefficients: secrets.map((secret) => coefficients.get(secret) ?? 0),
        constant,
        modulus: 1,
      })),
    );
  }

  typeOf(valuation: readonly number[], budget: Budget): number {
    return cached(this.#typeOfValuation, valuation.join(), () => this.#typeOf(valuation, budget));
  }

  candidates(valuation: readonly number[], index: number, budget: Budget): readonly number[] {
    const atZero = valuation.with(index, 0);
    const tests = this.#testsFor(atZero, budget).filter((test) => test.coefficients[index] !== 0);
    const period = lcmOf(tests.map((test) => test.modulus));
    const roots = tests.flatMap((test) =>
      test.kind === "multiple" ? [] : [Math.floor(-sumAt(test, atZero) / test.coefficients[index]!)],
    );
    const values = new Set<number>();
    for (const start of sortedSet([0, ...roots.filter((root) => root > 0)])) {
      for (let offset = 0; offset <= period; offset++) {
        budget.spend();
        values.add(start + offset);
      }
    }
    return [...values];
  }

  range(copies: number): readonly number[] {
    const constants = this.#predicates.flatMap(({ constant }) => [0, 1].map((step) => Math.abs(constant) + step));
    return sortedSet([...Array.from({ length: copies + 1 }, (_, value) => value), ...constants]);
  }

  #typeOf(valuation: readonly number[], budget: Budget): number {
    const tests = this.#testsFor(valuation, budget);
    budget.spend(1 + (tests.length >> 4));
    let cell = patternOf(valuation);
    for (const test of tests) cell += passes(test, valuation) ? "y" : "n";
    return cached(this.#typeOfCell, cell, () => {
      if (!valuation.includes(OPEN)) return this.#types.numberOf(cell);
      const extensions = valuation.map((value, index) => {
        if (value !== OPEN) return "";
        const values = this.candidates(valuation, index, budget);
        return sortedSet(values.map((candidate) => this.#typeOf(valuation.with(index, candidate), budget))).join();
      });
      return this.#types.numberOf(extensions.join("|"));
    });
  }

  /** Tests on the secrets that have values, whose answers settle the type. */
  #testsFor(valuation: readonly number[], budget: Budget): readonly Test[] {
    return cached(this.#tests, patternOf(valuation), () => {
      if (!valuation.includes(OPEN)) return this.#predicates;
      if (valuation.every((value) => value === OPEN)) return [];
      const projections = valuation.flatMap((value, index) =>
        value === OPEN
          ? eliminate(this.#testsFor(valuation.with(index, 0), budget), index, valuation.length, budget)
          : [],
      );
      return simplified(projections);
    });
  }
}

function patternOf(valuation: readonly number[]): string {
  let pattern = "";
  for (const value of valuation) pattern += value === OPEN ? "0" : "1";
  return pattern;
}
