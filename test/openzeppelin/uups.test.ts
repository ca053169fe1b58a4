import { expect } from "chai";
import { weave } from "../../src/api.ts";
import { build, resolvePackage, Twins } from "../support/weaving.ts";
import { fixture } from "./fixture.ts";

function edited(files, ...edits) {
  const [[path, original]] = Object.entries(files);
  const text = edits.reduce((sofar, [from, to]) => {
    expect(sofar).to.include(from);
    return sofar.replace(from, to);
  }, original);
  return { [path]: text };
}

describe("OpenZeppelin's UUPS proxy, upgraded with transactions in flight", () => {
  const first = fixture("Escrow");
  const LARGE = 2n ** 70n;
  let built, twins, escrow, buyer;

  before(async () => {
    built = await build(first);
    twins = await Twins.start(built);
    buyer = twins.accounts[1];
    const implementation = await twins.deploy("Escrow");
    const initialize = implementation.original.abi.encodeFunctionData("initialize");
    const { address } = await twins.deploy("EscrowProxy", [implementation.address, initialize]);
    escrow = implementation.at(address);
    await escrow.both("order", [1], { from: buyer, value: LARGE, entry: "Monitored" });
    await escrow.both("order", [2], { from: buyer, value: 20, entry: "Monitored" });
    await escrow.both("order", [3], { from: buyer, value: 30 });
    await escrow.both("ship", [1]);

    // The second version fills the struct's padding, gains a step, and loses a check. Its spec grows at the front.
    const sources = edited(
      first.sources,
      ["bool shipped;", "bool shipped; uint88 tracking;"],
      ['require(orders[id].shipped, "not shipped");', ""],
      [
        "function ship(",
        "function track(uint256 id, uint88 code) external { orders[id].tracking = code; }\nfunction ship(",
      ],
    );
    const specs = edited(
      first.specs,
      ["uint256 deposit;", "uint88 code; uint256 deposit;"],
      ["Start: initial;", "Start: initial; Tracked;"],
      ["Shipped -[", "Shipped -[after(track(id, c)) ~> code = c;]-> Tracked;\nShipped, Tracked -["],
      ["paid == deposit", "paid == deposit && code == old(orders[id].tracking)"],
    );
    twins.built = await build({ sources, specs, manifest: built.manifest });
    const second = await twins.deploy("Escrow");
    expect((await escrow.both("upgradeToAndCall", [second.address, "0x"])).reverted).to.equal(false);
    escrow = second.at(address);
  });
  after(() => twins.close());

  it("keeps each transaction's choice", async () => {
    for (const key of [1, 2, 3]) expect(await escrow.woven.read("isSaleMonitored", key)).to.equal(key < 3);
  });

  it("finishes a monitored sale from the state and the variables that it had", async () => {
    expect((await escrow.both("track", [1, 2n ** 88n - 1n])).reverted).to.equal(false);
    expect((await escrow.both("release", [1])).results).to.deep.equal([LARGE]);
    await escrow.expectSameStorage([1, 2, 3]);
  });

  it("stops the upgrade's bug in a sale that began monitored, and only there", async () => {
    expect((await escrow.both("release", [3])).results).to.deep.equal([30n]);
    const { violation } = await escrow.woven.send("release", [2]);
    expect(violation).to.deep.equal({ automaton: "Sale", state: "Ordered", event: "after release", key: 2n });
  });

  it("refuses a spec that would read the stored state in another way", async () => {
    const specs = edited(
      first.specs,
      ["uint256 deposit;", "int256 deposit;"],
      ["= msg.value", "= 0"],
      ["paid ==", "0 =="],
    );
    const { diagnostics } = await weave({ ...first, specs, manifest: built.manifest, resolve: resolvePackage });
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    expect(errors.map(({ code }) => code)).to.deep.equal(["layout-conflict"]);
    expect(errors[0].message).to.include("deposit");
  });
});
