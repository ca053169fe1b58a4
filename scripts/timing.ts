// Times `instrument` as installed, through the task, the command and the API, and prints a Markdown table:
//   npm run timing -- [--runs 3] [--only task|command|api] [PROJECT...]
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { markdownTable } from "markdown-table";
import { PROJECTS, type TimedProject } from "./timing/projects.ts";

const root = fileURLToPath(new URL("..", import.meta.url));
const probe = import.meta.resolve("./timing/probe.js");

const COLUMNS = {
  wall: "Wall, s",
  beyondSolc: "Beyond solc, s",
  cpu: "CPU, s",
  mainThread: "Main thread, s",
  megabytes: "Peak, MB",
};
type Figures = Record<keyof typeof COLUMNS, number>;

const HARDHAT_CONFIG = `
  import { createRequire } from "node:module";
  import weft from "hardhat-weft";
  const require = createRequire(import.meta.url);
  const settings = { optimizer: { enabled: true, runs: 200 } };
  const solc = { version: require("solc/package.json").version, path: require.resolve("solc/soljson.js"), settings };
  export default { plugins: [weft], solidity: { profiles: { default: solc, production: solc } } };`;

const API_CALL = `
  import { globSync, readFileSync } from "node:fs";
  import { weave } from "hardhat-weft/api";
  const read = (path) => readFileSync(path, "utf8");
  const texts = (pattern) => Object.fromEntries(globSync(pattern).map((path) => [path, read(path)]));
  const { files, diagnostics } = await weave({
    sources: texts("contracts/*.sol"),
    specs: texts("monitors/*.dea"),
    settings: { optimizer: { enabled: true, runs: 200 } },
    resolve: (path) => read("node_modules/" + path),
  });
  if (Object.keys(files).length === 0) throw new Error(JSON.stringify(diagnostics));`;

const INTERFACES: Record<string, { args: string[]; files?: Record<string, string> }> = {
  task: {
    args: ["node_modules/hardhat/dist/src/cli.js", "instrument"],
    files: { "hardhat.config.ts": HARDHAT_CONFIG },
  },
  command: { args: [join(root, "dist/cli/main.js"), "instrument"] },
  api: { args: ["call.js"], files: { "call.js": API_CALL } },
};

function layOut(files: Readonly<Record<string, string>>): string {
  const folder = fs.mkdtempSync(join(tmpdir(), "weft-timing-"));
  for (const [path, text] of Object.entries({ "package.json": '{ "type": "module" }', ...files })) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), text);
  }
  fs.mkdirSync(join(folder, "node_modules"));
  fs.symlinkSync(root, join(folder, "node_modules/hardhat-weft"));
  for (const name of ["hardhat", "solc", "@openzeppelin"]) {
    fs.symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name));
  }
  return folder;
}

function measure(cwd: string, args: string[]): Figures {
  const { status, stderr, output } = spawnSync(process.execPath, ["--import", probe, ...args], {
    cwd,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`${args.join(" ")} failed in ${cwd}:\n${stderr}`);
  return JSON.parse(output[3]!) as Figures;
}

function* rowsOf(project: TimedProject, via: string, runs: number): Generator<string[]> {
  const { args, files } = INTERFACES[via]!;
  const folder = layOut({ ...project.files, ...files });
  const cold = (): void => fs.rmSync(join(folder, "contracts/monitored"), { recursive: true, force: true });
  const edited = (): void => fs.appendFileSync(join(folder, project.edited), "// One more line.\n");
  // The API keeps nothing between calls.
  const situations = via === "api" ? { cold } : { cold, edited, unchanged: () => {} };
  for (const [situation, prepare] of Object.entries(situations)) {
    const samples = Array.from({ length: runs }, () => {
      prepare();
      return measure(folder, args);
    });
    const medians = (Object.keys(COLUMNS) as (keyof Figures)[]).map((column) => {
      const sorted = samples.map((sample) => sample[column]).sort((one, other) => one - other);
      return sorted[runs >> 1]!.toFixed(column === "megabytes" ? 0 : 2);
    });
    yield [via, situation, ...medians];
  }
  fs.rmSync(folder, { recursive: true });
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "3" }, only: { type: "string", multiple: true } },
});
const rows = (positionals.length > 0 ? positionals : Object.keys(PROJECTS)).flatMap((name) => {
  const project = PROJECTS[name]?.();
  if (project === undefined) throw new Error(`choose projects from ${Object.keys(PROJECTS).join(", ")}`);
  return (values.only ?? Object.keys(INTERFACES))
    .flatMap((via) => [...rowsOf(project, via, Number(values.runs))])
    .map((row) => [name, ...row]);
});
console.log(markdownTable([["Project", "Through", "Run", ...Object.values(COLUMNS)], ...rows]));
