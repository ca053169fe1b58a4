import type { Evidence } from "./evidence/evidence.ts";
import type { Referee } from "./evidence/referee.ts";
import type { Satoshi } from "./model/amount.ts";
import type { Node } from "./model/contract.ts";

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
  /** The one contract that the evidence is about, if others are live too but could still be played. */
  readonly frozen?: Node;
}
