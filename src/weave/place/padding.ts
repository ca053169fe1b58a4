import { placeOf } from "../../diagnostics/source.ts";
import { is, isStored, type Node } from "../../solidity/ast.ts";
import type { StorageItem, StorageType } from "../../solidity/compiler.ts";
import { INDEX, pathKey, rootKey, type Path, type Root } from "../../solidity/locations.ts";
import { startsWith, type Write } from "../../solidity/storage-use.ts";
import { locationOf } from "../../solidity/types.ts";
import type { Machine } from "../model.ts";
import type { TypedSpec } from "../typed-spec.ts";
import type { Access } from "./footprint.ts";
import { WORD_BITS, type Base, type Cell } from "./layout.ts";

/** A slot of the contract, one for each key, whose upper bits the contract leaves unused. */
export interface Padding {
  readonly cell: Cell;
  readonly usedBits: number;
  /** The values in the slot. */
  readonly occupants: readonly Path[];
  /** The struct that holds the slot, if one does. */
  readonly container?: { readonly path: Path; readonly layout: StorageType; readonly slot: number };
  /** The last slot of a struct, where an upgrade that appends a field would put it. */
  readonly isTrailing: boolean;
  /** Writes to paths of up to this many steps stop at a mapping, and so leave the slot alone. */
  readonly shieldedDepth: number;
}

interface Position {
  readonly path: Path;
  readonly base: Base;
  readonly offset: number;
  readonly label: string;
  readonly shieldedDepth: number;
}

const MOST_KEYS = 3;

function isValue({ encoding, members, base }: StorageType): boolean {
  return encoding === "inplace" && members === undefined && base === undefined;
}

class Finder {
  readonly found: Padding[] = [];
  readonly #types: Record<string, StorageType>;
  readonly #keys: readonly string[];

  constructor(types: Record<string, StorageType>, keys: readonly string[]) {
    this.#types = types;
    this.#keys = keys;
  }

