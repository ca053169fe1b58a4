import { reachableStates } from "../../automaton/graph.ts";
import { hasErrors, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import { calleeOf, findAll, is, isMagic } from "../../solidity/ast.ts";

import { isOptional, statesTagged } from "../../spec/ast.ts";
import type { BoundMonitor, Machine } from "../model.ts";
import type { TypedSpec } from "../typed-spec.ts";
import { VariableUse } from "../variable-use.ts";
import { allocate, complete, type Needs } from "./allocate.ts";
import { Costs } from "./costs.ts";
import { Draft, markTaken, type Watermarks } from "./draft.ts";
import { dearerLayout, keep, layoutConflict, storedType } from "./keep.ts";
import { blaming, includes, predecessors, succeeding, type Predecessor } from "./lineage.ts";
import { cellKey, type AutomatonLayout, type ContractLayout } from "./layout.ts";
import { findPadding, hazardOf, type Padding } from "./padding.ts";

/** Where one automaton lives, and why. */
export interface Placement extends Needs {
  readonly layout: AutomatonLayout;
  /** The padding that it uses. */
  readonly paddings: readonly Padding[];
  /** Padding that its events touch and that it may not use. */
  readonly rejected: readonly { readonly label: string; readonly reason: string }[];
}

export interface PlacementOptions {
  /** The layouts in the manifest, by contract. */
  readonly layouts: Readonly<Record<string, ContractLayout>>;
  readonly ownStorageOnly: boolean;
}

const UPGRADE_SIGN = /^_*(?:gap\w*|(?:re)?initiali[sz]e\w*|upgradeTo(?:AndCall)?|proxiableUUID|authorizeUpgrade)$/i;

/** The member that suggests that the contract runs behind a proxy. */
export function upgradeSign(typed: TypedSpec): string | undefined {
  const own = typed.analysis.contract.members.filter((member) => !typed.isFromSpec(member));
  return own.flatMap((member) => ("name" in member && member.name) || []).find((name) => UPGRADE_SIGN.test(name));
}

/** Whether a violation always ends in a revert, so that nothing stored on the way to it survives. */
export function violationsRevert(typed: TypedSpec, { reparation }: BoundMonitor): boolean {
  if (reparation === undefined) return true;
  const block = typed.blockOf(reparation);
  const reverts = block.statements!.some(
    (statement) =>
      is(statement, "RevertStatement") ||
      (is(statement, "ExpressionStatement") &&
        is(statement.expression, "FunctionCall") &&
        isMagic(calleeOf(statement.expression), "revert")),
  );
  return reverts && findAll(block, "Return", "InlineAssembly").length === 0;
}

/** The states that an instance can be found in. */
export function restingStates(typed: TypedSpec, { automaton, monitor }: Machine): Set<string> {
  const bad = violationsRevert(typed, monitor) ? statesTagged(automaton, "bad") : [];
  const transitions = automaton.transitions.filter(({ to }) => !bad.includes(to.text));
  return reachableStates({ ...automaton, transitions });
}

function blankLayout(typed: TypedSpec, machine: Machine): AutomatonLayout {
  const names = [machine.initial, ...[...machine.stateConstants.keys()].filter((name) => name !== machine.initial)];
  const typeOfSlot = (slot: Machine["keys"][number]): string =>
    storedType(typed.analysis.program, typed.typeOfSlot(slot));
  return {
    keys: machine.keys.map(typeOfSlot),
    isOptional: machine.automaton.policy.kind !== "always",
    states: Object.fromEntries(names.map((name, code) => [name, code])),
    cells: [],
    flags: [],
    // Index 0 counts the starts on a key.
    variables: Object.fromEntries(
      machine.variables.map((slot, index) => [slot.specName, { type: typeOfSlot(slot), index: index + 1 }]),
    ),
    retired: [],
    nextIndex: machine.variables.length + 1,
  };
}

class Placer {
  readonly diagnostics: Diagnostic[] = [];
  readonly #typed: TypedSpec;
  readonly #options: PlacementOptions;
  readonly #sign: string | undefined;
  readonly #watermarks: Watermarks = new Map();
  readonly #earlier: readonly Predecessor[];

  constructor(typed: TypedSpec, options: PlacementOptions, earlier: readonly Predecessor[]) {
    this.#typed = typed;
    this.#options = options;
    this.#sign = upgradeSign(typed);
    this.#earlier = earlier;
    const certain = this.#earlier.filter(({ isCertain }) => isCertain);
    for (const layout of certain.flatMap((earlier) => Object.values(earlier.layout.automata)))
      markTaken(this.#watermarks, layout);
  }

  /** Why the monitor may use no padding at all. */
  #ban({ monitor }: Machine): string | undefined {
    if (this.#options.ownStorageOnly || monitor.spec.storage === "own") return "the spec asks for its own storage";
    if (this.#typed.analysis.contract.definition.abstract)
      return "the contract is abstract, so code that is not woven can reach it";
    if (this.#sign === undefined || monitor.spec.storage === "padding") return undefined;
    return `the contract looks upgradeable (it has ${this.#sign}); add "storage padding;" to the monitor to allow it`;
  }

  place(machine: Machine): Placement {
    const typed = this.#typed;
    const use = new VariableUse(typed, machine);
    const isUpgradeable = this.#sign !== undefined;
    const all = findPadding(typed, machine);
    const costs = new Costs(typed, machine, use, all);
    const needs: Needs = { typed, machine, use, costs, mayShare: !isUpgradeable };
    const objection = (padding: Padding): string | undefined =>
      this.#ban(machine) ??
      (padding.occupants[0]!.root.kind === "namespace" && machine.monitor.spec.storage !== "padding"
        ? 'namespaced storage may be shared with code that is not woven; add "storage padding;" to the monitor to allow it'
        : undefined) ??
      (isUpgradeable && padding.isTrailing ? "an upgrade may append a field there" : hazardOf(typed, padding));
    const touched = all
      .filter(({ cell }) => costs.isEverTouched(cell))
      .map((padding) => ({ padding, reason: objection(padding) }));
    const usable = touched.flatMap(({ padding, reason }) => (reason === undefined ? [padding] : []));
    const rejected = touched.flatMap(({ padding, reason }) =>
      reason === undefined ? [] : [{ label: padding.cell.label, reason }],
    );

    const blank = blankLayout(typed, machine);
    const source = this.#earlier.find(
      ({ layout: { automata } }) => Object.hasOwn(automata, machine.name) && automata[machine.name]!.state,
    );
    const previous = source?.layout.automata[machine.name];
    const isStateless =
      !isOptional(machine.automaton) && machine.variables.length === 0 && restingStates(typed, machine).size === 1;
    const fresh = (watermarks: Watermarks): AutomatonLayout =>
      isStateless ? blank : allocate(new Draft(machine.name, blank, usable, watermarks), needs).layout;
    let layout: AutomatonLayout;
    if (previous === undefined) {
      layout = fresh(this.#watermarks);
    } else {
      const kept = keep(previous, blank, needs, all, objection, isUpgradeable);
      this.diagnostics.push(...kept.diagnostics.map((conflict) => blaming(source!, conflict)));
      layout = hasErrors(kept.diagnostics) ? blank : this.#extend(kept.layout, blank, usable, needs);
      for (const {
        contract,
        layout: { automata },
        isCertain,
      } of hasErrors(kept.diagnostics) ? [] : this.#earlier) {
        const other = isCertain && Object.hasOwn(automata, machine.name) ? automata[machine.name]! : undefined;
        if (contract === source!.contract || !other?.state || includes(layout, other)) continue;
        const conflict = layoutConflict(
          `${machine.name} is stored differently in ${contract}, from which a proxy may be upgraded`,
          machine.automaton.name,
        );
        this.diagnostics.push({
          ...conflict,
          hint: `undo the change to ${contract}, or, if this later version is not deployed, run instrument --relayout with its name`,
        });
      }
      const isSole = typed.spec.machines.length === 1;
      if (isSole && !isUpgradeable && costs.total(layout) > costs.total(fresh(new Map())) + 1000)
        this.diagnostics.push(dearerLayout(machine));
    }
    markTaken(this.#watermarks, layout);
    const paddings = all.filter(({ cell }) => layout.cells.some((used) => cellKey(used) === cellKey(cell)));
    return { ...needs, layout, paddings, rejected };
  }

  #extend(kept: AutomatonLayout, blank: AutomatonLayout, usable: readonly Padding[], needs: Needs): AutomatonLayout {
    const { machine } = needs;
    const added = machine.variables.filter(({ specName }) => !Object.hasOwn(kept.variables, specName));
    const entries = added.map(
      ({ specName }, index) => [specName, { ...blank.variables[specName]!, index: kept.nextIndex + index }] as const,
    );
    const variables = { ...kept.variables, ...Object.fromEntries(entries) };
    const draft = new Draft(
      machine.name,
      { ...kept, variables, nextIndex: kept.nextIndex + added.length },
      usable,
      this.#watermarks,
    );
    return complete(draft, added, needs).layout;
  }
}

export function placeMonitors(
  typed: TypedSpec,
  options: PlacementOptions,
): { placements: Placement[]; layout: ContractLayout; diagnostics: Diagnostic[] } {
  const isUpgradeable = upgradeSign(typed) !== undefined;
  const earlier = predecessors(typed, options.layouts, isUpgradeable);
  const placer = new Placer(typed, options, earlier);
  const placements = typed.spec.machines.map((machine) => placer.place(machine));
  const automata = placements
    .filter(({ machine }) => !machine.monitor.isBuiltIn)
    .map(({ machine, layout }) => [machine.name, layout] as const);
  const { layout, diagnostics } = succeeding(
    typed,
    isUpgradeable ? earlier : [],
    isUpgradeable,
    Object.fromEntries(automata),
  );
  return { placements, layout, diagnostics: [...placer.diagnostics, ...diagnostics] };
}
