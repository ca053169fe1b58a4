import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { delimiter } from "node:path";
import { expect } from "chai";
import { InputError } from "../../src/diagnostics/diagnostic.ts";
import { foundryWorkspace } from "../../src/project/foundry.ts";
import { instrument } from "../../src/project/instrument.ts";
import { plainWorkspace } from "../../src/project/plain-folder.ts";
import { root, runWeft } from "../support/run-weft.ts";
import { door, Folder, OLD_SOLC, placed, refusal, SOLC, solidity, spec } from "./support.ts";

/** A solc executable made from a soljson.js, so that forge downloads nothing. */
function installSolc(folder, path, soljson) {
  folder.write({
    [path]: `#!${process.execPath}
      const solc = require(${JSON.stringify(`${root}node_modules/solc/wrapper.js`)})(require(${JSON.stringify(soljson)}));
      if (process.argv.includes("--version")) console.log("solc, the solidity compiler\\nVersion: " + solc.version());
      else console.log(solc.compile(require("node:fs").readFileSync(0, "utf8")));`,
  });
  fs.chmodSync(folder.path(path), 0o755);
}

const GATE_TEST = solidity(`import {MonitoredGate} from "../src/monitored/MonitoredGate.sol";
contract GateTest {
    function testSecondCloseIsStoppedOnlyWhenMonitored() public {
        MonitoredGate gate = new MonitoredGate();
        gate.open();
        gate.close();
        gate.close();
        gate.openMonitored();
        gate.close();
        (bool passed, ) = address(gate).call(abi.encodeWithSignature("close()"));
        require(!passed);
    }
}`);

describe("projects without Hardhat", () => {
  const { PATH, XDG_DATA_HOME } = process.env;
  beforeEach(() => (process.env.PATH = `${root}node_modules/.bin${delimiter}${PATH}`));
  afterEach(() => {
    process.env.PATH = PATH;
    if (XDG_DATA_HOME === undefined) delete process.env.XDG_DATA_HOME;
    else process.env.XDG_DATA_HOME = XDG_DATA_HOME;
  });
  after(Folder.removeAll);

  it("weaves for Foundry, with inferred remappings, into code that passes forge test", () => {
    const folder = new Folder({
      "foundry.toml": "[profile.default]\noptimizer = true\n\n[profile.ci]\nvia_ir = true\n",
      "lib/locks/src/Door.sol": solidity(
        `import {Frame} from "./Frame.sol";\n${door("Door", "contract Door is Frame")}`,
      ),
      "lib/locks/src/Frame.sol": solidity("contract Frame {}"),
      "src/Hinge.sol": solidity("contract Hinge {}"),
      "src/Gate.sol": solidity(
        'import {Door} from "locks/Door.sol";\nimport {Hinge} from "src/Hinge.sol";\ncontract Gate is Door, Hinge {}',
      ),
      "monitors/Gate.dea": spec("Gate"),
      "test/Gate.t.sol": GATE_TEST,
    });
    const woven = runWeft(["instrument"], folder.path("src"));
    expect(woven.stdout, woven.stderr).to.equal("src/monitored/MonitoredGate.sol: woven\n");
    installSolc(folder, "solc", SOLC.path);
    const args = ["test", "--offline", "--use", folder.path("solc")];
    const tested = spawnSync("forge", args, { cwd: folder.root, encoding: "utf8" });
    expect(tested.stdout, tested.stderr).to.contain("1 tests passed, 0 failed");
  });

  it("uses the solc that foundry.toml pins, once forge has fetched it", async () => {
    const folder = new Folder({
      "foundry.toml": '[profile.default]\nsrc = "code"\nsolc_version = "0.8.20"\nevm_version = "cancun"\n',
      "code/Door.sol": solidity(door(), "0.8.20"),
      "monitors/Door.dea": spec(),
    });
    process.env.XDG_DATA_HOME = folder.path("data");
    installSolc(folder, "data/svm/0.8.20/solc-0.8.20", OLD_SOLC.path);
    const { written } = await instrument(foundryWorkspace(folder.root, {}));
    expect(written).to.deep.equal(["code/monitored/MonitoredDoor.sol"]);

    folder.edit("foundry.toml", "0.8.20", "0.8.99");
    const errors = await refusal(instrument(foundryWorkspace(folder.root, {})));
    expect(errors.map(placed)).to.deep.equal(["foundry.toml compiler-version"]);
  });

  it("reports a broken foundry.toml, and a missing forge", () => {
    const folder = new Folder({ "foundry.toml": "[profile.default\n" });
    expect(() => foundryWorkspace(folder.root, {})).to.throw(InputError, "line 1");
    process.env.PATH = folder.root;
    expect(() => foundryWorkspace(folder.root, {})).to.throw(InputError, "forge ENOENT");
  });

  it("weaves a plain folder, with packages from node_modules", async () => {
    const folder = new Folder({
      "node_modules/locks/Door.sol": solidity(door()),
      "Gate.sol": solidity('import {Door} from "locks/Door.sol";\ncontract Gate is Door {}'),
      "Gate.dea": spec("Gate"),
    });
    const { written, manifest } = await instrument(plainWorkspace(folder.root, { specs: folder.root }));
    expect(written).to.include("monitored/MonitoredGate.sol");
    expect(manifest.contracts.Gate.inputs).to.have.keys("Gate.dea", "Gate.sol", "node_modules/locks/Door.sol");
  });

  it("says where it looked for specs, and writes nothing without any", () => {
    const folder = new Folder({ "Door.sol": solidity(door()) });
    expect(runWeft(["instrument"], folder.root).stderr).to.contain("monitors: warning [no-specs]");
    expect(fs.readdirSync(folder.root)).to.deep.equal(["Door.sol"]);
  });
});