  slot(
    at: Position,
    items: readonly StorageItem[],
    occupants: Path[],
    rest: Pick<Padding, "container" | "isTrailing">,
  ): void {
    const last = items.at(-1)!;
    const usedBits = (last.offset + Number(this.#types[last.type]!.numberOfBytes)) * 8;
    if (at.base.hops.length < this.#keys.length || usedBits >= WORD_BITS) return;
    const cell: Cell = { kind: "padding", label: at.label, base: at.base, offset: at.offset };
    this.found.push({ cell, usedBits, occupants, shieldedDepth: at.shieldedDepth, ...rest });
  }

  visit(typeId: string, at: Position): void {
    const type = this.#types[typeId]!;
    const down = (step: string): Path => ({ ...at.path, steps: [...at.path.steps, step] });
    const slots = [...Map.groupBy(type.members ?? [], ({ slot }) => slot).values()];
    for (const items of slots) {
      const { slot, label, type: first } = items[0]!;
      const offset = at.offset + Number(slot);
      if (!Number.isSafeInteger(offset)) break;
      const inside = { ...at, offset, label: `${at.label}.${label}` };
      const container = { path: at.path, layout: type, slot: Number(slot) };
      if (isValue(this.#types[first]!))
        this.slot(
          inside,
          items,
          items.map((item) => down(item.label)),
          { container, isTrailing: items === slots.at(-1) },
        );
      else this.visit(first, { ...inside, path: down(label) });
    }

    const isMapping = type.encoding === "mapping" && isValue(this.#types[type.key!]!);
    const isStructArray = type.encoding === "dynamic_array" && this.#types[type.base!]!.members !== undefined;
    if (!isMapping && !isStructArray) return;
    const entryId = (type.value ?? type.base)!;
    const entry = this.#types[entryId]!;
    const stride = isMapping ? undefined : Number(entry.numberOfBytes) / 32;
    this.#keys.forEach((name, key) => {
      if (at.base.hops.some((hop) => hop.key === key) || !Number.isSafeInteger(stride ?? 0)) return;
      const inside: Position = {
        path: down(INDEX),
        base: { ...at.base, hops: [...at.base.hops, { offset: at.offset, key, stride }] },
        offset: 0,
        label: `${at.label}[${name}]`,
        shieldedDepth: isMapping ? at.path.steps.length : at.shieldedDepth,
      };
      if (!isValue(entry)) return this.visit(entryId, inside);
      this.slot(inside, [{ astId: 0, label: "", slot: "0", offset: 0, type: entryId }], [inside.path], {
        isTrailing: false,
      });
    });
  }
}

/** Every padded slot that the automaton's keys can select. Whether it is safe to use is `hazardOf`'s question. */
export function findPadding(typed: TypedSpec, machine: Machine): Padding[] {
  const { program, contract, locations } = typed.analysis;
  const { storage, types } = contract.output.storageLayout!;
  const hasWordKeys = machine.keys.every((key) => typed.typeOfSlot(key).location === undefined);
  if (types === null || !hasWordKeys || machine.keys.length > MOST_KEYS) return [];
  const finder = new Finder(
    types,
    machine.keys.map(({ specName }) => specName),
  );
  const start = (root: Root, slot: bigint, label: string): Position => {
    return {
      path: { kind: "path", root, steps: [] },
      base: { slot: `0x${slot.toString(16)}`, hops: [] },
      offset: 0,
      label,
      shieldedDepth: -1,
    };
  };
  const startOf = ({ astId, slot, label }: StorageItem): Position => {
    const variable = program.node(astId);
    if (!isStored(variable)) throw new Error(`no state variable has the id ${astId}`);
    return start({ kind: "variable", variable }, BigInt(slot), label);
  };

  const declared = storage.filter(({ astId }) => !typed.isFromSpec(program.node(astId)!));
  const slots = [...Map.groupBy(declared, ({ slot }) => slot).values()];
  for (const items of slots) {
    const first = items[0]!;
    if (!isValue(types[first.type]!)) finder.visit(first.type, startOf(first));
    // A contract that inherits from this one would pack its first variable into the last slot.
    else if (items !== slots.at(-1))
      finder.slot(
        startOf(first),
        items,
        items.map((item) => startOf(item).path),
        { isTrailing: false },
      );
  }

  const seen = new Set<string>();
  for (const { name, parameters, returnParameters } of contract.functions) {
    const [origin, ...others] = returnParameters.parameters.flatMap((result) => locations.ofPointer(result));
    if (parameters.parameters.length > 0 || origin?.kind !== "path" || others.length > 0) continue;
    const { root } = origin;
    const typeId =
      root.kind === "namespace" ? Object.keys(types).find((id) => types[id]!.label === root.type) : undefined;
    if (root.kind !== "namespace" || typeId === undefined || seen.has(rootKey(root))) continue;
    seen.add(rootKey(root));
    finder.visit(typeId, start(root, root.slot, `${name}()`));
  }
  return finder.found;
}

/** How likely the accesses are to touch the slot. */
export function likelihoodOf(padding: Padding, accesses: readonly Access[]): number {
  const { hops } = padding.cell.base;
  const touching = accesses.filter(
    ({ path, keys }) =>
      keys.length === hops.length &&
      hops.every(({ key }, index) => keys[index] === key) &&
      padding.occupants.some(
        (occupant) => rootKey(occupant.root) === rootKey(path.root) && startsWith(occupant.steps, path.steps),
      ),
  );
  return Math.max(0, ...touching.map(({ likelihood }) => likelihood));
}

/** The writes that replace something around the slot as a whole. Each code generator treats padding its own way there. */
export function wholeWritesOver({ analysis }: TypedSpec, { container, shieldedDepth }: Padding): Write[] {
  if (container === undefined) return [];
  return analysis.storage.writes.filter(({ kind, node, target, origins }) => {
    const appendsNothing = kind === "push" && is(node, "FunctionCall") && node.arguments.length === 0;
    if (locationOf(target) !== "storage" || appendsNothing) return false;
    return origins.some(
      (origin) =>
        origin.kind === "path" &&
        rootKey(origin.root) === rootKey(container.path.root) &&
        origin.steps.length > shieldedDepth &&
        startsWith(container.path.steps, origin.steps),
    );
  });
}

function canBeRewritten({ analysis: { program, contract } }: TypedSpec, write: Write, container: Path): boolean {
  const written = write.kind === "push" ? { ...container, steps: container.steps.slice(0, -1) } : container;
  const replacesContainer = write.origins.some(
    (origin) => origin.kind === "path" && pathKey(origin) === pathKey(written),
  );
  const isStatement = is(program.parentOf(write.node), "ExpressionStatement");
  return (
    replacesContainer &&
    isStatement &&
    write.kind !== "pop" &&
    !write.inTuple &&
    contract.ownerOf(write.node) !== undefined
  );
}

/** Why monitor state would not be safe in the slot, if it would not. */
export function hazardOf(typed: TypedSpec, padding: Padding): string | undefined {
  const { program, storage, flows, locations } = typed.analysis;
  const at = (node: Node): string => placeOf(program.span(node));
  const { occupants, container } = padding;

  const raw = typed.rawAccesses.find(
    ({ isTransient, origins }) =>
      !isTransient && origins.some((origin) => occupants.some((path) => storage.slotMayTouch(origin, path, "uint256"))),
  );
  if (raw)
    return `${raw.kind === "delegatecall" ? "a delegatecall to other code" : "assembly"} at ${at(raw.node)} could reach it`;

  const forged = [...flows.variables].find(
    (variable) =>
      flows.into(variable).some(({ kind }) => kind === "assembly") &&
      locations
        .ofPointer(variable)
        .some((origin) => occupants.some((path) => storage.pointerMayAlias(origin, path, "uint256"))),
  );
  if (forged) return `the pointer that assembly sets at ${at(forged)} could reach it`;

  const overwrite = wholeWritesOver(typed, padding).find((write) => !canBeRewritten(typed, write, container!.path));
  return overwrite && `${at(overwrite.node)} replaces the data around it as a whole`;
}
