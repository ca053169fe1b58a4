export interface Interval {
  readonly lo: bigint;
  readonly hi: bigint;
}

export function abs(a: bigint): bigint {
  return a < 0n ? -a : a;
}

export function min(a: bigint, b: bigint): bigint {
  return a < b ? a : b;
}

export function max(a: bigint, b: bigint): bigint {
  return a > b ? a : b;
}

export function gcd(a: bigint, b: bigint): bigint {
  while (b !== 0n) [a, b] = [b, a % b];
  return abs(a);
}

export function floorDivide(a: bigint, b: bigint): bigint {
  const quotient = a / b;
  return a < 0n !== b < 0n && quotient * b !== a ? quotient - 1n : quotient;
}

export function ceilDivide(a: bigint, b: bigint): bigint {
  return -floorDivide(-a, b);
}

/** Takes the divisor's sign. */
export function modulo(a: bigint, b: bigint): bigint {
  return a - b * floorDivide(a, b);
}

export function bitLength(a: bigint): number {
  return abs(a).toString(2).length;
}

export function spanning(...values: readonly bigint[]): Interval {
  return { lo: values.reduce(min), hi: values.reduce(max) };
}

export function hull(a: Interval, b: Interval): Interval {
  return { lo: min(a.lo, b.lo), hi: max(a.hi, b.hi) };
}

/** Empty when `lo > hi`. */
export function intersect(a: Interval, b: Interval): Interval {
  return { lo: max(a.lo, b.lo), hi: min(a.hi, b.hi) };
}

export function magnitude({ lo, hi }: Interval): bigint {
  return max(abs(lo), abs(hi));
}

export function clamp(value: bigint, { lo, hi }: Interval): bigint {
  return max(lo, min(value, hi));
}

export function valuesIn({ lo, hi }: Interval): bigint[] {
  return Array.from({ length: Number(hi - lo + 1n) }, (_, index) => lo + BigInt(index));
}
