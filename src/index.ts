import { emptyTask } from "hardhat/config";
import { definePlugin } from "hardhat/plugins";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { HardhatPlugin } from "hardhat/types/plugins";
import { bitmlCheck } from "./commands/bitml-check.ts";
import { diagram } from "./commands/diagram.ts";
import { gasOverhead } from "./commands/gas-overhead.ts";
import { instrument } from "./commands/instrument.ts";
import { scriptVerify } from "./commands/script-verify.ts";
import { starter } from "./commands/starter.ts";
import { taskOf } from "./plugin/task-of.ts";
import type { Workspace } from "./project/project.ts";

export type * from "./plugin/type-extensions.ts";

function workspaceOf(hre: HardhatRuntimeEnvironment): () => Promise<Workspace> {
  return async () => (await import("./plugin/workspace.ts")).hardhatWorkspace(hre);
}

const weft: HardhatPlugin = definePlugin({
  id: "hardhat-weft",
  npmPackage: "hardhat-weft",
  dependencies: () => [import("./plugin/monitored/index.ts")],
  hookHandlers: {
    config: () => import("./plugin/config.ts"),
    solidity: () => import("./plugin/build-hook.ts"),
  },
  tasks: [
    taskOf(starter, workspaceOf),
    taskOf(instrument, workspaceOf),
    taskOf(diagram, workspaceOf),
    taskOf(gasOverhead, (hre) => async () => (await import("./plugin/gas-project.ts")).gasProject(hre)),
    emptyTask("bitml", "Check BitML contracts").build(),
    taskOf(bitmlCheck),
    emptyTask("script", "Check Bitcoin Script").build(),
    taskOf(scriptVerify),
  ],
});

export default weft;
