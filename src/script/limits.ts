/** What Weft accepts. Bitcoin's own limits are in `bitcoin/rules.ts`. */
export const LIMITS = {
  fileBytes: 32 * 1024 * 1024,
  steps: 2_000_000,
  inputs: 10_000,
  /** Of an expression, counting each operator in a chain. */
  nesting: 1_000,
  /** Of a literal, a shift, or a declared number. */
  bits: 16_384,
} as const;

export const DEFAULT_TIMEOUT_SECONDS = 60;

/** The job outgrew a budget, so what remains of it is undecided. The message says why. */
export class GaveUp extends Error {
  override readonly name = "GaveUp";
}

const LARGEST = 1n << BigInt(4 * LIMITS.bits);

/** Definitions can double the size of a number at each step. */
export function bounded(value: bigint): bigint {
  if (value > LARGEST || -value > LARGEST) throw new GaveUp(`a value may exceed ${4 * LIMITS.bits} bits`);
  return value;
}

/** Passes on any other exception, which is a bug. */
export function asGivingUp(cause: unknown): GaveUp {
  if (cause instanceof GaveUp) return cause;
  if (cause instanceof RangeError && cause.message.includes("call stack"))
    return new GaveUp("the formulas nest too deeply");
  throw cause;
}

export function unlessGivingUp<Result>(job: () => Result): Result | GaveUp {
  try {
    return job();
  } catch (cause) {
    return asGivingUp(cause);
  }
}

export class Deadline {
  readonly totalMs: number;
  readonly #end: number;

  constructor(totalMs: number) {
    this.totalMs = totalMs;
    this.#end = performance.now() + totalMs;
  }

  get remainingMs(): number {
    return this.#end - performance.now();
  }

  check(): void {
    if (this.remainingMs <= 0) throw new GaveUp(OUT_OF_TIME);
  }
}

export const OUT_OF_TIME = "out of time; try a longer --timeout";
