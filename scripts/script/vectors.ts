// Reads Bitcoin Core's script_tests.json.
import { schnorr } from "@noble/curves/secp256k1.js";
import { tapLeafHash } from "@scure/btc-signer/payment.js";
import { taprootTweakPubkey } from "@scure/btc-signer/utils.js";
import { encodeInstruction, minimalPush } from "../../src/script/bitcoin/bytecode.ts";
import { fromHex, fromUnsigned, joinBytes, toHex } from "../../src/script/bitcoin/bytes.ts";
import { encodeNumber } from "../../src/script/bitcoin/numbers.ts";
import { OPCODE_WORDS } from "../../src/script/syntax/parse-instruction.ts";
import { pushOf, TAPSCRIPT_LEAF, type Spend } from "./spend.ts";

export interface Vector extends Spend {
  readonly expected: string;
  readonly text: string;
}

type Row = [...witness: [(string | number)[]] | [], ...fields: string[]];

/** In this format `0x..` stands for raw bytes of the script, not for a push. */
function assemble(text: string): Uint8Array {
  const words = text.split(/\s+/).filter((word) => word !== "");
  return joinBytes(
    ...words.map((word) => {
      if (/^-?\d+$/.test(word)) return encodeInstruction(minimalPush(encodeNumber(BigInt(word))));
      if (word.startsWith("0x")) return fromHex(word.slice(2));
      if (word.startsWith("'")) return pushOf(new TextEncoder().encode(word.slice(1, -1)));
      return encodeInstruction(OPCODE_WORDS.get(word)!);
    }),
  );
}

/** The Tapscript vectors leave the control block and the output key for the reader to work out. */
function commitTo(script: Uint8Array): { readonly output: string; readonly control: Uint8Array } {
  const internalKey = schnorr.getPublicKey(fromUnsigned(1n, 32).reverse());
  const [output, parity] = taprootTweakPubkey(internalKey, tapLeafHash(script));
  return { output: `0x${toHex(output)}`, control: joinBytes(Uint8Array.of(TAPSCRIPT_LEAF | parity), internalKey) };
}

function parseRow(row: Row): Vector {
  const [stack, ...fields] = (Array.isArray(row[0]) ? row : [[0], ...row]) as [(string | number)[], ...string[]];
  const [scriptSig = "", scriptPubKey = "", flags = "", expected = ""] = fields;
  const items = stack.slice(0, -1).map(String);
  const leaf = items.find((item) => item.startsWith("#SCRIPT#"));
  const script = assemble(leaf?.replace("#SCRIPT#", "") ?? "");
  const taproot = leaf === undefined ? undefined : commitTo(script);
  return {
    scriptSig: assemble(scriptSig),
    scriptPubKey: assemble(scriptPubKey.replace("#TAPROOTOUTPUT#", taproot?.output ?? "")),
    witness: items.map((item) =>
      item === leaf ? script : item === "#CONTROLBLOCK#" ? taproot!.control : fromHex(item),
    ),
    amount: BigInt(Math.round(1e8 * Number(stack.at(-1)))),
    flags: new Set(flags.split(",")),
    expected,
    text: JSON.stringify(row).slice(0, 300),
  };
}

export function parseVectors(json: string): Vector[] {
  return (JSON.parse(json) as Row[]).filter((row) => row.length > 1).map(parseRow);
}
