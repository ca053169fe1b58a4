export const EMPTY: Uint8Array = new Uint8Array();

export function toHex(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("hex");
}

export function fromHex(hex: string): Uint8Array {
  return new Uint8Array(Buffer.from(hex, "hex"));
}

export function isHex(text: string): boolean {
  return text.length % 2 === 0 && !/[^\da-f]/i.test(text);
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return Buffer.compare(a, b) === 0;
}

export function joinBytes(...parts: readonly Uint8Array[]): Uint8Array {
  return new Uint8Array(Buffer.concat(parts));
}

/** Little-endian. */
export function toUnsigned(bytes: Uint8Array): bigint {
  return BigInt(`0x0${toHex(bytes.toReversed())}`);
}

/** The low `length` bytes, little-endian. */
export function fromUnsigned(value: bigint, length: number): Uint8Array {
  const hex = BigInt.asUintN(8 * length, value).toString(16);
  return length === 0 ? EMPTY : fromHex(hex.padStart(2 * length, "0")).reverse();
}
