// Times the whole command, start-up included, on generated contracts: node scripts/bitml/benchmark.ts [entry] [filter]
// The entry is the command's main file, dist/cli/main.js by default.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { markdownTable } from "markdown-table";
import * as families from "../../test/bitml/support/families.ts";

const [entry = "dist/cli/main.js", filter = ""] = process.argv.slice(2);
const REPORT_USAGE = `data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))`;
const REPEATS = 3;
const REPEAT_UNDER_SECONDS = 2;

const deadlineOf = (party: number): number => 1_500_000 + 10 * party;
const chain = (parties: number, queries = ""): string => families.chain(parties, deadlineOf, queries);
const parallel = (parties: number): string => families.parallelCommitments(parties, deadlineOf);
const NESTED = "<<>> G (valid(a1) & !expired(1500000) -> <<A1>> F total(A1) >= 1)";
const RESPONSE = '(check-query "a1 revealed => <> A1 has-deposit> 0 satoshi")';

const cases: [name: string, text: () => string, ...options: string[]][] = [
  ["chain of 2 timed commitments", () => chain(2)],
  ["chain of 50", () => chain(50)],
  ["chain of 50, `--json`", () => chain(50), "--json"],
  ["chain of 50, nested formula", () => chain(50), "--formula", NESTED],
  ["chain of 50, `check-query`", () => chain(50, RESPONSE)],
  ["chain of 500", () => chain(500)],
  ["50 commitments side by side", () => parallel(50)],
  ["50 side by side, nested formula", () => parallel(50), "--formula", NESTED],
  ["500 side by side", () => parallel(500)],
  ["payment over 500 hops", () => families.hops(500)],
  ["500 milestones", () => families.milestones(500)],
  ["500 milestones, `--explain`", () => families.milestones(500), "--explain"],
  ["mutual commitment of 12", () => families.mutualCommitments(12)],
  ["custody by any 2 of 20", () => families.pairwiseCustody(20)],
  ["lottery on the sum of 6 secrets", () => families.sumLottery(6)],
  ["auction of 5 sealed bids", () => families.auction(5)],
  // Last, because its output swells this process, and a child's peak memory starts at its parent's.
  ["chain of 500, `--json`", () => chain(500), "--json"],
];

const folder = mkdtempSync(join(tmpdir(), "bitml-benchmark-"));
const path = join(folder, "contract.rkt");

function measure(options: readonly string[]): { wall: number; row: string[] } {
  const args = ["--import", REPORT_USAGE, entry, "bitml", "check", path, ...options];
  const started = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, args, {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const wall = (performance.now() - started) / 1000;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split("\n").at(-1)!);
  const verdicts = stdout.match(/^(?: {2}| +"verdict": ")(?:holds|fails|undecided)/gm) ?? [];
  const decided = verdicts.filter((verdict) => !verdict.includes("undecided")).length;
  if (decided === 0 || decided < verdicts.length) process.exitCode = 1;
  const cpu = (userCPUTime + systemCPUTime) / 1e6;
  return {
    wall,
    row: [
      `${decided} of ${verdicts.length}`,
      `${wall.toFixed(2)} s`,
      `${cpu.toFixed(2)} s`,
      `${Math.round(maxRSS / 1024)} MB`,
    ],
  };
}

const rows = cases
  .filter(([name]) => new RegExp(filter).test(name))
  .map(([name, text, ...options]) => {
    writeFileSync(path, text());
    const runs = [measure(options)];
    while (runs.length < REPEATS && runs[0].wall < REPEAT_UNDER_SECONDS) runs.push(measure(options));
    return [name, ...runs.sort((left, right) => left.wall - right.wall)[runs.length >> 1].row];
  });
rmSync(folder, { recursive: true });
console.log(markdownTable([["Contract", "Queries decided", "Wall", "CPU", "Peak memory"], ...rows]));
