import { warning, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { Span } from "../../diagnostics/source.ts";
import { typeOf } from "../../solidity/types.ts";
import { compareVersions } from "../names.ts";
import type { TypedSpec } from "../typed-spec.ts";
import { keepsMeaning, layoutConflict, storedType } from "./keep.ts";
import { cellKey, type AutomatonLayout, type ContractLayout, type Field } from "./layout.ts";

/** A layout that a proxy upgraded to this contract could hold. */
export interface Predecessor {
  readonly contract: string;
  readonly layout: ContractLayout;
  /** Otherwise it is only another upgradeable contract with an automaton of the same name. */
  readonly isCertain: boolean;
}

/** Nearest first: the contract's own layout, its bases', those of its earlier versions by name, and then any others. */
export function predecessors(
  typed: TypedSpec,
  layouts: Readonly<Record<string, ContractLayout>>,
  isUpgradeable: boolean,
): Predecessor[] {
  const [own, ...bases] = typed.analysis.contract.linearization.map(({ name }) => name) as [string, ...string[]];

  const others = Object.keys(layouts)
    .filter((name) => isUpgradeable && layouts[name]!.upgradeable)
    .sort()
    .reverse();
  const versions = others
    .filter((name) => compareVersions(name, own) !== undefined)
    .sort((a, b) => compareVersions(b, a)!);
  const certain = [own, ...(isUpgradeable ? bases : []), ...versions.filter((name) => compareVersions(name, own)! < 0)];
  const namesakes = others.filter(
    (name) =>
      !versions.includes(name) &&
      typed.spec.machines.some((machine) => Object.hasOwn(layouts[name]!.automata, machine.name)),
  );
  return [...new Set([...certain, ...namesakes])]
    .filter((name) => Object.hasOwn(layouts, name))
    .map((contract) => ({ contract, layout: layouts[contract]!, isCertain: certain.includes(contract) }));
}

/** Says so where a conflict rests on a guess. */
export function blaming({ contract, isCertain }: Predecessor, conflict: Diagnostic): Diagnostic {
  const hint = `this is taken to be an upgrade of ${contract}, which has an automaton of the same name; if it is not, rename the automaton`;
  return isCertain ? conflict : { ...conflict, hint };
}

/** Whether a layout has everything of an earlier one, in the same place. */
export function includes(layout: AutomatonLayout, earlier: AutomatonLayout): boolean {
  const at = ({ cells }: AutomatonLayout, field: Field | undefined): string =>
    field ? `${cellKey(cells[field.cell]!)} ${field.offset} ${field.width}` : "";
  const places = (one: AutomatonLayout): string[] => [
    ...Object.entries(one.states).map(([name, code]) => (code === 0 ? "initial" : `state ${name} ${code}`)),
    ...Object.entries(one.variables).map(([name, { field, index }]) => `variable ${name} ${index} ${at(one, field)}`),
    ...[one.state, ...one.flags, one.votes].flatMap((field) => (field ? [at(one, field)] : [])),
  ];
  const kept = new Set(places(layout));
  return places(earlier).every((place) => kept.has(place));
}

/** The layout to record. It keeps what earlier versions had, because a proxy's storage does. */
export function succeeding(
  typed: TypedSpec,
  earlier: readonly Predecessor[],
  upgradeable: boolean,
  automata: ContractLayout["automata"],
): { layout: ContractLayout; diagnostics: Diagnostic[] } {
  const { program } = typed.analysis;
  const diagnostics: Diagnostic[] = [];
  const declarations = typed.declaredVariables.map((variable) => {
    const { name } = variable;
    const type = storedType(program, typeOf(program, variable));
    const source = earlier.find(({ layout }) => Object.hasOwn(layout.declarations, name));
    const before = source?.layout.declarations[name] ?? type;
    if (!keepsMeaning(before, type))
      diagnostics.push(blaming(source!, layoutConflict(`${name} is stored as a(n) ${before}`, program.span(variable))));
    return [name, type] as const;
  });
  const hasInitialiser = typed.spec.monitors.some(({ spec }) => spec.initialisation?.deferred);
  const startsDisabled = typed.spec.gate === "starts-disabled";
  const current = {
    upgradeable,
    automata,
    declarations: Object.fromEntries(declarations),
    ...(hasInitialiser && { hasInitialiser }),
    ...(startsDisabled && { startsDisabled }),
  };
  const last = earlier.find(({ isCertain }) => isCertain)?.layout;
  if (last === undefined) return { layout: current, diagnostics };

  const stored = (layout: ContractLayout): string[] => [
    ...Object.keys(layout.automata).filter((name) => layout.automata[name]!.state),
    ...Object.keys(layout.declarations),
  ];
  const dropped = stored(last).filter((name) => !stored(current).includes(name));
  const gone = dropped.filter((name) => !last.dropped?.includes(name)).join(", ");
  const added = stored(current)
    .filter((name) => !stored(last).includes(name))
    .join(", ");
  const where = typed.spec.monitors.at(-1)!.spec.contract;
  if (gone !== "" && added !== "") {
    const conflict = layoutConflict(
      `state is stored by name, so ${added} would start empty and not take over from ${gone}`,
      where,
    );
    diagnostics.push({
      ...conflict,
      hint: "keep the old name; if this is no renaming, remove in one weave and add in the next",
    });
  } else if (gone !== "") {
    diagnostics.push(warning("dropped-state", `after an upgrade, nothing will follow what ${gone} has stored`, where));
  }
  if (last.hasInitialiser) {
    const refuse = (consequence: string, span: Span, hint: string): number =>
      diagnostics.push({
        ...layoutConflict(`LARVA_Constructor runs once, so on a proxy where it has run, ${consequence}`, span),
        hint,
      });
    if (startsDisabled && !last.startsDisabled)
      refuse("the contract would start disabled", where, "leave out LARVA_EnableContract");
    for (const variable of typed.declaredVariables.filter(
      ({ name, value }) => value && !Object.hasOwn(last.declarations, name),
    )) {
      refuse(
        `${variable.name} would stay zero`,
        program.span(variable),
        "make it a constant, or set it from a function in declarations",
      );
    }
  }
  const layout = {
    ...current,
    ...(last.hasInitialiser && { hasInitialiser: true }),
    automata: { ...last.automata, ...automata },
    declarations: { ...last.declarations, ...current.declarations },
    dropped,
  };
  return { layout, diagnostics };
}
