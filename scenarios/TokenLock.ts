import { id, MaxUint256, sha256 } from "ethers";
import { defineScenario } from "../src/plugin/gas-scenario.ts";

const TWO_DAYS = 2n * 24n * 60n * 60n;

export default defineScenario({
  contract: "TokenLock",

  async setup({ deploy, units }) {
    const locks = await deploy("TokenLock");
    const token = await deploy("Token", ["Token T", "T", units(1000)]);
    await token.approve(locks.address, MaxUint256);
    return { locks, token };
  },

  async transaction({ locks, token }, { accounts: [alice, bob], now, round, units }) {
    const secret = id(`secret ${round}`);
    const swap = await locks.as(alice).lock(bob.address, token.address, units(9), sha256(secret), now() + TWO_DAYS);
    await locks.as(bob).claim(swap, secret);
  },

  budget: { unmonitored: { percent: 0.2 }, monitored: { percent: 0.6 } },
});
