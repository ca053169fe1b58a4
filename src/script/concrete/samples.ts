import { createHash } from "node:crypto";
import { bitLength, clamp, type Interval } from "../algebra/integers.ts";
import { fromUnsigned, toUnsigned } from "../bitcoin/bytes.ts";
import type { Program } from "../syntax/program.ts";
import type { Scenario, Value } from "./scenario.ts";

/** Bytes that look random and depend only on the seed, so that reports are the same on every run. */
export function noise(seed: string, length: number): Uint8Array {
  return new Uint8Array(createHash("shake128", { outputLength: length }).update(seed).digest());
}

const STYLES = ["zero", "high", "uniform", "mixed", "low", "one", "equal"] as const;

/** A value in the range. The `mixed` style favours edges and powers of two. */
export function pick(range: Interval, style: (typeof STYLES)[number], seed: string): bigint {
  const { lo, hi } = range;
  const bits = bitLength(hi - lo);
  const random = toUnsigned(noise(style === "equal" ? style : seed, 4 + (bits >> 3)));
  const uniform = lo + ((random >> 24n) % (hi - lo + 1n));
  if (style !== "mixed") return clamp({ zero: 0n, one: 1n, high: hi, low: lo, uniform, equal: uniform }[style], range);
  const power = 1n << ((random >> 8n) % BigInt(bits));
  const choices = [0n, 1n, -1n, lo, hi, hi - 1n, power, power - 1n, -power, uniform % power, uniform, uniform];
  return clamp(choices[Number(random % 251n) % choices.length]!, range);
}

/** Boundary cases in the first rounds, and random ones after. `ranges` has one for each input. */
export function sample(program: Program, ranges: readonly Interval[], round: number): Scenario {
  const style = STYLES[round] ?? (round % 3 === 0 ? "uniform" : "mixed");
  const inputs = program.inputs.map(({ type }, index): Value => {
    const seed = `${round} ${index}`;
    const value = pick(ranges[index]!, style, seed);
    if (type === "integer") return value;
    return fromUnsigned(pick({ lo: 0n, hi: (1n << (8n * value)) - 1n }, style, `${seed} content`), Number(value));
  });
  return { inputs, witness: [], signatures: new Set(), preimages: new Map() };
}
