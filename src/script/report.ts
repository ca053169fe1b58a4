import { stripVTControlCharacters, styleText } from "node:util";
import type { Verdict } from "../io/command.ts";
import type { CheckResult, Example, Remark, ScriptResult, Spending, TraceStep } from "./result.ts";

// `--json` has everything that these leave out.
const MOST_CHECKS_LISTED = 20;
const MOST_EXAMPLES = 3;
const MOST_VALUES = 20;

const COLOURS = { holds: "green", fails: "red", undecided: "yellow" } as const;

function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

function coloured(verdict: Verdict): string {
  return styleText(COLOURS[verdict], verdict, { stream: process.stdout });
}

function list(heading: string, values: readonly string[] = []): string[] {
  const rest = values.length > MOST_VALUES ? ` (${values.length - MOST_VALUES} more)` : "";
  return values.length === 0 ? [] : [`${heading}: ${values.slice(0, MOST_VALUES).join(", ")}${rest}`];
}

function exampleLines({ inputs, witness, stack, altstack, values, supposing }: Example): string[] {
  const equations = (record: Example["inputs"]): string[] =>
    Object.entries(record).map(([name, value]) => `${name} = ${value}`);
  const given = equations(inputs);
  const nonZero = given.filter((equation) => !equation.endsWith(" = 0"));
  return indent([
    ...(given.length <= MOST_VALUES
      ? list("inputs", given)
      : list("inputs", nonZero.length > 0 ? [...nonZero, "others 0"] : ["all 0"])),
    ...list("witness, top first", witness?.length === 0 ? ["empty"] : witness),
    ...list("stack, top first", stack),
    ...list("alt stack", altstack),
    ...list("values", equations(values)),
    ...supposing.map((supposition) => `supposing that ${supposition}`),
  ]);
}

function checkLines(checks: readonly CheckResult[], refuted: string): string[] {
  const notable = checks.length <= MOST_CHECKS_LISTED ? checks : checks.filter(({ status }) => status !== "proved");
  let examples = 0;
  const lines = notable.slice(0, MOST_CHECKS_LISTED).flatMap((check) => {
    const heading = `line ${check.line}: ${check.label}`;
    if (check.status === "proved") return [`${heading} proved`];
    if (check.status === "undecided") return [`${heading} undecided: ${check.reason}`];
    return [`${heading} ${refuted}`, ...(examples++ < MOST_EXAMPLES ? exampleLines(check.counterexample) : [])];
  });
  return notable.length > MOST_CHECKS_LISTED
    ? [...lines, `and ${notable.length - MOST_CHECKS_LISTED} more that are not proved`]
    : lines;
}

function tally(checks: readonly CheckResult[], noun: string): string {
  return `${checks.filter(({ status }) => status === "proved").length} of ${count(checks.length, noun)} proved`;
}

function remarkLines(kind: string, remarks: readonly Remark[]): string[] {
  return remarks.flatMap(({ line, message, example }) => [
    `${kind}${line === undefined ? "" : `, line ${line}`}: ${message}`,
    ...(example ? exampleLines(example) : []),
  ]);
}

function spendingLines({ ways, complete }: Spending): string[] {
  const lines = ways.map(({ needs, anyoneCanSpend }, index) => {
    const needed = needs.map(({ description }) => description).join(", and ") || "nothing";
    const isUnsigned = !needs.some(({ kind }) => kind === "signature");
    const caution = anyoneCanSpend
      ? " (anyone can)"
      : isUnsigned
        ? " (unsigned: whoever sees this spend can redirect it)"
        : "";
    return `${index + 1}. ${needed}${caution}`;
  });
  return [`${count(ways.length, "way")} to spend${complete ? "" : ", and perhaps more"}`, ...indent(lines)];
}

function traceLines(trace: readonly TraceStep[]): string[] {
  const lines = trace.map(({ line, step, stack, altstack }) => {
    const alt = altstack.length > 0 ? `  alt [${altstack.join(" ")}]` : "";
    return `${String(line).padStart(5)}  ${step.padEnd(24)} [${stack.join(" ")}]${alt}`;
  });
  return ["the stacks after each step, top first", ...lines];
}

export function renderResult(result: ScriptResult): string {
  const { file, verdict, assertions, assumptions, findings, undecided, notes, spending, trace } = result;
  const unproved = assumptions.filter(({ status }) => status !== "proved");
  const summary = [
    ...(assertions.length > 0 ? [tally(assertions, "assertion")] : []),
    ...(findings.length > 0 ? [count(findings.length, "finding")] : []),
    ...(unproved.length > 0 ? [`${count(unproved.length, "assumption")} taken on trust`] : []),
  ];
  const details = [
    ...(trace ? traceLines(trace) : []),
    ...checkLines(assertions, "refuted"),
    ...(assumptions.length > 0 ? [tally(assumptions, "intermediate assumption")] : []),
    ...checkLines(unproved, "excludes permitted inputs, which later assertions then do not cover"),
    ...(spending ? spendingLines(spending) : []),
    ...remarkLines("finding", findings),
    ...remarkLines("undecided", undecided),
    ...remarkLines("note", notes),
  ];
  const heading = `${file}: ${coloured(verdict)}${summary.length > 0 ? ` (${summary.join(", ")})` : ""}`;
  return [heading, ...indent(details).map(stripVTControlCharacters)].join("\n");
}

/** Details of the files that need attention, and then a line for every file. */
export async function renderResults(results: readonly ScriptResult[]): Promise<string> {
  if (results.length <= 1) return results.map(renderResult).join("");
  const { default: Table } = await import("cli-table3");
  const table = new Table({
    head: ["file", "verdict", "proved", "findings", "seconds"],
    colAligns: ["left", "left", "right", "right", "right"],
    style: { head: [], border: [], compact: true },
  });
  for (const { file, verdict, assertions, findings, seconds } of results) {
    const proved = assertions.filter(({ status }) => status === "proved").length;
    table.push([
      file,
      coloured(verdict),
      assertions.length > 0 ? `${proved}/${assertions.length}` : "",
      findings.length || "",
      seconds.toFixed(2),
    ]);
  }
  const notable = results.filter(
    ({ verdict, assumptions, findings, undecided, notes, spending, trace }) =>
      verdict !== "holds" ||
      spending ||
      trace ||
      findings.length + undecided.length + notes.length > 0 ||
      assumptions.some(({ status }) => status !== "proved"),
  );
  const having = (wanted: Verdict): number => results.filter(({ verdict }) => verdict === wanted).length;
  const flagged = results.filter(({ findings }) => findings.length > 0).length;
  const totals = `${results.length} files: ${having("holds")} hold, ${having("fails")} fail, ${having("undecided")} undecided; ${flagged} with findings`;
  return [...notable.map(renderResult), `${table.toString()}\n${totals}`].join("\n\n");
}
