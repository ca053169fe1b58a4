import type { Budget } from "../budget.ts";
import type { Contract } from "../model/contract.ts";
import type { Knowledge, Stipulation } from "../model/play.ts";

/** None changes a verdict. Each can be switched off, so that tests can show it. */
export const REDUCTIONS = [
  /** Choose a secret's value only when something depends on it. */
  "lazySecrets",
  /** Try one value of each type. */
  "valueSymmetry",
  /** Make moves that the formula cannot see only together with the branch they unlock. */
  "fusedMoves",
  /** Forget contracts, secrets and deposits that can no longer matter. */
  "projection",
  /** Pay out at once what is certain and unseen. */
  "forcedSubtrees",
  /** Stop where no run can change the formula's truth any more. */
  "foresight",
  /** Play one round between timeouts when the formula has no nested quantifier. */
  "singleRound",
  /** Solve goals that depend only on how the contract ends as a game over numbers. */
  "outcomes",
  /** Solve independent parts of a split one by one. */
  "split",
  /** Decide liquidity by looking for one frozen contract. */
  "liquidity",
] as const;

export type Reduction = (typeof REDUCTIONS)[number];

/** What stays fixed while one query is decided. */
export interface Setting {
  readonly contract: Contract;
  readonly knowledge: Knowledge;
  readonly stipulation: Stipulation;
  readonly reductions: ReadonlySet<Reduction>;
  readonly budget: Budget;
}
