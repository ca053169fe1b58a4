import { LimitReached, type Budget } from "../budget.ts";
import { distinct } from "../model/tables.ts";

/** A yes-or-no question about `constant + Σ coefficient × variable`. Only how it divides valuations matters. */
export interface Test {
  readonly kind: "zero" | "at-most-zero" | "multiple";
  readonly coefficients: readonly number[];
  readonly constant: number;
  /** 1 unless the kind is `multiple`. */
  readonly modulus: number;
}

function gcd(left: number, right: number): number {
  return right === 0 ? Math.abs(left) : gcd(right, left % right);
}

function exact(value: number): number {
  if (Number.isSafeInteger(value)) return value;
  throw new LimitReached("the arithmetic between secrets needs numbers beyond 2^53");
}

export function lcmOf(numbers: readonly number[]): number {
  return numbers.reduce((multiple, number) => exact((multiple / gcd(multiple, number)) * Math.abs(number)), 1);
}

/** Variables with a zero coefficient may have any value. */
export function sumAt({ coefficients, constant }: Test, valuation: readonly number[]): number {
  let total = constant;
  for (let index = 0; index < coefficients.length; index++) total += coefficients[index]! * valuation[index]!;
  return exact(total);
}

export function passes(test: Test, valuation: readonly number[]): boolean {
  const total = sumAt(test, valuation);
  if (test.kind === "multiple") return total % test.modulus === 0;
  return test.kind === "zero" ? total === 0 : total <= 0;
}

/** The test or its negation in lowest terms, or undefined if all naturals answer it alike. */
function normalised(test: Test): Test | undefined {
  const { kind, modulus } = test;
  const reduce = (value: number): number => (kind === "multiple" ? ((value % modulus) + modulus) % modulus : value);
  const terms = test.coefficients.map((coefficient) => reduce(exact(coefficient)));
  const leading = terms.find((coefficient) => coefficient !== 0);
  if (leading === undefined) return undefined;
  const divisor = terms.reduce(gcd, kind === "multiple" ? modulus : 0);
  const sign = Math.sign(leading);
  const coefficients = terms.map((coefficient) => (sign * coefficient) / divisor);
  let constant = sign * reduce(exact(test.constant));
  if (kind === "at-most-zero") constant = Math.ceil((sign < 0 ? constant + 1 : constant) / divisor);
  else if (constant % divisor === 0) constant /= divisor;
  else return undefined;
  if (kind === "multiple") return { kind, coefficients, constant, modulus: modulus / divisor };
  if (constant > 0 && coefficients.every((coefficient) => coefficient >= 0)) return undefined;
  return { kind, coefficients, constant, modulus };
}

export function simplified(tests: readonly Test[]): Test[] {
  const useful = tests.flatMap((test) => normalised(test) ?? []);
  return distinct(useful, (test) => `${test.kind} ${test.modulus} ${test.constant} ${test.coefficients.join()}`);
}

/**
 * Tests without `variable` whose answers settle which combinations of answers to the given tests some natural value of
 * it can produce. This is Cooper's quantifier elimination (1972): the least value that produces a combination lies
 * within one period above a point where some answer changes, so it is enough to substitute those points.
 */
export function eliminate(tests: readonly Test[], variable: number, size: number, budget: Budget): Test[] {
  const involved = tests.filter((test) => test.coefficients[variable] !== 0);
  const unit = Array.from({ length: size }, (_, index) => Number(index === variable));
  // From here on the variable stands for `scale` times itself, and has coefficient 1 or -1.
  const scale = lcmOf(involved.map((test) => test.coefficients[variable]!));
  const scaled: Test[] = involved.map(({ kind, coefficients, constant, modulus }) => {
    const factor = scale / Math.abs(coefficients[variable]!);
    return {
      kind,
      coefficients: coefficients.map((term, index) => (index === variable ? Math.sign(term) : term * factor)),
      constant: constant * factor,
      modulus: kind === "multiple" ? modulus * factor : 1,
    };
  });
  scaled.push({ kind: "at-most-zero", coefficients: unit.map((term) => -term), constant: 0, modulus: 1 });
  if (scale > 1) scaled.push({ kind: "multiple", coefficients: unit, constant: 0, modulus: scale });
  const period = lcmOf(scaled.map((test) => test.modulus));

  const results = tests.filter((test) => test.coefficients[variable] === 0);
  for (const boundary of scaled) {
    if (boundary.kind === "multiple") continue;
    const sign = boundary.coefficients[variable]!;
    const first = boundary.kind === "at-most-zero" && sign > 0 ? 1 : 0;
    const last = boundary.kind === "at-most-zero" && sign < 0 ? period - 1 : period;
    for (const test of scaled) {
      const own = test.coefficients[variable]!;
      const coefficients = test.coefficients.map((term, index) => term - own * sign * boundary.coefficients[index]!);
      if (coefficients.every((term) => term === 0)) continue;
      for (let offset = first; offset <= last; offset++) {
        budget.spend();
        results.push({ ...test, coefficients, constant: test.constant + own * (offset - sign * boundary.constant) });
      }
    }
  }
  return simplified(results);
}
