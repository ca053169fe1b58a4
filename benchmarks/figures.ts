import { MODES, worseTotal, type Mode, type ScenarioReport } from "../src/gas/report.ts";
import { percent, quantity, signed, whole } from "../src/gas/print/numbers.ts";
import { MODE_TITLES, NO_FIGURE, type Table } from "../src/gas/print/tables.ts";
import type { Setting } from "./build.ts";
import { EXCHANGES, PROTOCOLS, type Case, type ExchangeCase } from "./cases.ts";
import type { Tally } from "./opcodes.ts";
import { PEERS, type PeerRow } from "./peers.ts";
import { gasIn } from "./profile.ts";

export interface Result extends Setting {
  readonly name: string;
  readonly report: ScenarioReport;
}

export interface Target {
  readonly name: string;
  readonly mode?: Mode;
  readonly what: string;
  readonly measured: string;
  readonly target: string;
  readonly isMet: boolean;
}

const REFERENCES = EXCHANGES.filter(({ variant }) => variant === "reference");
const CONTRACTS = REFERENCES.map(({ contract }) => contract);
const WITH_PADDING = 300;
const COLD_READ = 2100;

function reportOf(
  results: readonly Result[],
  { name }: Case,
  setting: Partial<Setting> = {},
): ScenarioReport | undefined {
  const { pipeline = "legacy", placement = "default" } = setting;
  return results.find((one) => one.name === name && one.pipeline === pipeline && one.placement === placement)?.report;
}

function overheadOf(report: ScenarioReport | undefined, mode: Mode): string {
  const total = report && worseTotal(report, mode);
  return total ? percent(total.percent) : NO_FIGURE;
}

/** The cases that were run, on one pipeline, with the own-slot placement beside the default. */
export function resultsTable(results: readonly Result[], cases: readonly Case[], pipeline: Setting["pipeline"]): Table {
  return {
    head: [
      `Case, ${pipeline}`,
      "Original gas",
      ...MODES.flatMap((mode) => [MODE_TITLES[mode], "own slot"]),
      "Original bytes",
      "Woven",
      "own slot",
    ],
    rows: cases.flatMap((subject) => {
      const reports = (["default", "own"] as const).map((placement) =>
        reportOf(results, subject, { pipeline, placement }),
      );
      const any = reports[0] ?? reports[1];
      if (any === undefined) return [];
      const overheads = MODES.flatMap((mode) => reports.map((report) => overheadOf(report, mode)));
      const sizes = reports.map((report) => (report ? whole(report.codeSize.woven.value) : NO_FIGURE));
      return [
        [subject.name, whole(any.rounds[0]!.total.original), ...overheads, whole(any.codeSize.original), ...sizes],
      ];
    }),
  };
}

export function peersTable(results: readonly Result[]): Table {
  const groups = Map.groupBy(PEERS, ({ variant, figure }) =>
    figure === "bytes" ? "Runtime bytes" : MODE_TITLES[figure] + (variant === "reference" ? "" : `, ${variant}`),
  );
  const ours = ({ variant, figure }: PeerRow, contract: string): string => {
    const subject = EXCHANGES.find((one) => one.variant === variant && one.contract === contract);
    const report = subject && reportOf(results, subject);
    return figure === "bytes" ? whole(report!.codeSize.woven.value) : overheadOf(report, figure);
  };
  return {
    head: ["Figure and tool", ...CONTRACTS],
    rows: [...groups].flatMap(([title, peers]) => [
      [`${title}: Weft`, ...CONTRACTS.map((contract) => ours(peers[0]!, contract))],
      ...peers.map(({ tool, figure, values }) => [
        `${title}: ${tool}`,
        ...values.map((value) =>
          value === undefined ? NO_FIGURE : figure === "bytes" ? whole(value) : percent(value),
        ),
      ]),
    ]),
  };
}

function exchangeTargets({ name, variant, targets }: ExchangeCase, report: ScenarioReport): Target[] {
  // The stateless targets are a peer's figures, which are to be beaten.
  const isStrict = variant === "stateless";
  const overheads = MODES.flatMap((mode): Target | [] => {
    const limit = targets[mode];
    if (limit === undefined) return [];
    const total = worseTotal(report, mode)!;
    const isMet = isStrict ? total.percent < limit : total.percent <= limit;
    const measured = `${total.percent.toFixed(3)}% (${signed(total.extra)} gas)`;
    return { name, mode, what: mode, measured, target: `${isStrict ? "<" : "≤"} ${quantity(limit, "%")}`, isMet };
  });
  if (targets.bytes === undefined) return overheads;
  const size = report.codeSize.woven.value;
  const [measured, target] = [whole(size), `≤ ${whole(targets.bytes)}`];
  return [...overheads, { name, what: "runtime bytes", measured, target, isMet: size <= targets.bytes }];
}

/** The exchanges have targets on the legacy pipeline, and the other protocols on both. */
export function targetsOf(results: readonly Result[]): Target[] {
  const exchanges = EXCHANGES.flatMap((subject) => {
    const report = reportOf(results, subject);
    return report ? exchangeTargets(subject, report) : [];
  });
  const protocols = PROTOCOLS.flatMap(({ name, unpadded }) => {
    const calls = results
      .filter((result) => result.name === name && result.placement === "default")
      .flatMap(({ report }) => report.rounds.flatMap((round) => round.calls))
      .sort((one, other) => other.unmonitored!.extra - one.unmonitored!.extra);
    return [...Map.groupBy(calls, ({ label }) => unpadded.includes(label))].map(([isCold, [dearest]]): Target => {
      const limit = WITH_PADDING + (isCold ? COLD_READ : 0);
      const { extra } = dearest!.unmonitored!;
      const what = `unmonitored call ${isCold ? "without" : "with"} padding`;
      const measured = `${signed(extra)} gas (${dearest!.label})`;
      return { name, mode: "unmonitored", what, measured, target: `≤ ${whole(limit)}`, isMet: extra <= limit };
    });
  });
  return [...exchanges, ...protocols];
}

export function targetsTable(targets: readonly Target[]): Table {
  return {
    head: ["Case", "Measured", "Target", "Result"],
    rows: targets.map(({ name, what, measured, target, isMet }) => [
      `${name}: ${what}`,
      measured,
      target,
      isMet ? "met" : "missed",
    ]),
  };
}

const KINDS: readonly (readonly [title: string, rows: RegExp])[] = [
  ["Cold reads", /^SLOAD, cold/],
  ["Warm reads", /^SLOAD, warm/],
  ["Writes", /^SSTORE/],
  ["Refunds", /^refunds/],
  ["Hashing", /^(?:KECCAK256|SHA3)$/],
  ["Dispatch", /^selector/],
  ["Jumps", /^JUMP/],
  ["Stack", /^(?:PUSH|DUP|SWAP|POP)$/],
  ["Other", /./],
];

/** Extra gas by kind of opcode, one row for each run. */
export function accountTable(accounts: ReadonlyMap<string, Tally>): Table {
  return {
    head: ["Run", ...KINDS.map(([title]) => title), "Total"],
    rows: [...accounts].map(([title, tally]) => {
      const byKind = Map.groupBy(tally, ([row]) => KINDS.find(([, rows]) => rows.test(row)));
      return [title, ...[...KINDS.map((kind) => new Map(byKind.get(kind))), tally].map((part) => signed(gasIn(part)))];
    }),
  };
}
