/*
 * Shows that the differential test can fail. Each bug below goes into a scratch copy of the weaver, and generated
 * programs are played until one shows a difference that the weaver itself does not show.
 *
 *   node scripts/weaver/seeded-bugs.ts [--programs 200] [WORDS OF A BUG'S NAME]
 */
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

/** The file under src/weave, its text, and what replaces that. */
const BUGS = {
  "a finished instance is not restarted": ["emit/step.ts", "accepting.length > 0 ? [instance", "false ? [instance"],
  "a start sets only one copy of the flag": ["emit/runner.ts", "instance.hasFieldsIn(cell)", "false"],
  "a variable spills one bit too late": [
    "emit/variables.ts",
    "${field.width - 1} != 0`, spill)",
    "${field.width} != 0`, spill)",
  ],
  "a mapping variable survives a restart": ["emit/variables.ts", "[nextEpoch()]", "[]"],
  "before events run in declared order": ["emit/site.ts", ".toReversed()", ""],
  "one vote waives": ["emit/interface.ts", "`if (${votes} == ${ones(field)})", "`if (${votes} != 0)"],
  "live variables share bits": ["variable-use.ts", "!meet && !clobbers(a, b) && !clobbers(b, a)", "!meet"],
  "padding starts a byte early": ["place/padding.ts", "numberOfBytes)) * 8;", "numberOfBytes)) * 8 - 8;"],
  "a whole-struct write wipes the padding": ["rewrite/writes.ts", " || overPadding.has(write)", ""],
  "a rewritten write loses unchecked": ["rewrite/operation.ts", 'program.enclosing(node, "UncheckedBlock")', "false"],
  "a pointer is not tested at run time": [
    "rewrite/write-target.ts",
    "const isAmbiguous =",
    "const isAmbiguous = false &&",
  ],
  "an early return skips the event": ["rewrite/inline.ts", 'findAll(definition.body!, "Return").length === 0', "true"],
  "an event sees a reassigned argument": ["rewrite/inline.ts", "variables(after).every(keepsValue)", "true"],
  "a nested start follows the outer choice": ["rewrite/twins.ts", "return own.length > 0", "return false"],
};

const { values, positionals } = parseArgs({
  options: { programs: { type: "string", default: "200" } },
  allowPositionals: true,
});
const root = join(import.meta.dirname, "../..");
const scratch = mkdtempSync(join(tmpdir(), "weft-seeded-"));

function differential(...args) {
  const script = join(scratch, "scripts/weaver/differential.ts");
  return spawnSync(process.execPath, [script, "--bail", "--cases", "3", ...args], { encoding: "utf8" });
}

function verdictOn([file, sound, buggy]) {
  const path = join(scratch, "src/weave", file);
  const text = readFileSync(path, "utf8");
  if (text.split(sound).length !== 2) return `cannot be put in: ${file} does not say "${sound}" just once`;
  writeFileSync(
    path,
    text.replace(sound, () => buggy),
  );
  const { stdout, stderr } = differential("--programs", values.programs);
  writeFileSync(path, text);
  const [, seed, where] = /^difference in program (\d+) .*?\): (.*)/m.exec(stdout) ?? [];
  if (seed === undefined) return `missed: ${/^failure.*/m.exec(stdout)?.[0] ?? (stderr || "no difference")}`;
  const isSoundWithout = differential("--from", seed, "--programs", "1").status === 0;
  return isSoundWithout ? `found by program ${seed}, at ${where}` : `hidden: program ${seed} fails without it too`;
}

try {
  for (const path of ["package.json", "src", "scripts/weaver", "test/differential", "test/oracle", "test/support"]) {
    cpSync(join(root, path), join(scratch, path), { recursive: true });
  }
  symlinkSync(join(root, "node_modules"), join(scratch, "node_modules"), "junction");
  for (const [name, bug] of Object.entries(BUGS).filter(([name]) => name.includes(positionals.join(" ")))) {
    const verdict = verdictOn(bug);
    console.log(`${name}: ${verdict}`);
    if (!verdict.startsWith("found")) process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true });
}
