import { isOptional } from "../../spec/ast.ts";
import { COLD } from "./costs.ts";
import type { Field } from "./layout.ts";
import type { Placement } from "./place.ts";

function whereabouts({ layout, machine }: Placement): string[] {
  const contents = (cell: number): string[] => {
    const here = (field: Field | undefined): boolean => field?.cell === cell;
    const variables = Object.entries(layout.variables).filter(([, { field }]) => here(field));
    return [
      ...(here(layout.state) ? ["state"] : []),
      ...(layout.flags.some(here) ? ["flag"] : []),
      ...(here(layout.votes) ? ["votes"] : []),
      ...variables.map(([name, { field }]) => `${name} (${field!.width} bits)`),
    ];
  };
  const unpacked = machine.variables.filter(({ specName }) => layout.variables[specName]!.field === undefined);
  return [
    ...layout.cells.map(
      ({ kind, label }, cell) =>
        `${kind === "padding" ? `padding of ${label}` : label}: ${contents(cell).join(", ") || "unused"}`,
    ),
    ...unpacked.map(({ specName }) => `slots of its own: ${specName}`),
  ];
}

function advice({ layout, machine, costs, rejected }: Placement): string[] {
  const cold = isOptional(machine.automaton)
    ? machine.hooks.filter((hook) => costs.unmonitored(hook, layout) >= COLD)
    : [];
  const reasons = Map.groupBy(rejected, ({ reason }) => reason);
  const selected = machine.keys.length > 0 ? "in the struct that the key selects" : "among the state variables";
  return [
    ...[...reasons].map(
      ([reason, slots]) => `The padding of ${slots.map(({ label }) => label).join(", ")} is not used: ${reason}.`,
    ),
    ...(rejected.length === 0 && layout.cells.some(({ kind }) => kind === "own")
      ? [
          `Cheaper: narrow a field that these calls write ${selected}, say a uint256 to uint128 or a timestamp to uint64. The bits that it frees replace Weft's own word.`,
        ]
      : []),
    ...(rejected.length === 0 && cold.length > 0
      ? [
          `Cheaper: ${cold.map(({ label }) => label).join(", ")} touch(es) no padded slot, and so pay(s) a cold read. One spare bit in a slot that the call reads would save 2,000 gas.`,
        ]
      : []),
  ];
}

/** Where a monitor lives, what each event is expected to pay for storage, and what would make it cheaper. */
export function explain(placement: Placement): string[] {
  const { machine, layout, costs } = placement;
  if (layout.cells.length === 0) return [`${machine.name} needs no storage.`];
  const gas = (amount: number): string => Math.round(amount).toLocaleString("en-US");
  const width = Math.max(...machine.hooks.map(({ label }) => label.length));
  const prices = machine.hooks.map((hook) => {
    const unmonitored = isOptional(machine.automaton) ? `, unmonitored ${gas(costs.unmonitored(hook, layout))}` : "";
    return `  ${hook.label.padEnd(width)}  monitored ${gas(costs.monitored(hook, layout))}${unmonitored}`;
  });
  return [
    `${machine.name} lives in:`,
    ...whereabouts(placement).map((line) => `  ${line}`),
    "Expected storage gas, besides guards and actions:",
    ...prices,
    ...advice(placement),
  ];
}
