import type { HardhatRuntimeEnvironmentHooks } from "hardhat/types/hooks";

export default async (): Promise<Partial<HardhatRuntimeEnvironmentHooks>> => ({
  async created(_context, hre) {
    if (hre.globalOptions.monitored) await (await import("./switch-on.ts")).switchOn(hre);
  },
});
