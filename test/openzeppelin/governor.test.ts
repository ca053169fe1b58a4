import { expect } from "chai";
import { id } from "ethers";
import { build, Twins } from "../support/weaving.ts";
import { ENTRIES, fixture } from "./fixture.ts";

const [AGAINST, FOR] = [0, 1];
const [VOTING_DELAY, VOTING_PERIOD, TIMELOCK_DELAY] = [100, 1000, 500];

describe("OpenZeppelin's Governor, with counting and a timelock", () => {
  let built, twins;
  before(async () => (built = await build(fixture("Dao"))));
  beforeEach(async () => (twins = await Twins.start(built)));
  afterEach(() => twins.close());

  async function deploy({ flawed }) {
    const timelock = await twins.deploy("Timelock", [TIMELOCK_DELAY]);
    const dao = await twins.deploy("Dao", [timelock.address, flawed]);
    await timelock.both("grantRole", [id("PROPOSER_ROLE"), dao.address]);
    return { dao, timelock };
  }

  /** Proposes a longer delay for the timelock. */
  async function propose({ dao, timelock }, entry) {
    const calls = [[timelock.address], [0], [timelock.original.abi.encodeFunctionData("updateDelay", [777])]];
    const { results } = await dao.both("propose", [...calls, `by propose${entry}`], { entry });
    return { key: results[0], terms: [...calls, id(`by propose${entry}`)] };
  }

  async function vote(dao, key, votes) {
    await twins.wait(VOTING_DELAY + 1);
    for (const [index, support] of votes.entries()) {
      const { reverted } = await dao.both("castVote", [key, support], { from: twins.accounts[index] });
      expect(reverted).to.equal(false);
    }
    await twins.wait(VOTING_PERIOD);
  }

  for (const entry of ENTRIES) {
    it(`takes a proposal from propose${entry} to execution as the original does`, async () => {
      const { dao, timelock } = await deploy({ flawed: false });
      const { key, terms } = await propose({ dao, timelock }, entry);
      expect(await dao.woven.read("isProposalMonitored", key)).to.equal(entry !== "");
      await vote(dao, key, [FOR, AGAINST, FOR]);
      await dao.both("queue", terms);
      expect(await dao.both("execute", terms), "too early").to.include({ reverted: true, violation: undefined });
      await twins.wait(TIMELOCK_DELAY);
      await dao.both("execute", terms);
      expect(await timelock.woven.read("getMinDelay")).to.equal(777n);
      await twins.expectSameStorage([key]);
    });
  }

  it("lets a monitored proposal be cancelled", async () => {
    const contracts = await deploy({ flawed: false });
    const { key, terms } = await propose(contracts, "Monitored");
    expect((await contracts.dao.both("cancel", terms)).results).to.deep.equal([key]);
    await twins.expectSameStorage([key]);
  });

  it("stops a tie from passing, only where the proposal is monitored", async () => {
    const { dao, timelock } = await deploy({ flawed: true });
    const unmonitored = await propose({ dao, timelock }, "");
    await vote(dao, unmonitored.key, [FOR, AGAINST]);
    expect((await dao.both("queue", unmonitored.terms)).reverted).to.equal(false);

    const { key, terms } = await propose({ dao, timelock }, "Monitored");
    await vote(dao, key, [FOR, AGAINST]);
    const { violation } = await dao.woven.send("queue", terms);
    expect(violation).to.deep.equal({ automaton: "Proposal", state: "Voting", event: "after queue", key });
  });
});
