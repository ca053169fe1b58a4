import { readFileSync } from "node:fs";
import { expect } from "chai";
import { weave } from "../../src/api.ts";
import { describeViolation } from "../../src/violations/index.ts";
import { root } from "../support/run-weft.ts";
import { Chain, compile } from "../support/weaving.ts";

const filesAt = (...paths) => Object.fromEntries(paths.map((path) => [path, readFileSync(root + path, "utf8")]));

describe("the reparation examples", () => {
  let token, chain, manifest, exchange, tokenT, tokenU, alice, bob, stranger;
  before(async () => ({ Token: token } = await compile(filesAt("contracts/Token.sol", "contracts/IERC20.sol"))));
  afterEach(() => chain.close());

  const holdings = async (account) => [
    await tokenT.read("balanceOf", account),
    await tokenU.read("balanceOf", account),
  ];

  /** Alice has delivered 9 T in two monitored exchanges. Bob has delivered his 5 U in the second only. */
  async function start(example) {
    chain = await Chain.start();
    [alice, bob, stranger] = chain.accounts;
    const sources = filesAt("contracts/demo/FlawedExchange.sol", "contracts/IERC20.sol");
    const woven = await weave({ sources, specs: filesAt(`examples/reparation/${example}.dea`) });
    expect(woven.diagnostics.filter(({ code }) => code !== "unmentioned-function")).to.deep.equal([]);
    manifest = woven.manifest;
    exchange = await chain.deploy(woven.artifacts.MonitoredFlawedExchange);
    tokenT = await chain.deploy(token, ["T", "T", 18], { from: alice });
    tokenU = await chain.deploy(token, ["U", "U", 5], { from: bob });
    await tokenT.send("approve", [exchange.address, 18], { from: alice });
    await tokenU.send("approve", [exchange.address, 5], { from: bob });
    for (const id of [1, 2]) {
      await exchange.send("proposeExchangeMonitored", [bob, tokenT.address, 9, tokenU.address, 5]);
      await exchange.send("deliverA", [id]);
    }
    await exchange.send("deliverB", [2], { from: bob });
  }

  const collect = (id, from = bob) => exchange.send("collectB", [id], { from });

  it("revert: refuses with the spec's own error", async () => {
    await start("revert");
    expect((await collect(1)).output).to.equal(exchange.abi.encodeErrorResult("DeliverFirst", [1]));
    await collect(2);
    expect(await holdings(bob)).to.deep.equal([9n, 0n]);
  });

  it("log: lets the call through, with a log that decodes", async () => {
    await start("log");
    const ownLogs = ({ logs }) => logs.filter(({ address }) => address === exchange.address.toLowerCase());
    expect(ownLogs(await collect(2))).to.deep.equal([]);
    const [log] = ownLogs(await collect(1));
    const { message } = describeViolation(manifest, exchange.abi.parseLog(log).args);
    expect(message).to.equal(
      "Swap #1: collectB is not allowed in state Open (examples/reparation/log.dea:12); expected deals[id].b.delivered",
    );
    expect(await holdings(bob)).to.deep.equal([18n, 0n]);
  });

  it("pause: stops every exchange until the guardian resumes", async () => {
    await start("pause");
    expect((await collect(1)).reverted).to.equal(false);
    expect((await collect(2)).reverted).to.equal(true);
    expect((await exchange.send("resume", [], { from: bob })).reverted).to.equal(true);
    await exchange.send("resume", [], { from: alice });
    expect((await collect(2)).reverted).to.equal(false);
  });

  it("compensate: refunds the broken exchange once, and leaves the other whole", async () => {
    await start("compensate");
    expect((await collect(1, stranger)).reverted).to.equal(true);
    expect(await holdings(alice)).to.deep.equal([0n, 0n]);
    expect((await collect(1)).reverted).to.equal(false);
    await collect(1);
    expect([await holdings(alice), await holdings(bob)]).to.deep.equal([
      [9n, 0n],
      [0n, 0n],
    ]);
    await collect(2);
    await exchange.send("collectA", [2]);
    expect([await holdings(alice), await holdings(bob)]).to.deep.equal([
      [9n, 5n],
      [9n, 0n],
    ]);
  });
});
