import { expect } from "chai";
import { build, expectSameOutcome, Twins } from "../support/weaving.ts";
import { ENTRIES, fixture } from "./fixture.ts";

const [CLERK_ROLE, OTHER_ROLE, DELAY] = [1, 2, 1000];

const FORWARD_REQUEST = Object.entries({
  from: "address",
  to: "address",
  value: "uint256",
  gas: "uint256",
  nonce: "uint256",
  deadline: "uint48",
  data: "bytes",
}).map(([name, type]) => ({ name, type }));

describe("OpenZeppelin's AccessManaged and ERC-2771", () => {
  let built, twins, authority, forwarder, treasury, admin, clerk, colleague, slowClerk, stranger;
  const selector = (name) => treasury.woven.abi.getFunction(name).selector;
  const calldata = (name, key) => treasury.woven.abi.encodeFunctionData(name, [key]);

  before(async () => (built = await build(fixture("Treasury"))));
  beforeEach(async () => {
    twins = await Twins.start(built);
    [admin, clerk, colleague, slowClerk, stranger] = twins.accounts;
    authority = await twins.deploy("Authority");
    forwarder = await twins.deploy("Forwarder");
    treasury = await twins.deploy("Treasury", [authority.address, forwarder.address]);
    await authority.both("setTargetFunctionRole", [treasury.address, ["request", "approve"].map(selector), CLERK_ROLE]);
    await authority.both("grantRole", [CLERK_ROLE, clerk, 0]);
    await authority.both("grantRole", [CLERK_ROLE, colleague, 0]);
    await authority.both("grantRole", [CLERK_ROLE, slowClerk, DELAY]);
  });
  afterEach(() => twins.close());

  /** Has `from` sign a call, which the first account relays. `side` is "original" or "woven". */
  async function relay(side, from, data) {
    const { chain, address } = forwarder[side];
    const nonce = Number(await forwarder[side].read("nonces", from));
    const message = { from, to: treasury.address, value: 0, gas: 500_000, nonce, deadline: 2 ** 40, data };
    const domain = { name: "Forwarder", version: "1", chainId: 31337, verifyingContract: address };
    const typed = { domain, types: { ForwardRequest: FORWARD_REQUEST }, primaryType: "ForwardRequest", message };
    const signature = await chain.request("eth_signTypedData_v4", from, typed);
    return forwarder[side].send("execute", [{ ...message, signature }]);
  }

  async function relayBoth(from, name, key, entry = "") {
    const outcome = await relay("woven", from, calldata(name + entry, key));
    expectSameOutcome(outcome, await relay("original", from, calldata(name, key)), `relayed ${name}${entry}`);
    return outcome;
  }

  const routes = {
    directly: (from, key, entry) => treasury.both("request", [key], { from, entry }),
    "by forwarder": (from, key, entry) => relayBoth(from, "request", key, entry),
  };

  for (const [route, request] of Object.entries(routes)) {
    for (const entry of ENTRIES) {
      it(`admits to request${entry}, ${route}, exactly whom the original admits`, async () => {
        // The manager gives a selector that it has not been told of to its administrator.
        for (const from of [admin, stranger, slowClerk])
          expect((await request(from, 1, entry)).reverted).to.equal(true);
        expect((await request(clerk, 1, entry)).reverted).to.equal(false);
        expect(await treasury.woven.read("requester", 1)).to.equal(clerk);
        expect(await treasury.woven.read("isPaymentMonitored", 1)).to.equal(entry !== "");

        await authority.both("schedule", [treasury.address, calldata("request", 2), 0], { from: slowClerk });
        expect((await request(slowClerk, 2, entry)).reverted, "before its time").to.equal(true);
        await twins.wait(DELAY);
        expect((await request(slowClerk, 2, entry)).reverted).to.equal(false);
        expect((await relayBoth(colleague, "approve", 2)).reverted).to.equal(false);
        await twins.expectSameStorage();
      });
    }
  }

  it("gives nothing to a role that names only the added entry point", async () => {
    await authority.both("setTargetFunctionRole", [treasury.address, [selector("requestMonitored")], OTHER_ROLE]);
    await authority.both("grantRole", [OTHER_ROLE, stranger, 0]);
    const from = stranger;
    expect((await treasury.both("request", [1], { from, entry: "Monitored" })).reverted).to.equal(true);
    const viaManager = await authority.woven.send("execute", [treasury.address, calldata("requestMonitored", 1)], {
      from,
    });
    expect(viaManager.reverted).to.equal(true);
  });

  it("stops a relayed approval of one's own request, only where the payment is monitored", async () => {
    await treasury.both("request", [1], { from: clerk });
    await treasury.both("request", [2], { from: clerk, entry: "Monitored" });
    expect((await relayBoth(clerk, "approve", 1)).reverted).to.equal(false);
    expect((await relay("original", clerk, calldata("approve", 2))).reverted).to.equal(false);

    // The forwarder drops the reason, so its call is made again here.
    expect((await relay("woven", clerk, calldata("approve", 2))).reverted).to.equal(true);
    const forwarded = { to: treasury.address, from: forwarder.address, data: calldata("approve", 2) + clerk.slice(2) };
    const { output } = await twins.woven.send({ ...forwarded, dryRun: true });
    expect(treasury.woven.violationIn(output)).to.include({ automaton: "Payment", state: "Requested", key: 2n });
  });
});
