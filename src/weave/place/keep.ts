import { error, warning, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { Span } from "../../diagnostics/source.ts";
import { is } from "../../solidity/ast.ts";
import type { Program } from "../../solidity/program.ts";
import { spellType, typeOf, type Type, type TypeDefinition } from "../../solidity/types.ts";
import type { Machine } from "../model.ts";
import type { Needs } from "./allocate.ts";
import { cellKey, fieldsOf, type AutomatonLayout, type VariableLayout } from "./layout.ts";
import type { Padding } from "./padding.ts";

/* A later weave keeps a deployed monitor's storage where it is, or refuses. */

export function layoutConflict(message: string, where: Span): Diagnostic {
  const hint = "undo the change, or, if no proxy holds the storage of an earlier version, run instrument --relayout";
  return error("layout-conflict", message, where, hint);
}

/**
 * A type as the manifest records it: with what its stored bits mean, and without the name of the contract that declares
 * it, which an upgrade may change.
 */
export function storedType(program: Program, type: Type, enclosing: readonly TypeDefinition[] = []): string {
  return spellType(type, (definition) => {
    if (is(definition, "EnumDefinition"))
      return `${definition.name}<${definition.members.map(({ name }) => name).join()}>`;
    if (is(definition, "UserDefinedValueTypeDefinition")) return definition.underlyingType.typeDescriptions.typeString!;
    if (is(definition, "ContractDefinition")) return "address";
    if (enclosing.includes(definition)) return definition.name;
    const members = definition.members.map(
      (member) => `${storedType(program, typeOf(program, member), [...enclosing, definition])} ${member.name}`,
    );
    return `{${members.join("; ")}}`;
  });
}

/** Whether values stored as one type mean the same as the other. An enum may gain members at its end. */
export function keepsMeaning(before: string, after: string): boolean {
  const ENUM = /<([^<>]*)>/g;
  const later = [...after.matchAll(ENUM)].map((match) => `${match[1]},`);
  const isExtended = [...before.matchAll(ENUM)].every((match, index) => later[index]?.startsWith(`${match[1]},`));
  return isExtended && before.replace(ENUM, "") === after.replace(ENUM, "");
}

function paddingConflicts(
  previous: AutomatonLayout,
  paddings: readonly Padding[],
  hazardOf: (padding: Padding) => string | undefined,
): string[] {
  return previous.cells.flatMap((cell, index) => {
    if (cell.kind === "own") return [];
    const lowest = Math.min(
      ...fieldsOf(previous)
        .filter((field) => field.cell === index)
        .map(({ offset }) => offset),
    );
    const padding = paddings.find((candidate) => cellKey(candidate.cell) === cellKey(cell));
    const reason =
      padding === undefined || padding.usedBits > lowest
        ? "the contract's layout no longer leaves those bits free"
        : hazardOf(padding);
    return reason === undefined ? [] : [`its state is in the padding of ${cell.label}, and ${reason}`];
  });
}

function keptStates(machine: Machine, previous: AutomatonLayout): Record<string, number> {
  // A new name for the initial state changes nothing: no stored code stands for it but zero.
  const isRenamed = ([name, code]: [string, number]): boolean =>
    code === 0 && !machine.stateConstants.has(name) && !Object.hasOwn(previous.states, machine.initial);
  const codes = new Map(
    Object.entries(previous.states).map((entry) => (isRenamed(entry) ? [machine.initial, 0] : entry)),
  );
  for (const name of machine.stateConstants.keys()) if (!codes.has(name)) codes.set(name, codes.size);
  return Object.fromEntries(codes);
}

export interface Kept {
  readonly layout: AutomatonLayout;
  readonly diagnostics: Diagnostic[];
}

/**
 * The previous layout, with codes for new states and without what the spec has dropped. `isUpgradeable` says that
 * instances may be in flight, so that nothing they rely on may be dropped.
 */
export function keep(
  previous: AutomatonLayout,
  fresh: AutomatonLayout,
  { machine, use }: Needs,
  paddings: readonly Padding[],
  hazardOf: (padding: Padding) => string | undefined,
  isUpgradeable: boolean,
): Kept {
  const states = keptStates(machine, previous);
  const conflicts = paddingConflicts(previous, paddings, hazardOf);
  if (!keepsMeaning(previous.keys.join(), fresh.keys.join()))
    conflicts.push(`its instances are stored by keys of type (${previous.keys.join(", ")})`);
  if (states[machine.initial] !== 0) conflicts.push(`its initial state was another than ${machine.initial}`);
  if (Object.keys(states).length >= 2 ** previous.state!.width)
    conflicts.push("it has outgrown the bits for its state");
  if (previous.flags.length === 0 && machine.automaton.kind === "transaction") conflicts.push("it was a DEA");

  const variables = new Map<string, VariableLayout>();
  const retired = [...previous.retired];
  const lost: string[] = Object.keys(states)
    .filter((name) => !machine.stateConstants.has(name))
    .map((name) => `the state ${name}`);
  const { packable } = use;
  for (const [name, stored] of Object.entries(previous.variables)) {
    const variable = machine.variables.find(({ specName }) => specName === name);
    const sharers = machine.variables.filter(
      (other) => stored.field && JSON.stringify(variables.get(other.specName)?.field) === JSON.stringify(stored.field),
    );
    const stillFits =
      variable !== undefined &&
      keepsMeaning(stored.type, fresh.variables[name]!.type) &&
      (stored.field === undefined || packable.includes(variable)) &&
      sharers.every((other) => use.canShare(other, variable));
    if (stillFits) {
      variables.set(name, { ...stored, type: fresh.variables[name]!.type });
      continue;
    }
    if (stored.field) retired.push(stored.field);
    lost.push(`the stored value of ${name}`);
  }
  const keepsVotes = previous.votes?.width === machine.parties.length;
  if (previous.votes && !keepsVotes) retired.push(previous.votes);
  if (isUpgradeable) conflicts.push(...lost.map((what) => `instances in flight would lose ${what}`));

  if (isUpgradeable && previous.isOptional && !fresh.isOptional)
    conflicts.push("the unmonitored transactions in flight could never go on");

  const where = machine.automaton.name;
  const layout = {
    ...previous,
    keys: fresh.keys,
    isOptional: fresh.isOptional,
    states,
    retired,
    variables: Object.fromEntries(variables),
    votes: keepsVotes ? previous.votes : undefined,
  };
  return {
    layout,
    diagnostics: conflicts.map((reason) => layoutConflict(`${machine.name} cannot keep its storage: ${reason}`, where)),
  };
}

export function dearerLayout(machine: Machine): Diagnostic {
  const message = `${machine.name} keeps the layout in the manifest, and a new one would cost less gas`;
  return warning(
    "dearer-layout",
    message,
    machine.automaton.name,
    "if no proxy holds the storage of an earlier version, run instrument --relayout",
  );
}
