import { erc7201, hex } from "../../solidity/constants.ts";
import { cellKey, fieldsOf, slotKey, WORD_BITS, type AutomatonLayout, type Cell, type Field } from "./layout.ts";
import type { Padding } from "./padding.ts";

/** The lowest bit that monitors have taken in each slot. They fill a slot from the top, away from the contract's values. */
export type Watermarks = Map<string, number>;

export function namespaceOf(automaton: string): string {
  return `weft.${automaton}`;
}

export function markTaken(watermarks: Watermarks, layout: AutomatonLayout): void {
  for (const { cell, offset } of fieldsOf(layout)) {
    const key = slotKey(layout.cells[cell]!);
    watermarks.set(key, Math.min(watermarks.get(key) ?? WORD_BITS, offset));
  }
}

/** A layout being built or extended. It never moves what is placed. */
export class Draft {
  layout: AutomatonLayout;
  readonly #name: string;
  readonly #paddings: readonly Padding[];
  readonly #watermarks: Watermarks;

  constructor(name: string, layout: AutomatonLayout, paddings: readonly Padding[], watermarks: Watermarks) {
    this.#name = name;
    this.layout = layout;
    this.#paddings = paddings;
    this.#watermarks = new Map(watermarks);
    markTaken(this.#watermarks, layout);
  }

  copy(): Draft {
    return new Draft(this.#name, this.layout, this.#paddings, this.#watermarks);
  }

  /** The usable padding, the own words in use, and one more own word. */
  get choices(): Cell[] {
    const own = this.layout.cells.filter(({ kind }) => kind === "own");
    const namespace = namespaceOf(this.#name);
    const hops = this.layout.keys.map((_, key) => ({ offset: 0, key }));
    const next: Cell = {
      kind: "own",
      label: `word ${own.length} of ${namespace}`,
      base: { slot: hex(erc7201(namespace), 32), hops },
      offset: own.length,
    };
    // `m[a][b]` and `m[b][a]` are one slot when the keys are equal, and a step takes its cells to be distinct.
    const mayAlias = (cell: Cell): boolean =>
      this.layout.cells.some((used) => slotKey(used) === slotKey(cell) && cellKey(used) !== cellKey(cell));
    return [...this.#paddings.map(({ cell }) => cell).filter((cell) => !mayAlias(cell)), ...own, next];
  }

  freeBits(cell: Cell): number {
    const floor =
      cell.kind === "own"
        ? 0
        : (this.#paddings.find((padding) => cellKey(padding.cell) === cellKey(cell))?.usedBits ?? WORD_BITS);
    return (this.#watermarks.get(slotKey(cell)) ?? WORD_BITS) - floor;
  }

  take(cell: Cell, width: number): Field {
    let index = this.layout.cells.findIndex((used) => cellKey(used) === cellKey(cell));
    if (index < 0) {
      index = this.layout.cells.length;
      this.update({ cells: [...this.layout.cells, cell] });
    }
    const offset = (this.#watermarks.get(slotKey(cell)) ?? WORD_BITS) - width;
    this.#watermarks.set(slotKey(cell), offset);
    return { cell: index, offset, width };
  }

  update(changes: Partial<AutomatonLayout>): this {
    this.layout = { ...this.layout, ...changes };
    return this;
  }
}
