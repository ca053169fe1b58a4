import { add, not } from "../algebra/linear.ts";
import { all, any } from "../algebra/operations.ts";
import { BOOLEAN, narrow, ONE, valueOf, type Term } from "../algebra/term.ts";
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
  /** The keys of the signatures that passed, which in Tapscript any does for a key of an unknown type. */
  readonly passedKeys: Sighting[];
  readonly digests: Sighting[];
  /** The pairs that OP_EQUAL has met since the first hash. */
  readonly comparisons: (readonly [Item, Item])[];
  readonly timelocks: Timelock[];
}

const MOST_ALTERNATIVES = 256;

/** Takes apart the merges that made an item. Which key it is then depends on branches, not on its bytes. */
export function alternatives(item: Item, condition: Term = ONE): Sighting[] {
  const pending: Sighting[] = [{ condition, item }];
  const found: Sighting[] = [];
  for (const next of pending) {
    if (valueOf(next.condition) === 0n) continue;
    const choice = next.item.kind === "bytes" && pending.length < 2 * MOST_ALTERNATIVES ? next.item.choice : undefined;
    if (choice === undefined) found.push(next);
    else {
      pending.push({ condition: all([next.condition, choice.condition]), item: choice.ifTrue });
      pending.push({ condition: all([next.condition, not(choice.condition)]), item: choice.ifFalse });
    }
  }
  return found;
}

export function emptyEvidence(): Evidence {
  return { signers: [], passedKeys: [], digests: [], comparisons: [], timelocks: [] };
}

export function wasSeen(sightings: readonly Sighting[], wanted: Item): Term {
  return any(sightings.map(({ condition, item }) => all([condition, equalItems(item, wanted)])));
}

/** The same as a sum, so that a count of signers is plainly no less than the count that the script made. */
export function wasSeenAsSum(sightings: readonly Sighting[], wanted: Item): Term {
  const isWanted = ({ item }: Sighting): boolean => valueOf(equalItems(item, wanted)) === 1n;
  const itself = wasSeen(sightings.filter(isWanted), wanted);
  const byAnotherName = all([
    not(itself),
    wasSeen(
      sightings.filter((other) => !isWanted(other)),
      wanted,
    ),
  ]);
  return narrow(add(itself, byAnotherName), BOOLEAN);
}
