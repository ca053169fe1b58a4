import type { Evidence } from "./evidence/evidence.ts";
import type { Referee } from "./evidence/referee.ts";
import type { Satoshi } from "./model/amount.ts";

/** What a search found for one query. */
export interface Answer {
  readonly holds: boolean;
  /** Says what the answer rests on, if that is a bound. The query is then undecided. */
  readonly bound?: string;
  readonly detail?: string;
  readonly payout?: Satoshi;
  readonly evidence?: Evidence;
  /** Has replayed the main line of the evidence. */
  readonly referee?: Referee;
}
