import type { ArtifactMap } from "hardhat/types/artifacts";

declare module "../gas/scenario.ts" {
  interface KnownArtifacts extends ArtifactMap {}
}

export { defineScenario } from "../gas/scenario.ts";
export type { Account, Budget, Deployed, DeployOptions, Scenario, Stage } from "../gas/scenario.ts";
