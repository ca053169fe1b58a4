import { expect } from "chai";
import { deployed, during, MONITORED, objects, OPEN_AND_CLOSE, passes } from "./support.ts";

const never = (event) => `DEA D { states { S: initial; B: bad; } transitions { S -[${event}]-> B; } }`;

describe("ordinary code", () => {
  it("overrides a function that a base inherits from an interface twice", async () => {
    const c = await deployed({
      code: `
        import {ERC20, ERC4626, IERC20} from "@openzeppelin/contracts/token/ERC20/extensions/ERC4626.sol";
        contract C is ERC4626 { constructor() ERC20("V", "V") ERC4626(IERC20(address(1))) {} }`,
      spec: never("after(approve(_, amount)) | amount > 10"),
    });
    await passes(c, ["approve", [c.address, 10]]);
    await objects(c, ["approve", [c.address, 11]]);
  });

  it("watches a variable that implements a getter, and storage that a library finds", async () => {
    const c = await deployed({
      code: `
        interface ISupply { function total() external view returns (uint256); }
        library App {
          struct Layout { uint256 count; }
          function layout() internal pure returns (Layout storage place) { bytes32 slot = keccak256("app"); assembly { place.slot := slot } }
        }
        contract C is ISupply {
          uint256 public override total;
          function set(uint256 a, uint256 b) external { total = a; App.layout().count = b; }
        }`,
      spec: never("total@(total > 10)]-> B; S -[App.layout().count@(App.layout().count > 10)"),
    });
    await passes(c, ["set", [10, 10]]);
    await objects(c, ["set", [11, 0]], ["set", [0, 11]]);
  });

  it("finds a key that a library hashes, and clones locals that have the contract's names", async () => {
    const c = await deployed({
      code: `
        library Positions {
          struct Info { uint256 size; }
          function get(mapping(bytes32 => Info) storage all, address owner, int24 tick) internal view returns (Info storage) {
            return all[keccak256(abi.encodePacked(owner, tick))];
          }
          function grow(Info storage info, uint256 amount) internal { info.size += amount; }
        }
        contract C {
          using Positions for mapping(bytes32 => Positions.Info);
          using Positions for Positions.Info;
          mapping(bytes32 => Positions.Info) private positions;
          uint256 public amount;
          function mint(int24 tick, uint256 size) external { positions.get(msg.sender, tick).grow(size); }
        }`,
      spec: never("positions[key].size@(positions[key].size > 10)"),
    });
    await passes(c, ["mint", [-1, 10]], ["mint", [2, 10]]);
    await objects(c, ["mint", [-1, 1]]);
  });

  it("adds twins of functions that cannot be called by name, with a key named like an opcode", async () => {
    const c = await deployed({
      code: `contract C { uint256 public calls;
        function open(uint256) external { calls++; } function open(uint64) external { calls += 2; }
        function close(uint256) external { calls++; } }`,
      spec: during("", { keys: "(uint256 number)", open: "open(number)", close: "close(number)" }),
    });
    await passes(
      c,
      ["open(uint64)", [1], MONITORED],
      ["open(uint256)", [2], MONITORED],
      ["close", [1]],
      ["close", [2]],
    );
    await objects(c, ["close", [1]], ["close", [2]]);
    await c.twins.expectSameStorage();
  });

  it("renames a local that has the name of an added view", async () => {
    const c = await deployed({
      code: `contract C { ${OPEN_AND_CLOSE} function twice(uint256 x) external pure returns (uint256) { uint256 tState = x; return 2 * tState; } }`,
      spec: during(""),
    });
    expect((await c.both("twice", [4])).results).to.deep.equal([8n]);
  });
});
