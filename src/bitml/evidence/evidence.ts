import type { Satoshi } from "../model/amount.ts";

/** One move of a play. Waiting is not listed: it shows in the block numbers. */
export interface PlayStep {
  readonly block: number;
  readonly by: string;
  readonly action: "commit" | "stipulate" | "reveal" | "authorise" | "withdraw" | "split" | "put" | "destroy";
  /** Where the branch is written. */
  readonly line?: number;
  readonly text: string;
  /** Set for a move that tells a reader nothing, such as collecting a payment that was already certain. */
  readonly routine?: true;
}

/** Where no rule applies, the coalition waits. */
export interface Rule {
  readonly when: string;
  readonly play: string;
}

export interface Evidence {
  /**
   * A `strategy` wins against everything. A `counter-play` defeats the coalition, or breaks a claim about all runs. A
   * `run` bears out a claim about some run, or illustrates one about all.
   */
  readonly kind: "strategy" | "counter-play" | "run";
  readonly summary: string;
  readonly strategy?: readonly Rule[];
  /** The main line, in which the losing side resists as well as it can. */
  readonly play: readonly PlayStep[];
  /** What each secret is committed to in the main line; null for an invalid commitment. */
  readonly secrets: Readonly<Record<string, number | null>>;
  /** What each participant holds when it ends, in satoshi. Those with nothing are left out. */
  readonly totals: Readonly<Record<string, Satoshi>>;
  /** How many plays the referee replayed, and whether they cover every option of the losing side. */
  readonly replayed: { readonly plays: number; readonly complete: boolean };
}
