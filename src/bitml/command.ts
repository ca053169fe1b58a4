import { mkdirSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { dashed, statusOf, type Invocation, type OptionValues, type Outcome } from "../commands/command.ts";
import { readSource } from "../commands/read-source.ts";
import { error, hasErrors, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { suggest } from "../diagnostics/suggest.ts";
import { renderSvg } from "../pictures/graphviz.ts";
import { checkBitml, type CheckOptions, type Result } from "./check.ts";
import { LIMITS } from "./limits.ts";
import { KNOWLEDGE, STIPULATION } from "./model/play.ts";
import { renderResults, type PrintedResult } from "./report.ts";

function choiceOf<Choice extends string>(
  options: OptionValues,
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const given = options[name];
  if (typeof given !== "string") return undefined;
  const choice = choices.find((each) => each === given);
  if (choice !== undefined) return choice;
  throw new InputError(error("bad-option", `--${name} cannot be ${given}`, undefined, suggest(given, choices)));
}

function positiveNumberOf(options: OptionValues, name: string): number | undefined {
  const given = options[name];
  if (typeof given !== "string") return undefined;
  if (Number(given) > 0) return Number(given);
  throw new InputError(error("bad-option", `--${dashed(name)} takes a number above 0, not ${given}`));
}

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
  const svg = await renderSvg(dot);
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(picture, svg);
  } catch (cause) {
    throw new InputError(
      error("unwritable", `cannot write the picture: ${(cause as Error).message}`, { file: picture }),
    );
  }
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
