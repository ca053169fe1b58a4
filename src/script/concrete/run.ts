import { minimalPush } from "../bitcoin/bytecode.ts";
import { ensure, ScriptFailure, type Failure } from "../bitcoin/failures.ts";
import { hashWith } from "../bitcoin/hashes.ts";
import { Machine, type SignatureCheck } from "../bitcoin/machine.ts";
import { consensusRules, type RuleSet } from "../bitcoin/rules.ts";
import { signatureSizes } from "../bitcoin/signatures.ts";
import { GaveUp } from "../limits.ts";
import type { Area, Check, Definition, Program, Step } from "../syntax/program.ts";
import { Evaluator } from "./evaluate.ts";
import { digesterOf, signatureId, type Scenario, type Value } from "./scenario.ts";

export type Ending =
  | { readonly kind: "completed" }
  /** An assumption is false, or the specification cannot be evaluated. */
  | { readonly kind: "excluded"; readonly step: Step }
  | { readonly kind: "failed"; readonly step: Step; readonly failure: Failure };

export interface Run extends Readonly<Record<Area, readonly Uint8Array[]>> {
  readonly scenario: Scenario;
  readonly ending: Ending;
  /** Whether the inputs meet every precondition, even those that stand after the point where the run ended. */
  readonly permitted: boolean;
  /** Whether each assertion and assumption that was reached was true. */
  readonly checks: ReadonlyMap<Check, boolean>;
  readonly shown: ReadonlyMap<Definition, Value>;
  readonly validSignatures: readonly SignatureCheck[];
}

export type Observer = (step: Step, machine: Machine) => void;

/** Runs a program on the concrete interpreter. `observe` sees the machine after each step that is executed. */
export function runProgram(program: Program, set: RuleSet, scenario: Scenario, observe?: Observer): Run {
  const field = (input: number | undefined): number => (input === undefined ? 0 : Number(scenario.inputs[input]));
  const fields = program.transaction;
  const transaction = {
    locktime: field(fields?.locktime),
    sequence: field(fields?.sequence),
    txversion: field(fields?.txversion),
  };
  const sizes = signatureSizes(set);
  const digest = digesterOf(scenario);
  const validSignatures: SignatureCheck[] = [];
  const signers: Uint8Array[] = [];
  const digests: Uint8Array[] = [];
  const definitions: Value[] = [];
  const checks = new Map<Check, boolean>();
  const shown = new Map<Definition, Value>();

  const machine = new Machine(scenario.witness.toReversed(), consensusRules(set), {
    transaction,
    hash(name, data) {
      digests.push(hashWith(digest, name, data));
      return digests.at(-1)!;
    },
    isValidSignature(check) {
      const { signature, key } = check;
      const fits =
        signature.length >= sizes.shortest && signature.length <= sizes.longest && sizes.keys.includes(key.length);
      if (!fits || !scenario.signatures.has(signatureId(check))) return false;
      validSignatures.push(check);
      signers.push(key);
      return true;
    },
  });
  const { stack, altstack } = machine;
  const evaluator = new Evaluator({ scenario, transaction, digest, definitions, signers, digests, stack, altstack });

  /** False if the run is excluded. */
  function direct(step: Check | Definition): boolean {
    const readable = step.needs.stack <= stack.length && step.needs.altstack <= altstack.length;
    ensure(readable || step.kind === "assert", "MISSING_ITEM");
    if (step.kind === "define") {
      definitions[step.slot] = evaluator.value(step.value);
      if (step.shown) shown.set(step, definitions[step.slot]!);
      return true;
    }
    const holds = readable && evaluator.integer(step.condition) === 1n;
    checks.set(step, holds);
    return holds || step.kind === "assert";
  }

  function execute(step: Step, index: number): boolean {
    if (step.kind === "instruction") machine.step(step.instruction, index);
    else if (!machine.executing) return true;
    else if (step.kind === "push") machine.step(minimalPush(evaluator.bytes(step.value)), index);
    else if (step.kind === "accept") machine.accept();
    else return direct(step);
    return true;
  }

  let permitted = false;
  let index = 0;
  let ending: Ending = { kind: "completed" };
  try {
    permitted = program.preconditions.every(({ condition }) => evaluator.integer(condition) === 1n);
    for (; index < program.steps.length && ending.kind === "completed"; index++) {
      const step = program.steps[index]!;
      const wasExecuting = machine.executing;
      if (!execute(step, index)) ending = { kind: "excluded", step };
      if (wasExecuting || machine.executing) observe?.(step, machine);
    }
  } catch (cause) {
    const step = program.steps[index]!;
    if (cause instanceof ScriptFailure) ending = { kind: "failed", step, failure: cause.failure };
    else if (cause instanceof GaveUp) ending = { kind: "excluded", step };
    else throw cause;
  }
  return { scenario, ending, permitted, checks, shown, validSignatures, stack, altstack };
}
