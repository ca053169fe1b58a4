import lt from "semver/functions/lt.js";
import { error, hasErrors, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Monitor } from "../spec/ast.ts";
import { checkMonitors } from "../spec/check.ts";
import { bindSpec } from "./bind/bind.ts";
import { RootScope } from "./bind/root-scope.ts";
import { typeCheck } from "./bind/type-check.ts";
import { adviseOnSpec } from "./check/advice.ts";
import { checkCode } from "./check/code.ts";
import { checkLocality } from "./check/locality.ts";
import { analyseOriginal, type Compilation } from "./compile-steps.ts";
import type { ContractLayout } from "./place/layout.ts";
import { placeMonitors, type Placement, type PlacementOptions } from "./place/place.ts";
import { TypedSpec } from "./typed-spec.ts";

/** The first with custom errors. */
const OLDEST_SOLC = "0.8.4";

export interface Prepared {
  readonly scope: RootScope;
  readonly typed: TypedSpec;
  readonly placements: readonly Placement[];
  readonly layout: ContractLayout;
  readonly warnings: readonly Diagnostic[];
}

export function failOnErrors(diagnostics: readonly Diagnostic[]): void {
  if (hasErrors(diagnostics)) throw new InputError(diagnostics);
}

/** Binds, checks and places the monitors of one contract. Throws all that is wrong with them at once. */
export async function prepare(
  compilation: Compilation,
  monitors: readonly Monitor[],
  options: PlacementOptions,
): Promise<Prepared> {
  const name = monitors[0]!.contract;
  const outdated = compilation.compilers.find(({ version }) => lt(version.replace(/[-+].*/, ""), OLDEST_SOLC));
  if (outdated) {
    const message = `${name.text} is built with solc ${outdated.version}, and Weft needs ${OLDEST_SOLC} or later`;
    throw new InputError(error("old-compiler", message, name, "raise the pragma and the compiler version"));
  }
  const scope = new RootScope(await analyseOriginal(compilation, name), monitors);
  const diagnostics = checkMonitors(monitors);
  const spec = bindSpec(scope, monitors, diagnostics);
  const typed = new TypedSpec(spec, await typeCheck(compilation, scope, spec, diagnostics));
  diagnostics.push(...checkCode(typed), ...checkLocality(typed));
  failOnErrors(diagnostics);
  const { placements, layout, diagnostics: conflicts } = placeMonitors(typed, options);
  diagnostics.push(...adviseOnSpec(typed), ...conflicts);
  failOnErrors(diagnostics);
  return { scope, typed, placements, layout, warnings: diagnostics };
}
