import { existsSync, readFileSync } from "node:fs";
import { HardhatPluginError } from "hardhat/plugins";
import type { HardhatConfig } from "hardhat/types/config";
import type { HookContext } from "hardhat/types/hooks";
import type { AutomatonDescription } from "../../automaton/description.ts";
import { readManifest } from "../../project/manifest.ts";
import { describeViolation, type ViolationFacts } from "../../violations/index.ts";
import { hardhatWorkspace } from "../workspace.ts";
import { monitoredPaths } from "./folder.ts";

/** Shaped like a manifest. */
export interface WovenAutomata {
  readonly contracts: Readonly<Record<string, { readonly automata: readonly AutomatonDescription[] }>>;
}

/** The automata of the last monitored build. */
export function forcedAutomata(config: HardhatConfig): WovenAutomata {
  const { automata } = monitoredPaths(config);
  if (!existsSync(automata))
    throw new HardhatPluginError("hardhat-weft", "there is no monitored build yet; leave out --no-compile");
  return JSON.parse(readFileSync(automata, "utf8")) as WovenAutomata;
}

/** For a violation that a contract reverted with, which may be one from the output folder even under `--monitored`. */
export async function explainRevert(context: HookContext, facts: ViolationFacts): Promise<string | undefined> {
  const forced = context.globalOptions.monitored ? describeViolation(forcedAutomata(context.config), facts) : undefined;
  return (forced ?? describeViolation(await readManifest(hardhatWorkspace(context)), facts))?.message;
}
