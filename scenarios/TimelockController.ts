import { id, ZeroAddress, ZeroHash } from "ethers";
import { defineScenario } from "../src/plugin/gas-scenario.ts";

const DELAY = 2 * 24 * 60 * 60;

export default defineScenario({
  contract: "TimelockController",

  async setup({ accounts: [proposer, executor], deploy, units }) {
    const timelock = await deploy("TimelockController", [DELAY, [proposer], [executor], ZeroAddress]);
    const token = await deploy("Token", ["Treasury", "TRY", units(1000)]);
    await token.transfer(timelock, units(1000));
    return { timelock, token };
  },

  async transaction({ timelock, token }, { accounts: [proposer, executor, payee], advanceTime, round, units }) {
    const payment = token.calldata("transfer", [payee.address, units(10)]);
    const salt = id(`payment ${round}`);
    await timelock.as(proposer).schedule(token.address, 0, payment, ZeroHash, salt, DELAY);
    advanceTime(DELAY);
    await timelock.as(executor).execute(token.address, 0, payment, ZeroHash, salt);
  },

  budget: { unmonitored: { gasPerCall: 2400 }, monitored: { percent: 27 } },
});
