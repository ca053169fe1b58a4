/* Where monitors keep their state. This is stored in the manifest: deployed contracts depend on its meaning. */

/** A slot that depends on the keys, found as Solidity finds an entry of a mapping or an array. */
export interface Base {
  /** In hex. */
  readonly slot: string;
  readonly hops: readonly {
    /** Slots added before this hop. */
    readonly offset: number;
    /** The position of the key. */
    readonly key: number;
    /** The slots in an element, for an array. */
    readonly stride?: number;
  }[];
}

/** One slot of an instance: padding in the contract's storage, or a word in Weft's own namespace. */
export interface Cell {
  readonly kind: "padding" | "own";
  readonly label: string;
  readonly base: Base;
  readonly offset: number;
}

/** Bits of a cell, counted from the least significant. */
export interface Field {
  readonly cell: number;
  readonly offset: number;
  readonly width: number;
}

export interface VariableLayout {
  readonly type: string;
  /** Absent if the variable has storage to itself. A `uint256` in fewer bits spills when it does not fit. */
  readonly field?: Field;
  /** Locates that storage, or the spill. */
  readonly index: number;
}

export interface AutomatonLayout {
  readonly keys: readonly string[];
  /** Whether transactions can be in flight with no instance. */
  readonly isOptional?: boolean;
  /** The initial state is 0. Removed states stay, so that their codes are not reused. */
  readonly states: Readonly<Record<string, number>>;
  /** The first holds the state. None, if the automaton needs no storage. */
  readonly cells: readonly Cell[];
  readonly state?: Field;
  /** Copies of the bit that says that a key is monitored. The first is in the first cell. */
  readonly flags: readonly Field[];
  readonly votes?: Field;
  readonly variables: Readonly<Record<string, VariableLayout>>;
  /** Bits that an earlier version used, and that may still hold its data. */
  readonly retired: readonly Field[];
  readonly nextIndex: number;
}

export interface ContractLayout {
  readonly upgradeable: boolean;
  readonly automata: Readonly<Record<string, AutomatonLayout>>;
  /** The types of the variables in `declarations`, each of which has a namespace to itself. */
  readonly declarations: Readonly<Record<string, string>>;
  /** The automata and declarations above that the spec no longer has. */
  readonly dropped?: readonly string[];
  /** Whether `LARVA_Constructor` can have run. */
  readonly hasInitialiser?: boolean;
  readonly startsDisabled?: boolean;
}

export const WORD_BITS = 256;

export function baseKey(base: Base): string {
  return JSON.stringify([base.slot, base.hops.map(({ offset, key, stride }) => [offset, key, stride])]);
}

export function cellKey(cell: Cell): string {
  return `${baseKey(cell.base)}+${cell.offset}`;
}

/** The same for cells that can be one slot, whichever keys lead to them. */
export function slotKey({ base, offset }: Cell): string {
  return JSON.stringify([base.slot, base.hops.map((hop) => hop.offset), offset]);
}

export function fieldsOf({ state, flags, votes, variables, retired }: AutomatonLayout): Field[] {
  const packed = Object.values(variables).map(({ field }) => field);
  return [state, ...flags, votes, ...packed, ...retired].filter((field) => field !== undefined);
}

export function maskOf(fields: readonly Field[]): bigint {
  return fields.reduce((mask, { offset, width }) => mask | (((1n << BigInt(width)) - 1n) << BigInt(offset)), 0n);
}
