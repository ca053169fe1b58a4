import { all, any } from "../algebra/operations.ts";
import type { Term } from "../algebra/term.ts";
import { equalItems, type Item } from "./items.ts";

/** An item that an opcode dealt with, on the inputs that meet the condition. */
export interface Sighting {
  readonly condition: Term;
  readonly item: Item;
}

export interface Timelock {
  readonly kind: "after" | "older";
  readonly condition: Term;
  readonly time: Term;
}

/** What the spender has had to show so far. */
export interface Evidence {
  /** The keys of valid signatures. */
  readonly signers: Sighting[];
  readonly digests: Sighting[];
  readonly timelocks: Timelock[];
}

export function wasSeen(sightings: readonly Sighting[], wanted: Item): Term {
  return any(sightings.map(({ condition, item }) => all([condition, equalItems(item, wanted)])));
}
