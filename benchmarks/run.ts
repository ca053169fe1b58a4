import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, Option } from "commander";
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import { format, resolveConfig } from "prettier";
import { writeOutput } from "../src/io/write-output.ts";
import { InputError } from "../src/diagnostics/diagnostic.ts";
import { renderDiagnostic } from "../src/diagnostics/render.ts";
import { suggest } from "../src/diagnostics/suggest.ts";
import { Chain } from "../src/gas/chain.ts";
import { loadScenarios } from "../src/gas/load-scenarios.ts";
import { measure } from "../src/gas/measure.ts";
import { MODES, worseTotal, type Mode } from "../src/gas/report.ts";
import { markdownTable } from "../src/gas/print/markdown.ts";
import { scenarioTables, type Table } from "../src/gas/print/tables.ts";
import { terminalTable } from "../src/gas/print/terminal.ts";
import { buildCase, PIPELINES, PLACEMENTS, ROOT, type Setting } from "./build.ts";
import { EXCHANGES, PROTOCOLS, type Case } from "./cases.ts";
import { accountTable, peersTable, resultsTable, targetsOf, targetsTable, type Result } from "./figures.ts";
import type { Tally } from "./opcodes.ts";
import { profile, profileTable, totalOf } from "./profile.ts";

const CASES = [...EXCHANGES, ...PROTOCOLS];
const DOCS = join(ROOT, "docs/gas.md");

const program: Command = new Command("npm run benchmark --")
  .description("Measures every case and rewrites the tables in docs/gas.md. With a filter, it only prints.")
  .argument("[cases...]", `names, or the groups exchanges and protocols: ${CASES.map(({ name }) => name).join(", ")}`)
  .addOption(new Option("--pipeline <name>", "only this pipeline").choices(Object.keys(PIPELINES)))
  .addOption(new Option("--placement <name>", "only this placement").choices(Object.keys(PLACEMENTS)))
  .option("--calls", "print the gas of each call")
  .addOption(new Option("--profile <mode>", "print woven minus original gas, by opcode and call").choices(MODES))
  .option("--save <folder>", "write the woven sources there")
  .parse();
const options = program.opts<Partial<Setting> & { calls?: boolean; profile?: Mode; save?: string }>();
const isFiltered = program.args.length > 0 || options.pipeline !== undefined || options.placement !== undefined;

const groups = new Map<string, readonly Case[]>([
  ["exchanges", EXCHANGES],
  ["protocols", PROTOCOLS],
  ...CASES.map((subject) => [subject.name, [subject]] as const),
]);
const named = program.args.flatMap(
  (name) => groups.get(name) ?? program.error(`no case ${name}: ${suggest(name, groups.keys())}`),
);
const pipelines = options.pipeline ? [options.pipeline] : (Object.keys(PIPELINES) as Setting["pipeline"][]);
const placements = options.placement ? [options.placement] : (Object.keys(PLACEMENTS) as Setting["placement"][]);

const hre = await createHardhatRuntimeEnvironment({
  networks: { default: { type: "edr-simulated", hardfork: "osaka", initialDate: "2026-01-01" } },
});
const { provider } = await hre.network.create();
const results: Result[] = [];
const accounts = new Map<string, Tally>();

async function runCase(subject: Case, setting: Setting): Promise<void> {
  const { name } = subject;
  const title = [name, setting.pipeline, setting.placement].join(" ");
  console.error(title);
  const [loaded] = await loadScenarios(ROOT, [join(ROOT, subject.scenario)]);
  const build = await buildCase(subject, setting);
  if (options.save) {
    for (const { path, text } of build.files) writeOutput(join(options.save, title.replaceAll(" ", "-"), path), text);
  }
  const { report, diagnostics } = await measure(loaded!, build, await Chain.open(provider));
  if (report === undefined || diagnostics.length > 0) throw new InputError(diagnostics);
  const result = { name, ...setting, report };
  results.push(result);
  if (options.calls) console.log([...report.placement, ...scenarioTables(report).map(terminalTable)].join("\n"));

  const missed = targetsOf([result]).filter(({ isMet }) => !isMet);
  for (const mode of MODES) {
    const worse = report.rounds.find(({ total }) => total[mode] && total[mode] === worseTotal(report, mode));
    const isMissed = missed.some((target) => target.mode === mode);
    if (worse === undefined || !(isMissed || mode === options.profile)) continue;
    const calls = await profile(loaded!, build, provider, mode, worse.round);
    if (isMissed) accounts.set(`${name}, ${mode}, ${setting.pipeline}`, totalOf(calls));
    if (mode === options.profile)
      console.log(`The ${worse.round} transaction, ${mode}\n${terminalTable(profileTable(calls))}`);
  }
}

for (const subject of named.length > 0 ? named : CASES) {
  for (const setting of pipelines.flatMap((pipeline) => placements.map((placement) => ({ pipeline, placement })))) {
    await runCase(subject, setting).catch((cause: unknown) => {
      if (!(cause instanceof InputError)) throw cause;
      console.error(cause.diagnostics.map(renderDiagnostic).join("\n\n"));
      process.exitCode = 1;
    });
  }
}

const sections: Record<string, Table[]> = {
  exchanges: pipelines.map((pipeline) => resultsTable(results, EXCHANGES, pipeline)),
  protocols: pipelines.map((pipeline) => resultsTable(results, PROTOCOLS, pipeline)),
  targets: [targetsTable(targetsOf(results)), accountTable(accounts)],
};
const filled = (tables: readonly Table[]): Table[] => tables.filter(({ rows }) => rows.length > 0);
console.log(filled(Object.values(sections).flat()).map(terminalTable).join("\n"));

if (!isFiltered && !process.exitCode) {
  sections.peers = [peersTable(results)];
  const text = readFileSync(DOCS, "utf8").replace(
    /(<!-- benchmark: (\w+) -->)[^]*?(<!-- end -->)/g,
    (_, start: string, name: string, end: string) =>
      [start, ...filled(sections[name]!).map(markdownTable), end].join("\n\n"),
  );
  writeOutput(DOCS, await format(text, { ...(await resolveConfig(DOCS)), filepath: DOCS }));
  console.log("Wrote docs/gas.md");
}
