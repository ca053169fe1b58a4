import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import { HardhatPluginError } from "hardhat/plugins";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { monitoredBuild } from "./build.ts";
import { redirectDeployments } from "./deployments.ts";
import { monitoredPaths } from "./folder.ts";
import { record } from "./journal.ts";
import { watchMochaTests } from "./mocha-hooks.ts";
import { refuseLiveNetwork } from "./network-hooks.ts";
import { closeRun, openRun } from "./run.ts";

/**
 * Hardhat fixes its artifacts folder before a plugin can see the flag, so a second environment, with folders of its
 * own, lends its build system to this one.
 */
async function redirectBuilds(hre: HardhatRuntimeEnvironment): Promise<void> {
  const { artifacts, cache } = monitoredPaths(hre.config);
  const aside = await createHardhatRuntimeEnvironment(
    { ...hre.userConfig, paths: { ...hre.userConfig.paths, artifacts, cache } },
    { ...hre.globalOptions, monitored: false },
    hre.config.paths.root,
  );
  aside.hooks.registerHandlers("solidity", { build: monitoredBuild(hre) });
  hre.solidity = aside.solidity;
  hre.artifacts = aside.artifacts;
  hre.config.paths.artifacts = artifacts;
}

export async function switchOn(hre: HardhatRuntimeEnvironment): Promise<void> {
  if (hre.globalOptions.coverage) {
    throw new HardhatPluginError(
      "hardhat-weft",
      "--monitored and --coverage both rewrite the contracts; use one at a time",
    );
  }
  // Connecting is refused too, but Mocha hides an error that is thrown while a test file loads.
  refuseLiveNetwork(hre, hre.globalOptions.network ?? "default");
  const ordinaryArtifacts = hre.artifacts;
  await redirectBuilds(hre);
  watchMochaTests(hre.config);
  for (const profile of Object.values(hre.config.test.solidity.profiles)) {
    const writeFile = [...(profile.fsPermissions?.writeFile ?? []), monitoredPaths(hre.config).journal];
    profile.fsPermissions = { ...profile.fsPermissions, writeFile };
  }
  hre.hooks.registerHandlers("network", {
    onRequest: redirectDeployments(ordinaryArtifacts, hre.artifacts),
    onCoverageData: async ({ config }, marks) => record(config, marks),
  });
  // A runner can be started by itself, as in `hardhat test mocha`.
  hre.hooks.registerHandlers("test", {
    async onTestRunStart(context, runner, next) {
      openRun(context, runner);
      await next(context, runner);
    },
    async onTestRunDone(context, runner, next) {
      await next(context, runner);
      if (!closeRun(context, runner)) process.exitCode = 1;
    },
  });
}
