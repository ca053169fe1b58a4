// What there is to say of a script besides the verdicts on its assertions.
import { textOf } from "../../diagnostics/source.ts";
import { encodeInstruction } from "../bitcoin/bytecode.ts";
import { EMPTY } from "../bitcoin/bytes.ts";
import { explainFailure, isAbort } from "../bitcoin/failures.ts";
import { isOpSuccess, MAX_SCRIPT_BYTES, MAX_STACK_ITEMS } from "../bitcoin/rules.ts";
import { runProgram, type Run } from "../concrete/run.ts";
import type { Remark } from "../result.ts";
import { lineOf, type Step } from "../syntax/program.ts";
import { describeRun } from "./examples.ts";
import type { Job, Proof } from "./proof.ts";
import { abortsWith } from "./runs.ts";
import type { Spends } from "./spending.ts";
import type { Vacuity } from "./vacuity.ts";

function remark(code: string, message: string, step?: Step): Remark {
  return { code, message, ...(step && { line: lineOf(step) }) };
}

function nameOf(step: Step): string {
  if (step.kind === "accept") return "the end";
  return step.kind === "instruction" && step.instruction.name !== "UNASSIGNED"
    ? `OP_${step.instruction.name}`
    : textOf(step);
}

/** A fault for which Bitcoin does not run the script at all. */
export function faultBeforeRunning({ program: { steps }, set }: Job): Remark | undefined {
  if (set === "tapscript") {
    const step = steps.find((other) => other.kind === "instruction" && isOpSuccess(other.instruction));
    return (
      step &&
      remark("op-success", `${nameOf(step)} makes a Tapscript succeed without running, so anyone can spend it`, step)
    );
  }
  const size = steps.reduce(
    (total, step) => total + (step.kind === "instruction" ? encodeInstruction(step.instruction).length : 0),
    0,
  );
  return size > MAX_SCRIPT_BYTES ? remark("abort", explainFailure("SCRIPT_SIZE")) : undefined;
}

export function abortFindings(job: Job): Remark[] {
  return [...job.runs.aborts].map(([failure, found]) => {
    const run = job.runs.shrink(found, abortsWith(failure));
    job.runs.aborts.set(failure, run);
    const { step } = run.ending as Extract<Run["ending"], { kind: "failed" }>;
    const message = `the script aborts at ${nameOf(step)}: ${explainFailure(failure)}`;
    return { ...remark("abort", message, step), example: describeRun(job, run, step) };
  });
}

export function vacuityFindings({ program, runs }: Job, { blocker, unsatisfiable }: Vacuity): Remark[] {
  const assumptions = blocker?.step.kind === "assume" && blocker.failure === undefined ? [blocker.step] : [];
  const findings = [...new Set([...assumptions, ...unsatisfiable])].map((check) =>
    remark("unsatisfiable-assumption", `no input satisfies ${check.label} along with what comes before it`, check),
  );
  if (blocker?.failure === undefined || runs.aborts.has(blocker.failure)) return findings;
  const cause = `${explainFailure(blocker.failure)} (at ${nameOf(blocker.step)})`;
  return program.role === "lock"
    ? [...findings, remark("unspendable", `nobody can spend the coins: ${cause}`, blocker.step)]
    : [...findings, remark("never-completes", `no permitted input gets through the script: ${cause}`, blocker.step)];
}

export function spendingFindings(job: Job, { withoutSecrets }: Spends): Remark[] {
  if (withoutSecrets.kind !== "found") return [];
  const message = "anyone can spend the coins, with no signature or preimage that the script fixes";
  return [{ ...remark("anyone-can-spend", message), example: describeRun(job, withoutSecrets.run) }];
}

export function openQuestions(
  { program, runs }: Job,
  proof: Proof,
  { doubt }: Vacuity,
  spends: Spends | undefined,
): Remark[] {
  const open = [...proof.openAborts]
    .filter(([failure]) => !runs.aborts.has(failure))
    .map(([failure, { step, reason }]) =>
      remark("abort", `whether ${nameOf(step)} can abort (${explainFailure(failure)}): ${reason}`, step),
    );
  if (proof.stopped !== undefined) {
    const isLock = program.role === "lock";
    open.push(
      remark(
        isLock ? "anyone-can-spend" : "abort",
        `${isLock ? "who can spend" : "whether the script can abort"}: ${proof.stopped}`,
      ),
    );
  }
  if (doubt !== undefined) open.push(remark("never-completes", `whether any input gets through the script: ${doubt}`));
  if (spends?.withoutSecrets.kind === "unknown") {
    open.push(remark("anyone-can-spend", `whether anyone can spend: ${spends.withoutSecrets.reason}`));
  }
  return open;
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

function nothingToProve(job: Job): Remark {
  const { program, runs } = job;
  if (program.inputs.length > 0 || !runs.aborts.has("INVALID_STACK_OPERATION")) {
    return remark("no-assertions", "the file has no ASSERT, so there is nothing to prove");
  }
  const advice =
    "push them with PUSH_SYMINT or PUSH_BIGINT and add an ASSERT, or pass --lock if it is a locking script";
  return remark(
    "no-assertions",
    `the file has no inputs and no ASSERT, and its script takes ${itemsTaken(job)} items from the stack: ${advice}`,
  );
}

export function notesOn(job: Job, proof: Proof | undefined): Remark[] {
  const { program, set } = job;
  const firstUse = (matches: (name: string) => boolean): Step | undefined =>
    program.steps.find((step) => step.kind === "instruction" && matches(step.instruction.name));
  const notes: Remark[] = [];
  if (program.role === "gadget" && !program.steps.some(({ kind }) => kind === "assert"))
    notes.push(nothingToProve(job));
  const cat = set === "tapscript" ? firstUse((name) => name === "CAT") : undefined;
  if (cat)
    notes.push(
      remark(
        "op-cat",
        "relies on OP_CAT as BIP 347 proposes; under today's rules anyone can spend a Tapscript that has it",
        cat,
      ),
    );
  if (proof?.world.hashesUnknowns) notes.push(remark("hashes", "assumes that nobody knows a hash collision"));
  if (firstUse((name) => name.includes("SIG")))
    notes.push(remark("signatures", "assumes that only the owner of a key can sign with it"));
  const filter =
    program.role === "gadget"
      ? proof?.facts.find(({ failure }) => failure !== undefined && !isAbort(failure))
      : undefined;
  if (filter)
    notes.push(
      remark(
        "rejects",
        `assertions after ${nameOf(filter.step)} cover only the inputs that it lets through`,
        filter.step,
      ),
    );
  return notes;
}
