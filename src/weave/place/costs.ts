import { ruleFragments, type Hook, type Machine, type Slot } from "../model.ts";
import type { TypedSpec } from "../typed-spec.ts";
import type { VariableUse } from "../variable-use.ts";
import { footprintOf } from "./footprint.ts";
import { cellKey, type AutomatonLayout, type Cell } from "./layout.ts";
import { likelihoodOf, type Padding } from "./padding.ts";

/* Prices of EIP-2929 and EIP-2200. */
const WARM = 100;
export const COLD = 2100;
const FIRST_UPDATE = 2900;
const FIRST_SET = 20_000;

/** What the storage of one automaton costs each event, given what the call reads and writes anyway. */
export class Costs {
  readonly #machine: Machine;
  readonly #use: VariableUse;
  readonly #likelihoods = new Map<Hook, Map<string, { touched: number; written: number }>>();

  constructor(typed: TypedSpec, machine: Machine, use: VariableUse, paddings: readonly Padding[]) {
    this.#machine = machine;
    this.#use = use;
    for (const hook of machine.hooks) {
      const accesses = paddings.length > 0 ? footprintOf(typed, hook) : [];
      const writes = accesses.filter(({ isWrite }) => isWrite);
      const entries = paddings.map(
        (padding) =>
          [
            cellKey(padding.cell),
            { touched: likelihoodOf(padding, accesses), written: likelihoodOf(padding, writes) },
          ] as const,
      );
      this.#likelihoods.set(hook, new Map(entries));
    }
  }

  #likelihood(hook: Hook, cell: Cell): { touched: number; written: number } {
    return this.#likelihoods.get(hook)!.get(cellKey(cell)) ?? { touched: 0, written: 0 };
  }

  isEverTouched(cell: Cell): boolean {
    return this.#machine.hooks.some((hook) => this.#likelihood(hook, cell).touched > 0);
  }

  read(hook: Hook, cell: Cell): number {
    return COLD - (COLD - WARM) * this.#likelihood(hook, cell).touched;
  }

  write(hook: Hook, cell: Cell): number {
    // A slot that the contract fills sooner or later costs its first 20,000 either way.
    const isFilledAnyway =
      cell.kind === "padding" &&
      (cell.base.hops.length === 0 || this.#machine.hooks.some((other) => this.#likelihood(other, cell).written > 0));
    const unshared = hook.isStart && !isFilledAnyway ? FIRST_SET : FIRST_UPDATE;
    return unshared - (unshared - WARM) * this.#likelihood(hook, cell).written;
  }

  /** The position of the copy of the flag that is cheapest for an event to read. */
  flagFor(hook: Hook, { flags, cells }: AutomatonLayout): number {
    const prices = flags.map(({ cell }) => this.read(hook, cells[cell]!));
    return prices.indexOf(Math.min(...prices));
  }

  unmonitored(hook: Hook, layout: AutomatonLayout): number {
    const flag = layout.flags[this.flagFor(hook, layout)];
    return flag ? this.read(hook, layout.cells[flag.cell]!) : 0;
  }

  /** For an ordinary step, with no variable spilled. */
  monitored(hook: Hook, layout: AutomatonLayout): number {
    if (layout.cells.length === 0) return 0;
    const { reads, writes } = this.#use.of(ruleFragments(hook));
    const cellsOf = (variables: Iterable<Slot>): number[] =>
      [...variables].flatMap(({ specName }) => layout.variables[specName]!.field?.cell ?? []);
    const moves = hook.rules.some(({ from, to }) => from.some((state) => state !== to));
    const written = new Set(hook.isStart ? layout.cells.keys() : [...(moves ? [0] : []), ...cellsOf(writes)]);
    const read = new Set([0, layout.flags[this.flagFor(hook, layout)]?.cell ?? 0, ...cellsOf(reads), ...written]);
    const sum = (cells: Set<number>, price: (cell: Cell) => number): number =>
      [...cells].reduce((total, cell) => total + price(layout.cells[cell]!), 0);
    return sum(read, (cell) => this.read(hook, cell)) + sum(written, (cell) => this.write(hook, cell));
  }

  /** For comparing layouts. An event that can repeat counts twice. */
  total(layout: AutomatonLayout): number {
    return this.#machine.hooks.reduce((total, hook) => {
      const repeats = hook.rules.some(({ from, to }) => from.includes(to)) ? 2 : 1;
      return total + repeats * (this.monitored(hook, layout) + this.unmonitored(hook, layout));
    }, 0);
  }
}
