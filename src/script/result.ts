import type { Verdict } from "../io/command.ts";
import type { RuleSet } from "./bitcoin/rules.ts";

/** A run of the concrete interpreter. Integers are in decimal, and byte strings in hex between `<` and `>`. */
export interface Example {
  readonly inputs: Readonly<Record<string, string>>;
  /** For a locking script. The top comes first, here and in the stacks. */
  readonly witness?: readonly string[];
  /** The stacks at the step in question, if there is one. */
  readonly stack?: readonly string[];
  readonly altstack?: readonly string[];
  /** The values that EVAL asked for. */
  readonly values: Readonly<Record<string, string>>;
  /** The signatures and preimages that the run takes as given, since only their owners can make real ones. */
  readonly supposing: readonly string[];
}

interface Labelled {
  readonly label: string;
  readonly line: number;
}

export type Judgement<Run = Example> =
  | { readonly status: "proved" }
  | { readonly status: "refuted"; readonly counterexample: Run }
  | { readonly status: "undecided"; readonly reason: string };

export type CheckResult = Labelled & Judgement;

export interface Remark {
  /** Stable and kebab-case. */
  readonly code: string;
  readonly message: string;
  readonly line?: number;
  readonly example?: Example;
}

export interface Need {
  readonly kind: "signature" | "preimage" | "after" | "older";
  /** The key, digest or time: its name, or else its value. */
  readonly subject: string;
  readonly description: string;
}

/** A least set of things with which the coins can be spent. */
export interface Way {
  readonly needs: readonly Need[];
  /** Whether it needs no secret. */
  readonly anyoneCanSpend: boolean;
  readonly example: Example;
}

export interface Spending {
  readonly ways: readonly Way[];
  /** Whether it is proved that every spend meets all the needs of some way listed. */
  readonly complete: boolean;
}

export interface TraceStep {
  readonly line: number;
  readonly step: string;
  readonly stack: readonly string[];
  readonly altstack: readonly string[];
}

export interface ScriptResult {
  readonly file: string;
  /** On the assertions. A locking script without any is judged on whether it can be spent, and only with a secret. */
  readonly verdict: Verdict;
  readonly rules: RuleSet;
  readonly assertions: readonly CheckResult[];
  /** The assumptions about intermediate values. One that is not proved narrows what the assertions cover. */
  readonly assumptions: readonly CheckResult[];
  /** Faults other than a refuted assertion: aborts, assumptions that nothing satisfies, locks that anyone can open. */
  readonly findings: readonly Remark[];
  /** The questions about such faults that were left open. */
  readonly undecided: readonly Remark[];
  /** What the result relies on. */
  readonly notes: readonly Remark[];
  readonly spending?: Spending;
  /** With `debug`: the first counterexample, or else another run, step by step. */
  readonly trace?: readonly TraceStep[];
  readonly solverQueries: number;
  readonly seconds: number;
}
