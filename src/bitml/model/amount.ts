/** A whole number of satoshi. All the bitcoin there can be is well below 2^53 satoshi, so sums are exact. */
export type Satoshi = number;

const DECIMALS = 8;
export const MAX_MONEY: Satoshi = 21_000_000 * 10 ** DECIMALS;

/** Reads a decimal number of bitcoin without passing through a float. Undefined unless it is whole satoshi. */
export function parseBitcoin(text: string): Satoshi | undefined {
  const match = /^\+?(?=\.?\d)(\d*)(?:\.(\d{0,8})0*)?$/.exec(text);
  if (match === null) return undefined;
  const amount = Number(match[1]! + (match[2] ?? "").padEnd(DECIMALS, "0"));
  return amount <= MAX_MONEY ? amount : undefined;
}

export function formatBitcoin(amount: Satoshi): string {
  const digits = String(amount).padStart(DECIMALS + 1, "0");
  return `${digits.slice(0, -DECIMALS)}.${digits.slice(-DECIMALS)}`.replace(/\.?0*$/, " BTC");
}
