import { stripVTControlCharacters, styleText } from "node:util";
import { codeFrameColumns } from "@babel/code-frame";
import { summarise, type Diagnostic } from "./diagnostic.ts";

/** Characters shown on each side of the fault, so that a minified line does not flood the terminal. */
const EXCERPT_REACH = 100;

function excerpt(text: string, line: number, column: number, length: number): string {
  const from = Math.max(0, column - 1 - EXCERPT_REACH);
  const shown = text.slice(from, column + EXCERPT_REACH);
  const start = column - from;
  const end = Math.min(start + length, shown.length + 1);
  return codeFrameColumns(
    "\n".repeat(line - 1) + shown,
    { start: { line, column: start }, end: { line, column: end } },
    { linesAbove: 0, linesBelow: 0 },
  );
}

export function renderDiagnostic(diagnostic: Diagnostic): string {
  const { severity, line, column = 1, length = 1, lineText, hint } = diagnostic;
  const heading = stripVTControlCharacters(summarise(diagnostic));
  const lines = [styleText(severity === "error" ? "red" : "yellow", heading, { stream: process.stderr })];
  if (line !== undefined && lineText !== undefined) {
    lines.push(stripVTControlCharacters(excerpt(lineText, line, column, length)));
  }
  if (hint !== undefined) lines.push(`  hint: ${stripVTControlCharacters(hint)}`);
  return lines.join("\n");
}
