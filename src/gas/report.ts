import type { AutomatonDescription } from "../automaton/description.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Move } from "../pictures/drawing.ts";
import type { Round } from "./step.ts";

export const REPORT_FORMAT = 1;

/** How far into a transaction its path is traced. Each call costs a view call for every candidate key. */
export const MOST_FOLLOWED_CALLS = 50;

/** The two ways to run the woven contract. */
export const MODES = ["unmonitored", "monitored"] as const;
export type Mode = (typeof MODES)[number];

/** A figure of the woven contract, and by how much it exceeds the original's. */
export interface Overhead {
  readonly value: number;
  readonly extra: number;
  readonly percent: number;
}

/** There is no unmonitored figure where the scenario has no choice to make. */
export interface Gas {
  readonly original: number;
  readonly unmonitored?: Overhead;
  readonly monitored: Overhead;
}

export interface CallReport extends Gas {
  readonly label: string;
  readonly reverted: boolean;
}

export interface RoundReport {
  readonly round: Round;
  readonly calls: readonly CallReport[];
  readonly total: Gas;
}

export interface AutomatonReport extends AutomatonDescription {
  /** Those of the first monitored transaction. */
  readonly moves: readonly Move[];
}

export interface ScenarioReport {
  readonly name: string;
  readonly file: string;
  readonly contract: string;
  readonly source: string;
  readonly wovenName: string;
  readonly output: string;
  readonly compiler: string;
  /** The added entry points that each mode called. */
  readonly entryPoints: Readonly<Record<Mode, readonly string[]>>;
  /** How many calls, reads and deployments behaved alike. */
  readonly compared: number;
  readonly rounds: readonly RoundReport[];
  readonly deployment: { readonly original: number; readonly woven: Overhead };
  readonly codeSize: { readonly original: number; readonly woven: Overhead };
  readonly automata: readonly AutomatonReport[];
  /** Where the monitors keep their state. */
  readonly placement: readonly string[];
}

/** A figure held against the scenario's budget or a saved report. */
export interface BudgetCheck {
  readonly scenario: string;
  readonly what: string;
  readonly unit: "%" | "gas" | "bytes";
  readonly actual: number;
  readonly limit: number;
  /** The file that sets the limit. */
  readonly file: string;
  readonly exceeded: boolean;
}

export interface GasReport {
  readonly formatVersion: typeof REPORT_FORMAT;
  readonly network: string;
  readonly profile: string;
  readonly scenarios: readonly ScenarioReport[];
  readonly budget: readonly BudgetCheck[];
  readonly diagnostics: readonly Diagnostic[];
}

export function overhead(original: number, value: number): Overhead {
  return { value, extra: value - original, percent: (100 * (value - original)) / original };
}

/** The first or the repeat transaction's overhead, whichever is the higher. */
export function worseTotal({ rounds }: ScenarioReport, mode: Mode): Overhead | undefined {
  return rounds.flatMap(({ total }) => total[mode] ?? []).sort((a, b) => b.percent - a.percent)[0];
}

/** The call that pays the most extra gas. */
export function worstCall({ rounds }: ScenarioReport, mode: Mode): { label: string; extra: number } | undefined {
  return rounds
    .flatMap(({ calls }) => calls.flatMap((call) => (call[mode] ? { label: call.label, extra: call[mode].extra } : [])))
    .sort((a, b) => b.extra - a.extra)[0];
}
