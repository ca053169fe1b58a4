import { expect } from "chai";
import { PIPELINES } from "../support/weaving.ts";
import { deployed, during, MONITORED, objects, OPEN_AND_CLOSE, passes } from "./support.ts";

const isMonitored = (c, ...keys) => c.woven.read("isTMonitored", ...keys);

describe("call events", () => {
  it("tell overloads apart, and take keys of several parts and of user-defined types", async () => {
    const c = await deployed({
      files: { "contracts/Types.sol": "type Id is uint64; type Debt is int32; enum Side { Buy, Sell }" },
      code: `
        import {Id as OrderId, Side} from "./Types.sol";
        import "./Types.sol" as Types;
        contract C {
          mapping(OrderId => mapping(Side => address)) public owner;
          function open(OrderId id, Side side, string calldata) external { owner[id][side] = msg.sender; }
          function fill(OrderId id, Side side, string memory, Types.Debt debt) external { owner[id][side] = address(uint160(uint32(Types.Debt.unwrap(debt)))); }
          function fill(OrderId id, Side side, string memory, bytes2) external { delete owner[id][side]; }
        }`,
      spec: `transaction T(OrderId id, Side side, string venue) {
        variables { Debt owed; }
        states { Start: initial; Open; Filled; Done: accept; }
        transitions {
          Start -[after(open(id, side, venue))]-> Open;
          Open -[after(fill(id, side, venue, Debt debt)) ~> owed = debt;]-> Filled;
          Filled -[after(fill(id, side, venue, bytes2 code)) | Debt.unwrap(owed) == -5 && code == 0x0102]-> Done;
        } }`,
    });
    const [byDebt, byCode] = ["fill(uint64,uint8,string,int32)", "fill(uint64,uint8,string,bytes2)"];
    await passes(c, ["open", [1, 1, "x"], MONITORED], [byCode, [1, 0, "x", "0x0000"]], [byCode, [1, 1, "y", "0x0000"]]);
    await objects(c, [byCode, [1, 1, "x", "0x0102"]]);
    await passes(c, [byDebt, [1, 1, "x", -5]]);
    await objects(c, [byCode, [1, 1, "x", "0x0103"]], [byDebt, [1, 1, "x", -5]]);
    await passes(c, [byCode, [1, 1, "x", "0x0102"]]);
  });

  for (const evmVersion of ["osaka", "shanghai"]) {
    it(`let a nested start choose for itself, on ${evmVersion}`, async () => {
      const c = await deployed({
        settings: { ...PIPELINES.legacy, evmVersion },
        code: `
          contract C {
            mapping(uint256 => bool) public isOpen;
            function open(uint256 id) public returns (uint256 depth) { isOpen[id] = true; if (id % 10 > 0) depth = open(id - 1) + 1; }
            function close(uint256 id) external { delete isOpen[id]; }
            function openTwo(uint256 id) external { open(id); open(id + 10); }
            function viaThis(uint256 id) external { this.open(id); }
            function multicall(bytes[] calldata calls) external {
              for (uint256 i; i < calls.length; i++) { (bool ok, ) = address(this).delegatecall(calls[i]); require(ok); }
            }
          }`,
        spec: during(""),
      });
      await passes(c, ["open", [2], MONITORED], ["openTwo", [10], MONITORED], ["openTwo", [30]], ["viaThis", [50]]);
      const encoded = (name, id) => c.woven.abi.encodeFunctionData(name, [id]);
      await c.woven.send("multicall", [[encoded("openMonitored", 60), encoded("open", 70)]]);
      const monitored = [];
      for (const id of [0, 1, 2, 10, 20, 30, 40, 50, 60, 70]) if (await isMonitored(c, id)) monitored.push(id);
      expect(monitored).to.deep.equal([2, 10, 20, 60]);
    });
  }

  it("let a twin choose for the starts in every level of a recursion", async () => {
    const c = await deployed({
      code: `contract C { uint256 calls; function open(uint256) public { calls++; } function close(uint256) external { calls++; }
        function openAll(uint256 id) public { open(id); if (id > 0) openAll(id - 1); } }`,
      spec: during(""),
    });
    await passes(c, ["openAll", [1], MONITORED]);
    expect([await isMonitored(c, 0), await isMonitored(c, 1)]).to.deep.equal([true, true]);
  });

  it("forget a call that reverts inside try, and watch a reused id afresh", async () => {
    const c = await deployed({
      code: `
        contract C { ${OPEN_AND_CLOSE}
          function closeAndFail(uint256 id) external { this.close(id); revert("no"); }
          function attempt(uint256 id) external returns (bool) { try this.closeAndFail(id) { return true; } catch { return false; } }
        }`,
      spec: during(""),
    });
    await passes(c, ["open", [1], MONITORED], ["attempt", [1]]);
    await objects(c, ["open", [1]], ["open", [1], MONITORED]);
    await passes(c, ["close", [1]]);
    await objects(c, ["close", [1]]);
    await passes(c, ["open", [1]], ["close", [1]], ["close", [1]], ["open", [1], MONITORED], ["close", [1]]);
    await objects(c, ["close", [1]]);
  });

  it("observe private and non-virtual functions of a base that a sibling shares", async () => {
    const c = await deployed({
      files: {
        "contracts/Base.sol": `
          interface IOpen { /// @notice Opens.
            function open(uint256 id) external; }
          library Terms { function size(Base.Deal memory deal) internal pure returns (uint256) { return deal.size; } }
          contract Base is IOpen {
            struct Deal { uint256 size; }
            uint256 private total;
            /// @inheritdoc IOpen
            function open(uint256) external { total++; }
            function close(uint256) public virtual { total--; }
            function pay(uint256 id, Deal memory deal) external { _pay(id, deal); }
            function _pay(uint256, Deal memory deal) private { total += Terms.size(deal); deal.size = 0; }
          }
          contract Middle is Base { function closeQuietly(uint256 id) external { Base.close(id); } }`,
      },
      code: `
        import "./Base.sol";
        contract Sibling is Base {}
        contract Registry { function note(Base) external {} }
        contract C is Middle {
          /// @inheritdoc Base
          function close(uint256 id) public override { super.close(id); }
          function closeToo(uint256 id) external { super.close(id); }
          function register() external returns (string memory) { new Registry().note(this); return type(C).name; }
        }`,
      spec: during("Open -[after(_pay(id, deal)) | total == old(total) + deal.size && deal.size < 10]-> Open;"),
    });
    await passes(c, ["open", [1], MONITORED], ["open", [2], MONITORED], ["pay", [1, [9]]], ["register", []]);
    await objects(c, ["pay", [1, [10]]]);
    await passes(c, ["closeQuietly", [1]], ["close", [2]]);
    await objects(c, ["closeToo", [1]], ["closeQuietly", [2]]);
    const sibling = await c.twins.deploy("Sibling");
    await passes(sibling, ["open", [1]], ["pay", [1, [10]]]);
    await c.twins.expectSameStorage();
  });

  it("observe views and pure functions, but not the calls that guards make", async () => {
    const c = await deployed({
      code: `
        contract C { ${OPEN_AND_CLOSE}
          mapping(uint256 => uint256) private prices;
          function price(uint256 id) public view returns (uint256) { return prices[id]; }
          function half(uint256 x) external pure returns (uint256) { return x / 2; }
          function _rate(uint256) private pure returns (uint256) { return 2; }
          function _cost(uint256 id) private view returns (uint256) { return _rate(id) * calls; }
          function set(uint256 id, uint256 value) external { prices[id] = value + _cost(id) * 0; }
        }`,
      spec:
        during(
          `Open -[after(price(id)) returns (p) | p != 13 && p == price(id)]-> Open;
           Open -[before(_rate(id)) | quotes < 2 ~> quotes++;]-> Open;`,
          { head: "variables { uint8 quotes; }" },
        ) +
        "transaction Even { monitoring always; states { S: initial; } transitions { S -[after(half(x)) returns (y) | 2 * y == x]-> S; } }",
    });
    await passes(c, ["open", [1], MONITORED], ["set", [1, 12]], ["price", [1]], ["set", [1, 13]], ["half", [4]]);
    await objects(c, ["price", [1]], ["set", [1, 1]], ["half", [5]]);
  });

  it("make a monitored factory create monitored contracts", async () => {
    const c = await deployed({
      files: { "contracts/Child.sol": `contract Child { ${OPEN_AND_CLOSE} }` },
      code: `
        import {Child} from "./Child.sol";
        contract C { ${OPEN_AND_CLOSE}
          Child public child;
          function make() external { child = new Child(); }
          function closeChild() external { child.close(1); }
        }`,
      spec: during(""),
      specs: { "monitors/Child.dea": `monitor Child { ${during("", { head: "monitoring always;" })} }` },
    });
    await passes(c, ["make", []]);
    const { output } = await c.woven.chain.send({ to: c.address, data: c.woven.abi.encodeFunctionData("closeChild") });
    expect(output).to.contain(c.built.manifest.contracts.Child.automata[0].id.slice(2));
    expect((await c.original.send("closeChild")).reverted).to.equal(false);
  });

  it("keep many variables and earlier values exact", async () => {
    const names = ["a", "b", "c", "d", "e", "f", "g"];
    const c = await deployed({
      code: `
        contract C { ${OPEN_AND_CLOSE}
          uint256 public x; uint256 public y; uint256 public z; string public text;
          function put(uint256, uint256 value) external { x = value; y++; z += 2; text = "some text"; }
          function check(uint256, uint256) external { calls++; }
        }`,
      spec: during(
        `Open -[after(put(id, value)) | y == old(y) + 1 && z == old(z) + 2 && (old(x) != 1 || bytes(old(text)).length == 0)
           ~> { ${names.map((name) => `${name} = value;`).join(" ")} seen[value] = true; log.push(value); }]-> Open;
         Open -[after(check(id, value)) | ${names.map((name) => `${name} == value`).join(" && ")} && seen[value] && !seen[5] && log.length < 4]-> Open;`,
        {
          head: `variables { ${names.map((name) => `uint256 ${name};`).join(" ")} mapping(uint256 => bool) seen; uint256[] log; }`,
        },
      ),
    });
    await passes(c, ["open", [1], MONITORED], ["put", [1, 5]]);
    await objects(c, ["check", [1, 5]]);
    await passes(c, ["close", [1]], ["open", [1], MONITORED]);
    for (const value of [2n ** 256n - 1n, 2n ** 85n - 1n, 1n]) {
      await passes(c, ["put", [1, value]], ["check", [1, value]]);
      await objects(c, ["check", [1, value - 1n]]);
    }
    await objects(c, ["put", [1, 2]]);
  });

  it("share one guard among many states, each with its own target", async () => {
    const states = Array.from({ length: 9 }, (_, index) => `S${index}`);
    const steps = states.map(
      (state, at) =>
        `${state} -[after(step(id, n)) | n == 1]-> S${at + 1}; ${state} -[after(step(id, n)) | n == 2]-> ${state};`,
    );
    const c = await deployed({
      code: `contract C { ${OPEN_AND_CLOSE} function step(uint256, uint256) external { calls++; } }`,
      spec: `transaction T(uint256 id) { states { Start: initial; ${states.join("; ")}; S9; Done: accept; }
        transitions { Start -[after(open(id))]-> S7; S9 -[after(close(id))]-> Done; ${steps.join("\n")} } }`,
    });
    await passes(c, ["open", [1], MONITORED], ["step", [1, 2]], ["step", [1, 1]], ["step", [1, 2]]);
    await objects(c, ["step", [1, 3]], ["close", [1]]);
    await passes(c, ["step", [1, 1]]);
    await objects(c, ["step", [1, 1]], ["step", [1, 2]]);
    await passes(c, ["close", [1]]);
  });

  it("step a large automaton by table", async () => {
    const states = Array.from({ length: 300 }, (_, index) => `S${index}`);
    const c = await deployed({
      code: `contract C { ${OPEN_AND_CLOSE} function step(uint256) external { calls++; } }`,
      spec: `transaction T(uint256 id) {
        states { Start: initial; ${states.join("; ")}; Done: accept; }
        transitions { Start -[after(open(id))]-> S297; S1 -[after(close(id))]-> Done;
          ${states.map((state, index) => (index === 1 ? "S1 -[after(step(id)) | calls > 99]-> S2;" : `${state} -[after(step(id))]-> S${(index + 1) % 300};`)).join("\n")} } }`,
    });
    await passes(c, ["open", [1], MONITORED], ["step", [1]], ["step", [1]], ["step", [1]]);
    await objects(c, ["close", [1]]);
    await passes(c, ["step", [1]]);
    await objects(c, ["step", [1]]);
    await passes(c, ["close", [1]]);
  });
});
