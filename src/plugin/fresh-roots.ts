import { join } from "node:path";
import { HardhatPluginError } from "hardhat/plugins";
import type { HookContext } from "hardhat/types/hooks";
import type { BuildOptions } from "hardhat/types/solidity";
import { progress } from "../io/run-command.ts";
import { InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { staleOutput } from "../project/command.ts";
import { instrument, type Instrumented } from "../project/instrument.ts";
import { followOverrides } from "./overrides.ts";
import { hardhatWorkspace } from "./workspace.ts";

async function rendered(diagnostics: readonly Diagnostic[]): Promise<string> {
  return diagnostics.map((await import("../diagnostics/render.ts")).renderDiagnostic).join("\n\n");
}

/** Only the default profile weaves: what is deployed should be output that someone has had the chance to review. */
async function upToDate(context: HookContext, profile: string): Promise<Instrumented> {
  try {
    const check = profile !== "default";
    const result = await instrument(hardhatWorkspace(context), { check, progress }).finally(() => progress(""));
    if (!check || result.stale.size === 0) return result;
    throw new InputError(staleOutput(result, "run npx hardhat instrument, and review what it writes"));
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    const message = `the ${profile} build needs up-to-date woven contracts.\n\n${await rendered(cause.diagnostics)}`;
    throw new HardhatPluginError("hardhat-weft", message);
  }
}

/** Makes sure that a build sees no stale output, and gives the files that it should then build. */
export async function freshRoots(context: HookContext, roots: string[], options: BuildOptions = {}): Promise<string[]> {
  const { manifest, stale, woven, written, removed, warnings } = await upToDate(
    context,
    options.buildProfile ?? "default",
  );
  followOverrides(context.config, manifest);
  if (stale.size === 0) return roots;

  if (warnings.length > 0) console.error(await rendered(warnings));
  if (woven.length > 0) console.error(`Wove ${woven.join(", ")}`);
  for (const path of removed) console.error(`Removed ${path}`);
  const absolute = (path: string): string => join(context.config.paths.root, path);
  const fresh = new Set([...roots, ...(options.scope === "tests" ? [] : written.map(absolute))]);
  for (const path of removed) fresh.delete(absolute(path));
  return [...fresh];
}
