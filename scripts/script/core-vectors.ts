// Usage: node scripts/script/core-vectors.ts <folder with Bitcoin Core's script_tests.json>
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../src/diagnostics/diagnostic.ts";
import { fromHex, toHex } from "../../src/script/bitcoin/bytes.ts";
import type { RuleSet } from "../../src/script/bitcoin/rules.ts";
import { signatureId } from "../../src/script/concrete/scenario.ts";
import { GaveUp } from "../../src/script/limits.ts";
import { parseProgram } from "../../src/script/syntax/parse-program.ts";
import { comparer } from "../../test/script/agreement.ts";
import { parseVectors } from "./vectors.ts";
import { verifySpend } from "./verify-spend.ts";

const folder = process.argv[2];
if (folder === undefined) throw new Error("give the folder that has script_tests.json");
const vectors = parseVectors(readFileSync(join(folder, "script_tests.json"), "utf8"));
const problems: string[] = [];
const counts = { compared: 0, malformed: 0, beyondLimits: 0 };

/** Runs the script symbolically on an unknown witness, and then gives that witness the vector's values. */
function compareInterpreters(script: Uint8Array, stack: readonly Uint8Array[], set: RuleSet): string | undefined {
  const program = parseProgram({ path: "vector", text: `WITNESS HEX ${toHex(script)}` });
  const transaction = { locktime: 0n, sequence: 0xffff_ffffn, txversion: 1n };
  const inputs = program.inputs.map(({ name }) => transaction[name as keyof typeof transaction]);
  const pushed = program.steps.flatMap((step) =>
    step.kind === "instruction" && "data" in step.instruction ? [step.instruction.data] : [],
  );
  const items = [...new Set([...stack, ...pushed].filter(({ length }) => length > 8).map(toHex))].map(fromHex);
  const everyPair = items.flatMap((signature) => items.map((key) => signatureId({ signature, key, separator: -1 })));
  const open = { ...program, steps: program.steps.slice(0, -1) };
  const scenarios = [[], everyPair].map((valid) => ({
    inputs,
    witness: stack.toReversed(),
    signatures: new Set(valid),
    preimages: new Map(),
  }));
  // Once up to the last opcode, to compare the stacks, and once with the test that a lock must pass.
  return [open, program]
    .flatMap((version) => scenarios.map(comparer(version, set)))
    .find((problem) => problem !== undefined);
}

let concreteAgreements = 0;
for (const vector of vectors) {
  const result = verifySpend(vector, (script, stack, set) => {
    if (script.length === 0) return;
    try {
      const problem = compareInterpreters(script, stack, set);
      counts.compared++;
      if (problem !== undefined) problems.push(`the interpreters differ, ${problem}: ${vector.text}`);
    } catch (cause) {
      if (cause instanceof InputError) counts.malformed++;
      else if (cause instanceof GaveUp) counts.beyondLimits++;
      else throw cause;
    }
  });
  if (result === vector.expected) concreteAgreements++;
  else problems.push(`got ${result}: ${vector.text}`);
}

for (const problem of problems) console.log(`MISMATCH ${problem}`);
console.log(
  `The concrete interpreter gives the expected result, down to the error, on ${concreteAgreements} of ${vectors.length} vectors.`,
);
console.log(
  `The symbolic one was compared with it on ${counts.compared} of their scripts; ${counts.malformed} more are refused` +
    ` as malformed, and it gives up on ${counts.beyondLimits}. ${problems.length} mismatches.`,
);
process.exitCode = problems.length === 0 && vectors.length > 0 ? 0 : 1;
