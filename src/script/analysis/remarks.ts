// The faults of a script besides its refuted assertions, and the questions about them that stay open.
import { textOf } from "../../diagnostics/source.ts";
import { encodeInstruction } from "../bitcoin/bytecode.ts";

import { explainFailure } from "../bitcoin/failures.ts";
import { isOpSuccess, MAX_SCRIPT_BYTES } from "../bitcoin/rules.ts";
import type { Run } from "../concrete/run.ts";
import type { Remark } from "../result.ts";
import { lineOf, type Step } from "../syntax/program.ts";
import { describeRun } from "./examples.ts";
import type { Job, Proof } from "./proof.ts";
import { abortsWith } from "./runs.ts";
import type { Spends } from "./spending.ts";
import type { Vacuity } from "./vacuity.ts";

export function remark(code: string, message: string, step?: Step): Remark {
  return { code, message, ...(step && { line: lineOf(step) }) };
}

export function nameOf(step: Step): string {
  if (step.kind === "accept") return "the end";
  return step.kind === "instruction" && step.instruction.name !== "UNASSIGNED"
    ? `OP_${step.instruction.name}`
    : textOf(step);
}

/** A fault for which Bitcoin does not run the script at all. */
export function faultBeforeRunning({ program: { steps, inputs, role }, set }: Job): Remark | undefined {
  if (set === "tapscript") {
    const step = steps.find((other) => other.kind === "instruction" && isOpSuccess(other.instruction));
    return (
      step &&
      remark("op-success", `${nameOf(step)} makes a Tapscript succeed without running, so anyone can spend it`, step)
    );
  }
  const leastBytes = (step: Step): number => {
    if (step.kind === "instruction") return encodeInstruction(step.instruction).length;
    return step.kind === "push" && step.value.kind === "bytesInput" && role === "lock"
      ? Number(inputs[step.value.input]!.lo) + 1
      : 0;
  };
  const size = steps.reduce((total, step) => total + leastBytes(step), 0);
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
  const cause = `at ${nameOf(blocker.step)}, ${explainFailure(blocker.failure)}`;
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
  { program }: Job,
  proof: Proof,
  { doubt }: Vacuity,
  spends: Spends | undefined,
): Remark[] {
  const open = [...proof.openAborts()].map(([failure, { step, reason }]) =>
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
