import { readFileSync } from "node:fs";
import { dirname, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { error, InputError, type Location } from "../diagnostics/diagnostic.ts";
import { lineText } from "../diagnostics/source.ts";
import { projectPath } from "../project/disk.ts";
import type { Scenario } from "./scenario.ts";

/** Finds the line of the scenario from which an error came. */
export type Locate = (cause: unknown) => Location;

export interface LoadedScenario {
  readonly scenario: Scenario;
  readonly name: string;
  /** Relative to the project. */
  readonly file: string;
  readonly locate: Locate;
}

/** A mistake in a scenario. */
export class ScenarioFault extends Error {
  readonly hint: string | undefined;
  where?: Location;

  constructor(message: string, hint?: string) {
    super(message);
    this.hint = hint;
  }

  static from(cause: unknown): ScenarioFault {
    if (cause instanceof ScenarioFault) return cause;
    if (!(cause instanceof Error)) return new ScenarioFault(String(cause));
    // ethers appends a dump of its arguments to `message`.
    const { shortMessage = cause.message, argument } = cause as { shortMessage?: string; argument?: string };
    return new ScenarioFault(argument ? `${shortMessage} (${argument})` : shortMessage);
  }
}

export function scenarioError(cause: unknown, locate: Locate): InputError {
  if (cause instanceof InputError) return cause;
  const { message, hint, where = locate(cause) } = ScenarioFault.from(cause);
  return new InputError(error("scenario", message, where, hint));
}

const STACK_FRAME = /^\s*at (?:async )?(?:[^(]*? \()?((?:file:|\/|[A-Za-z]:\\).*):(\d+):(\d+)\)?$/gm;

/** Takes the innermost frame in the scenario's own folder, where its helpers are too. */
export function locatorOf(root: string, path: string): Locate {
  const folder = dirname(path) + sep;
  return (cause) => {
    for (const [, place, line, column] of ((cause instanceof Error && cause.stack) || "").matchAll(STACK_FRAME)) {
      const file = place!.startsWith("file:") ? fileURLToPath(place!) : place!;
      if (!file.startsWith(folder) || file.includes(`${sep}node_modules${sep}`, folder.length - 1)) continue;
      const source = { path: projectPath(root, file), text: readFileSync(file, "utf8") };
      return {
        file: source.path,
        line: Number(line),
        column: Number(column),
        lineText: lineText(source, Number(line)),
      };
    }
    return { file: projectPath(root, path) };
  };
}
