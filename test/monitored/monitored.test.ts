import { once } from "node:events";
import { createServer } from "node:http";
import { expect } from "chai";
import { globSync } from "tinyglobby";
import { ScratchProject } from "../support/scratch-project.ts";

describe("hardhat test --monitored", () => {
  let project;
  before(() => (project = new ScratchProject("test/fixtures/monitored")));
  after(() => ScratchProject.removeAll());
  const ordinaryFiles = () =>
    globSync(["{artifacts,contracts,monitors,test}/**", "cache/*.json"], { cwd: project.root })
      .sort()
      .map((path) => [path, project.read(path)]);

  const VIOLATIONS = [
    "Sale #2: settle is not allowed in state Ordered (monitors/Shop.dea:6); expected ship or cancel",
    "Sale #7: settle is not allowed in state Ordered (monitors/Shop.dea:6); expected ship or cancel",
    "Sale #7: ship is not allowed in state Shipped (monitors/Shop.dea:7); expected settle or cancel",
    "Owned: a write to _owner in state Fine leads to the bad state Ownerless (monitors/Shop.dea:13)",
    "Limit: a write to total in state Low leads to the bad state High (monitors/Shop.dea:23)",
  ];

  let ordinary, filesBefore, monitored;
  before(async () => {
    ordinary = await project.hardhat("test");
    filesBefore = ordinaryFiles();
    monitored = await project.hardhat("test --monitored");
  });

  it("starts from tests that pass without it, one of which reads a violation in words", () => {
    expect(ordinary.status, ordinary.output).to.equal(0);
    expect(ordinary.output).to.include("9 passing (3 solidity, 6 mocha)");
  });

  it("fails exactly the tests that break a monitor, even where the revert is caught or the monitor only logs", () => {
    expect(monitored.status, monitored.output).to.equal(1);
    expect(monitored.output)
      .to.include("4 passing (1 solidity, 3 mocha)")
      .and.include("5 failing (2 solidity, 3 mocha)");
    const summary = monitored.output.split("Violations:")[1];
    for (const words of VIOLATIONS) expect(summary).to.include(words);
  });

  it("lists the transitions that no test took", () => {
    expect(monitored.output).to.include(
      "Shop.Sale: the tests took 4 of 5 transitions. Never taken:\n    monitors/Shop.dea:8  Shipped -[cancel]-> Done\n",
    );
  });

  it("holds a derived contract to its own spec, and gives the warnings on it", () => {
    expect(monitored.output).to.include("Outlet.Sale: the tests took 2 of 2 transitions");
    expect(monitored.output).to.include("warning [unmentioned-function]: ship(uint256)");
  });

  it("leaves sources, woven output and ordinary artifacts as they were", () => {
    expect(ordinaryFiles()).to.deep.equal(filesBefore);
  });

  it("passes when nothing is violated, and counts only that run", async () => {
    const { status, output } = await project.hardhat("test solidity --monitored --grep legal");
    expect(status, output).to.equal(0);
    expect(output).to.include("Shop.Sale: the tests took 2 of 5 transitions").and.include("No violations");
  });

  it("puts a woven contract's revert into words in an ordinary Solidity test too", async () => {
    project.write({
      "test/Woven.t.sol": `// SPDX-License-Identifier: MIT
      pragma solidity ^0.8.20;
      import {MonitoredShop} from "../contracts/monitored/MonitoredShop.sol";
      contract WovenTest {
          function test_early() public { MonitoredShop shop = new MonitoredShop(); shop.orderMonitored(2); shop.settle(2); }
      }`,
    });
    const { status, output } = await project.hardhat("test solidity test/Woven.t.sol");
    project.remove("test/Woven.t.sol");
    expect(status, output).to.equal(1);
    expect(output).to.include(VIOLATIONS[0]);
  });

  it("follows an edit of the spec, with parallel workers and tests compiled apart", async () => {
    project.edit("monitors/Shop.dea", "total > 100", "total > 200");
    const { status, output } = await project.hardhat("test --monitored", { PARALLEL: "", SPLIT: "" });
    expect(status, output).to.equal(1);
    expect(output).to.include("4 failing (2 solidity, 2 mocha)").and.include("MonitoredTill is stale");
    expect(output).to.include(VIOLATIONS[0]).and.not.include(VIOLATIONS[4]);
  });

  it("sends nothing to a network that is not simulated", async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(String(requests++))).listen(0, "127.0.0.1");
    await once(server, "listening");
    const REMOTE = `http://127.0.0.1:${server.address().port}`;
    project.write({ "connect.ts": 'import { network } from "hardhat"; await network.create("remote");' });
    const runs = [
      await project.hardhat("test --monitored --network remote", { REMOTE }),
      await project.hardhat("run connect.ts --monitored --no-compile", { REMOTE }),
    ];
    server.close();
    expect(requests).to.equal(0);
    for (const { status, output } of runs) {
      expect(status).to.equal(1);
      expect(output).to.include("needs a simulated network");
    }
  });

  it("reports a faulty spec, and the lack of any, as bad input", async () => {
    project.edit("monitors/Shop.dea", "-> Shipped;", "-> Shiped;");
    const faulty = await project.hardhat("test --monitored");
    expect(faulty.status, faulty.output).to.equal(2);
    expect(faulty.output).to.include("monitors/Shop.dea:6:").and.include("did you mean Shipped?");

    project.remove("monitors/Shop.dea");
    const lacking = await project.hardhat("test --monitored");
    expect(lacking.status, lacking.output).to.equal(2);
    expect(lacking.output).to.include("no-specs");
  });
});
