// Checks the public BitML examples against their table of verdicts: node scripts/bitml/corpus.ts <folder>
// The folder holds bitml-compiler/, bitml2mcmas/ and verdicts.tsv. Exits with 1 on any mismatch.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { checkBitml, InputError, type CheckOptions } from "../../src/bitml/index.ts";
import { chain, mutualCommitments } from "../../test/bitml/support/families.ts";

const folder = process.argv[2];
if (folder === undefined) {
  console.error("usage: node scripts/bitml/corpus.ts <folder>");
  process.exit(2);
}

const PAPER: CheckOptions = { knowledge: "mutual", stipulation: "eventual" };
const TIME_ZERO: CheckOptions = { knowledge: "mutual", stipulation: "immediate" };
const PERFECT: CheckOptions = { knowledge: "perfect", stipulation: "optional" };
const UNIFORM: CheckOptions = { knowledge: "mutual", stipulation: "optional" };
const STRESS_TEST = "bitml-compiler/gambling/4p-lottery-nonstandard.rkt";

function complain(message: string): void {
  console.error(`MISMATCH ${message}`);
  process.exitCode = 1;
}

function timed(title: string, work: () => string): void {
  const [wall, cpu] = [performance.now(), process.cpuUsage()];
  const outcome = work();
  const { user, system } = process.cpuUsage(cpu);
  const times = `${((performance.now() - wall) / 1000).toFixed(2)} s, ${((user + system) / 1e6).toFixed(2)} s CPU`;
  console.log(`${title}: ${outcome} (${times})`);
}

/** Some rows describe a contract instead of naming a file. */
function textOf(file: string): string {
  const chained = /(\d+)-party chain.*\(i\+1\)\*(\d+)/.exec(file);
  if (chained) return chain(Number(chained[1]), (party) => (party + 1) * Number(chained[2]));
  const mutual = /mutual-tc pattern with (\d+) parties/.exec(file);
  return mutual ? mutualCommitments(Number(mutual[1]), "(check-liquid)") : readFileSync(join(folder, file), "utf8");
}

const rows = readFileSync(join(folder, "verdicts.tsv"), "utf8")
  .trim()
  .split(/\r?\n/)
  .slice(1)
  .map((line) => {
    const [file, query, expected, source] = line.split("\t");
    return { file, query, expected: expected === "true", source };
  });
type Row = (typeof rows)[number];

/** The semantics that the row's verdict is for. */
function semanticsOf({ source }: Row): CheckOptions {
  if (source.includes("(perfect information, optional")) return PERFECT;
  return /optional stipulation|MCMAS/.test(source) ? UNIFORM : PAPER;
}

/** What the row's notes say about other semantics. */
function sideClaimsOf(row: Row): [CheckOptions, boolean][] {
  const { source, expected } = row;
  const claims: [boolean, CheckOptions, boolean][] = [
    [source.includes("opposite under paper semantics"), PAPER, !expected],
    [source.includes("opposite under time-0 semantics"), TIME_ZERO, !expected],
    [source.includes("true with stipulation at time 0"), TIME_ZERO, true],
    [/needs perfect information|true under perfect information/.test(source), { ...PAPER, knowledge: "perfect" }, true],
    ...[TIME_ZERO, PERFECT, UNIFORM].map((each): [boolean, CheckOptions, boolean] => [
      source.includes("every reading"),
      each,
      expected,
    ]),
  ];
  return claims.filter(([made]) => made).map(([, options, verdict]) => [options, verdict]);
}

function checkFormulas(claims: readonly { row: Row; options: CheckOptions; expected: boolean }[]): string {
  let agreed = 0;
  for (const batch of Map.groupBy(claims, ({ row, options }) => `${row.file} ${JSON.stringify(options)}`).values()) {
    const [{ row, options }] = batch;
    const formulas = batch.map((claim) => claim.row.query);
    const { results } = checkBitml({ path: row.file, text: textOf(row.file) }, { ...options, formulas });
    for (const [index, { query, verdict, detail }] of results.entries()) {
      if (verdict === (batch[index].expected ? "holds" : "fails")) agreed++;
      else complain(`${row.file} ${JSON.stringify(options)} ${query}: ${verdict} ${detail ?? ""}`);
    }
  }
  return `${agreed} of ${claims.length} agree`;
}

function checkFileQueries(all: readonly Row[]): string {
  let agreed = 0;
  for (const [file, batch] of Map.groupBy(all, (row) => row.file)) {
    const written = textOf(file);
    const text = batch[0].source.includes("commented out") ? written.replace(/\)\s*$/, "\n(check-liquid))") : written;
    const { results } = checkBitml({ path: file, text });
    for (const { query, expected } of batch) {
      const result = results.find((each) => [each.query, `contract ${each.contract}: ${each.query}`].includes(query));
      if (result?.verdict === (expected ? "holds" : "fails")) agreed++;
      else complain(`${file} ${query}: ${result?.verdict ?? "no such query"} ${result?.detail ?? ""}`);
    }
  }
  return `${agreed} of ${all.length} agree`;
}

function summarise(files: readonly string[]): string {
  let answers = 0;
  for (const file of files) {
    const invalid = file.includes("/invalid/");
    try {
      const { results } = checkBitml({ path: file, text: textOf(file) }, { summary: true });
      if (invalid) complain(`${file}: accepted`);
      for (const { query, verdict, detail } of results)
        if (verdict === "undecided") complain(`${file} ${query}: ${detail}`);
      answers += results.length;
    } catch (cause) {
      if (!(cause instanceof InputError)) throw cause;
      if (!invalid) complain(cause.message);
    }
  }
  return `${files.length} files, ${answers} answers`;
}

const fileQueries = rows.filter(({ query }) => query.includes("(check"));
const foreign = rows.filter(({ query }) => query.includes("node_"));
const formulas = rows.filter((row) => !fileQueries.includes(row) && !foreign.includes(row));
const named = formulas.map((row) => ({ row, options: semanticsOf(row), expected: row.expected }));
const implied = formulas.flatMap((row) => sideClaimsOf(row).map(([options, expected]) => ({ row, options, expected })));
const filesUnder = (name: string): string[] => globSync(`${name}/**/*.rkt`, { cwd: folder }).sort();

timed("bitml2mcmas verdicts", () => checkFormulas(named.filter(({ row }) => row.file.startsWith("bitml2mcmas"))));
timed("bitml-compiler liquidity and payouts", () =>
  summarise(filesUnder("bitml-compiler").filter((file) => file !== STRESS_TEST)),
);
timed("four-player lottery", () => summarise([STRESS_TEST]));
timed("bitml2mcmas liquidity and payouts", () => summarise(filesUnder("bitml2mcmas")));
timed("generated chains", () => checkFormulas(named.filter(({ row }) => !row.file.startsWith("bitml2mcmas"))));
timed("verdicts under other semantics", () => checkFormulas(implied));
timed("toolchain queries", () => checkFileQueries(fileQueries));
console.log(`${foreign.length} rows use atoms about bitml2mcmas's own node numbers, and are left out`);
