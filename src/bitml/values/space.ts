import type { Budget } from "../budget.ts";

/**
 * The values of a group of secrets that predicates link, up to what those predicates can tell apart. A valuation lists
 * the group's secrets in order, and may leave some open.
 *
 * Two valuations have the same type when they agree on the predicates and, for every open secret, whatever value one
 * gives it the other can answer with a value that keeps their types the same. So a game in which values become known
 * one after another has the same outcome from both, and needs only one value of each type at each step.
 */
export interface Space {
  /** Whether secrets are only compared with constants, or tested for equality with each other. */
  readonly symmetric: boolean;
  typeOf(valuation: readonly number[], budget: Budget): string | number;
  /** Values for an open secret that between them give every possible type. */
  candidates(valuation: readonly number[], index: number, budget: Budget): readonly number[];
  /** A fixed range, for games where values stay hidden: `copies` values from each class of similar ones. */
  range(copies: number): readonly number[];
}
