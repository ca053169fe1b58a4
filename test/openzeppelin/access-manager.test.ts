import { expect } from "chai";
import { build, Twins } from "../support/weaving.ts";
import { ENTRIES, fixture } from "./fixture.ts";

const [ADMIN_ROLE, DELAY, EXPIRY] = [0, 1000, 7 * 24 * 3600];

describe("OpenZeppelin's AccessManager", () => {
  let built, twins, manager, from;
  before(async () => (built = await build(fixture("Manager"))));
  afterEach(() => twins.close());

  /** `from` becomes an administrator whose calls must be scheduled. */
  async function deploy({ flawed }) {
    twins = await Twins.start(built);
    from = twins.accounts[1];
    manager = await twins.deploy("Manager", [flawed]);
    await manager.both("grantRole", [ADMIN_ROLE, from, DELAY]);
  }

  const labelling = (label) => [manager.address, manager.original.abi.encodeFunctionData("labelRole", [1, label])];
  const schedule = (call, entry) => manager.both("schedule", [...call, 0], { from, entry });

  for (const entry of ENTRIES) {
    it(`runs, cancels and renews operations from schedule${entry} as the original does`, async () => {
      await deploy({ flawed: false });
      const calls = ["executed", "called", "cancelled", "expired"].map(labelling);
      const keys = [];
      for (const call of calls) keys.push((await schedule(call, entry)).results[0]);
      const [executed, , cancelled, expired] = calls;
      expect(await manager.woven.read("isOperationMonitored", keys[0])).to.equal(entry !== "");
      const reverted = async (name, args) => (await manager.both(name, args, { from })).reverted;

      expect(await reverted("execute", executed), "too early").to.equal(true);
      await twins.wait(DELAY);
      expect(await reverted("execute", executed)).to.equal(false);
      expect(await reverted("execute", executed), "a second time").to.equal(true);
      expect(await reverted("labelRole", [1, "called"])).to.equal(false);
      expect(await reverted("cancel", [from, ...cancelled])).to.equal(false);
      await twins.wait(EXPIRY);
      expect(await reverted("execute", expired), "too late").to.equal(true);
      expect((await schedule(expired, entry)).results[1], "its nonce").to.equal(2n);
      await twins.expectSameStorage([ADMIN_ROLE, from, ...keys]);
    });
  }

  it("monitors an operation scheduled inside a multicall", async () => {
    await deploy({ flawed: false });
    const [watched, unwatched] = [labelling("watched"), labelling("unwatched")];
    const { abi } = manager.woven;
    const batch = [
      abi.encodeFunctionData("scheduleMonitored", [...watched, 0]),
      abi.encodeFunctionData("schedule", [...unwatched, 0]),
    ];
    const { results } = await manager.woven.send("multicall", [batch], { from });
    const keys = results[0].map((result) => abi.decodeFunctionResult("schedule", result)[0]);
    expect(await manager.woven.read("isOperationMonitored", keys[0])).to.equal(true);
    expect(await manager.woven.read("isOperationMonitored", keys[1])).to.equal(false);
  });

  it("stops an early and a repeated execution, only where the operation is monitored", async () => {
    await deploy({ flawed: true });
    const [watched, unwatched] = [labelling("watched"), labelling("unwatched")];
    const key = BigInt((await schedule(watched, "Monitored")).results[0]);
    await schedule(unwatched, "");
    expect((await manager.both("execute", unwatched, { from })).reverted).to.equal(false);

    const violation = async () => (await manager.woven.send("execute", watched, { from })).violation;
    expect(await violation()).to.include({ automaton: "Operation", state: "Waiting", key });
    await twins.wait(DELAY);
    expect((await manager.both("execute", watched, { from })).reverted).to.equal(false);
    expect(await violation()).to.include({ automaton: "Operation", state: "Over", key });
  });
});
