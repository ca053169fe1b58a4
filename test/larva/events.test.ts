import { readFileSync } from "node:fs";
import { expect } from "chai";
import { stage } from "./stage.ts";

describe("ContractLarva's variable events", () => {
  const ledger = stage(
    "Ledger",
    `contract Book { uint256 private pages; function turn() external { pages++; } }
    contract Ledger is Book {
        struct Keeper { address account; string name; }
        uint256 public x;
        uint256 public unwatched = 10;
        mapping(uint256 => uint256) public credit;
        uint256[3] public slots;
        Keeper keeper;
        string title;
        constructor() { x = 7; }
        function add(uint256 n) external { x += n; unwatched += n; }
        function clear() external { delete x; }
        function shadow() external pure returns (uint256) { uint256 x; x = 5; return x; }
        function grant(uint256 n) external { credit[x++] = n; }
        function fill(uint256 index, uint256 n) external { slots[index] += n; }
        function rename(string calldata name) external { keeper.name = name; }
        function retitle(string calldata to) external { title = to; }
        function report() external {}
    }`,
    `monitor Ledger {
      declarations { event Said(string what, uint256 a, uint256 b); event Text(string was, string becomes); uint256 public writes; }
      DEA Watch {
        states { S: initial; }
        transitions {
          S -[x@(x > 1000) ~> emit Said("huge", 0, x);]-> S;
          S -[x@(x > 100) ~> emit Said("large", 0, x);]-> S;
          S -[x@(true) ~> { writes++; emit Said("x", LARVA_previous_x, x); }]-> S;
          S -[credit@(true) ~> emit Said("credit", _index, LARVA_previous_credit_value);]-> S;
          S -[slots@(slots[_index] > LARVA_previous_slots_value) ~> emit Said("slot", _index, slots[_index]);]-> S;
          S -[keeper@() ~> emit Text(LARVA_previous_keeper.name, keeper.name);]-> S;
          S -[title ~> emit Text(LARVA_previous_title, title);]-> S;
          S -[pages@(true) ~> emit Said("pages", LARVA_previous_pages, pages);]-> S;
          S -[after(report) ~> emit Said("last", LARVA_previous_x, x);]-> S;
        }
      }
    }`,
  );

  it("fires in the constructor", async () => {
    expect(await ledger.woven.read("writes")).to.equal(1n);
  });

  it("leaves compound assignment and getters as they are", async () => {
    expect(await ledger.say("add", [3])).to.equal("x 7 10");
    expect([await ledger.woven.read("x"), await ledger.woven.read("unwatched")]).to.deep.equal([10n, 13n]);
  });

  it("fires on a write that changes nothing, and on delete", async () => {
    expect(await ledger.say("add", [0])).to.equal("x 7 7");
    expect(await ledger.say("clear")).to.equal("x 7 0");
  });

  it("tries conditions in file order", async () => {
    expect(await ledger.say("add", [2000])).to.equal("huge 0 2007");
  });

  it("ignores a local of the same name", async () => {
    expect((await ledger.twin.both("shadow")).results).to.deep.equal([5n]);
  });

  it("gives the index and the earlier element of a collection, and sees a write inside an index", async () => {
    expect(await ledger.say("grant", [4])).to.equal("x 7 8, credit 7 0");
    expect(await ledger.say("fill", [2, 6])).to.equal("slot 2 6");
    expect(await ledger.say("fill", [2, 0])).to.equal("");
  });

  it("watches structs and strings", async () => {
    for (const name of ["rename", "retitle"]) {
      await ledger.say(name, ["a text that is longer than one word of storage"]);
      expect(await ledger.say(name, ["b"])).to.equal("a text that is longer than one word of storage b");
    }
  });

  it("watches a private variable of a base", async () => {
    expect(await ledger.say("turn")).to.equal("pages 0 1");
  });

  it("remembers the previous value for other events", async () => {
    await ledger.say("add", [3]);
    expect(await ledger.say("report")).to.equal("last 7 10");
  });
});

describe("the spec in docs/contractlarva.md", () => {
  const page = readFileSync(new URL("../../docs/contractlarva.md", import.meta.url), "utf8");
  const source =
    "contract Wallet { uint256 public deposit; constructor() { set(5); } function set(uint256 n) public { deposit = n; } }";
  const wallet = stage("Wallet", source, /```dea\n(.*?)```/s.exec(page)[1]);

  it("lets the constructor write, and nothing after it", async () => {
    expect(await wallet.woven.read("deposit")).to.equal(5n);
    expect(await wallet.say("set", [6])).to.equal("violation: write to deposit in Held");
  });
});

