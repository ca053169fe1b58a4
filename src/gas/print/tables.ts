import { MODES, worseTotal, type BudgetCheck, type CallReport, type Gas, type Mode } from "../report.ts";
import type { RoundReport, ScenarioReport } from "../report.ts";
import { percent, quantity, signed, whole } from "./numbers.ts";

/** Plain text, for each format to draw its own way. The first column names a row, and the others hold figures. */
export interface Table {
  readonly head: readonly string[];
  readonly rows: readonly (readonly string[])[];
  readonly foot?: readonly string[];
}

export const MODE_TITLES: Readonly<Record<Mode, string>> = { unmonitored: "Unmonitored", monitored: "Monitored" };
export const ROUND_TITLES = { first: "First transaction", repeat: "Repeat transaction" } as const;
export const NO_FIGURE = "n/a";

export function modesOf({ total }: RoundReport): Mode[] {
  return MODES.filter((mode) => total[mode] !== undefined);
}

export function callTitle({ label, reverted }: CallReport): string {
  return reverted ? `${label} (reverts)` : label;
}

export function roundTable(round: RoundReport): Table {
  const modes = modesOf(round);
  const cells = (gas: Gas): string[] => [
    whole(gas.original),
    ...modes.map((mode) => gas[mode]!).flatMap((one) => [whole(one.value), signed(one.extra), percent(one.percent)]),
  ];
  return {
    head: [ROUND_TITLES[round.round], "Original", ...modes.flatMap((mode) => [MODE_TITLES[mode], "Extra", "%"])],
    rows: round.calls.map((call) => [callTitle(call), ...cells(call)]),
    foot: ["Total", ...cells(round.total)],
  };
}

export function deploymentTable({ deployment, codeSize }: ScenarioReport): Table {
  const costs = [["Gas", deployment] as const, ["Code size, bytes", codeSize] as const];
  return {
    head: ["Deployment", "Original", "Woven", "Extra", "%"],
    rows: costs.map(([title, { original, woven }]) => [
      title,
      whole(original),
      whole(woven.value),
      signed(woven.extra),
      percent(woven.percent),
    ]),
  };
}

export function scenarioTables(report: ScenarioReport): Table[] {
  return [...report.rounds.map(roundTable), deploymentTable(report)];
}

export function summaryTable(scenarios: readonly ScenarioReport[]): Table {
  return {
    head: ["Scenario", "Original gas", ...MODES.map((mode) => MODE_TITLES[mode]), "Woven bytes"],
    rows: scenarios.map((report) => [
      report.name,
      whole(report.rounds[0]!.total.original),
      ...MODES.map((mode) => worseTotal(report, mode)).map((total) => (total ? percent(total.percent) : NO_FIGURE)),
      whole(report.codeSize.woven.value),
    ]),
  };
}

export function budgetTable(checks: readonly BudgetCheck[]): Table {
  return {
    head: ["Budget", "Measured", "Limit", "Result"],
    rows: checks.map(({ scenario, what, unit, actual, limit, exceeded }) => [
      `${scenario}: ${what}`,
      quantity(actual, unit),
      quantity(limit, unit),
      exceeded ? "exceeded" : "met",
    ]),
  };
}
