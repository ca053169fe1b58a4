import { fromHex, isHex } from "../bitcoin/bytes.ts";
import { LIMITS } from "../limits.ts";
import type { Scanner } from "./scanner.ts";

/** The bytes of a token such as `"text"`, `<0aff>` or `0x0aff`. */
export function bytesLiteral(token: string): Uint8Array | undefined {
  if (/^(["']).*\1$/.test(token)) return new TextEncoder().encode(token.slice(1, -1));
  const hex = /^(?:<(?:0x)?(\w*)>|0x(\w*))$/.exec(token);
  const digits = hex?.[1] ?? hex?.[2];
  return digits !== undefined && isHex(digits) ? fromHex(digits) : undefined;
}

/** The current token, as a count or an index. */
export function smallNumber(scanner: Scanner, what: string, least: number, most: number, text = scanner.token): number {
  if (!/^\d+$/.test(text)) scanner.fail("syntax", `expected ${what}, found ${scanner.found}`);
  const value = Number(text);
  if (value < least || value > most) scanner.fail("out-of-range", `${what} must be between ${least} and ${most}`);
  return value;
}

export function integerLiteral(scanner: Scanner): bigint {
  const { token } = scanner;
  if (!/^(?:\d+|0x[\da-f]+)$/i.test(token)) scanner.fail("syntax", `${scanner.found} is not a number`);
  if (token.length > LIMITS.bits || BigInt(token) >> BigInt(LIMITS.bits) > 0n) {
    scanner.fail("too-large", `a number may have ${LIMITS.bits} bits`);
  }
  return BigInt(token);
}
