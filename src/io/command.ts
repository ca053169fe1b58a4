import type { Diagnostic } from "../diagnostics/diagnostic.ts";

export const ExitStatus = { ok: 0, finding: 1, badInput: 2, undecided: 3 } as const;
export type ExitStatus = (typeof ExitStatus)[keyof typeof ExitStatus];

export type Verdict = "holds" | "fails" | "undecided";

/** Bad input outranks a finding, and a finding outranks an open question. */
export function statusOf(verdicts: readonly Verdict[], badInput: boolean): ExitStatus {
  if (badInput) return ExitStatus.badInput;
  if (verdicts.includes("fails")) return ExitStatus.finding;
  return verdicts.includes("undecided") ? ExitStatus.undecided : ExitStatus.ok;
}

/** What a command found. Printing it is left to `runCommand`. */
export interface Outcome {
  readonly status: ExitStatus;
  readonly diagnostics: readonly Diagnostic[];
  /** Printed under `--json`, with the diagnostics added. */
  readonly json: object;
  /** Printed otherwise. */
  readonly text: string;
}

export interface Option {
  /** In camel case; the command line spells it with dashes. */
  readonly name: string;
  readonly description: string;
  /** The placeholder that help shows. An option without one is a flag. */
  readonly value?: string;
  readonly repeatable?: boolean;
}

/** A flag is a boolean, a repeatable option a list, and any other option a string or undefined. */
export type OptionValues = Readonly<Record<string, boolean | string | readonly string[] | undefined>>;

export interface Invocation {
  readonly operands: readonly string[];
  readonly options: OptionValues;
  /** Says what is going on. Shown on a terminal only. */
  readonly progress: (message: string) => void;
}

/** One description serves the `weft` command and the Hardhat task. */
export interface Command<Context = void> {
  readonly path: readonly [string, ...string[]];
  readonly description: string;
  readonly operands?: { readonly name: string; readonly description: string; readonly optional?: boolean };
  /** Besides `--json`, which every command has. */
  readonly options: readonly Option[];
  /** A dynamic import, so that a command costs nothing until it runs. */
  readonly load: () => Promise<{ run: (invocation: Invocation, context: Context) => Promise<Outcome> }>;
}

export const JSON_OPTION: Option = { name: "json", description: "Print the result as JSON" };

export function dashed(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
