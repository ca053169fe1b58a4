import { resolve } from "node:path";
import { statusOf, type Invocation, type OptionValues, type Outcome } from "../io/command.ts";
import { readSource } from "../io/read-source.ts";
import { writeOutput } from "../io/write-output.ts";
import { error, hasErrors, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { projectPath } from "../project/disk.ts";
import { htmlReport } from "./print/html.ts";
import { markdownReport } from "./print/markdown.ts";
import { terminalReport } from "./print/terminal.ts";
import { checkBaseline, checkBudget, overruns, parseBaseline, uncoveredBy, type Baseline } from "./budget.ts";
import { Chain, type Provider } from "./chain.ts";
import { loadScenarios } from "./load-scenarios.ts";
import { measure, type Build } from "./measure.ts";
import { REPORT_FORMAT, type BudgetCheck, type GasReport, type ScenarioReport } from "./report.ts";

export interface Network {
  readonly description: string;
  readonly provider: Provider;
  readonly close: () => Promise<void>;
}

/** What measuring needs from a build tool. */
export interface GasProject {
  /** Absolute. */
  readonly root: string;
  readonly profile: string;
  /** Refuses a live network. */
  readonly connect: () => Promise<Network>;
  /** Weaves what is stale, and compiles. */
  readonly build: (progress: Invocation["progress"]) => Promise<Build & { readonly warnings: readonly Diagnostic[] }>;
}

const MOST_BASELINE_BYTES = 2 ** 26;

const FORMATS: Readonly<Record<string, (report: GasReport) => string | Promise<string>>> = {
  html: htmlReport,
  md: markdownReport,
  json: (report) => `${JSON.stringify(report, undefined, 2)}\n`,
};

function readBaseline({ baseline, tolerance }: OptionValues, ownReport: string): Baseline | undefined {
  const refuse = (message: string, hint?: string): never => {
    throw new InputError(error("bad-option", message, undefined, hint));
  };
  if (typeof baseline !== "string") return tolerance === undefined ? undefined : refuse("--tolerance needs --baseline");
  const margin = typeof tolerance === "string" ? tolerance : "0";
  if (!/^\d+(?:\.\d+)?%?$/.test(margin)) refuse(`--tolerance takes a percentage, not ${margin}`);
  if (resolve(baseline) === ownReport) {
    refuse("this run would overwrite its own baseline", "copy the report to a file that you commit, and name that");
  }
  return parseBaseline(readSource(baseline, MOST_BASELINE_BYTES), Number.parseFloat(margin));
}

export async function run(
  { operands, options, progress }: Invocation,
  openProject: () => Promise<GasProject>,
): Promise<Outcome> {
  const project = await openProject();
  const { root, profile } = project;
  const folder = typeof options.reports === "string" ? resolve(options.reports) : resolve(root, "reports");
  const reportPath = (extension: string): string => resolve(folder, `gas-overhead.${extension}`);
  const baseline = readBaseline(options, reportPath("json"));
  const scenarios: ScenarioReport[] = [];
  const budget: BudgetCheck[] = [];
  const diagnostics: Diagnostic[] = [];

  const network = await project.connect();
  try {
    const paths = operands.length > 0 ? operands.map((path) => resolve(path)) : [resolve(root, "scenarios")];
    const all = await loadScenarios(root, paths);
    if (baseline)
      diagnostics.push(
        ...uncoveredBy(
          baseline,
          all.map(({ name }) => name),
        ),
      );
    const build = await project.build(progress);
    diagnostics.push(...build.warnings);
    const chain = await Chain.open(network.provider);
    for (const loaded of all) {
      progress(`Playing ${loaded.name}`);
      const { report, diagnostics: found } = await measure(loaded, build, chain);
      diagnostics.push(...found);
      if (report === undefined) continue;
      scenarios.push(report);
      budget.push(
        ...checkBudget(report, loaded.scenario.budget ?? {}),
        ...(baseline ? checkBaseline(report, baseline) : []),
      );
    }
  } finally {
    await network.close();
  }

  diagnostics.push(...overruns(budget));
  const report: GasReport = {
    formatVersion: REPORT_FORMAT,
    network: network.description,
    profile,
    scenarios,
    budget,
    diagnostics,
  };
  progress("Writing the reports");
  const written: string[] = [];
  for (const [extension, render] of Object.entries(FORMATS)) {
    const shown = projectPath(process.cwd(), reportPath(extension));
    writeOutput(shown, await render(report));
    written.push(shown);
  }
  return {
    status: statusOf([hasErrors(diagnostics) ? "fails" : "holds"], false),
    diagnostics,
    json: report,
    text: `${terminalReport(report)}\nWrote ${written.join(", ")}`.trimStart(),
  };
}
