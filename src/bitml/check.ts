import type { Verdict } from "../io/command.ts";
import { warning, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Source } from "../diagnostics/source.ts";
import type { Answer } from "./answer.ts";
import { Budget, LimitReached } from "./budget.ts";
import type { Evidence } from "./evidence/evidence.ts";
import { drawContract } from "./evidence/picture.ts";
import { ReplayFailure } from "./evidence/referee.ts";
import { depositNamesOf, lineOf } from "./evidence/words.ts";
import { decide, type Wanted } from "./game/decide.ts";
import { REDUCTIONS, type Reduction, type Setting } from "./game/setting.ts";
import type { Question } from "./logic/formula.ts";
import { liquid } from "./logic/named.ts";
import { parseQuestion } from "./logic/parse-atl.ts";
import { formatBitcoin, type Satoshi } from "./model/amount.ts";
import { bit } from "./model/bits.ts";
import type { Contract } from "./model/contract.ts";
import type { Knowledge, Stipulation } from "./model/play.ts";
import { loadBitml, type LoadedContract } from "./syntax/load.ts";
import { decideFileQuery } from "./toolchain/decide.ts";

export interface CheckOptions extends Wanted {
  /** ATL* formulas and named queries. Without any, the file's own queries are answered, or else `summary` is. */
  readonly formulas?: readonly string[];
  /** Asks for each participant's liquidity and guaranteed payout, after the formulas. */
  readonly summary?: boolean;
  /** `mutual` by default. Like `stipulation`, it has no bearing on the file's own queries. */
  readonly knowledge?: Knowledge;
  /** `immediate` by default. */
  readonly stipulation?: Stipulation;
  /** Seconds for each query. */
  readonly timeLimit?: number;
  /** Megabytes for each query. */
  readonly memoryLimit?: number;
  /** Adds `dot` to each result. */
  readonly pictures?: boolean;
  /** For testing the checker: no verdict depends on this. */
  readonly withoutReductions?: readonly Reduction[];
  readonly onQuery?: (query: string) => void;
}

export interface Result {
  readonly file: string;
  /** Which contract of the file, from 1. */
  readonly contract: number;
  /** Of the query if it is in the file, or else of the contract. */
  readonly line: number;
  readonly query: string;
  readonly verdict: Verdict;
  /** For `payout(A)`: the most that she is sure to end with, in satoshi. */
  readonly payout?: Satoshi;
  /** For an undecided query: the verdict within the bound that `detail` names. */
  readonly bounded?: Exclude<Verdict, "undecided">;
  readonly detail?: string;
  readonly evidence?: Evidence;
  /** The contract with the play marked, in Graphviz's DOT language. */
  readonly dot?: string;
}

export interface Report {
  /** By contract, and then in the order of the queries. */
  readonly results: readonly Result[];
  readonly warnings: readonly Diagnostic[];
}

export const DEFAULT_TIME_LIMIT = 60;
export const DEFAULT_MEMORY_LIMIT = 2048;

interface Task {
  readonly query: string;
  readonly line: number;
  readonly solve: (setting: Setting) => Answer;
}

function summaryOf(contract: Contract): [string, Question][] {
  return contract.participants.flatMap((name, participant): [string, Question][] => {
    const coalition = bit(participant);
    const text = `liquid(${name})`;
    return [
      [text, { kind: "formula", formula: liquid(contract, coalition, undefined, text) }],
      [`payout(${name})`, { kind: "payout", participant, coalition }],
    ];
  });
}

function usesOwnQueries({ queries }: LoadedContract, { formulas = [], summary = false }: CheckOptions): boolean {
  return formulas.length === 0 && !summary && queries.length > 0;
}

function caveatsOf(loaded: LoadedContract, options: CheckOptions): Diagnostic[] {
  const { contract } = loaded;
  if (contract.root.deposits === 0n || usesOwnQueries(loaded, options)) return [];
  const message = `the verdicts assume that nobody spends ${depositNamesOf(contract, contract.root.deposits)} elsewhere`;
  const hint = "(check-liquid) and (check ...) in the file also try runs in which a volatile deposit is spent";
  return [warning("volatile-deposit", message, contract.span, hint)];
}

function tasksOf(loaded: LoadedContract, options: CheckOptions): Task[] {
  const { contract, queries } = loaded;
  const { formulas = [], summary = false } = options;
  if (usesOwnQueries(loaded, options)) {
    return queries.map((query) => ({
      query: query.text,
      line: lineOf(query.span),
      solve: (setting) => decideFileQuery(setting, query),
    }));
  }
  const asked = formulas.map((text): [string, Question] => [text, parseQuestion(text, contract, "formula")]);
  return [...asked, ...(summary || asked.length === 0 ? summaryOf(contract) : [])].map(([query, question]) => ({
    query,
    line: lineOf(contract.span),
    solve: (setting) => decide(setting, question, options),
  }));
}

/** Why a search gave no answer, if the exception is one that must not crash the caller. */
function excuseFor(cause: unknown): string {
  if (cause instanceof LimitReached) return cause.message;
  // A full stack or a full table.
  if (cause instanceof RangeError) return `the game is too large (${cause.message})`;
  if (cause instanceof ReplayFailure) return `the evidence failed its replay, which is a bug in Weft: ${cause.message}`;
  throw cause;
}

function run(task: Task, contract: Contract, options: CheckOptions): Omit<Result, "file" | "contract"> {
  const { knowledge = "mutual", stipulation = "immediate", withoutReductions = [] } = options;
  const budget = new Budget(options.timeLimit ?? DEFAULT_TIME_LIMIT, options.memoryLimit ?? DEFAULT_MEMORY_LIMIT);
  const reductions = new Set(REDUCTIONS.filter((reduction) => !withoutReductions.includes(reduction)));
  const { query, line } = task;
  options.onQuery?.(query);
  let answer: Answer;
  try {
    answer = task.solve({ contract, knowledge, stipulation, reductions, budget });
  } catch (cause) {
    return { line, query, verdict: "undecided", detail: excuseFor(cause) };
  }
  const { holds, bound, referee, frozen, evidence, ...found } = answer;
  const verdict = holds ? "holds" : "fails";
  if (bound !== undefined) return { line, query, verdict: "undecided", bounded: verdict, detail: bound };
  const outcome = found.payout === undefined ? verdict : `is ${formatBitcoin(found.payout)}`;
  return {
    line,
    query,
    verdict,
    ...found,
    ...(evidence && !(holds && options.brief) && { evidence }),
    ...(options.pictures && {
      dot: drawContract(contract, `${query} ${outcome}. ${evidence?.summary ?? ""}`, referee, frozen),
    }),
  };
}

/** Checks every contract in a `#lang bitml` text. Throws an `InputError` if the text or a formula is wrong. */
export function checkBitml(source: Source, options: CheckOptions = {}): Report {
  const { contracts, warnings } = loadBitml(source);
  // All formulas are read before any is decided, so that a typing mistake shows at once.
  const tasks = contracts.map((loaded) => tasksOf(loaded, options));
  const results = contracts.flatMap(({ contract }, index) =>
    tasks[index]!.map((task) => ({ file: source.path, contract: index + 1, ...run(task, contract, options) })),
  );
  return { results, warnings: [...warnings, ...contracts.flatMap((loaded) => caveatsOf(loaded, options))] };
}
