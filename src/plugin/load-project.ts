import { dirname } from "node:path";
import { createHardhatRuntimeEnvironment, importUserConfig } from "hardhat/hre";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import type { Workspace } from "../project/project.ts";
import { hardhatWorkspace } from "./workspace.ts";

/** For the `weft` command, so that in a Hardhat project it does what the tasks do. */
export async function loadHardhatProject(configPath: string): Promise<Workspace> {
  const where = { file: configPath };
  const hre = await importUserConfig(configPath)
    .then((config) => createHardhatRuntimeEnvironment(config, { config: configPath }, dirname(configPath)))
    .catch((cause: Error) => {
      throw new InputError(error("hardhat-config", `cannot load the configuration: ${cause.message}`, where));
    });
  if (hre.config.plugins.some(({ id }) => id === "hardhat-weft")) return hardhatWorkspace(hre);
  const hint = 'import weft from "hardhat-weft" and add it to plugins, so that builds refuse stale output';
  throw new InputError(error("hardhat-config", "Weft is not among the plugins", where, hint));
}
