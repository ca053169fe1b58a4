import { z } from "zod";
import { error, InputError, warning, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Source } from "../diagnostics/source.ts";
import { quantity } from "./print/numbers.ts";
import { MODES, REPORT_FORMAT, worseTotal, worstCall, type BudgetCheck, type ScenarioReport } from "./report.ts";
import type { Budget } from "./scenario.ts";

type Figure = Pick<BudgetCheck, "what" | "unit" | "actual">;

const extra = z.object({ extra: z.number() });
const savedScenario = z.object({
  name: z.string(),
  rounds: z.array(
    z.object({ round: z.string(), total: z.object({ unmonitored: extra.optional(), monitored: extra }) }),
  ),
  deployment: z.object({ woven: extra }),
  codeSize: z.object({ woven: extra }),
});
const savedReport = z.object({ formatVersion: z.literal(REPORT_FORMAT), scenarios: z.array(savedScenario) });
type SavedScenario = z.infer<typeof savedScenario>;

/** A saved report. */
export interface Baseline {
  readonly file: string;
  readonly scenarios: readonly SavedScenario[];
  /** By how many percent a figure may exceed the saved one. */
  readonly tolerance: number;
}

export function parseBaseline({ path: file, text }: Source, tolerance: number): Baseline {
  const refuse = (problem: string): never => {
    const hint = "a baseline is a copy of gas-overhead.json";
    throw new InputError(error("baseline", `this is not a gas report: ${problem}`, { file }, hint));
  };
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (cause) {
    refuse((cause as Error).message);
  }
  const parsed = savedReport.safeParse(data);
  if (parsed.success) return { file, scenarios: parsed.data.scenarios, tolerance };
  const { path, message } = parsed.error.issues[0]!;
  return refuse(`${path.join(".")}: ${message}`);
}

function check({ name }: ScenarioReport, figure: Figure, limit: number, file: string): BudgetCheck {
  return { scenario: name, ...figure, limit, file, exceeded: figure.actual > limit };
}

export function checkBudget(report: ScenarioReport, budget: Budget): BudgetCheck[] {
  const { file, codeSize } = report;
  const limits = MODES.flatMap((mode): [Figure, number | undefined][] => {
    if (budget[mode] === undefined) return [];
    const [total, call] = [worseTotal(report, mode), worstCall(report, mode)];
    if (total === undefined || call === undefined) {
      const message = `the budget limits the ${mode} run, and this scenario has none`;
      throw new InputError(error("scenario", message, { file }, `remove budget.${mode}`));
    }
    return [
      [{ what: `${mode} overhead`, unit: "%", actual: total.percent }, budget[mode].percent],
      [{ what: `${mode} overhead of ${call.label}`, unit: "gas", actual: call.extra }, budget[mode].gasPerCall],
    ];
  });
  limits.push([{ what: "code size", unit: "bytes", actual: codeSize.woven.value }, budget.codeSize]);
  return limits.flatMap(([figure, limit]) => (limit === undefined ? [] : check(report, figure, limit, file)));
}

/** Extra gas rather than totals or percentages, which would also move with the original contract. */
function figuresOf({ rounds, deployment, codeSize }: SavedScenario | ScenarioReport): Figure[] {
  return [
    ...rounds.flatMap(({ round, total }) =>
      MODES.flatMap((mode): Figure | [] =>
        total[mode]
          ? { what: `${mode} overhead of the ${round} transaction`, unit: "gas", actual: total[mode].extra }
          : [],
      ),
    ),
    { what: "deployment overhead", unit: "gas", actual: deployment.woven.extra },
    { what: "added code", unit: "bytes", actual: codeSize.woven.extra },
  ];
}

/** Refuses a baseline that has none of the scenarios, as it could never fail. */
export function uncoveredBy({ file, scenarios }: Baseline, names: readonly string[]): Diagnostic[] {
  const hint = "save a new report";
  const missing = names.filter((name) => !scenarios.some((saved) => saved.name === name));
  if (missing.length === names.length) {
    throw new InputError(error("baseline", "the saved report has none of these scenarios", { file }, hint));
  }
  return missing.map((name) => warning("not-in-baseline", `the saved report has no scenario ${name}`, { file }, hint));
}

export function checkBaseline(report: ScenarioReport, { file, scenarios, tolerance }: Baseline): BudgetCheck[] {
  const saved = scenarios.filter(({ name }) => name === report.name).flatMap(figuresOf);
  return figuresOf(report).flatMap((figure) => {
    const before = saved.find(({ what }) => what === figure.what)?.actual;
    if (before === undefined) return [];
    return check(report, figure, Math.floor(before + (Math.abs(before) * tolerance) / 100), file);
  });
}

export function overruns(checks: readonly BudgetCheck[]): Diagnostic[] {
  return checks
    .filter(({ exceeded }) => exceeded)
    .map(({ scenario, what, unit, actual, limit, file }) => {
      const message = `${scenario}: the ${what} is ${quantity(actual, unit)}, and the limit is ${quantity(limit, unit)}`;
      return error("over-budget", message, { file });
    });
}
