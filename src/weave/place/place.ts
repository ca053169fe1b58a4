import { reachableStates } from "../../automaton/graph.ts";
import { hasErrors, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import { calleeOf, findAll, is, isMagic } from "../../solidity/ast.ts";
import { typeOf } from "../../solidity/types.ts";
import { isOptional, statesTagged } from "../../spec/ast.ts";
import type { BoundMonitor, Machine } from "../model.ts";
import type { TypedSpec } from "../typed-spec.ts";
import { VariableUse } from "../variable-use.ts";
import { allocate, complete, type Needs } from "./allocate.ts";
import { Costs } from "./costs.ts";
import { Draft, markTaken, type Watermarks } from "./draft.ts";
import { dearerLayout, keep, layoutConflict, storedType } from "./keep.ts";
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
  const typeOfSlot = (slot: Machine["keys"][number]): string => storedType(typed.typeOfSlot(slot));
  return {
    keys: machine.keys.map(typeOfSlot),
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

/** The layouts that a proxy upgraded to this contract could hold: its own, a base's, or any upgradeable contract's. */
function predecessors(
  typed: TypedSpec,
  layouts: PlacementOptions["layouts"],
  isUpgradeable: boolean,
): { layout: ContractLayout; isCertain: boolean }[] {
  const [own, ...bases] = typed.analysis.contract.linearization.map(({ name }) =>
    Object.hasOwn(layouts, name) ? layouts[name] : undefined,
  );
  const lineage = [own, ...(isUpgradeable ? bases : [])].filter((layout) => layout !== undefined);
  const others = isUpgradeable
    ? Object.values(layouts)
        .filter(({ upgradeable }) => upgradeable)
        .reverse()
    : [];
  return [
    ...lineage.map((layout) => ({ layout, isCertain: true })),
    ...others.map((layout) => ({ layout, isCertain: false })),
  ];
}

class Placer {
  readonly diagnostics: Diagnostic[] = [];
  readonly #typed: TypedSpec;
  readonly #options: PlacementOptions;
  readonly #sign: string | undefined;
  readonly #watermarks: Watermarks = new Map();
  readonly #earlier: ReturnType<typeof predecessors>;

  constructor(typed: TypedSpec, options: PlacementOptions) {
    this.#typed = typed;
    this.#options = options;
    this.#sign = upgradeSign(typed);
    this.#earlier = predecessors(typed, options.layouts, this.#sign !== undefined);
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

  #previous(machine: Machine, blank: AutomatonLayout): AutomatonLayout | undefined {
    const found = this.#earlier.flatMap(({ layout: { automata }, isCertain }) => {
      const layout = Object.hasOwn(automata, machine.name) ? automata[machine.name]! : undefined;
      return layout?.state && (isCertain || layout.keys.join() === blank.keys.join()) ? [layout] : [];
    });
    return found[0];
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
      (isUpgradeable && padding.isTrailing ? "an upgrade may append a field there" : hazardOf(typed, padding));
    const touched = all
      .filter(({ cell }) => costs.isEverTouched(cell))
      .map((padding) => ({ padding, reason: objection(padding) }));
    const usable = touched.flatMap(({ padding, reason }) => (reason === undefined ? [padding] : []));
    const rejected = touched.flatMap(({ padding, reason }) =>
      reason === undefined ? [] : [{ label: padding.cell.label, reason }],
    );

    const blank = blankLayout(typed, machine);
    const previous = this.#previous(machine, blank);
    const isStateless =
      !isOptional(machine.automaton) && machine.variables.length === 0 && restingStates(typed, machine).size === 1;
    const fresh = (watermarks: Watermarks): AutomatonLayout =>
      isStateless ? blank : allocate(new Draft(machine.name, blank, usable, watermarks), needs).layout;
    let layout: AutomatonLayout;
    if (previous === undefined) {
      layout = fresh(this.#watermarks);
    } else {
      const kept = keep(previous, blank, needs, all, objection, isUpgradeable);
      this.diagnostics.push(...kept.diagnostics);
      layout = hasErrors(kept.diagnostics) ? blank : this.#extend(kept.layout, blank, usable, needs);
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

  contractLayout(placements: readonly Placement[]): ContractLayout {
    const typed = this.#typed;
    const { program } = typed.analysis;
    const upgradeable = this.#sign !== undefined;
    const earlier = upgradeable ? this.#earlier.find(({ isCertain }) => isCertain)?.layout : undefined;
    const declarations = new Map(Object.entries(earlier?.declarations ?? {}));
    for (const variable of typed.declaredVariables) {
      const type = storedType(typeOf(program, variable));
      const before = declarations.get(variable.name) ?? type;
      if (before !== type)
        this.diagnostics.push(layoutConflict(`${variable.name} is stored as a(n) ${before}`, program.span(variable)));
      declarations.set(variable.name, type);
    }
    const automata = placements
      .filter(({ machine }) => !machine.monitor.isBuiltIn)
      .map(({ machine, layout }) => [machine.name, layout] as const);
    return {
      upgradeable,
      automata: { ...earlier?.automata, ...Object.fromEntries(automata) },
      declarations: Object.fromEntries(declarations),
    };
  }
}

export function placeMonitors(
  typed: TypedSpec,
  options: PlacementOptions,
): { placements: Placement[]; layout: ContractLayout; diagnostics: Diagnostic[] } {
  const placer = new Placer(typed, options);
  const placements = typed.spec.machines.map((machine) => placer.place(machine));
  return { placements, layout: placer.contractLayout(placements), diagnostics: placer.diagnostics };
}
