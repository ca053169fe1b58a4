import { expect } from "chai";
import { PIPELINES } from "../support/weaving.ts";
import { deployed, MONITORED, objects, passes, refusals } from "./support.ts";

const counting = (event, amount = "1") => `declarations { uint256 public seen; }
  DEA D { states { S: initial; } transitions { S -[${event} ~> seen += ${amount};]-> S; } }`;

for (const [pipeline, settings] of Object.entries(PIPELINES))
  describe(`the order of evaluation, ${pipeline}`, () => {
    it("evaluates the parts of writes and payments in the compiler's order", async () => {
      const c = await deployed({
        settings,
        code: `contract C { mapping(uint256 => mapping(uint256 => uint256)) m; uint256[][] grid; uint256 n; event Step(uint256 tag);
          function t(uint256 tag) private returns (uint256) { emit Step(tag); return tag; }
          function grow() private returns (uint256) { grid.push(); return grid.length; }
          function bump() private returns (uint256) { m[0][0] += 10; return 1; }
          function run() external payable returns (uint256) { m[t(1)][t(2)] += t(3); (m[t(4)][0], m[t(5)][0]) = (t(6), t(7));
            m[0][0] += bump(); grid.push(); grid[t(0)].push(t(8));
            (bool ok, ) = address(uint160(t(99))).call{gas: t(50000), value: t(1)}(abi.encode(t(9))); require(ok);
            payable(address(uint160(t(98)))).transfer(t(1)); return m[0][0]; }
          function last() external returns (uint256) { grid[grid.length - 1].push(grow()); return grid[0].length; } }`,
        spec: `DEA D { states { S: initial; B: bad; } transitions { S -[m[a][b]@(a + b > 99)]-> B; S -[grid[i][j]@(i + j > 99)]-> B; S -[aftertransfer(_, v) | v > 5]-> B; } }`,
      });
      await passes(c, ["run", [], { value: 2 }], ["last", []]);
      await c.twins.expectSameStorage();
    });
    it("assigns an array to itself and from its own element", async () => {
      const c = await deployed({
        settings,
        code: `contract C { uint256[][] rows; uint256[] flat;
          function run() external returns (uint256[][] memory) { flat = [1, 2, 3]; flat = flat; rows.push(flat); rows.push(rows[0]); rows[0] = [7]; rows[1] = rows[0]; return rows; } }`,
        spec: `DEA D { states { S: initial; B: bad; } transitions { S -[rows[a]@(a > 99)]-> B; S -[flat[i]@(i > 99)]-> B; } }`,
      });
      await passes(c, ["run", []]);
      await c.twins.expectSameStorage();
    });
  });

