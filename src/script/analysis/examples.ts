import { textOf } from "../../diagnostics/source.ts";
import { toHex } from "../bitcoin/bytes.ts";
import { explainFailure } from "../bitcoin/failures.ts";
import { decodeNumber, isMinimalNumber } from "../bitcoin/numbers.ts";
import { LOCKTIME_BYTES } from "../bitcoin/rules.ts";
import { runProgram, type Run } from "../concrete/run.ts";
import type { Value } from "../concrete/scenario.ts";
import type { Example, TraceStep } from "../result.ts";
import { lineOf, type Area, type Step } from "../syntax/program.ts";
import type { Job } from "./proof.ts";

const LONGEST_TRACE = 20_000;
const DEEPEST_TRACED = 32;

function showValue(value: Value): string {
  return typeof value === "bigint" ? `${value}` : `<${toHex(value)}>`;
}

function showItem(item: Uint8Array): string {
  return showValue(item.length <= LOCKTIME_BYTES && isMinimalNumber(item) ? decodeNumber(item) : item);
}

function showStack(items: readonly Uint8Array[], deepest = items.length): string[] {
  const shown = items.slice(-deepest).map(showItem).reverse();
  return items.length > deepest ? [...shown, `(${items.length - deepest} more)`] : shown;
}

/** Describes a run. Given a step, it adds the stacks as they are when the run comes to it. */
export function describeRun({ program, set }: Job, run: Run, at?: Step): Example {
  const { scenario, shown, validSignatures } = run;
  const before =
    at && runProgram({ ...program, steps: program.steps.slice(0, program.steps.indexOf(at)) }, set, scenario);

  const inputs: Record<string, string> = {};
  program.inputs.forEach(({ name }, index) => {
    inputs[Object.hasOwn(inputs, name) ? `${name}#${index}` : name] = showValue(scenario.inputs[index]!);
  });
  const named = (bytes: Uint8Array): string => {
    const [input, witness] = [scenario.inputs.indexOf(bytes), scenario.witness.indexOf(bytes)];
    return program.inputs[input]?.name ?? (witness < 0 ? showValue(bytes) : `witness[${witness}]`);
  };
  const supposing = [
    ...validSignatures.map(({ signature, key }) => `${named(signature)} is a valid signature by ${named(key)}`),
    ...[...scenario.preimages].map(([id, digest]) => `${id.replace(" ", "(<")}>) is ${showValue(digest)}`),
  ];
  return {
    inputs,
    ...(program.role === "lock" ? { witness: scenario.witness.map(showItem) } : {}),
    ...(before && { stack: showStack(before.stack), altstack: showStack(before.altstack) }),
    values: Object.fromEntries(
      [...shown].map(([{ label }, value]) => [label, typeof value === "bigint" ? `${value}` : showItem(value)]),
    ),
    supposing: [...new Set(supposing)],
  };
}

export function traceRun({ program, set }: Job, { scenario }: Run): TraceStep[] {
  const trace: TraceStep[] = [];
  function record(step: Step, { stack, altstack }: Pick<Run, Area>, outcome = ""): void {
    if (step.kind === "accept" || trace.length === LONGEST_TRACE) return;
    const text = textOf(step).replace(/\s+/g, " ");
    trace.push({
      line: lineOf(step),
      step: text + outcome,
      stack: showStack(stack, DEEPEST_TRACED),
      altstack: showStack(altstack, DEEPEST_TRACED),
    });
  }
  const run = runProgram(program, set, scenario, record);
  if (run.ending.kind === "failed") record(run.ending.step, run, ` fails: ${explainFailure(run.ending.failure)}`);
  return trace;
}
