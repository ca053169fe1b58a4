import { markdownTable as alignedTable } from "markdown-table";
import { summarise } from "../../diagnostics/diagnostic.ts";
import type { GasReport } from "../report.ts";
import { factsOf, METHOD, settingOf, SUMMARY_NOTE, TITLE } from "./prose.ts";
import { budgetTable, scenarioTables, summaryTable, type Table } from "./tables.ts";

function escape(text: string): string {
  return text.replace(/[\\`*_[\]<>|&~#$@]|:(?=\/\/)/g, "\\$&").replace(/\s+/g, " ");
}

export function markdownTable({ head, rows, foot }: Table): string {
  const lines = [head, ...rows].map((row) => row.map(escape));
  if (foot) lines.push(foot.map((cell) => `**${escape(cell)}**`));
  return alignedTable(lines, { align: head.map((_, column) => (column === 0 ? "l" : "r")) });
}

function list(items: readonly string[]): string {
  return items.map((item) => `- ${escape(item)}`).join("\n");
}

export function markdownReport(report: GasReport): string {
  const { scenarios, budget, diagnostics } = report;
  const blocks = [
    `# ${TITLE}`,
    escape(settingOf(report)),
    ...(diagnostics.length > 0 ? ["## Findings", list(diagnostics.map(summarise))] : []),
    ...(scenarios.length > 0 ? ["## Summary", markdownTable(summaryTable(scenarios)), SUMMARY_NOTE] : []),
    ...(budget.length > 0 ? [markdownTable(budgetTable(budget))] : []),
    ...scenarios.flatMap((scenario) => [
      `## ${escape(scenario.name)}`,
      list(factsOf(scenario).map((fact) => fact.join(": "))),
      ...scenarioTables(scenario).map(markdownTable),
    ]),
    "## Method",
    ...METHOD,
  ];
  return `${blocks.join("\n\n")}\n`;
}
