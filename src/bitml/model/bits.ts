/** A set of participants, secrets or volatile deposits, by their indices in the contract. */
export type Bits = bigint;

const singletons: Bits[] = [];

export function bit(index: number): Bits {
  return (singletons[index] ??= 1n << BigInt(index));
}

export function has(set: Bits, index: number): boolean {
  return (set & bit(index)) !== 0n;
}

export function isSubset(part: Bits, whole: Bits): boolean {
  return (part & whole) === part;
}

export function firstN(count: number): Bits {
  return bit(count) - 1n;
}

export function bitsOf(indices: readonly number[]): Bits {
  return unionOf(indices, bit);
}

export function unionOf<Item>(items: readonly Item[], setOf: (item: Item) => Bits): Bits {
  let union = 0n;
  for (const item of items) union |= setOf(item);
  return union;
}

export function indicesOf(set: Bits): number[] {
  const indices: number[] = [];
  if (set === 0n) return indices;
  const digits = set.toString(2);
  for (let at = digits.length - 1; at >= 0; at--) if (digits[at] === "1") indices.push(digits.length - 1 - at);
  return indices;
}

export function lowest(set: Bits): number {
  return (set & -set).toString(2).length - 1;
}

export function bitsKey(set: Bits): string {
  return set === 0n ? "" : set.toString(32);
}

/** Groups the items whose sets overlap, directly or through other items. */
export function connected<Item>(items: readonly Item[], setOf: (item: Item) => Bits): Item[][] {
  const alone: Item[][] = [];
  let groups: { set: Bits; items: Item[] }[] = [];
  let seen = 0n;
  for (const item of items) {
    const set = setOf(item);
    if (set === 0n) alone.push([item]);
    else if ((set & seen) === 0n) groups.push({ set, items: [item] });
    else {
      const [joined, ...others] = groups.filter((group) => (group.set & set) !== 0n);
      for (const other of others) joined!.items = joined!.items.concat(other.items);
      joined!.items.push(item);
      joined!.set |= set | unionOf(others, (other) => other.set);
      if (others.length > 0) groups = groups.filter((group) => !others.includes(group));
    }
    seen |= set;
  }
  return alone.concat(groups.map((group) => group.items));
}
