import { existsSync, renameSync, rmSync } from "node:fs";
import { expect } from "chai";
import { weave } from "../../src/api.ts";
import { ScratchProject } from "../support/scratch-project.ts";

const CONTRACTS = `// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

type Ticket is uint64;

contract Auction {
    struct Terms { address seller; uint8[2] fees; Kind kind; }
    enum Kind { Open, Sealed }
    constructor(Terms memory terms, bytes4 tag, string memory) {}
    function setFee(uint256 fee) external {}
    function bid(Ticket _lotId) external payable {}
    function bid(Ticket _lotId, Auction[] calldata proxies) external payable {}
    function list(bytes calldata notes, bool) external returns (bool isNew, Ticket lotId) {}
    function price(Ticket lotId) external view returns (uint256) {}
}

contract Locker {
    function put(bytes32 key) external {}
    function take(uint256 amount, bytes32 key) external {}
}

contract Switch {
    function on() external {}
    function off() external {}
}

contract Constant {
    function one() external pure returns (uint256) { return 1; }
}`;

describe("hardhat starter", () => {
  let project;
  before(() => (project = new ScratchProject("test/fixtures/monitored", ["hardhat.config.ts"])));
  after(() => ScratchProject.removeAll());
  const codeOf = (name) => project.read(`monitors/${name}.dea`).replace(/\/\/.*/g, "");
  const eventsOf = (name) => [...new Set(codeOf(name).match(/(?<=-\[).*(?=\]->)/g))];

  before(async () => {
    project.write({ "contracts/All.sol": CONTRACTS });
    const { status, output } = await project.hardhat("starter Auction Locker contracts/All.sol:Switch");
    expect(status, output).to.equal(0);
  });

  it("finds the key, the function that returns it, and those that take it", () => {
    expect(codeOf("Auction")).to.include("transaction Session(Ticket lotId)");
    expect(eventsOf("Auction")).to.deep.equal([
      "after(list) returns (_, lotId)",
      "after(bid(Ticket lotId))",
      "after(bid(Ticket lotId, Auction[] _))",
    ]);
  });

  it("starts with the first function where the caller picks the key, or where there is none", () => {
    expect(eventsOf("Locker")).to.deep.equal(["after(put(key))", "after(take(_, key))"]);
    expect(eventsOf("Switch")).to.deep.equal(["after(on)", "after(off)"]);
  });

  it("writes specs that weave without a warning", async () => {
    const { diagnostics } = await weave({ sources: project.files("contracts"), specs: project.files("monitors") });
    expect(diagnostics).to.deep.equal([]);
  });

  it("writes a scenario that plays, with every step uncommented", async () => {
    for (const name of ["Locker", "Switch"]) project.remove(`monitors/${name}.dea`);
    project.edit("scenarios/Auction.ts", /\/\/ await/g, "await");
    project.edit("scenarios/Auction.ts", "hardhat-weft/scenario", "../src/plugin/gas-scenario.ts");
    const { status, output } = await project.hardhat("gas-overhead scenarios/Auction.ts");
    expect(status, output).to.equal(0);
    expect(output).to.include("list").and.include("bid");
  });

  it("keeps a spec that already monitors the contract, whatever its file is called", async () => {
    renameSync(project.path("monitors/Auction.dea"), project.path("monitors/mine.dea"));
    project.write({ "scenarios/Auction.ts": "mine" });
    const { stdout } = await project.hardhat("starter Auction");
    expect(stdout).to.equal("monitors/mine.dea: kept\nscenarios/Auction.ts: kept\n");
    expect(project.read("scenarios/Auction.ts")).to.equal("mine");
  });

  for (const [name, message] of [
    ["Lockr", "did you mean Locker?"],
    ["Constant", "no external function of Constant changes state"],
  ]) {
    it(`refuses ${name}, and writes nothing`, async () => {
      rmSync(project.path("monitors"), { recursive: true, force: true });
      const { status, output } = await project.hardhat(`starter Auction ${name}`);
      expect([status, existsSync(project.path("monitors"))]).to.deep.equal([2, false]);
      expect(output).to.include(message);
    });
  }
});
