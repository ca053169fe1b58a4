import { warning, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Source } from "../diagnostics/source.ts";
import { compareVersions, wovenName } from "../weave/names.ts";
import { declarationOf, mentions, outlineOf, type Creation } from "./outline.ts";
import type { Target } from "./targets.ts";

/* Which contracts inherit from monitored ones, and which create them. */

function unaliased(file: Source, name: string): string {
  return outlineOf(file).aliases.get(name) ?? name;
}

/** The contract and all its bases. */
function lineageOf({ name, compilation }: Target): Set<string> {
  const lineage = new Set([name]);
  for (const contract of lineage) {
    for (const file of compilation.files.values()) {
      for (const base of declarationOf(file, contract)?.bases ?? []) lineage.add(unaliased(file, base));
    }
  }
  return lineage;
}

function creationsIn(files: Iterable<Source>, targets: readonly Target[]): (Creation & { target: Target })[] {
  return [...files]
    .filter(
      (file) =>
        (mentions(file, "new") || mentions(file, "creationCode")) && targets.some(({ name }) => mentions(file, name)),
    )
    .flatMap((file) =>
      outlineOf(file).creations.flatMap((creation) => {
        const target = targets.find(({ name }) => name === unaliased(file, creation.created.text));
        return target ? [{ ...creation, target }] : [];
      }),
    );
}

/** The other targets that one needs woven first, directly or not. */
export interface Needs {
  readonly bases: readonly Target[];
  /** The bases, and earlier versions by name. A proxy may be upgraded from any of them, so their layouts must be kept. */
  readonly predecessors: readonly Target[];
  readonly created: ReadonlySet<Target>;
}

/** Whether a proxy may be upgraded from the contract of that name to the target. */
export function precedes(name: string, target: Target, lineage = lineageOf(target)): boolean {
  return name !== target.name && (lineage.has(name) || (compareVersions(name, target.name) ?? 0) < 0);
}

export function inWeavingOrder(targets: readonly Target[]): Map<Target, Needs> {
  const ordered = new Map<Target, Needs>();
  const entered = new Set<Target>();
  function visit(target: Target): void {
    if (entered.has(target)) return;
    entered.add(target);
    const lineage = lineageOf(target);
    const bases = targets.filter((other) => other !== target && lineage.has(other.name));
    const predecessors = targets.filter((other) => precedes(other.name, target, lineage));
    predecessors.forEach(visit);
    const created = new Set<Target>();
    for (const { creator, target: made } of creationsIn(target.compilation.files.values(), targets)) {
      if (creator === undefined || !lineage.has(creator)) continue;
      visit(made);
      // Otherwise creation is circular, which solc reports.
      if (ordered.has(made)) for (const other of [...ordered.get(made)!.created, made]) created.add(other);
    }
    ordered.set(target, { bases, predecessors, created });
  }
  targets.forEach(visit);
  return ordered;
}

export function unwovenFactories(sources: readonly Source[], targets: readonly Target[]): Diagnostic[] {
  const creations = creationsIn(sources, targets);
  const woven = new Set(creations.length === 0 ? [] : targets.flatMap((target) => [...lineageOf(target)]));
  return creations
    .filter(({ creator }) => creator === undefined || !woven.has(creator))
    .map(({ created, creator = "this function", target: { name } }) => {
      const hint = `create ${wovenName(name)} here, or monitor the contract that creates it: an empty block will do`;
      return warning(
        "unmonitored-creation",
        `${creator} creates the original ${name}, which has no monitor`,
        created,
        hint,
      );
    });
}
