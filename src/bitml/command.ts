import { join, parse } from "node:path";
import { statusOf, type Invocation, type OptionValues, type Outcome } from "../io/command.ts";
import { choiceOf, positiveNumberOf } from "../io/option-values.ts";
import { readSource } from "../io/read-source.ts";
import { writeOutput } from "../io/write-output.ts";
import { hasErrors, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { renderSvg } from "../pictures/graphviz.ts";
import { checkBitml, type CheckOptions, type Result } from "./check.ts";
import { LIMITS } from "./limits.ts";
import { KNOWLEDGE, STIPULATION } from "./model/play.ts";
import { renderResults, type PrintedResult } from "./report.ts";

function checkOptionsOf(options: OptionValues): CheckOptions {
  const formulas = (options.formula ?? []) as readonly string[];
  return {
    formulas,
    brief: !options.json && !options.explain && !options.pictures && formulas.length === 0,
    summary: options.summary === true,
    knowledge: choiceOf(options, "knowledge", KNOWLEDGE),
    stipulation: choiceOf(options, "stipulation", STIPULATION),
    timeLimit: positiveNumberOf(options, "timeLimit"),
    memoryLimit: positiveNumberOf(options, "memoryLimit"),
    replays: positiveNumberOf(options, "replays"),
    pictures: typeof options.pictures === "string",
  };
}

/** Numbers the pictures by their place among the results, so that files of one name do not collide. */
async function withPicture({ dot, ...result }: Result, index: number, folder: string): Promise<PrintedResult> {
  if (dot === undefined) return result;
  const picture = join(folder, `${parse(result.file).name}-${index + 1}.svg`);
  writeOutput(picture, await renderSvg(dot));
  return { ...result, picture };
}

export async function run({ operands, options, progress }: Invocation): Promise<Outcome> {
  const checkOptions = checkOptionsOf(options);
  const diagnostics: Diagnostic[] = [];
  const found = operands.flatMap((path) => {
    try {
      const onQuery = (query: string): void => progress(`${path}: ${query}`);
      const { results, warnings } = checkBitml(readSource(path, LIMITS.fileBytes), { ...checkOptions, onQuery });
      diagnostics.push(...warnings);
      return results;
    } catch (cause) {
      if (!(cause instanceof InputError)) throw cause;
      diagnostics.push(...cause.diagnostics);
      return [];
    }
  });
  const results: PrintedResult[] = [];
  for (const [index, result] of found.entries())
    results.push(await withPicture(result, index, String(options.pictures)));

  const status = statusOf(
    results.map(({ verdict }) => verdict),
    hasErrors(diagnostics),
  );
  return { status, diagnostics, json: { results }, text: renderResults(results) };
}
