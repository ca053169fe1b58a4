import { evaluator } from "../algebra/evaluate.ts";
import { clamp } from "../algebra/integers.ts";
import type { Atom, Term } from "../algebra/term.ts";
import { fromUnsigned, toUnsigned } from "../bitcoin/bytes.ts";
import { isAlgorithm, realDigest } from "../bitcoin/hashes.ts";
import { noise } from "../concrete/samples.ts";

/** Values that seem to satisfy a formula. Only a replay can confirm them. */
export interface Candidate {
  readonly variables: Map<Atom, bigint>;
  /** What hashes and signature checks would have to return, by `applicationId`. */
  readonly claims: Map<string, bigint>;
}

export function applicationId({ label }: Atom, operands: readonly bigint[]): string {
  return `${label} ${operands.map((operand) => operand.toString(32)).join()}`;
}

/** A hash's real value; a signature is invalid unless something says otherwise. */
export function realValue({ label }: Atom, [length, content]: readonly bigint[]): bigint {
  if (!isAlgorithm(label)) return 0n;
  return toUnsigned(realDigest(label, fromUnsigned(content!, Number(clamp(length!, { lo: 0n, hi: 1n << 16n })))));
}

/** The value of a variable that nothing has decided. Keys and digests are better off different from each other. */
export function idleValue({ id, alone }: Atom): bigint {
  const isLongString = alone.lo === 0n && alone.hi >> 159n > 0n;
  return isLongString ? toUnsigned(noise(`variable ${id}`, 80)) % (alone.hi + 1n) : clamp(0n, alone);
}

export function evaluatorOf({ variables, claims }: Candidate): (term: Term) => bigint {
  return evaluator((atom, operands) => {
    if (atom.kind === "apply") return claims.get(applicationId(atom, operands)) ?? realValue(atom, operands);
    if (!variables.has(atom)) variables.set(atom, idleValue(atom));
    return variables.get(atom)!;
  });
}
