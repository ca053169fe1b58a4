import { InputError } from "../diagnostics/diagnostic.ts";
import { ExitStatus, type Command, type OptionValues, type Outcome } from "./command.ts";

const CLEAR_LINE = "\r\x1b[K";

// Written at once rather than by a timer, because the checkers and solc block the event loop.
export function progress(message: string): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE + message.slice(0, process.stderr.columns - 1));
}

function jsonValue(_key: string, value: unknown): unknown {
  return typeof value === "bigint" ? value.toString() : value;
}

/** Runs a command, prints its outcome and sets the exit status. */
export async function runCommand<Context>(
  command: Command<Context>,
  operands: readonly string[],
  options: OptionValues,
  context: Context,
): Promise<Outcome> {
  let outcome: Outcome;
  try {
    const { run } = await command.load();
    outcome = await run({ operands, options, progress }, context);
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    outcome = { status: ExitStatus.badInput, diagnostics: cause.diagnostics, json: {}, text: "" };
  } finally {
    progress("");
  }

  const { diagnostics, json, text, status } = outcome;
  if (options.json === true) {
    console.log(JSON.stringify({ ...json, diagnostics }, jsonValue, 2));
  } else {
    if (diagnostics.length > 0) {
      const { renderDiagnostic } = await import("../diagnostics/render.ts");
      console.error(diagnostics.map(renderDiagnostic).join("\n\n"));
    }
    if (text !== "") console.log(text);
  }
  if (status !== ExitStatus.ok) process.exitCode = status;
  return outcome;
}
