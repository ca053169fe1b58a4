/** Numbers texts in order of first sight, so that equal structures get equal numbers. */
export class Interner {
  readonly #numbers = new Map<string, number>();

  numberOf(text: string): number {
    let number = this.#numbers.get(text);
    if (number === undefined) this.#numbers.set(text, (number = this.#numbers.size));
    return number;
  }
}

interface Table<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

export function cached<Key, Value>(table: Table<Key, Value>, key: Key, compute: () => Value): Value {
  let value = table.get(key);
  if (value === undefined) table.set(key, (value = compute()));
  return value;
}

/** Keeps the first item of each key. */
export function distinct<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  const firsts = new Map<unknown, Item>();
  for (const item of items) cached(firsts, keyOf(item), () => item);
  return [...firsts.values()];
}

export function sortedSet(numbers: Iterable<number>): number[] {
  return [...new Set(numbers)].sort((left, right) => left - right);
}

/** How many of the ascending numbers are at most `limit`. */
export function countUpTo(ascending: readonly number[], limit: number): number {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle]! <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
