import { expect } from "chai";
import { stage } from "./stage.ts";

/** Its bug: a deposit can be taken out more than once. */
const LOCKER = `
contract Base { function inherited() external {} }
contract Locker is Base {
    address public owner;
    mapping(uint256 => address) public holder;
    mapping(uint256 => uint256) public held;
    uint256 public takings;
    constructor(address owner_) payable { setOwner(owner_); }
    function setOwner(address to) public { owner = to; }
    function put(uint256 id) external payable { holder[id] = msg.sender; held[id] = msg.value; }
    function take(uint256 id) external { takings += id; }
    function twice(uint256 n) external pure returns (uint256) { return 2 * n; }
    fallback() external {}
}`;

function locker(sections) {
  const spec = `monitor Locker {
    ${sections}
    transaction Stay(uint256 id) {
      monitoring always;
      states { Start: initial; Held; Done: accept; }
      transitions { Start -[after(put(id))]-> Held; Held -[after(take(id))]-> Done; }
    }
  }`;
  const staged = stage("Locker", LOCKER, spec, { argsOf: (accounts) => [accounts[1]] });
  staged.violate = async () => {
    await staged.say("put", [1], { value: 40 });
    await staged.say("take", [1]);
    return staged.say("take", [1]);
  };
  return staged;
}

describe("reparation", () => {
  describe("that reverts", () => {
    const staged = locker(`initialisation { LARVA_EnableContract(); } reparation { revert("taken twice"); }`);

    it("gives its own reason, and leaves the contract enabled", async () => {
      expect(await staged.violate()).to.equal("reverted: taken twice");
      expect(await staged.say("put", [2])).to.equal("");
    });
  });

  describe("that logs", () => {
    const staged = locker(`
      declarations { event Broken(bool isStay, bool isDone, bool isTake, uint256 key); }
      reparation {
        emit Broken(LARVA_automaton == LARVA_Stay, LARVA_state == LARVA_Stay_Done, LARVA_event == LARVA_Stay_after_take, uint256(LARVA_key));
      }`);

    it("reads the four facts, and lets the call go on", async () => {
      expect(await staged.violate()).to.equal("true true true 1");
      expect([await staged.woven.read("takings"), await staged.stateOf("Stay", 1)]).to.deep.equal([2n, "Done"]);
    });
  });

  describe("that pauses", () => {
    const staged = locker(`
      declarations { function resume() external { require(msg.sender == owner, "not the owner"); LARVA_EnableContract(); } }
      initialisation { LARVA_EnableContract(); }
      reparation { LARVA_DisableContract(); }`);

    it("finishes the call, and then stops every function that changes state", async () => {
      expect(await staged.violate()).to.equal("");
      expect(await staged.woven.read("takings")).to.equal(2n);
      for (const call of [["put", [2]], ["inherited"]]) expect(await staged.say(...call)).to.match(/^reverted/);
      expect((await staged.twins.woven.send({ to: staged.woven.address, data: "0x12345678" })).reverted).to.equal(true);
      expect(await staged.woven.read("twice", 2)).to.equal(4n);
    });

    it("leaves the spec's own functions callable", async () => {
      await staged.violate();
      expect(await staged.say("resume")).to.equal("reverted: not the owner");
      await staged.say("resume", [], { from: staged.accounts[1] });
      expect(await staged.say("put", [2])).to.equal("");
    });
  });

  describe("that compensates", () => {
    const staged = locker(`
      reparation {
        uint256 id = uint256(LARVA_key);
        uint256 refund = held[id];
        held[id] = 0;
        payable(holder[id]).transfer(refund);
      }`);
    const balance = async () => BigInt(await staged.twins.woven.request("eth_getBalance", staged.woven.address));

    it("refunds what the broken transaction holds, and no other's", async () => {
      await staged.say("put", [2], { value: 7 });
      await staged.violate();
      expect([await balance(), await staged.woven.read("held", 1)]).to.deep.equal([7n, 0n]);
    });
  });
});

describe("deferred initialisation", () => {
  const sections = (clause) => `
    declarations { uint256 public setUps; }
    initialisation deferred ${clause} { setUps++; LARVA_EnableContract(); }
    reparation { LARVA_DisableContract(); }`;

  for (const [who, clause, allowed] of [
    ["the deployer", "", 0],
    ["the named party", "by (owner)", 1],
  ]) {
    describe(`by ${who}`, () => {
      const staged = locker(sections(clause));
      const initialise = (account) => staged.say("LARVA_Constructor", [], { from: staged.accounts[account] });

      it("keeps the contract disabled until they call, and admits nobody else", async () => {
        expect(await initialise(1 - allowed)).to.match(/^reverted/);
        expect(await staged.say("put", [1])).to.match(/^reverted/);
        expect(await initialise(allowed)).to.equal("");
        expect(await staged.say("put", [1])).to.equal("");
      });

      it("runs once, and so cannot undo a pause", async () => {
        await initialise(allowed);
        await staged.violate();
        expect(await initialise(allowed)).to.match(/^reverted/);
        expect(await staged.woven.read("setUps")).to.equal(1n);
      });
    });
  }
});
