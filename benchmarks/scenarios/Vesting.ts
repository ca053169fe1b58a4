import { MaxUint256 } from "ethers";
import { defineScenario } from "../../src/gas/scenario.ts";

const MONTH = 30 * 24 * 60 * 60;

export default defineScenario({
  contract: "Vesting",

  async setup({ deploy, units }) {
    const token = await deploy("Token", ["Token", "T", units(1_000_000)]);
    const vesting = await deploy("Vesting", [token.address]);
    await token.approve(vesting.address, MaxUint256);
    return vesting;
  },

  async transaction(vesting, { accounts: [grantor, beneficiary], advanceTime, units }) {
    await vesting.as(grantor).grant(beneficiary.address, units(12_000), 12 * MONTH);
    for (let quarter = 0; quarter < 4; quarter++) {
      advanceTime(3 * MONTH);
      await vesting.as(beneficiary).release(grantor.address);
    }
  },
});