describe("an action that writes what is watched", () => {
  const spec = `monitor Dial {
    declarations { event Said(uint256 value); }
    reparation {}
    DEA Clamp {
      states { S: initial; Zeroed: bad; }
      transitions { S -[x@(x > 3) ~> x = 3;]-> S; S -[x@(x == 0)]-> Zeroed; S -[x@(true) ~> emit Said(x);]-> S; }
    }
  }`;
  const dial = stage("Dial", "contract Dial { uint256 public x; function set(uint256 n) external { x = n; } }", spec);

  it("causes an event in turn", async () => {
    expect(await dial.say("set", [9])).to.equal("3");
    expect(await dial.woven.read("x")).to.equal(3n);
  });

  it("only records a bad state under an empty reparation", async () => {
    expect([await dial.say("set", [0]), await dial.stateOf("Clamp")]).to.deep.equal(["", "Zeroed"]);
  });
});

describe("a tuple assignment that starts a transaction", () => {
  const spec = `monitor Pair {
    transaction Run {
      states { Start: initial; Running; }
      transitions { Start -[a@(true)]-> Running; Running -[b@(true) | b < old(b) + 5]-> Running; }
    }
  }`;
  const pair = stage(
    "Pair",
    "contract Pair { uint256 a; uint256 b; function set(uint256 n) external { (a, b) = (1, n); } }",
    spec,
  );

  it("shows its later writes to the new instance, with their earlier values", async () => {
    expect(await pair.say("setMonitored", [9])).to.equal("violation: write to b in Running");
    expect(await pair.say("setMonitored", [4])).to.equal("");
  });
});

describe("ether events", () => {
  const purse = stage(
    "Purse",
    `contract Coin { function transfer(address, uint256) external pure returns (bool) { return true; } }
    contract Purse {
        Coin coin = new Coin();
        constructor() payable {}
        function byTransfer(address payable to, uint256 n) external { to.transfer(n); }
        function bySend(address payable to, uint256 n) external returns (bool) { return to.send(n); }
        function byCall(address to, uint256 n) external returns (bool ok) { (ok, ) = to.call{value: n}(""); }
        function inCoins(address to, uint256 n) external view { coin.transfer(to, n); }
        function end(address payable to) external { selfdestruct(to); }
    }`,
    `monitor Purse {
      declarations { event Said(string what, uint256 amount); }
      DEA Watch {
        states { S: initial; Robbed: bad; }
        transitions {
          S -[beforetransfer ~> emit Said("before", this.balance);]-> S;
          S -[aftertransfer(to, amount) | amount > 50 && to != msg.sender]-> Robbed;
          S -[aftertransfer ~> emit Said("after", address(this).balance);]-> S;
          S -[beforeselfdestruct(to, _) | to != msg.sender]-> Robbed;
          S -[beforeselfdestruct ~> emit Said("ending", address(this).balance);]-> S;
          S -[afterselfdestruct(_, amount) ~> emit Said("ended", amount);]-> S;
        }
      }
    }`,
    { value: 100 },
  );

  for (const name of ["byTransfer", "bySend", "byCall"]) {
    it(`come on each side of ${name}, with its recipient and amount`, async () => {
      const [, bob] = purse.accounts;
      expect(await purse.say(name, [bob, 30])).to.equal("before 100, after 70");
      expect(await purse.say(name, [bob, 51])).to.equal("violation: after ether transfer in S");
    });
  }

  it("has no after event for a payment that fails", async () => {
    expect(await purse.say("bySend", [purse.woven.address, 30])).to.equal("before 100");
  });

  it("does not take a token's transfer for ether", async () => {
    expect(await purse.say("inCoins", [purse.accounts[1], 60])).to.equal("");
  });

  it("sees selfdestruct, and can stop it", async () => {
    const [alice, bob] = purse.accounts;
    expect(await purse.say("end", [bob])).to.equal("violation: before ether selfdestruct in S");
    expect(await purse.say("end", [alice])).to.equal("ending 100, ended 100");
  });
});
