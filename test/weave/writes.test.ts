import { PIPELINES } from "../support/weaving.ts";
import { deployed, during, MONITORED, objects, OPEN_AND_CLOSE, passes } from "./support.ts";

const capped = (place) => during(`Open -[${place}@(true) | ${place} <= 10]-> Open;`);

describe("write events", () => {
  it("follow storage pointers through loops, branches, results, modifiers and overrides", async () => {
    const c = await deployed({
      code: `
        abstract contract Base {
          struct Item { uint256 size; address owner; }
          mapping(uint256 => Item) private items;
          mapping(uint256 => Item) private others;
          uint256 internal counter = 1;
          modifier sized(Item storage item, uint256 size) { item.size = size; _; }
          function _item(uint256 id) internal view returns (Item storage item) { item = items[id]; }
          function _set(Item storage item, uint256 size) internal virtual { item.size = size; }
          function _unused() internal { _set(others[0], 1); }
          function next(uint256 size) external { Item storage item = items[++counter]; item.size = size; }
          function either(uint256 id, bool watched, uint256 size) external {
            Item storage item = watched ? items[id] : others[id];
            _set({size: size, item: item});
          }
          function sweep(uint256 count, uint256 size) external {
            Item storage item = others[0];
            for (uint256 i; i <= count; i++) { item.size = size; if (i % 2 == 0) item = items[i + 2]; }
          }
        }
        contract C is Base { ${OPEN_AND_CLOSE}
          function _set(Item storage target, uint256 size) internal override { super._set(target, size + 1); }
          function viaResult(uint256 id, uint256 size) external { Item storage found = _item(id); found.size = size; }
          function viaModifier(uint256 id, uint256 size) external sized(_item(id), size) {}
        }`,
      spec: capped("items[id].size"),
    });
    await passes(c, ["open", [2], MONITORED], ["open", [3]]);
    await objects(c, ["next", [11]], ["either", [2, true, 10]], ["sweep", [1, 11]]);
    await objects(c, ["viaResult", [2, 11]], ["viaModifier", [2, 11]]);
    await passes(c, ["next", [10]], ["next", [99]], ["either", [2, true, 9]], ["either", [2, false, 99]]);
    await passes(c, ["sweep", [0, 99]], ["sweep", [3, 10]], ["viaResult", [3, 99]], ["viaModifier", [2, 10]]);
    await c.twins.expectSameStorage();
  });

  it("see into libraries, with their private functions, constants and errors", async () => {
    const c = await deployed({
      files: {
        "contracts/lib/Tally.sol": `
          library Maths { function twice(uint256 x) internal pure returns (uint256) { return 2 * x; } }
          library Tally {
            using Maths for uint256;
            struct Count { uint256 value; }
            uint256 private constant MOST = 1000;
            error TooMuch(uint256 most);
            function add(Count storage count, uint256 amount) internal returns (uint256) { return _add(count, _checked(amount)); }
            function _checked(uint256 amount) private pure returns (uint256) { if (amount > MOST) revert TooMuch(MOST); return amount; }
            function _add(Count storage count, uint256 amount) private returns (uint256) { return count.value += amount.twice(); }
          }`,
      },
      code: `
        import {Tally as Counting} from "./lib/Tally.sol";
        contract Base {
          using Counting for Counting.Count;
          mapping(uint256 => Counting.Count) internal counts;
          Counting.Count internal total;
          function add(uint256 id, uint256 amount) external returns (uint256) { total.add(amount); return counts[id].add(amount); }
        }
        contract C is Base { ${OPEN_AND_CLOSE} }`,
      spec: capped("counts[id].value"),
    });
    await passes(c, ["open", [0], MONITORED], ["add", [1, 50]], ["add", [0, 5]]);
    await objects(c, ["add", [0, 1]]);
    await c.both("add", [1, 1001]);
    await c.twins.expectSameStorage();
  });

  it("watch an OpenZeppelin set", async () => {
    const c = await deployed({
      code: `
        import {EnumerableSet} from "@openzeppelin/contracts/utils/structs/EnumerableSet.sol";
        contract C { ${OPEN_AND_CLOSE}
          using EnumerableSet for EnumerableSet.UintSet;
          mapping(uint256 => EnumerableSet.UintSet) private members;
          function join(uint256 id, uint256 who) external returns (bool) { return members[id].add(who); }
          function quit(uint256 id, uint256 who) external returns (bool) { return members[id].remove(who); }
        }`,
      spec: during("Open -[members[id]@(true) | members[id].length() <= 2]-> Open;"),
    });
    await passes(c, ["open", [1], MONITORED], ["join", [1, 7]], ["join", [1, 8]], ["join", [1, 8]]);
    await objects(c, ["join", [1, 9]]);
    await passes(c, ["quit", [1, 7]], ["join", [1, 9]], ["join", [2, 1]], ["join", [2, 2]], ["join", [2, 3]]);
  });

  for (const [pipeline, settings] of Object.entries(PIPELINES)) {
    it(`watch the elements of an array that holds the monitor, ${pipeline}`, async () => {
      const c = await deployed({
        settings,
        code: `
          contract C {
            struct Lot { address seller; uint256 price; }
            Lot[] public lots;
            function open(uint256 id) external { if (id < lots.length) lots[id].seller = msg.sender; }
            function close(uint256 id) external { lots[id].seller = address(0); }
            function list(uint256 price) external { lots.push(Lot(msg.sender, price)); }
            function listByPointer(uint256 price) external { Lot storage lot = lots.push(); lot.price = price; }
            function listInPlace(uint256 price) external { lots.push().price = price; }
            function replace(uint256 id, uint256 price) external { lots[id] = Lot(msg.sender, price); }
            function clear(uint256 id) external { delete lots[id]; }
          }`,
        spec: capped("lots[id].price"),
      });
      await passes(c, ["open", [0], MONITORED], ["open", [1], MONITORED], ["open", [2n ** 255n], MONITORED]);
      await objects(c, ["list", [11]], ["listByPointer", [11]], ["listInPlace", [11]]);
      await passes(
        c,
        ["list", [10]],
        ["listByPointer", [10]],
        ["listInPlace", [99]],
        ["replace", [0, 1]],
        ["clear", [1]],
      );
      await objects(c, ["replace", [0, 11]], ["replace", [1, 11]]);
      await passes(c, ["close", [0]]);
      await c.twins.expectSameStorage();
    });

    it(`keep the values and order of expressions, ${pipeline}`, async () => {
      const c = await deployed({
        settings,
        code: `
          contract C { ${OPEN_AND_CLOSE}
            mapping(uint256 => uint8) public level;
            uint256 public cursor;
            event Seen(uint256 a, uint256 b);
            function _step() private returns (uint8) { return uint8(++cursor); }
            function ordered() external { level[_step()] += _step(); emit Seen(level[1]++, ++level[2]); }
            function wrap(uint256 id) external { unchecked { level[id]--; } }
            function checked(uint256 id) external { level[id]--; }
            function shift(uint256 id, uint256 by) external returns (uint8) { return level[id] <<= by; }
            function pair(uint256 a, uint256 b, uint8 x, uint8 y) external { uint256 local; (level[a], local, level[b], cursor) = (x, 5, y, a); emit Seen(local, cursor); }
          }`,
        spec: capped("level[id]"),
      });
      await passes(c, ["open", [1], MONITORED], ["open", [5], MONITORED], ["ordered", []], ["wrap", [4]]);
      await c.both("checked", [5]);
      await objects(c, ["wrap", [5]], ["shift", [1, 4]], ["pair", [3, 5, 1, 11]], ["pair", [5, 3, 11, 1]]);
      await passes(c, ["shift", [1, 3]], ["shift", [1, 300]], ["pair", [5, 5, 1, 99]], ["pair", [1, 3, 2, 99]]);
      await c.twins.expectSameStorage();
    });
  }

  it("see a popped element, nested mappings, strings and namespaced storage", async () => {
    const c = await deployed({
      code: `
        contract C {
          /// @custom:storage-location erc7201:example.main
          struct Main { mapping(string => mapping(address => uint256)) allowed; uint256[] queue; string title; }
          function _main() private pure returns (Main storage $) { assembly { $.slot := 0x183a6125c38840424c4a85fa12bab2ab606c4b6d0e7cc73c0c06ba5300eab500 } }
          function allow(string calldata what, uint256 amount) external { _main().allowed[what][msg.sender] = amount; }
          function add(uint256 value) external { Main storage $ = _main(); $.queue.push(value); }
          function drop() external { _main().queue.pop(); }
          function rename(string calldata title) external { _main().title = title; }
          function reset() external { _main().title = "untitled"; }
        }`,
      spec: `DEA Rules { states { Fine: initial; Bad: bad; } transitions {
        Fine -[_main().allowed[what][who]@(_main().allowed[what][who] < old(_main().allowed[what][who]))]-> Bad;
        Fine -[_main().queue[i]@(old(_main().queue[i]) == 7)]-> Bad;
        Fine -[_main().title@(bytes(_main().title).length < bytes(old(_main().title)).length)]-> Bad; } }`,
    });
    await passes(c, ["allow", ["a", 5]], ["allow", ["b", 1]], ["add", [7]], ["add", [8]], ["drop", []]);
    await passes(c, ["reset", []], ["rename", ["a longer title"]]);
    await objects(c, ["allow", ["a", 4]], ["drop", []], ["reset", []]);
  });

  it("take a write to a whole array element by element", async () => {
    const c = await deployed({
      code: `
        contract C {
          uint64[] public levels;
          function set(uint64[] calldata next) external returns (uint256) { return (levels = next).length; }
          function fill() external { levels = [1, 7]; }
          function clear() external { delete levels; }
        }`,
      spec: `DEA Sevens { states { Fine: initial; Bad: bad; } transitions {
        Fine -[levels[i]@(old(levels[i]) == 7 && levels[i] != 7 || levels[i] > 100)]-> Bad; } }`,
    });
    await passes(
      c,
      ["set", [[1, 2, 3, 4, 5]]],
      ["clear", []],
      ["set", [[9, 9, 9]]],
      ["fill", []],
      ["set", [[2, 7, 3]]],
    );
    await objects(c, ["clear", []], ["set", [[2]]], ["set", [[2, 8, 3]]], ["set", [[2, 7, 3, 101]]]);
    await c.twins.expectSameStorage();
  });

  it("see ether leave through OpenZeppelin's Address and through typed calls", async () => {
    const c = await deployed({
      code: `
        import {Address} from "@openzeppelin/contracts/utils/Address.sol";
        contract Sink { function take(string memory) external payable returns (uint256) { return msg.value; } }
        contract C {
          Sink private sink = new Sink();
          function pay(address payable to) external payable { Address.sendValue(to, msg.value); }
          function give() external payable returns (uint256) { return sink.take{value: msg.value, gas: 50000}("x"); }
          function raw(address to) external payable { uint256 amount = msg.value; assembly { if iszero(call(gas(), to, amount, 0, 0, 0, 0)) { revert(0, 0) } } }
          function attempt() external payable returns (bool) { return payable(address(sink)).send(msg.value); }
        }`,
      spec: "DEA Cap { states { Fine: initial; Bad: bad; } transitions { Fine -[aftertransfer(_, amount) | amount > 10]-> Bad; } }",
    });
    const [, bob] = c.twins.accounts;
    await passes(c, ["pay", [bob], { value: 10 }], ["give", [], { value: 10 }], ["attempt", [], { value: 11 }]);
    await passes(c, ["raw", [bob], { value: 10 }]);
    await objects(c, ["raw", [bob], { value: 11 }], ["pay", [bob], { value: 11 }], ["give", [], { value: 11 }]);
  });
});
