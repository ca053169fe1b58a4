// The rules around the interpreter that Bitcoin Core's vectors also exercise: BIP 16, BIP 141 and BIP 341.
import { tapLeafHash } from "@scure/btc-signer/payment.js";
import { taprootTweakPubkey } from "@scure/btc-signer/utils.js";
import { decodeScript } from "../../src/script/bitcoin/bytecode.ts";
import { fromHex, joinBytes, sameBytes, toHex } from "../../src/script/bitcoin/bytes.ts";
import { ScriptFailure } from "../../src/script/bitcoin/failures.ts";
import { realDigest } from "../../src/script/bitcoin/hashes.ts";
import { Machine } from "../../src/script/bitcoin/machine.ts";
import { OP_16 } from "../../src/script/bitcoin/opcodes.ts";
import { MAX_ITEM_BYTES, MAX_SCRIPT_BYTES, type RuleSet } from "../../src/script/bitcoin/rules.ts";
import { realEnvironment } from "./real-signatures.ts";
import { pushOf, Refusal, refuseUnless, TAPSCRIPT_LEAF, type Spend } from "./spend.ts";

/** Told of each script that is run, with the stack that it starts on. */
export type Listener = (script: Uint8Array, stack: readonly Uint8Array[], set: RuleSet) => void;

interface Context extends Spend {
  readonly listen: Listener;
}

function evaluate(context: Context, script: Uint8Array, stack: readonly Uint8Array[], set: RuleSet): Machine {
  refuseUnless(set === "tapscript" || script.length <= MAX_SCRIPT_BYTES, "SCRIPT_SIZE");
  context.listen(script, stack, set);
  const { instructions, truncated } = decodeScript(script);
  const machine = new Machine([...stack], { set, flags: context.flags }, realEnvironment(context, script, set));
  instructions.forEach((instruction, index) => machine.step(instruction, index));
  refuseUnless(!truncated, "BAD_OPCODE");
  machine.finish();
  return machine;
}

function runWitnessScript(context: Context, script: Uint8Array, stack: readonly Uint8Array[], set: RuleSet): void {
  refuseUnless(
    stack.every(({ length }) => length <= MAX_ITEM_BYTES),
    "PUSH_SIZE",
  );
  evaluate(context, script, stack, set).accept();
}

/** Of the ways to spend a Taproot output, the vectors use only a tree of one Tapscript leaf. */
function runTapscript(context: Context, outputKey: Uint8Array): void {
  const { witness } = context;
  const [script, control] = witness.slice(-2);
  if (script === undefined || control?.length !== 33) throw new Error("a vector has a Taproot spend of another kind");
  const [tweaked, parity] = taprootTweakPubkey(control.subarray(1), tapLeafHash(script));
  refuseUnless(sameBytes(tweaked, outputKey) && control[0] === (TAPSCRIPT_LEAF | parity), "WITNESS_PROGRAM_MISMATCH");
  runWitnessScript(context, script, witness.slice(0, -2), "tapscript");
}

function isWitnessProgram(script: Uint8Array): boolean {
  return (
    /^(?:00|5[1-9a-f]|60)/.test(toHex(script)) &&
    script.length >= 4 &&
    script.length <= 42 &&
    script[1] === script.length - 2
  );
}

function runWitnessProgram(context: Context, script: Uint8Array, isNested: boolean): void {
  const { witness, flags } = context;
  const program = script.subarray(2);
  if (script[0] === 0 && program.length === 32) {
    refuseUnless(witness.length > 0, "WITNESS_PROGRAM_WITNESS_EMPTY");
    refuseUnless(sameBytes(realDigest("sha256", witness.at(-1)!), program), "WITNESS_PROGRAM_MISMATCH");
    runWitnessScript(context, witness.at(-1)!, witness.slice(0, -1), "segwit");
  } else if (script[0] === 0) {
    refuseUnless(program.length === 20, "WITNESS_PROGRAM_WRONG_LENGTH");
    refuseUnless(witness.length === 2, "WITNESS_PROGRAM_MISMATCH");
    runWitnessScript(context, joinBytes(fromHex("76a914"), program, fromHex("88ac")), witness, "segwit");
  } else if (script[0] === 0x51 && program.length === 32 && !isNested) {
    if (flags.has("TAPROOT")) runTapscript(context, program);
  } else refuseUnless(!flags.has("DISCOURAGE_UPGRADABLE_WITNESS_PROGRAM"), "DISCOURAGE_UPGRADABLE_WITNESS_PROGRAM");
}

function check(context: Context): void {
  const { scriptSig, scriptPubKey, witness, flags } = context;
  const decoded = decodeScript(scriptSig);
  const isPushOnly = !decoded.truncated && decoded.instructions.every(({ code }) => code <= OP_16);
  refuseUnless(isPushOnly || !flags.has("SIGPUSHONLY"), "SIG_PUSHONLY");
  const { stack } = evaluate(context, scriptSig, [], "legacy");
  let machine = evaluate(context, scriptPubKey, stack, "legacy");
  machine.accept();

  const isNested = flags.has("P2SH") && /^a914.{40}87$/.test(toHex(scriptPubKey));
  const script = isNested ? stack.pop()! : scriptPubKey;
  if (isNested) {
    refuseUnless(isPushOnly, "SIG_PUSHONLY");
    machine = evaluate(context, script, stack, "legacy");
    machine.accept();
  }
  if (flags.has("WITNESS") && isWitnessProgram(script)) {
    if (isNested) refuseUnless(sameBytes(scriptSig, pushOf(script)), "WITNESS_MALLEATED_P2SH");
    else refuseUnless(scriptSig.length === 0, "WITNESS_MALLEATED");
    return runWitnessProgram(context, script, isNested);
  }
  refuseUnless(machine.stack.length === 1 || !flags.has("CLEANSTACK"), "CLEANSTACK");
  refuseUnless(witness.length === 0 || !flags.has("WITNESS"), "WITNESS_UNEXPECTED");
}

/** `OK`, or the name of the error. */
export function verifySpend(spend: Spend, listen: Listener): string {
  try {
    check({ ...spend, listen });
    return "OK";
  } catch (cause) {
    if (cause instanceof ScriptFailure || cause instanceof Refusal) return cause.message;
    throw cause;
  }
}
