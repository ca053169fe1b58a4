/*
 * Compares woven contracts with the reference interpreter and with their originals.
 *
 *   node scripts/weaver/differential.ts [--programs 400] [--cases 5] [--from 0] [--bail] [--keep FOLDER] [--exchanges]
 *
 * A case is one sequence of calls on one generated contract and spec, and `--cases` is the number for each program.
 * `--keep` saves each program that fails. `--exchanges` plays every variant of the three exchanges instead.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { describeVariant, runVariant, VARIANTS } from "../../test/differential/exchanges.ts";
import { generateProgram } from "../../test/differential/generate-program.ts";
import { runProgram } from "../../test/differential/generated.ts";
import { Difference } from "../../test/differential/trial.ts";

const { values: options } = parseArgs({
  options: {
    programs: { type: "string", default: "400" },
    cases: { type: "string", default: "5" },
    from: { type: "string", default: "0" },
    bail: { type: "boolean" },
    keep: { type: "string" },
    exchanges: { type: "boolean" },
  },
});
const [programs, cases, from] = [options.programs, options.cases, options.from].map(Number);

function save(folder, { sources, spec }, failure) {
  for (const [path, text] of Object.entries({ ...sources, "monitors/Subject.dea": spec, "failure.txt": failure })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

async function playGenerated() {
  const tally = { "failed program": 0 };
  for (let seed = from; seed < from + programs; seed++) {
    const program = generateProgram(seed);
    try {
      await runProgram(program, cases, tally);
    } catch (cause) {
      const kind = cause instanceof Difference ? "difference" : "failure";
      const report = `${kind} in program ${seed} (${program.pipeline}, ${program.storage ?? "default"} placement): ${cause.message}`;
      console.log(report);
      if (options.keep) save(join(options.keep, String(seed)), program, `${report}\n${cause.stack}\n`);
      tally["failed program"]++;
      process.exitCode = 1;
      if (options.bail) return;
    }
    if ((seed - from) % 25 === 24) console.log(`${seed - from + 1} of ${programs} programs`);
  }
  for (const what of Object.keys(tally).sort()) console.log(`${String(tally[what]).padStart(8)}  ${what}`);
}

async function playExchanges() {
  for (const variant of VARIANTS) {
    const tallies = Object.values(await runVariant(variant, cases));
    const total = (what): number => tallies.reduce((sum, tally) => sum + tally[what], 0);
    const counts = `${tallies.length * cases} cases, ${total("finished")} finished, ${total("violations")} violations`;
    console.log(`${describeVariant(variant)}: ${counts}`);
  }
}

await (options.exchanges ? playExchanges() : playGenerated());
const { user, system } = process.cpuUsage();
console.log(`${Math.round((user + system) / 1e6)} s of CPU`);
