// What a result relies on, and the likely slips in how a script was handed over.
import { encodeInstruction } from "../bitcoin/bytecode.ts";
import { EMPTY, toHex } from "../bitcoin/bytes.ts";
import { isAbort } from "../bitcoin/failures.ts";
import { MAX_STACK_ITEMS } from "../bitcoin/rules.ts";
import { signatureSizes } from "../bitcoin/signatures.ts";
import { valueOf } from "../algebra/term.ts";
import { runProgram } from "../concrete/run.ts";
import type { Remark } from "../result.ts";
import { asBytes } from "../symbolic/items.ts";
import type { Program, Step } from "../syntax/program.ts";
import type { Job, Proof } from "./proof.ts";
import { nameOf, remark } from "./remarks.ts";
import { abortsWith } from "./runs.ts";

/** P2SH, and the witness programs of BIP 141 and BIP 341. */
const WRAPPER = /^(?:a914.{40}87|0014.{40}|(?:00|51)20.{64})$/;
const LONGEST_WRAPPER = 4;

function firstUse({ steps }: Program, opcodes: RegExp): Step | undefined {
  return steps.find((step) => step.kind === "instruction" && opcodes.test(step.instruction.name));
}

/** How many items a script without inputs takes from the stack when they are all zero. */
function itemsTaken({ program, set, runs }: Job): number {
  const underflows = (count: number): boolean => {
    const witness = Array.from({ length: count }, () => EMPTY);
    return abortsWith("INVALID_STACK_OPERATION")(runProgram(program, set, { ...runs.first!.scenario, witness }));
  };
  let [tooFew, enough] = [0, MAX_STACK_ITEMS];
  while (enough - tooFew > 1) {
    const middle = Math.min((tooFew + enough) >> 1, 2 * tooFew + 16);
    if (underflows(middle)) tooFew = middle;
    else enough = middle;
  }
  return enough;
}

function onMissingParts(job: Job): Remark | undefined {
  const { program, runs } = job;
  if (program.role === "lock") return undefined;
  const underflows = runs.aborts.has("INVALID_STACK_OPERATION");
  if (program.steps.some(({ kind }) => kind === "assert")) {
    const looksLikeLock = underflows && firstUse(program, /^CHECK/) !== undefined;
    return looksLikeLock
      ? remark("no-witness", "the stack starts empty; if this is a locking script, add WITNESS")
      : undefined;
  }
  if (program.inputs.length > 0 || !underflows) {
    return remark("no-assertions", "the file has no ASSERT, so there is nothing to prove");
  }
  const advice =
    "push them with PUSH_SYMINT or PUSH_BIGINT and add an ASSERT, or pass --lock if it is a locking script";
  return remark(
    "no-assertions",
    `the file has no inputs and no ASSERT, and its script takes ${itemsTaken(job)} items from the stack: ${advice}`,
  );
}

function onWrapper({ program: { role, steps } }: Job): Remark | undefined {
  if (role !== "lock" || steps.length > LONGEST_WRAPPER) return undefined;
  const hex = steps.map((step) => (step.kind === "instruction" ? toHex(encodeInstruction(step.instruction)) : ""));
  if (!WRAPPER.test(hex.join(""))) return undefined;
  const message = "as an output script, this is P2SH or a witness program, which Bitcoin does not simply run";
  return remark("wrapper", `${message}: verify the script that it commits to`);
}

function onRules({ program, set }: Job, proof: Proof | undefined): Remark | undefined {
  if (set !== "tapscript") return undefined;
  const advice = "if this is not a Tapscript, pass --rules segwit or --rules legacy";
  const multisig = firstUse(program, /^CHECKMULTISIG/);
  if (multisig !== undefined) return remark("rules", advice, multisig);
  const sizes = proof?.executor.evidence.passedKeys.map(({ item }) => Number(valueOf(asBytes(item).length)));
  const size = sizes?.find((one) => signatureSizes("segwit").keys.includes(one));
  if (size === undefined) return undefined;
  return remark("rules", `in Tapscript any signature passes for a key of ${size} bytes; ${advice}`);
}

function onCat({ program, set }: Job): Remark | undefined {
  const cat = set === "tapscript" ? firstUse(program, /^CAT$/) : undefined;
  const message = "relies on OP_CAT as BIP 347 proposes; under today's rules anyone can spend a Tapscript that has it";
  return cat && remark("op-cat", message, cat);
}

function onHashes({ program }: Job, proof: Proof | undefined): Remark | undefined {
  if (!proof?.world.hashesUnknowns) return undefined;
  const guessing = program.role === "lock" ? ", or can guess a preimage" : "";
  return remark("hashes", `assumes that nobody knows a collision of SHA-256 or RIPEMD-160${guessing}`);
}

function onSignatures({ program }: Job): Remark | undefined {
  return firstUse(program, /SIG/) && remark("signatures", "assumes that only the owner of a key can sign with it");
}

function onRejections({ program }: Job, proof: Proof | undefined): Remark | undefined {
  if (program.role === "lock") return undefined;
  const step = proof?.facts.find(({ failure }) => failure !== undefined && !isAbort(failure))?.step;
  return step && remark("rejects", `assertions after ${nameOf(step)} cover only the inputs that it lets through`, step);
}

export function notesOn(job: Job, proof: Proof | undefined): Remark[] {
  const writers = [onMissingParts, onWrapper, onRules, onCat, onHashes, onSignatures, onRejections];
  return writers.flatMap((write) => write(job, proof) ?? []);
}
