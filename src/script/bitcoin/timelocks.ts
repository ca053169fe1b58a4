/** The fields of the spending transaction that time locks look at. */
export interface Transaction<Value = number> {
  readonly locktime: Value;
  readonly sequence: Value;
  readonly txversion: Value;
}

/** Lock times below this are block heights, and the rest Unix times. */
export const FIRST_TIMESTAMP = 500_000_000;
export const FINAL_SEQUENCE = 0xffff_ffff;
export const SEQUENCE_DISABLE_BIT = 31;
export const SEQUENCE_SECONDS_BIT = 22;
export const SEQUENCE_VALUE_BITS = 16;
export const SECONDS_PER_SEQUENCE_UNIT = 512;

/** BIP 65. */
export function isAfter(time: number, { locktime, sequence }: Transaction): boolean {
  const sameUnit = time < FIRST_TIMESTAMP === locktime < FIRST_TIMESTAMP;
  return time >= 0 && sameUnit && time <= locktime && sequence !== FINAL_SEQUENCE;
}

export interface RelativeLock {
  readonly disabled: boolean;
  readonly inSeconds: boolean;
  readonly value: number;
}

/** BIP 68. */
export function relativeLock(sequence: number): RelativeLock {
  return {
    disabled: ((sequence >>> SEQUENCE_DISABLE_BIT) & 1) === 1,
    inSeconds: ((sequence >>> SEQUENCE_SECONDS_BIT) & 1) === 1,
    value: sequence % 2 ** SEQUENCE_VALUE_BITS,
  };
}

/** BIP 112, for a delay that is not disabled. */
export function isOlder(delay: number, { sequence, txversion }: Transaction): boolean {
  const [wanted, given] = [relativeLock(delay), relativeLock(sequence)];
  const enabled = delay >= 0 && txversion >= 2 && !wanted.disabled && !given.disabled;
  return enabled && wanted.inSeconds === given.inSeconds && wanted.value <= given.value;
}
