import { stripVTControlCharacters, styleText } from "node:util";
import type { Result } from "./check.ts";
import type { Evidence } from "./evidence/evidence.ts";
import { formatBitcoin } from "./model/amount.ts";

/** For one strategy or play. `--json` has them whole. */
const MOST_LINES = 12;
const COLOURS = { holds: "green", fails: "red", undecided: "yellow" } as const;
const INDENT = " ".repeat(13);

export interface PrintedResult extends Omit<Result, "dot"> {
  /** The path of its SVG file. */
  readonly picture?: string;
}

function shortened(lines: readonly string[]): string[] {
  if (lines.length <= MOST_LINES) return [...lines];
  const half = MOST_LINES / 2;
  return [...lines.slice(0, half), `... ${lines.length - MOST_LINES} more, in --json`, ...lines.slice(-half)];
}

function evidenceLines({ kind, summary, strategy = [], outline, play, replayed }: Evidence): string[] {
  const steps =
    kind === "strategy"
      ? strategy.map(({ when, play: action }) => `${when}: ${action}`)
      : play.filter(({ routine }) => !routine).map(({ block, text }) => `block ${block}: ${text}`);
  const rest = replayed.complete ? "otherwise: wait" : "(from the replayed plays only; --replays lists more)";
  const last = outline ? "(an outline only: the right move depends on more than these rules say)" : rest;
  return [summary, ...[...shortened(steps), ...(kind === "strategy" ? [last] : [])].map((step) => `  ${step}`)];
}

function resultLines(result: PrintedResult): string[] {
  const { verdict, query, payout, bounded, detail, evidence, picture } = result;
  const label = styleText(COLOURS[verdict], verdict.padEnd("undecided".length));
  const heading = payout === undefined ? query : `${query} = ${formatBitcoin(payout)}`;
  const notes = [
    ...(detail === undefined ? [] : [bounded === undefined ? detail : `${bounded} within a bound: ${detail}`]),
    ...(evidence === undefined ? [] : evidenceLines(evidence)),
    ...(picture === undefined ? [] : [`picture: ${picture}`]),
  ];
  return [
    `  ${label}  ${stripVTControlCharacters(heading)}`,
    ...notes.map((note) => INDENT + stripVTControlCharacters(note)),
  ];
}

export function renderResults(results: readonly PrintedResult[]): string {
  const several = new Set(results.filter(({ contract }) => contract > 1).map(({ file }) => file));
  const headingOf = ({ file, contract }: PrintedResult): string =>
    several.has(file) ? `${file}, contract ${contract}` : file;
  return [...Map.groupBy(results, headingOf)]
    .map(([heading, group]) => [stripVTControlCharacters(heading), ...group.flatMap(resultLines)].join("\n"))
    .join("\n\n");
}
