import { encodeInstruction, minimalPush } from "../../src/script/bitcoin/bytecode.ts";
import { joinBytes } from "../../src/script/bitcoin/bytes.ts";

export const TAPSCRIPT_LEAF = 0xc0;

/** The one input of a transaction, and the output that it spends. */
export interface Spend {
  readonly scriptSig: Uint8Array;
  readonly scriptPubKey: Uint8Array;
  readonly witness: readonly Uint8Array[];
  readonly amount: bigint;
  readonly flags: ReadonlySet<string>;
}

/** A refusal, under Bitcoin Core's name for it, that comes from outside the interpreter. */
export class Refusal extends Error {}

export function refuseUnless(condition: boolean, name: string): asserts condition {
  if (!condition) throw new Refusal(name);
}

/** A push by length, even where a number opcode would do, as Bitcoin Core serialises data. */
export function pushOf(data: Uint8Array): Uint8Array {
  return data.length === 1 ? joinBytes(Uint8Array.of(1), data) : encodeInstruction(minimalPush(data));
}
