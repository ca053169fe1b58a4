import { expect } from "chai";
import { build, Twins } from "../support/weaving.ts";
import { fixture } from "./fixture.ts";

describe("OpenZeppelin's ERC-20, with a supply rule", () => {
  let built, twins, coin, owner, alice, bob;
  before(async () => (built = await build(fixture("Coin"))));
  beforeEach(async () => {
    twins = await Twins.start(built);
    [owner, alice, bob] = twins.accounts;
    coin = await twins.deploy("Coin");
  });
  afterEach(() => twins.close());

  it("mints, moves and burns as the original does, and sees every write to a balance", async () => {
    const calls = [
      ["transfer", [alice, 250], owner],
      ["transfer", [alice, 50], alice],
      ["approve", [bob, 100], alice],
      ["transferFrom", [alice, bob, 60], bob],
      ["burnFrom", [alice, 40], bob],
      ["airdrop", [[alice, bob], 220], owner],
      ["burn", [1], bob],
    ];
    for (const [name, args, from] of calls) expect((await coin.both(name, args, { from })).reverted).to.equal(false);
    expect((await coin.both("transfer", [bob, 351])).reverted, "more than the balance").to.equal(true);
    expect(await coin.woven.read("sumOfBalances")).to.equal(600n - 40n + 440n - 1n);
    await twins.expectSameStorage();
  });

  it("stops an airdrop that passes the cap", async () => {
    const airdrop = [[alice, bob], 201];
    await coin.original.send("airdrop", airdrop);
    expect(await coin.original.read("totalSupply")).to.equal(1002n);
    const { violation } = await coin.woven.send("airdrop", airdrop);
    expect(violation).to.include({ automaton: "Supply", event: "write to _totalSupply" });
  });
});
