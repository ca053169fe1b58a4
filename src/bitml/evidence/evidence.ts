import type { Satoshi } from "../model/amount.ts";

/** One move of a play. Waiting is not listed: it shows in the block numbers. */
export interface PlayStep {
  readonly block: number;
  readonly by: string;
  readonly action: "commit" | "stipulate" | "reveal" | "authorise" | "withdraw" | "split" | "put" | "destroy";
  /** Where the branch is written. */
  readonly line?: number;
  readonly text: string;
  /** Whether the move tells a reader nothing, such as collecting a payment that was already certain. */
  readonly routine: boolean;
}

/** The coalition follows the first rule that applies, and waits if none does. */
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
  /** Set if the right move also depends on something that the rules do not mention, such as the order of events. */
  readonly outline?: true;
  /** The main line, in which the losing side resists as well as it can. */
  readonly play: readonly PlayStep[];
  /** What each secret is committed to in the main line; null for an invalid commitment. */
  readonly secrets: Readonly<Record<string, number | null>>;
  /** What each participant holds when it ends, in satoshi. Those with nothing are left out. */
  readonly totals: Readonly<Record<string, Satoshi>>;
  /** How many plays the referee replayed, and whether the strategy or counter-play covers all the loser can do. */
  readonly replayed: { readonly plays: number; readonly complete: boolean };
}
