import { SCHNORR_KEY_BYTES, type RuleSet } from "./rules.ts";

export interface SignatureSizes {
  readonly shortest: number;
  readonly longest: number;
  readonly keys: readonly number[];
}

/** The sizes, in bytes, that a valid signature and its key can have: BIP 340 with BIP 341, and BIP 66. */
export function signatureSizes(set: RuleSet): SignatureSizes {
  return set === "tapscript"
    ? { shortest: 64, longest: 65, keys: [SCHNORR_KEY_BYTES] }
    : { shortest: 9, longest: 73, keys: [33, 65] };
}
