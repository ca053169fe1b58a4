import { expect } from "chai";
import { AbiCoder, BrowserProvider, Contract, id, Interface, keccak256, ZeroHash } from "ethers";
import { weave } from "../../src/api.ts";
import { decodeViolation } from "../../src/violations/index.ts";
import { Chain } from "../support/weaving.ts";

const SOURCE = `// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
contract Desk {
    uint256 level;
    function open(uint256 id) external {}
    function pay(uint256 id, uint256 amount) external {}
    function waive(uint256 id) external {}
    function close(uint256 id) external {}
    function set(uint256 to) external { level = to; }
    function byAddress(address who) external {}
    function bySigned(int8 n) external {}
    function byTag(bytes4 tag) external {}
    function byName(string calldata name) external {}
    function byPair(uint256 a, bool b) external {}
    function fail() external { revert("its own reason"); }
}`;

const never = (name, keys, event) =>
  `transaction ${name}(${keys}) { monitoring always; states { S: initial; } transitions { S -[after(${event}) | false]-> S; } }`;

const SPEC = `monitor Desk {
    transaction Sale(uint256 id) {
        states { Start: initial; Open; Paid; Done: accept; }
        transitions {
            Start -[after(open(id))]-> Open;
            Open -[after(pay(id, amount)) | amount
                >= 10]-> Paid;
            Open -[after(waive(id))]-> Paid;
            Paid -[after(close(id))]-> Done;
        }
    }
    DEA Level { states { Low: initial; High: bad; } transitions { Low -[level@(level > 5)]-> High; } }
    ${never("ByAddress", "address who", "byAddress(who)")}
    ${never("BySigned", "int8 n", "bySigned(n)")}
    ${never("ByTag", "bytes4 tag", "byTag(tag)")}
    ${never("ByName", "string name", "byName(name)")}
    ${never("ByPair", "uint256 a, bool b", "byPair(a, b)")}
}`;

describe("decodeViolation", () => {
  let chain, desk, manifest;
  before(async () => {
    const woven = await weave({ sources: { "Desk.sol": SOURCE }, specs: { "monitors/Desk.dea": SPEC } });
    expect(woven.diagnostics.filter(({ severity }) => severity === "error")).to.deep.equal([]);
    // As a user has it, from the file.
    manifest = JSON.parse(JSON.stringify(woven.manifest));
    chain = await Chain.start();
    const { address, abi } = await chain.deploy(woven.artifacts.MonitoredDesk);
    desk = new Contract(address, abi, await new BrowserProvider(chain.connection.provider).getSigner());
  });
  after(() => chain.close());

  const thrownBy = (call) =>
    call.then(
      () => expect.fail("the call succeeded"),
      (error) => error,
    );
  const wordsFor = async (call) => decodeViolation(manifest, await thrownBy(call)).message;

  it("names the instance, the call, the state, the line and what was expected", async () => {
    await desk.openMonitored(7);
    expect(decodeViolation(manifest, await thrownBy(desk.close(7)))).to.deep.equal({
      message: "Sale #7: close is not allowed in state Open (monitors/Desk.dea:6); expected pay or waive",
      contract: "Desk",
      automaton: "Sale",
      state: "Open",
      event: "after close",
      key: `${ZeroHash.slice(0, -1)}7`,
      place: "monitors/Desk.dea:6",
    });
  });

  it("gives the guard that did not hold", async () => {
    await desk.openMonitored(8);
    expect(await wordsFor(desk.pay(8, 9))).to.equal(
      "Sale #8: pay is not allowed in state Open (monitors/Desk.dea:6); expected amount >= 10",
    );
  });

  it("says when the transaction has finished", async () => {
    for (const name of ["openMonitored", "waive", "close"]) await desk[name](9);
    expect(await wordsFor(desk.waive(9))).to.match(/^Sale #9: waive is not allowed in state Done .*already finished$/);
  });

  it("says what led to a bad state", async () => {
    expect(await wordsFor(desk.set(6))).to.equal(
      "Level: a write to level in state Low leads to the bad state High (monitors/Desk.dea:12), because level > 5",
    );
  });

  it("spells a key by its type", async () => {
    const pair = keccak256(AbiCoder.defaultAbiCoder().encode(["uint256", "bool"], [1, true]));
    const name = keccak256(AbiCoder.defaultAbiCoder().encode(["string"], ["x"]));
    const instanceIn = async (call) => (await wordsFor(call)).split(":")[0];
    expect(await instanceIn(desk.byAddress(chain.accounts[1]))).to.equal(`ByAddress ${chain.accounts[1]}`);
    expect(await instanceIn(desk.bySigned(-3))).to.equal("BySigned #-3");
    expect(await instanceIn(desk.byTag("0x00c0ffee"))).to.equal("ByTag 0x00c0ffee");
    expect(await instanceIn(desk.byName("x"))).to.equal(`ByName with key hash ${name}`);
    expect(await instanceIn(desk.byPair(1, true))).to.equal(`ByPair with key hash ${pair}`);
  });

  it("reads a static call's error, a provider's error and bare revert data alike", async () => {
    const fromCall = await thrownBy(desk.set.staticCall(6));
    const fromProvider = await thrownBy(chain.request("eth_call", await desk.set.populateTransaction(6)));
    for (const thrown of [fromCall, fromProvider, fromCall.data]) {
      expect(decodeViolation(manifest, thrown).automaton).to.equal("Level");
    }
  });

  it("gives undefined for anything else", async () => {
    const errors = new Interface(["error MonitorViolation(bytes4, uint256, uint256, bytes32)"]);
    const violation = (...facts) => errors.encodeErrorResult("MonitorViolation", [...facts, ZeroHash]);
    const sale = manifest.contracts.Desk.automata.find(({ name }) => name === "Sale").id;
    const cyclic = { cause: {} };
    cyclic.cause.cause = cyclic;
    const others = [
      await thrownBy(desk.fail()),
      violation(id("another weave").slice(0, 10), 1, 0),
      violation(sale, 99, 0),
      violation(sale, 1, 99),
      violation(sale, 1, 0).slice(0, -2),
      cyclic,
      null,
    ];
    for (const other of others) expect(decodeViolation(manifest, other)).to.equal(undefined);
  });
});
