import type { Fragment, Hook, Input, Parameter } from "../model.ts";
import type { Cell } from "../place/layout.ts";

/** A place in the contract where an event happens. */
export interface Site {
  readonly valueOf: (input: Input) => string;
  /** The event happens only if this holds. */
  readonly condition?: string;
  /** Keeps apart the locals of two sites of one event in one scope. */
  readonly tag?: string;
  /** Whether an instance can begin between the entry and the event. */
  readonly canStartMeanwhile?: boolean;
  /** The names in scope at the entry that come from the contract, if they are known. */
  readonly locals?: readonly string[];
  /** What the surrounding code has computed already by the time of the event. */
  readonly atHand?: {
    readonly key: (fragment: Fragment) => string | undefined;
    /** A pointer to the record that holds the cell. */
    readonly record: (cell: Cell) => Parameter | undefined;
  };
}

/** Statements for the entry to the observed code, and for the event itself. */
export interface SiteCode {
  readonly hook: Hook;
  readonly entry: string[];
  readonly event: string[];
}

/** The code of several events round the statements that they observe. `before` events run in reverse order. */
export function around(observed: readonly string[], codes: readonly SiteCode[]): string[] {
  const inPhase = (phase: string): SiteCode[] => codes.filter(({ hook }) => hook.trigger.phase === phase);
  return [
    ...inPhase("before")
      .toReversed()
      .flatMap(({ event }) => event),
    ...inPhase("after").flatMap(({ entry }) => entry),
    ...observed,
    ...inPhase("after").flatMap(({ event }) => event),
  ];
}
