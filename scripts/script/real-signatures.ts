// Checks signatures for real, on the pair of transactions that Bitcoin Core's script tests describe.
import { secp256k1 } from "@noble/curves/secp256k1.js";
import { RawTx, Transaction } from "@scure/btc-signer";
import { decodeScript } from "../../src/script/bitcoin/bytecode.ts";
import { EMPTY, joinBytes, sameBytes, toUnsigned } from "../../src/script/bitcoin/bytes.ts";
import { hashWith, realDigest } from "../../src/script/bitcoin/hashes.ts";
import type { Environment, SignatureCheck } from "../../src/script/bitcoin/machine.ts";
import type { RuleSet } from "../../src/script/bitcoin/rules.ts";
import { FINAL_SEQUENCE } from "../../src/script/bitcoin/timelocks.ts";
import { pushOf, refuseUnless, type Spend } from "./spend.ts";

const ORDER = secp256k1.Point.Fn.ORDER;

function spendingTransaction({ scriptPubKey, amount }: Spend): Transaction {
  const raw = (txid: Uint8Array, index: number, finalScriptSig: Uint8Array, script: Uint8Array): Uint8Array =>
    RawTx.encode({
      version: 1,
      segwitFlag: false,
      inputs: [{ txid, index, finalScriptSig, sequence: FINAL_SEQUENCE }],
      outputs: [{ amount, script }],
      witnesses: undefined,
      lockTime: 0,
    });
  const credit = raw(new Uint8Array(32), 0xffff_ffff, new Uint8Array(2), scriptPubKey);
  const txid = hashWith(realDigest, "HASH256", credit).reverse();
  return Transaction.fromRaw(raw(txid, 0, EMPTY, EMPTY), { allowUnknownOutputs: true, disableScriptCheck: true });
}

/** The two integers of a signature, however they are padded, as signatures before BIP 66 could be. */
function integersOf(der: Uint8Array): Uint8Array[] {
  const integers: Uint8Array[] = [];
  for (let offset = 2; der[0] === 0x30 && der[offset] === 2 && integers.length < 2; offset += 2 + der[offset + 1]!) {
    if (offset + 2 + (der[offset + 1] ?? Infinity) > der.length) break;
    integers.push(der.subarray(offset + 2, offset + 2 + der[offset + 1]!));
  }
  return integers;
}

/** BIP 66. */
function isStrictDer(der: Uint8Array): boolean {
  const [r, s] = integersOf(der);
  const isCanonical = (n: Uint8Array): boolean =>
    n.length > 0 && n[0]! < 0x80 && !(n[0] === 0 && (n[1] ?? 0x80) < 0x80);
  if (r === undefined || s === undefined) return false;
  return (
    der.length <= 72 &&
    der[1] === der.length - 2 &&
    der.length === r.length + s.length + 6 &&
    isCanonical(r) &&
    isCanonical(s)
  );
}

function checkEncodings({ signature, key }: SignatureCheck, flags: ReadonlySet<string>, set: RuleSet, s: bigint): void {
  if (signature.length > 0) {
    const wantsDer = ["DERSIG", "LOW_S", "STRICTENC"].some((flag) => flags.has(flag));
    refuseUnless(!wantsDer || isStrictDer(signature.subarray(0, -1)), "SIG_DER");
    refuseUnless(!flags.has("LOW_S") || s <= ORDER / 2n, "SIG_HIGH_S");
    refuseUnless(!flags.has("STRICTENC") || [1, 2, 3].includes(signature.at(-1)! & 0x7f), "SIG_HASHTYPE");
  }
  const isCompressed = key.length === 33 && (key[0] === 2 || key[0] === 3);
  refuseUnless(!flags.has("STRICTENC") || isCompressed || (key.length === 65 && key[0] === 4), "PUBKEYTYPE");
  refuseUnless(!flags.has("WITNESS_PUBKEYTYPE") || set !== "segwit" || isCompressed, "WITNESS_PUBKEYTYPE");
}

function signedScript(script: Uint8Array, { separator, batch }: SignatureCheck, set: RuleSet): Uint8Array {
  const offsets = decodeScript(script).offsets.slice(separator + 1);
  const pieces = offsets.map((start, index) => script.subarray(start, offsets[index + 1]));
  return joinBytes(
    ...pieces.filter((piece) => set !== "legacy" || !batch.some((one) => sameBytes(piece, pushOf(one)))),
  );
}

/** A hybrid key is an uncompressed one whose first byte also gives the parity of y. */
function withoutHybridPrefix(key: Uint8Array): Uint8Array {
  return key.length === 65 && key[0] === 6 + (key[64]! & 1) ? joinBytes(Uint8Array.of(4), key.subarray(1)) : key;
}

export function realEnvironment(spend: Spend, script: Uint8Array, set: RuleSet): Environment {
  return {
    transaction: { locktime: 0, sequence: FINAL_SEQUENCE, txversion: 1 },
    hash: (name, data) => hashWith(realDigest, name, data),
    isValidSignature(check) {
      if (set === "tapscript") throw new Error("a vector has a Schnorr signature, which this runner does not check");
      const [r = 0n, s = 0n] = integersOf(check.signature.subarray(0, -1)).map((n) => toUnsigned(n.toReversed()));
      checkEncodings(check, spend.flags, set, s);
      if (r === 0n || s === 0n || r >= ORDER || s >= ORDER || ![33, 65].includes(check.key.length)) return false;
      const [transaction, code, type] = [
        spendingTransaction(spend),
        signedScript(script, check, set),
        check.signature.at(-1)!,
      ];
      // The library keeps its legacy digest private.
      const digest: Uint8Array =
        set === "legacy"
          ? transaction["preimageLegacy"](0, code, type)
          : transaction.preimageWitnessV0(0, code, type, spend.amount);
      const compact = new secp256k1.Signature(r, s).toBytes();
      return secp256k1.verify(compact, digest, withoutHybridPrefix(check.key), { prehash: false, lowS: false });
    },
  };
}
