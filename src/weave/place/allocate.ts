import { isOptional } from "../../spec/ast.ts";
import type { Machine, Slot } from "../model.ts";
import type { TypedSpec } from "../typed-spec.ts";
import type { VariableUse } from "../variable-use.ts";
import { bitsOf } from "../words.ts";
import type { Costs } from "./costs.ts";
import type { Draft } from "./draft.ts";
import { cellKey, WORD_BITS, type Cell, type Field } from "./layout.ts";

/** The fewest bits for a `uint256`. One marks a spill, and the rest hold 600,000 tokens of 18 decimals. */
const NARROWEST = 80;
const WIDEST = 128;

export interface Needs {
  readonly typed: TypedSpec;
  readonly machine: Machine;
  readonly use: VariableUse;
  readonly costs: Costs;
  /** A later version may need a variable in states where this one does not, so upgradeable contracts share no bits. */
  readonly mayShare: boolean;
}

/** The all-ones value is kept free, to mean "no transition". */
function stateWidth(codes: Readonly<Record<string, number>>): number {
  return Object.keys(codes).length < 255 ? 8 : 16;
}

function cheapest(drafts: readonly Draft[], costs: Costs): Draft {
  const totals = drafts.map(({ layout }) => costs.total(layout));
  return drafts[totals.indexOf(Math.min(...totals))]!;
}

/** Copies the flag until every event that touches some padding finds a copy there. */
function copyFlags(draft: Draft, { machine, costs }: Needs): void {
  for (;;) {
    const { layout } = draft;
    const offers = draft.choices
      .filter((cell) => cell.kind === "padding" && draft.freeBits(cell) > 0)
      .map((cell) => {
        const saving = machine.hooks.reduce(
          (sum, hook) => sum + Math.max(0, costs.unmonitored(hook, layout) - costs.read(hook, cell)),
          0,
        );
        const price = machine.hooks.reduce(
          (sum, hook) => sum + (hook.isStart ? costs.read(hook, cell) + costs.write(hook, cell) : 0),
          0,
        );
        return { cell, saving, price };
      })
      .filter(({ saving }) => saving >= 1000);
    const [best] = offers.toSorted((a, b) => b.saving / (b.price + 1000) - a.saving / (a.price + 1000));
    if (best === undefined) return;
    const flag = draft.take(best.cell, 1);
    draft.update({ flags: [...layout.flags, flag] });
  }
}

function withFields(draft: Draft, variables: readonly Slot[], field: Field): Draft {
  const { variables: known } = draft.layout;
  return draft.update({
    variables: {
      ...known,
      ...Object.fromEntries(variables.map(({ specName }) => [specName, { ...known[specName]!, field }])),
    },
  });
}

function shareGroups(variables: readonly Slot[], { use, mayShare }: Needs): Slot[][] {
  const groups: Slot[][] = [];
  for (const variable of variables) {
    const group = groups.find((members) => mayShare && members.every((member) => use.canShare(member, variable)));
    if (group) group.push(variable);
    else groups.push([variable]);
  }
  return groups;
}

/** Finds each variable a cell at its least width, and then widens the narrow ones into what is left. */
function packVariables(draft: Draft, variables: readonly Slot[], needs: Needs): void {
  const { typed, costs } = needs;
  const wanted = shareGroups(variables, needs).map((group) => {
    const type = typed.typeOfSlot(group[0]!);
    return { group, isNarrow: type.text === "uint256", width: type.text === "uint256" ? NARROWEST : bitsOf(type) };
  });
  let trial = draft.copy();
  const placed = wanted
    .toSorted((a, b) => b.width - a.width)
    .map((one) => {
      const options = trial.choices.filter((cell) => trial.freeBits(cell) >= one.width);
      const drafts = options.map((cell) => {
        const copy = trial.copy();
        return withFields(copy, one.group, copy.take(cell, one.width));
      });
      trial = cheapest(drafts, costs);
      return { ...one, cell: options[drafts.indexOf(trial)]! };
    });
  for (const inCell of Map.groupBy(placed, ({ cell }) => cellKey(cell)).values()) {
    const spare = Math.floor(trial.freeBits(inCell[0]!.cell) / inCell.filter(({ isNarrow }) => isNarrow).length);
    for (const { cell, group, isNarrow, width } of inCell) {
      withFields(draft, group, draft.take(cell, isNarrow ? Math.min(WIDEST, width + spare) : width));
    }
  }
}

/** Gives a place to the votes and variables that have none yet. `added` are those variables. */
export function complete(draft: Draft, added: readonly Slot[], needs: Needs): Draft {
  const { machine, use } = needs;
  const { length } = machine.parties;
  if (length > 0 && draft.layout.votes === undefined) {
    const hasRoom = (cell: Cell): boolean => draft.freeBits(cell) >= length;
    const cell = draft.layout.cells.find(hasRoom) ?? draft.choices.filter(({ kind }) => kind === "own").find(hasRoom)!;
    const votes = draft.take(cell, length);
    draft.update({ votes });
  }
  const { packable } = use;
  packVariables(
    draft,
    added.filter((variable) => packable.includes(variable)),
    needs,
  );
  return draft;
}

/** Tries each home for the state, and keeps the layout that costs least. */
export function allocate(empty: Draft, needs: Needs): Draft {
  const { automaton, variables } = needs.machine;
  const width = stateWidth(empty.layout.states);
  const hasFlag = automaton.kind === "transaction";
  const drafts = empty.choices
    .filter((cell) => empty.freeBits(cell) >= Math.min(WORD_BITS, width + Number(hasFlag)))
    .map((cell) => {
      const draft = empty.copy();
      const flags = hasFlag ? [draft.take(cell, 1)] : [];
      const state = draft.take(cell, width);
      draft.update({ flags, state });
      if (isOptional(automaton) && automaton.policy.kind !== "always") copyFlags(draft, needs);
      return complete(draft, variables, needs);
    });
  return cheapest(drafts, needs.costs);
}
