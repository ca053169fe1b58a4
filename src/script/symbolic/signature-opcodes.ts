import { intersect, valuesIn } from "../algebra/integers.ts";
import { not, offset } from "../algebra/linear.ts";
import { all, any, atLeast, between, equal, implies } from "../algebra/operations.ts";
import { bounds, constant, ONE, valueOf, ZERO, type Term } from "../algebra/term.ts";
import type { Failure } from "../bitcoin/failures.ts";
import { MAX_MULTISIG_KEYS, MAX_OPCODES, SCHNORR_KEY_BYTES } from "../bitcoin/rules.ts";
import { alternatives, type Evidence } from "./evidence.ts";
import { asBytes, isEmpty, numberItem, type Item } from "./items.ts";
import { operand } from "./number-opcodes.ts";
import type { Path } from "./path.ts";

/** Whether the signature is valid. Notes the signer on the inputs where it is looked at. */
function examine(path: Path, evidence: Evidence, signature: Item, key: Item, examined: Term): Term {
  const valid = path.world.isValidSignature(signature, key, path.separator);
  const keys = alternatives(key, all([path.condition, examined, valid]));
  evidence.signers.push(...keys);
  evidence.passedKeys.push(...keys);
  return valid;
}

export function checkSignature(path: Path, evidence: Evidence, signature: Item, key: Item): Term {
  if (path.world.set !== "tapscript") return examine(path, evidence, signature, key, ONE);
  path.require(not(isEmpty(key)), "TAPSCRIPT_EMPTY_PUBKEY");
  const given = not(isEmpty(signature));
  const mustBeValid = all([given, equal(asBytes(key).length, constant(SCHNORR_KEY_BYTES))]);
  path.require(implies(mustBeValid, path.world.isValidSignature(signature, key, path.separator)), "SCHNORR_SIG");
  evidence.signers.push(...alternatives(key, all([path.condition, mustBeValid])));
  evidence.passedKeys.push(...alternatives(key, all([path.condition, given])));
  return given;
}

/** Pops a count, and gives a path for each value that it can have. */
function byCount(path: Path, most: number, failure: Failure): (readonly [Path, number])[] {
  const count = operand(path, path.pop());
  path.require(between(count, 0, most), failure);
  if (path.dead) return [];
  return valuesIn(intersect(bounds(count), { lo: 0n, hi: BigInt(most) })).flatMap((value) => {
    const fork = path.fork(equal(count, constant(value)));
    return fork === undefined ? [] : [[fork, Number(value)] as const];
  });
}

/** Bitcoin tries each key in turn, from the top, on the topmost signature that has no key yet. */
function matchInOrder(path: Path, evidence: Evidence, signatures: readonly Item[], keys: readonly Item[]): Term {
  // Entry n is the condition that n signatures are left without a key.
  let left = [...signatures.map(() => ZERO), ONE];
  for (let remaining = keys.length; remaining > 0; remaining--) {
    const matches = left.map((condition, count) =>
      count === 0 || count > remaining || valueOf(condition) === 0n
        ? ZERO
        : examine(path, evidence, signatures[count - 1]!, keys[remaining - 1]!, condition),
    );
    const before = left;
    left = before.map((condition, count) =>
      any([all([condition, not(matches[count]!)]), all([before[count + 1] ?? ZERO, matches[count + 1] ?? ZERO])]),
    );
  }
  return left[0]!;
}

export function checkMultisig(start: Path, evidence: Evidence, opcodes: number): Path[] {
  start.require(constant(Number(start.world.set !== "tapscript")), "TAPSCRIPT_CHECKMULTISIG");
  return byCount(start, MAX_MULTISIG_KEYS, "PUBKEY_COUNT").flatMap(([withKeys, keyCount]) => {
    withKeys.multisigKeys = offset(withKeys.multisigKeys, BigInt(keyCount));
    withKeys.require(atLeast(constant(MAX_OPCODES - opcodes), withKeys.multisigKeys), "OP_COUNT");
    const keys = withKeys.take(keyCount);
    return byCount(withKeys, keyCount, "SIG_COUNT").map(([path, signatureCount]) => {
      const signatures = path.take(signatureCount);
      path.require(isEmpty(path.pop()), "SIG_NULLDUMMY");
      path.stack.push(numberItem(matchInOrder(path, evidence, signatures, keys)));
      return path;
    });
  });
}
