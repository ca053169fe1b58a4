import { id } from "ethers";
import { defineScenario } from "../../src/gas/scenario.ts";

const [AGAINST, FOR] = [0, 1];

export default defineScenario({
  contract: "TokenGovernor",

  async setup({ accounts, deploy, units }) {
    const token = await deploy("VotingToken", [units(10_000)]);
    const governor = await deploy("TokenGovernor", [token.address]);
    await token.transfer(governor.address, units(1000));
    for (const voter of accounts.slice(1, 4)) {
      await token.transfer(voter.address, units(1000));
      await token.as(voter).delegate(voter.address);
    }
    return { governor, token };
  },

  async transaction({ governor, token }, { accounts: [payee, first, second, third], mine, round, units }) {
    const action = [[token.address], [0], [token.calldata("transfer", [payee.address, units(10)])]];
    const description = `Payment ${round}`;
    const proposal = await governor.as(first).propose(...action, description);
    await mine(await governor.votingDelay());
    await governor.as(first).castVote(proposal, FOR);
    await governor.as(second).castVote(proposal, AGAINST);
    await governor.as(third).castVote(proposal, FOR);
    await mine(await governor.votingPeriod());
    await governor.execute(...action, id(description));
  },
});
