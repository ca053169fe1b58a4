import { expect } from "chai";
import { stage } from "./stage.ts";

const DESK = `
contract Desk {
    struct Trade { address seller; address buyer; uint256 price; }
    mapping(uint256 => Trade) trades;
    function offer(uint256 id, address buyer, uint256 price) external { trades[id] = Trade(msg.sender, buyer, price); }
    function pay(uint256 id) external { trades[id].price = 0; }
    function settle(uint256 id) external { delete trades[id]; }
}`;
const UNPAID = "violation: after settle in Offered";

function desk(policy) {
  const spec = `monitor Desk {
    transaction Sale(uint256 id) {
      ${policy}
      states { Start: initial; Offered; Paid; Done: accept; }
      transitions {
        Start -[after(offer(id, _, price))]-> Offered;
        Offered -[after(pay(id))]-> Paid;
        Paid -[after(settle(id))]-> Done;
      }
    }
  }`;
  const staged = stage("Desk", DESK, spec);
  return Object.assign(staged, {
    offer: (suffix, id, price = 5) => staged.say(`offer${suffix}`, [id, staged.accounts[1], price]),
    vote: (id, account) => staged.woven.send("waiveSale", [id], { from: staged.accounts[account] }),
    isMonitored: (id) => staged.woven.read("isSaleMonitored", id),
    added: () => staged.woven.description.entryPoints.map(({ signature }) => signature.split("(")[0]),
    /** The view says so beforehand, and settling unpaid is stopped just if it does. */
    async expectMonitored(id, isMonitored) {
      expect(await staged.isMonitored(id), `trade ${id}`).to.equal(isMonitored);
      expect(await staged.say("settle", [id]), `trade ${id}`).to.equal(isMonitored ? UNPAID : "");
    },
  });
}

describe("who decides", () => {
  describe("opt-out", () => {
    const staged = desk("monitoring opt-out;");

    it("monitors the original entry point, and not the added one", async () => {
      expect(staged.added()).to.deep.equal(["offerUnmonitored"]);
      await staged.offer("", 1);
      await staged.offer("Unmonitored", 2);
      await staged.expectMonitored(1, true);
      await staged.expectMonitored(2, false);
    });

    it("lets nobody opt out of a running transaction by starting it again", async () => {
      await staged.offer("", 1);
      expect(await staged.offer("Unmonitored", 1)).to.equal("violation: after offer in Offered");
    });

    it("watches a finished key until it starts again, with a new choice", async () => {
      await staged.offer("", 1);
      for (const name of ["pay", "settle"]) await staged.say(name, [1]);
      expect(await staged.say("settle", [1])).to.equal("violation: after settle in Done");
      await staged.offer("Unmonitored", 1);
      await staged.expectMonitored(1, false);
    });
  });

  describe("when", () => {
    const staged = desk("monitoring when (price >= 100);");

    it("monitors above the threshold, and below it on request", async () => {
      expect(staged.added()).to.deep.equal(["offerMonitored"]);
      await staged.offer("", 1, 100);
      await staged.offer("", 2, 99);
      await staged.offer("Monitored", 3, 99);
      for (const [id, isMonitored] of [
        [1, true],
        [2, false],
        [3, true],
      ])
        await staged.expectMonitored(id, isMonitored);
    });
  });

  describe("always", () => {
    const staged = desk("monitoring always;");

    it("adds no entry point, and objects to a step on a key that never started", async () => {
      expect(staged.added()).to.deep.equal([]);
      expect(await staged.say("pay", [9])).to.equal("violation: after pay in Start");
    });
  });

  for (const [policy, suffix] of [
    ["opt-in", "Monitored"],
    ["always", ""],
  ]) {
    describe(`${policy}, waivable by both parties`, () => {
      const staged = desk(`monitoring ${policy}; waivable by (trades[id].seller, trades[id].buyer);`);
      beforeEach(async () => {
        for (const id of [1, 2]) await staged.offer(suffix, id);
      });

      it("goes on after one party's vote, however often it is cast", async () => {
        await staged.vote(1, 0);
        await staged.vote(1, 0);
        await staged.expectMonitored(1, true);
      });

      it("ends for that transaction alone when all have voted", async () => {
        for (const account of [1, 0]) await staged.vote(1, account);
        await staged.expectMonitored(1, false);
        await staged.expectMonitored(2, true);
      });

      it("refuses a stranger's vote", async () => {
        expect((await staged.vote(1, 2)).reverted).to.equal(true);
      });

      it("carries neither a waiver nor a vote over to the key's next transaction", async () => {
        for (const account of [0, 1]) await staged.vote(1, account);
        await staged.vote(2, 0);
        for (const name of ["pay", "settle"]) await staged.say(name, [2]);
        for (const id of [1, 2]) {
          await staged.offer(suffix, id);
          await staged.vote(id, 1);
          await staged.expectMonitored(id, true);
        }
      });
    });
  }
});
