import type { Constraint } from "../model/predicate.ts";
import { cached, Interner, sortedSet } from "../model/tables.ts";
import type { Space } from "./space.ts";
import { OPEN } from "./world.ts";

/** Whether the constraint has one secret, or says that two are equal. */
export function isSymmetric({ kind, coefficients, constant }: Constraint): boolean {
  const [first, second, third] = coefficients.values();
  return second === undefined || (kind === "zero" && constant === 0 && third === undefined && first === -second);
}

/** Values that every comparison with a constant treats alike form a class, and are interchangeable. */
export class EqualitySpace implements Space {
  readonly symmetric = true;
  readonly #size: number;
  readonly #bounds: readonly { exact: boolean; coefficient: number; constant: number }[];
  readonly #classes = new Map<number, number>();
  readonly #signatures = new Interner();
  readonly #ranges = new Map<number, number[]>();

  constructor(size: number, constraints: readonly Constraint[]) {
    this.#size = size;
    this.#bounds = constraints.flatMap(({ kind, coefficients, constant }) =>
      coefficients.size === 1
        ? [{ exact: kind === "zero", coefficient: [...coefficients.values()][0]!, constant }]
        : [],
    );
  }

  typeOf(valuation: readonly number[]): string {
    let type = "";
    for (const value of valuation)
      type += value === OPEN ? "," : `${this.#classOf(value)}.${valuation.indexOf(value)},`;
    return type;
  }

  candidates(valuation: readonly number[]): readonly number[] {
    return [...this.range(this.#size), ...valuation.filter((value) => value !== OPEN)];
  }

  range(copies: number): readonly number[] {
    return cached(this.#ranges, copies, () => {
      const roots = this.#bounds.map(({ coefficient, constant }) => Math.floor(-constant / coefficient));
      const starts = sortedSet([0, ...roots.filter((root) => root > 0)]);
      const nearby = starts.flatMap((start) => Array.from({ length: copies + 1 }, (_, offset) => start + offset));
      const taken = new Map<number, number>();
      return sortedSet(nearby).filter((value) => {
        const count = (taken.get(this.#classOf(value)) ?? 0) + 1;
        taken.set(this.#classOf(value), count);
        return count <= copies;
      });
    });
  }

  #classOf(value: number): number {
    return cached(this.#classes, value, () => {
      const answers = this.#bounds.map(({ exact, coefficient, constant }) => {
        const total = coefficient * value + constant;
        return Number(exact ? total === 0 : total <= 0);
      });
      return this.#signatures.numberOf(answers.join(""));
    });
  }
}