describe("what events are given", () => {
  it("refuses to reorder named arguments that have effects", async () => {
    const found = await refusals({
      code: `library L { struct S { uint256 a; } function set(S storage self, uint256 x, uint256 y) internal { self.a = 10 * x + y; } }
        contract C { L.S s; uint256 n; function next() private returns (uint256) { return ++n; }
          function run() external returns (uint256) { L.set({self: s, y: next(), x: next()}); return s.a; } }`,
      spec: counting("s.a@(true)"),
    });
    expect(found.join()).to.match(/^named-arguments/);
  });

  it("counts each explicit call of a base's function once", async () => {
    const c = await deployed({
      code: `contract A { uint256 n; function f(uint256 a) public virtual returns (uint256) { n = a; return a; } }
      contract B is A { function f(uint256 a) public virtual override returns (uint256) { return super.f(a); } function g() external { super.f(1); A.f(A.f(2)); } }
      contract C is B { function h() external { B.f(1); super.f(2); f(3); } }`,
      spec: counting("after(f)"),
    });
    await passes(c, ["g", []], ["h", []]);
    expect(await c.woven.read("seen")).to.equal(6n);
  });

  it("keeps the key of a pointer across recursion and copies", async () => {
    const c = await deployed({
      code: `contract C { struct Node { uint256 next; uint256 hits; } mapping(uint256 => Node) nodes;
      constructor() { nodes[1].next = 2; nodes[2].next = 4; }
      function walk(Node storage node) private { if (node.next != 0) walk(nodes[node.next]); node.hits++; }
      function run() external { walk(nodes[1]); Node storage a = nodes[8]; Node storage b = a; a = nodes[16]; b.hits++; a.hits++; } }`,
      spec: counting("nodes[k].hits@(true)", "k"),
    });
    await passes(c, ["run", []]);
    expect(await c.woven.read("seen")).to.equal(31n);
  });

  it("takes the key of a pushed element that is passed on with another push", async () => {
    const example = {
      code: `contract C { struct Item { uint256 a; } Item[] items;
      function fill(Item storage item) private { item.a = 1; }
      function make() private returns (Item storage item) { item = items.push(); }
      function run() external { fill(items.push()); fill(items.push()); Item storage last = items[items.length - 1]; items.push(); last.a = 2; } }`,
      spec: counting("items[i].a@(true)", "10 ** i"),
    };
    const c = await deployed(example);
    await passes(c, ["run", []]);
    expect(await c.woven.read("seen")).to.equal(21n);
  });

  it("takes an accessor's key at the moment of the call", async () => {
    const example = {
      code: `contract C { struct Deal { uint256 a; } mapping(uint256 => Deal) deals;
      function get(uint256 id) private view returns (Deal storage) { return deals[id]; }
      function half(uint256 id) private view returns (Deal storage deal) { id = id / 2; deal = deals[id]; }
      function run() external { uint256 i = 1; Deal storage d = get(i); i = 100; d.a = 1; Deal storage e = get(i++); e.a = 1; } }`,
      spec: counting("deals[k].a@(true)", "k"),
    };
    const c = await deployed(example);
    await passes(c, ["run", []]);
    expect(await c.woven.read("seen")).to.equal(101n);
  });

  it("gives arguments as they were passed, when the caller's memory is also in a second argument", async () => {
    const c = await deployed({
      code: `contract C { uint256 n; function f(uint256[] memory a, uint256[] memory b) internal { b[0] = 9; n = a.length; }
      function run() external { uint256[] memory xs = new uint256[](1); xs[0] = 1; f(xs, xs); } }`,
      spec: counting("after(f(a, _))", "a[0]"),
    });
    await passes(c, ["run", []]);
    expect(await c.woven.read("seen")).to.equal(1n);
  });

  it("lets no guard change an argument", async () => {
    const example = {
      code: `contract C { event Got(uint256 first);
      function sorted(uint256[] memory xs) internal pure returns (uint256[] memory) { if (xs[0] > xs[1]) (xs[0], xs[1]) = (xs[1], xs[0]); return xs; }
      function run(uint256[] memory xs) public { emit Got(xs[0]); } }`,
      spec: `DEA D { states { S: initial; B: bad; } transitions { S -[before(run(xs)) | sorted(xs)[1] > 100]-> B; } }`,
    };
    await passes(await deployed(example), ["run", [[5, 3]]]);
  });

  it("lets no optional action change an argument", async () => {
    const example = {
      code: `contract C { struct Order { uint256 id; uint256 amount; } uint256 public total;
      function open(Order memory order) public { total += order.amount; } function close(uint256) external { total = 0; } }`,
      spec: `transaction T(uint256 id) { variables { uint256 net; } states { A: initial; B; Z: accept; } transitions {
      A -[before(open(o)) for (o.id) ~> o.amount -= 1; net = o.amount;]-> B; B -[after(close(id)) | net > 0]-> Z; } }`,
    };
    const c = await deployed(example);
    await passes(c, ["open", [[1, 5]], MONITORED], ["total", []]);
  });

  it("takes a key from the entry value of a counter", async () => {
    const c = await deployed({
      code: `contract C { struct Deal { address who; uint256 amount; } mapping(uint256 => Deal) deals; uint256 count;
      function open() external returns (uint256 id) { id = count; deals[id].who = msg.sender; count++; }
      function close(uint256 id) external { deals[id].who = address(0); } }`,
      spec: `transaction T(uint256 id) { states { A: initial; B; Z: accept; } transitions { A -[after(open) for (old(count))]-> B; B -[after(close(id))]-> Z; } }`,
    });
    await passes(c, ["open", [], MONITORED], ["open", []], ["close", [0]], ["close", [1]], ["close", [1]]);
    await objects(c, ["close", [0]]);
  });

  it("sees calls and writes through a stored function value", async () => {
    const c = await deployed({
      code: `contract C { uint256 x; function(uint256) internal op; constructor() { op = set; }
      function set(uint256 v) internal { x = v; } function run() external { op(3); } }`,
      spec: `declarations { uint256 public seen; } DEA D { states { S: initial; } transitions { S -[after(set) ~> seen += 1;]-> S; S -[x@(true) ~> seen += 10;]-> S; } }`,
    });
    await passes(c, ["run", []]);
    expect(await c.woven.read("seen")).to.equal(11n);
  });
});
