import { toHex } from "../bitcoin/bytes.ts";
import { realDigest, type Algorithm, type Digester } from "../bitcoin/hashes.ts";
import type { SignatureCheck } from "../bitcoin/machine.ts";

export type Value = bigint | Uint8Array;

/** Everything that one run depends on. */
export interface Scenario {
  /** One for each of the program's inputs. */
  readonly inputs: readonly Value[];
  /** The top of the stack comes first. */
  readonly witness: readonly Uint8Array[];
  /** The signatures that count as valid, by `signatureId`. We hold nobody's keys, so these are stand-ins. */
  readonly signatures: ReadonlySet<string>;
  /** Stand-ins for the preimages of the script's digests, by `preimageId`. All other hashing is real. */
  readonly preimages: ReadonlyMap<string, Uint8Array>;
}

export function signatureId({ signature, key, separator }: Omit<SignatureCheck, "batch">): string {
  return `${toHex(signature)} ${toHex(key)} ${separator}`;
}

export function preimageId(algorithm: Algorithm, data: Uint8Array): string {
  return `${algorithm} ${toHex(data)}`;
}

export function digesterOf({ preimages }: Scenario): Digester {
  return (algorithm, data) => preimages.get(preimageId(algorithm, data)) ?? realDigest(algorithm, data);
}
