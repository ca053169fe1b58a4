import { expect } from "chai";
import { deployed, during, MONITORED, objects, OPEN_AND_CLOSE, passes, refusals } from "./support.ts";

describe("Exactness", () => {
  it("refuses an initial value that a base's constructor would not yet see", async () => {
    const found = await refusals({
      code: `contract Base { uint256 public supply; constructor() { mint(10); } function mint(uint256 n) public { supply += n; } }
        contract C is Base {}`,
      spec: `declarations { uint256 public left = 100; }
        DEA Cap { states { Ok: initial; } transitions { Ok -[after(mint(n)) ~> left -= n;]-> Ok; } }`,
    });
    expect(found).to.deep.equal(["early-event at declarations { uint256 public left = 100; }"]);
  });

  it("refuses a pointer whose maker changes its own argument's source", async () => {
    const example = {
      code: `contract C { struct Deal { uint256 amount; } mapping(uint256 => Deal) deals; uint256 next = 1;
        function _create(uint256 id) private returns (Deal storage) { next = id + 1; return deals[id]; }
        function _fill(Deal storage deal, uint256 amount) private { deal.amount = amount; }
        function direct(uint256 amount) external { _create(next).amount = amount; }
        function passed(uint256 amount) external { _fill(_create(next), amount); } }`,
      spec: `declarations { uint256 public seen; }
        DEA D { states { S: initial; } transitions { S -[deals[id].amount@(true) ~> seen = id;]-> S; } }`,
    };
    expect((await refusals(example)).join()).to.match(/^pointer-key/);
  });

  it("sees the second event of a write whose first event starts the instance", async () => {
    const c = await deployed({
      code: `contract C { struct Deal { uint8 status; uint256 amount; } mapping(uint256 => Deal) deals;
        function open(uint256 id, uint256 amount) external { deals[id] = Deal(1, amount); } }`,
      spec: `transaction T(uint256 id) { states { Start: initial; Open; Done: accept; } transitions {
        Start -[deals[id].status@(deals[id].status == 1)]-> Open;
        Open -[deals[id].amount@(true) | deals[id].amount <= old(deals[id].amount) + 100]-> Done; } }`,
    });
    await objects(c, ["open", [1, 500], MONITORED]);
  });

  it("shares no bits with a variable that a write's condition reads in every state", async () => {
    const c = await deployed({
      code: `contract C { mapping(uint256 => uint256) public paid; uint256 calls;
        function open(uint256, uint256) external { calls++; } function ship(uint256, uint256) external { calls++; }
        function close(uint256, uint256) external { calls++; } function pay(uint256 id, uint256 n) external { paid[id] = n; } }`,
      spec: `transaction T(uint256 id) { variables { uint256 price; uint256 code; }
        states { Start: initial; Open; Paid; Shipped; Done: accept; } transitions {
          Start -[after(open(id, p)) ~> price = p;]-> Open;
          Open -[paid[id]@(paid[id] >= price)]-> Paid;
          Paid -[after(ship(id, c)) ~> code = c;]-> Shipped;
          Shipped -[after(close(id, c)) | c == code]-> Done; } }`,
    });
    await passes(c, ["open", [1, 100], MONITORED], ["pay", [1, 100]], ["ship", [1, 9999]]);
    await objects(c, ["pay", [1, 200]]);
  });

  it("keeps a library's constant in the assembly of its clone", async () => {
    const c = await deployed({
      code: `library Fees { uint256 constant RATE = 3; struct Pot { uint256 total; }
          function add(Pot storage self, uint256 n) internal { uint256 fee; assembly { fee := mul(n, RATE) } self.total += fee; } }
        contract C { using Fees for Fees.Pot; uint256 constant RATE = 50; Fees.Pot public pot;
          function pay(uint256 n) external returns (uint256) { pot.add(n); return pot.total; } }`,
      spec: `DEA D { states { S: initial; B: bad; } transitions { S -[pot.total@(pot.total > 1e18)]-> B; } }`,
    });
    await passes(c, ["pay", [1]]);
  });

  it("keeps a key that changes through an alias in memory", async () => {
    const c = await deployed({
      code: `contract C { struct Deal { uint256 amount; } struct Cursor { uint256 id; } mapping(uint256 => Deal) deals;
        function run() external { Cursor[1] memory all; Cursor memory one = all[0];
          Deal storage deal = deals[one.id]; all[0].id++; deal.amount = 1; } }`,
      spec: `declarations { uint256 public seen; }
        DEA D { states { S: initial; } transitions { S -[deals[id].amount@(true) ~> seen = id;]-> S; } }`,
    });
    await passes(c, ["run", []]);
    expect(await c.woven.read("seen")).to.equal(0n);
  });

  it("keeps both copies of the flag when two keys are equal", async () => {
    const c = await deployed({
      code: `contract C { mapping(address => mapping(address => uint128)) public owed;
        function open(address a, address b) external { owed[a][b] = 1; }
        function check(address a, address b) external { owed[a][b] += 1; }
        function close(address a, address b) external { owed[b][a] = 2; } }`,
      spec: `transaction T(address a, address b) { states { Start: initial; Open; Checked; Done: accept; } transitions {
        Start -[after(open(a, b))]-> Open; Open -[after(check(a, b))]-> Checked; Checked -[after(close(a, b))]-> Done; } }`,
    });
    const [me] = c.twins.accounts;
    await passes(c, ["open", [me, me], MONITORED]);
    await objects(c, ["close", [me, me]]);
  });

  it("keeps the key of a pointer where an inner block hides the key's name", async () => {
    const c = await deployed({
      code: `contract C { struct Deal { uint256 amount; } mapping(uint256 => Deal) deals;
        function merge(uint256 id, uint256[] calldata others) external { Deal storage deal = deals[id];
          for (uint256 i; i < others.length; i++) { uint256 id = others[i]; deal.amount += deals[id].amount; } } }`,
      spec: `declarations { uint256 public seen; }
        DEA D { states { S: initial; } transitions { S -[deals[id].amount@(true) ~> seen = id;]-> S; } }`,
    });
    await passes(c, ["merge", [1, [2]]]);
    expect(await c.woven.read("seen")).to.equal(1n);
  });

  it("creates the woven contract from creationCode", async () => {
    const example = {
      code: `contract Pair { uint256 public n; function bump() external { n++; } }
        contract C { address public last; function make(bytes32 salt) external { bytes memory code = type(Pair).creationCode;
          address pair; assembly { pair := create2(0, add(code, 32), mload(code), salt) } last = pair; } }`,
      spec: `DEA D { states { S: initial; B: bad; } transitions { S -[after(make) | last == address(0)]-> B; } }`,
      specs: {
        "monitors/Pair.dea": `monitor Pair { DEA E { states { S: initial; B: bad; } transitions { S -[after(bump)]-> B; } } }`,
      },
    };

    const c = await deployed(example);
    await c.woven.send("make", [`0x${"00".repeat(32)}`]);
    const code = await c.woven.chain.request("eth_getCode", await c.woven.read("last"));
    expect(code).to.equal(c.built.artifacts.MonitoredPair.deployedBytecode);
  });

  it("refuses a tuple whose target in memory depends on the watched variable", async () => {
    const found = await refusals({
      code: `contract C { uint256 public n;
        function run() external returns (uint256[2] memory out) { (out[n], n) = (7, 1); } }`,
      spec: `DEA D { states { S: initial; B: bad; } transitions { S -[n@(n > 5)]-> B; } }`,
    });
    expect(found.join()).to.match(/^tuple-write/);
  });

  it("takes for (id) from the function, although a base has a private id", async () => {
    const c = await deployed({
      code: `contract Base { uint256 private id; function bump() external { id++; } }
        contract C is Base { uint256 total; ${OPEN_AND_CLOSE} function pay(uint256 id) external { total += id; } }`,
      spec: during(`Open -[total@(true) for (id) | total < 3]-> Open;`),
    });
    await passes(c, ["open", [5], MONITORED]);
    await objects(c, ["pay", [5]]);
  });
});
