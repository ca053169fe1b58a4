import { globalFlag, overrideTask } from "hardhat/config";
import type { HardhatPlugin } from "hardhat/types/plugins";

declare module "hardhat/types/global-options" {
  export interface GlobalOptions {
    monitored: boolean;
  }
}

/** `test --monitored`, and violations in words in every test run. */
const monitoredTests: HardhatPlugin = {
  id: "hardhat-weft:tests",
  npmPackage: "hardhat-weft",
  // Global, because test runners hand only global options on to their workers.
  globalOptions: [globalFlag({ name: "monitored", description: "Run tests with every monitor forced on" })],
  tasks: [
    overrideTask("test")
      .setAction(() => import("./test-task.ts"))
      .build(),
    overrideTask(["test", "solidity"])
      .setAction(() => import("./solidity-task.ts"))
      .build(),
  ],
  hookHandlers: {
    hre: () => import("./hre-hooks.ts"),
    network: () => import("./network-hooks.ts"),
  },
};

export default monitoredTests;
