import { expect } from "chai";
import { deployed, during, MONITORED, passes, refusals } from "./support.ts";

describe("Transparency", () => {
  it("keeps the return data of a payment whose guard calls another contract", async () => {
    const example = {
      code: `import {Address} from "@openzeppelin/contracts/utils/Address.sol";
        contract Other { function quote() external payable returns (uint256) { return 7; } function limit() external pure returns (uint256) { return 1000; } }
        contract C { Other other = new Other();
          function buy() external payable returns (bytes memory) {
            return Address.functionCallWithValue(address(other), abi.encodeCall(Other.quote, ()), msg.value); } }`,
      spec: `DEA D { states { S: initial; B: bad; } transitions { S -[aftertransfer(_, n) | n > other.limit()]-> B; } }`,
    };
    await passes(await deployed(example), ["buy", [], { value: 1 }]);
  });

  it("keeps the return data of an observed internal function whose guard calls another contract", async () => {
    const example = {
      code: `contract Other { function quote() external returns (uint256) { return 7; } function limit() external pure returns (uint256) { return 1000; } }
        contract C { Other other = new Other();
          function execute(bytes memory data) internal returns (bool ok) { (ok, ) = address(other).call(data); }
          function run() external returns (uint256 word) { execute(abi.encodeCall(Other.quote, ()));
            assembly { returndatacopy(0, 0, 32) word := mload(0) } } }`,
      spec: `DEA D { states { S: initial; B: bad; } transitions { S -[after(execute) | other.limit() == 0]-> B; } }`,
    };
    await passes(await deployed(example), ["run", []]);
  });

  it("takes a call with no ether in it for no transfer", async () => {
    const c = await deployed({
      code: `import {Address} from "@openzeppelin/contracts/utils/Address.sol";
        contract Other { function ping() external {} }
        contract C { Other other = new Other(); function run() external { Address.functionCall(address(other), abi.encodeCall(Other.ping, ())); } }`,
      spec: `DEA D { states { S: initial; B: bad; } transitions { S -[aftertransfer]-> B; } }`,
    });
    await passes(c, ["run", []]);
  });

  it("refuses an event in a receive that is cheap on some paths", async () => {
    const found = await refusals({
      code: `contract C { address immutable weth = msg.sender; uint256 deposits;
        receive() external payable { _deposit(); }
        function _deposit() private { if (msg.sender != weth) deposits += msg.value; } }`,
      spec: `declarations { uint256 public n; } DEA D { states { S: initial; } transitions { S -[after(receive) ~> n++;]-> S; } }`,
    });
    expect(found.join()).to.include("stipend");
  });

  it("closes a payable fallback to calls with data while the contract is disabled", async () => {
    const c = await deployed({
      code: `contract C { uint256 public n; function stop() external { n = 0; } fallback() external payable { n++; } }`,
      spec: `DEA D { states { S: initial; } transitions { S -[after(stop) ~> LARVA_DisableContract();]-> S; } }`,
    });
    await passes(c, ["stop", []]);
    expect((await c.woven.chain.send({ to: c.address, data: "0x12345678" })).reverted).to.equal(true);
  });

  it("refuses an event after a fallback that returns from assembly", async () => {
    const found = await refusals({
      code: `contract C { uint256 n; function ask() external view returns (bool ok) { (ok, ) = address(this).staticcall(hex"12345678"); }
        fallback() external { assembly { mstore(0, sload(0)) return(0, 32) } } }`,
      spec: `DEA D { states { S: initial; B: bad; } transitions { S -[after(fallback) | n > 0]-> B; } }`,
    });
    expect(found.join()).to.match(/^skipped-event/);
  });

  it("hides a relay's mark from the transient variables of code that it delegates to", async () => {
    const c = await deployed({
      code: `contract Module { bool transient locked; function run() external { require(!locked); locked = true; locked = false; } }
        contract C { address immutable module = address(new Module()); bytes4 last;
          function open(uint256) external { last = msg.sig; (bool ok, ) = module.delegatecall(abi.encodeCall(Module.run, ())); require(ok); }
          function close(uint256) external { last = 0; } }`,
      spec: during(""),
    });
    await passes(c, ["open", [1], MONITORED]);
  });

  it("keeps a facet's monitor out of namespaced storage that other facets clear", async () => {
    const c = await deployed({
      code: `abstract contract Shared { struct Deal { address who; uint256 amount; } struct Layout { mapping(uint256 => Deal) deals; }
        function _layout() internal pure returns (Layout storage l) { bytes32 slot = keccak256("app"); assembly { l.slot := slot } } }
      contract C is Shared { function open(uint256 id) external { _layout().deals[id].who = msg.sender; }
        function close(uint256 id) external { _layout().deals[id].who = address(0); } }`,
      spec: during(""),
    });
    expect(c.built.manifest.layouts.C.automata.T.cells.map(({ kind }) => kind)).to.deep.equal(["own"]);
  });
});
