import { createHash } from "node:crypto";

export const DIGEST_BYTES = { sha256: 32, sha1: 20, ripemd160: 20 } as const;
export type Algorithm = keyof typeof DIGEST_BYTES;

/** The algorithms that each hash opcode applies, in order. */
export const HASHES = {
  SHA256: ["sha256"],
  SHA1: ["sha1"],
  RIPEMD160: ["ripemd160"],
  HASH160: ["sha256", "ripemd160"],
  HASH256: ["sha256", "sha256"],
} as const satisfies Record<string, readonly Algorithm[]>;
export type HashName = keyof typeof HASHES;

export type Digester = (algorithm: Algorithm, data: Uint8Array) => Uint8Array;

export function isHashName(name: string): name is HashName {
  return Object.hasOwn(HASHES, name);
}

export function isAlgorithm(name: string): name is Algorithm {
  return Object.hasOwn(DIGEST_BYTES, name);
}

/** Collisions of SHA-1 are public, and have been used to spend coins. */
export function resistsCollisions(name: string): name is Algorithm {
  return isAlgorithm(name) && name !== "sha1";
}

export function realDigest(algorithm: Algorithm, data: Uint8Array): Uint8Array {
  return new Uint8Array(createHash(algorithm).update(data).digest());
}

export function hashWith(digest: Digester, name: HashName, data: Uint8Array): Uint8Array {
  const algorithms: readonly Algorithm[] = HASHES[name];
  return algorithms.reduce((input, algorithm) => digest(algorithm, input), data);
}
