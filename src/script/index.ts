import type { Source } from "../diagnostics/source.ts";
import { createSolver, type Solver, type SolverName } from "../smt/solver.ts";
import { analyse } from "./analysis/analyse.ts";
import { Runs } from "./analysis/runs.ts";
import type { RuleSet } from "./bitcoin/rules.ts";
import { Deadline, DEFAULT_TIMEOUT_SECONDS } from "./limits.ts";
import type { ScriptResult } from "./result.ts";
import { parseProgram } from "./syntax/parse-program.ts";

export { InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
export { createSolver, type Solver, type SolverName };
export type { RuleSet, Source };
export type * from "./result.ts";

export interface VerifyOptions {
  /** The default is `tapscript`. */
  readonly rules?: RuleSet;
  /** Treat the script as a locking script even if the file does not say that it is one. */
  readonly lock?: boolean;
  /** A solver from `createSolver` can serve many calls, and is left running. */
  readonly solver?: SolverName | Solver;
  readonly timeoutSeconds?: number;
  /** Add a `trace` to the result. */
  readonly debug?: boolean;
  readonly progress?: (message: string) => void;
}

/** Verifies the text of a script. Rejects with an `InputError` if the text is malformed. */
export async function verifyScript(script: string | Source, options: VerifyOptions = {}): Promise<ScriptResult> {
  const { rules: set = "tapscript", timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, progress = () => undefined } = options;
  const started = performance.now();
  const deadline = new Deadline(1000 * timeoutSeconds);
  const program = parseProgram(typeof script === "string" ? { path: "script", text: script } : script, options.lock);
  const solver = typeof options.solver === "object" ? options.solver : createSolver(options.solver);
  try {
    const runs = new Runs(program, set, deadline);
    const result = await analyse({ program, set, solver, deadline, runs, progress }, options.debug ?? false);
    return { ...result, seconds: Math.round(performance.now() - started) / 1000 };
  } finally {
    if (solver !== options.solver) solver.close();
  }
}
