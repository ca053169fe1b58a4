import { EMPTY, fromUnsigned, toUnsigned } from "./bytes.ts";

// Script numbers are little-endian sign and magnitude. Doubles hold the short ones exactly, and are much faster.
const SHORT_BYTES = 6;
const SHORT_LIMIT = 2n ** 47n;

export function encodeShort(value: number): Uint8Array {
  if (value === 0) return EMPTY;
  let magnitude = Math.abs(value);
  let length = 1;
  for (let limit = 0x80; magnitude >= limit; limit *= 256) length++;
  const bytes = new Uint8Array(length);
  for (let index = 0; index < length; index++, magnitude = Math.floor(magnitude / 256)) bytes[index] = magnitude % 256;
  if (value < 0) bytes[length - 1]! |= 0x80;
  return bytes;
}

export function decodeShort(bytes: Uint8Array): number {
  const last = bytes[bytes.length - 1] ?? 0;
  let magnitude = last & 0x7f;
  for (let index = bytes.length - 2; index >= 0; index--) magnitude = magnitude * 256 + bytes[index]!;
  return last & 0x80 ? 0 - magnitude : magnitude;
}

export function encodedLength(value: bigint): number {
  return value === 0n ? 0 : ((value < 0n ? -value : value).toString(2).length >> 3) + 1;
}

/** The shortest encoding, which is the one that arithmetic leaves on the stack. */
export function encodeNumber(value: bigint): Uint8Array {
  if (-SHORT_LIMIT < value && value < SHORT_LIMIT) return encodeShort(Number(value));
  const length = encodedLength(value);
  return fromUnsigned(value < 0n ? (1n << BigInt(8 * length - 1)) - value : value, length);
}

export function decodeNumber(bytes: Uint8Array): bigint {
  if (bytes.length <= SHORT_BYTES) return BigInt(decodeShort(bytes));
  const unsigned = toUnsigned(bytes);
  const sign = 1n << BigInt(8 * bytes.length - 1);
  return unsigned >= sign ? sign - unsigned : unsigned;
}

export function isMinimalNumber(bytes: Uint8Array): boolean {
  return bytes.length === 0 || (bytes.at(-1)! & 0x7f) !== 0 || (bytes.at(-2) ?? 0) >= 0x80;
}

/** Zero is false at any length and with either sign. */
export function isTrue(bytes: Uint8Array): boolean {
  return bytes.some((byte, index) => byte !== 0 && !(byte === 0x80 && index === bytes.length - 1));
}
