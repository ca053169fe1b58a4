import { existsSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { statusOf, type Invocation, type Outcome, type Verdict } from "../io/command.ts";
import { choiceOf, positiveNumberOf } from "../io/option-values.ts";
import { readSource } from "../io/read-source.ts";
import { InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { createSolver, SOLVER_NAMES } from "../smt/solver.ts";
import { RULE_SETS } from "./bitcoin/rules.ts";
import { verifyScript, type ScriptResult } from "./index.ts";
import { LIMITS } from "./limits.ts";
import { renderResults } from "./report.ts";

/** Named as the user would name them. */
async function filesAt(path: string): Promise<string[]> {
  if (!existsSync(path) || !statSync(path).isDirectory()) return [path];
  const { filesIn } = await import("../io/files-in.ts");
  const files = await filesIn(".", [path], ["**/*.{bs,asm,hex}"], "scripts", "their names end in .bs, .asm or .hex");
  return files.map((file) => join(path, relative(path, file)));
}

/** Whatever limits what a file's verdict covers counts toward the exit status too. */
function verdictsOf({ verdict, assumptions, findings, undecided }: ScriptResult): Verdict[] {
  const has = (wanted: string): boolean => assumptions.some(({ status }) => status === wanted);
  if (findings.length > 0 || has("refuted")) return ["fails"];
  return [verdict, undecided.length > 0 || has("undecided") ? "undecided" : "holds"];
}

export async function run({ operands, options, progress }: Invocation): Promise<Outcome> {
  const settings = {
    rules: choiceOf(options, "rules", RULE_SETS),
    timeoutSeconds: positiveNumberOf(options, "timeout"),
    solver: createSolver(choiceOf(options, "solver", SOLVER_NAMES)),
    lock: options.lock === true,
    debug: options.debug === true,
  };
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
  settings.solver.close();
  const status = statusOf(results.flatMap(verdictsOf), diagnostics.length > 0);
  return { status, diagnostics, json: { results }, text: options.json === true ? "" : await renderResults(results) };
}
