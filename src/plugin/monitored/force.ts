import { HardhatPluginError } from "hardhat/plugins";
import type { HookContext } from "hardhat/types/hooks";
import { writeOutput } from "../../io/write-output.ts";
import { error, hasErrors, InputError, warning, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import { renderDiagnostic } from "../../diagnostics/render.ts";
import { instrument } from "../../project/instrument.ts";
import type { Workspace } from "../../project/project.ts";
import { inWeavingOrder } from "../../project/relations.ts";
import { collecting, findTargets } from "../../project/targets.ts";
import type { ContractDescription } from "../../weave/description.ts";
import type { ContractLayout } from "../../weave/place/layout.ts";
import { weaveInPlace } from "../../weave/weave.ts";
import { hardhatWorkspace } from "../workspace.ts";
import { monitoredPaths } from "./folder.ts";
import { tracerFor } from "./tracer.ts";

/** A monitored run writes no source, so it cannot bring the output folder up to date. */
async function staleOutput(workspace: Workspace): Promise<Diagnostic[]> {
  const { stale, manifest } = await instrument(workspace, { check: true });
  return Object.entries(manifest.contracts).flatMap(([name, { wovenName, output }]) => {
    if (!stale.has(name)) return [];
    const message = `${wovenName} is stale, so a test that deploys it by that name gets the old monitor`;
    return [warning("stale", message, { file: output }, "run npx hardhat instrument")];
  });
}

async function weaveAll(context: HookContext, diagnostics: Diagnostic[]): Promise<Map<string, string>> {
  const workspace = hardhatWorkspace(context);
  const paths = monitoredPaths(context.config);
  const survey = await findTargets(workspace);
  if (hasErrors(survey.diagnostics)) throw new InputError(survey.diagnostics);
  if (survey.targets.length === 0) {
    const hint = "npx hardhat starter <contract> writes a first one";
    throw new InputError(
      error("no-specs", "no spec here monitors a contract", { file: workspace.specDirectory }, hint),
    );
  }
  diagnostics.push(...survey.diagnostics, ...(await staleOutput(workspace)));

  const texts = new Map<string, string>();
  const contracts: Record<string, ContractDescription> = {};
  // So that a test can upgrade a proxy from one contract to another.
  const layouts: Record<string, ContractLayout> = {};
  for (const [{ name, monitors, compilation }, { bases }] of inWeavingOrder(survey.targets)) {
    // Two contracts can share a file or a base, so each weave starts from the texts of the one before.
    const files = new Map(
      [...compilation.files].map(([unit, file]) => [unit, { ...file, text: texts.get(unit) ?? file.text }]),
    );
    const tracer = tracerFor(
      name,
      bases.map((base) => base.name),
      paths.journal,
    );
    const woven = await collecting(diagnostics, () =>
      weaveInPlace({ ...compilation, files }, monitors, tracer, layouts),
    );
    if (woven === undefined) continue;
    for (const [unit, text] of woven.texts) texts.set(unit, text);
    contracts[name] = woven.description;
    layouts[name] = woven.layout;
    diagnostics.push(...woven.diagnostics);
  }
  writeOutput(paths.automata, JSON.stringify({ contracts }));
  return texts;
}

/** Weaves every monitored contract in place, forced on. Gives the edited texts by solc's names for their files. */
export async function forceMonitors(context: HookContext): Promise<Map<string, string>> {
  const diagnostics: Diagnostic[] = [];
  const texts = await collecting(diagnostics, () => weaveAll(context, diagnostics));
  const findings = diagnostics.map(renderDiagnostic).join("\n\n");
  if (hasErrors(diagnostics))
    throw new HardhatPluginError("hardhat-weft", `\n${findings}`, new InputError(diagnostics));
  if (findings !== "") console.error(findings);
  return texts!;
}
