import { styleText } from "node:util";
import CliTable from "cli-table3";
import type { GasReport } from "../report.ts";
import { settingOf, SUMMARY_NOTE } from "./prose.ts";
import { scenarioTables, summaryTable, type Table } from "./tables.ts";

const bold = (text: string): string => styleText("bold", text);

export function terminalTable({ head, rows, foot }: Table): string {
  const table = new CliTable({
    head: head.map(bold),
    colAligns: head.map((_, column) => (column === 0 ? "left" : "right")),
    style: { head: [], border: [], compact: true },
  });
  table.push(...rows.map((row) => [...row]), ...(foot ? [foot.map(bold)] : []));
  return table.toString();
}

export function terminalReport(report: GasReport): string {
  const { scenarios, budget } = report;
  if (scenarios.length === 0) return "";
  const met = budget.filter(({ exceeded }) => !exceeded).length;
  return [
    ...scenarios.flatMap((scenario) => [
      `${bold(scenario.name)}: ${scenario.contract} and ${scenario.wovenName} behaved alike on all ${scenario.compared} steps`,
      ...scenarioTables(scenario).map(terminalTable),
      "",
    ]),
    terminalTable(summaryTable(scenarios)),
    SUMMARY_NOTE,
    settingOf(report) + (budget.length > 0 ? ` Budget: ${met} of ${budget.length} limits met.` : ""),
  ].join("\n");
}
