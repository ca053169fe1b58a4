import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { statusOf, type Invocation, type Outcome, type Verdict } from "../commands/command.ts";
import { readSource } from "../commands/read-source.ts";
import { error, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { suggest } from "../diagnostics/suggest.ts";
import { createSolver, parseSolverName } from "../smt/solver.ts";
import { RULE_SETS, type RuleSet } from "./bitcoin/rules.ts";
import { verifyScript, type ScriptResult } from "./index.ts";
import { DEFAULT_TIMEOUT_SECONDS, LIMITS } from "./limits.ts";
import { renderResults } from "./report.ts";

function parseRules(name: string): RuleSet {
  const known = RULE_SETS.find((set) => set === name);
  if (known !== undefined) return known;
  throw new InputError(error("unknown-rules", `there are no rules named ${name}`, undefined, suggest(name, RULE_SETS)));
}

function parseTimeout(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InputError(error("bad-timeout", `--timeout takes a positive number of seconds, not "${text}"`));
}

async function filesAt(path: string): Promise<string[]> {
  if (!isFolder(path)) return [path];
  const { glob } = await import("tinyglobby");
  const files = await glob("**/*.{bs,asm,hex}", { cwd: path, ignore: ["**/node_modules"] });
  if (files.length === 0)
    throw new InputError(error("no-scripts", "the folder has no .bs, .asm or .hex file", { file: path }));
  return files.sort().map((file) => join(path, file));
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** Findings and open questions count toward the exit status, though not toward a file's verdict. */
function verdictsOf({ verdict, findings, undecided }: ScriptResult): Verdict[] {
  return [verdict, findings.length > 0 ? "fails" : undecided.length > 0 ? "undecided" : "holds"];
}

export async function run({ operands, options, progress }: Invocation): Promise<Outcome> {
  const rules = parseRules(String(options.rules ?? "tapscript"));
  const timeoutSeconds = parseTimeout(String(options.timeout ?? DEFAULT_TIMEOUT_SECONDS));
  const solver = createSolver(parseSolverName(String(options.solver ?? "built-in")));
  const settings = { rules, timeoutSeconds, solver, lock: options.lock === true, debug: options.debug === true };
  const files = (await Promise.all(operands.map(filesAt))).flat();

  const results: ScriptResult[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const [index, file] of files.entries()) {
    const place = files.length > 1 ? `${index + 1}/${files.length} ${file}` : file;
    try {
      const source = readSource(file, LIMITS.fileBytes);
      results.push(
        await verifyScript(source, { ...settings, progress: (message) => progress(`${place}: ${message}`) }),
      );
    } catch (cause) {
      // One bad file should not hide the results for the others.
      if (!(cause instanceof InputError) || cause.diagnostics[0]?.file === undefined) throw cause;
      diagnostics.push(...cause.diagnostics);
    }
  }
  solver.close();
  const status = statusOf(results.flatMap(verdictsOf), diagnostics.length > 0);
  return { status, diagnostics, json: { results }, text: options.json === true ? "" : await renderResults(results) };
}
