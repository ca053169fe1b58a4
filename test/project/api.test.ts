import { expect } from "chai";
import { ContractFactory } from "ethers";
import { weave } from "../../src/api.ts";
import { memoryProject } from "../../src/project/memory.ts";
import { findTargets } from "../../src/project/targets.ts";
import { door, OLD_SOLC, placed, solidity, spec, WOVEN } from "./support.ts";

const sources = { "contracts/Door.sol": solidity(door()) };
const specs = { "Door.dea": spec() };

async function errorsOf(input) {
  const { files, diagnostics } = await weave({ sources, specs, ...input });
  expect(files).to.deep.equal({});
  return diagnostics.filter(({ severity }) => severity === "error");
}

async function found(input) {
  const { targets, diagnostics } = await findTargets(memoryProject({ specs, ...input }));
  expect(diagnostics).to.deep.equal([]);
  return targets[0];
}

describe("weaving in memory", () => {
  it("gives files, a manifest and an artifact with the added entry point", async () => {
    const { files, manifest, artifacts, diagnostics } = await weave({ sources, specs });
    expect(diagnostics).to.deep.equal([]);
    expect(files).to.have.keys(WOVEN);
    expect(manifest.contracts.Door).to.include({ source: "contracts/Door.sol", output: WOVEN });
    const { abi, bytecode } = artifacts.MonitoredDoor;
    expect(new ContractFactory(abi, bytecode).interface.hasFunction("openMonitored")).to.equal(true);
  });

  it("gives the same bytes for files saved with a BOM and CRLF, and on a second weave", async () => {
    const windows = (texts) =>
      Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]));
    const plain = await weave({ sources, specs });
    expect(plain.files).to.have.keys(WOVEN);
    expect(await weave({ sources: windows(sources), specs: windows(specs) })).to.deep.equal(plain);
    expect(JSON.stringify(await weave({ sources, specs, manifest: plain.manifest }))).to.equal(JSON.stringify(plain));
  });

  it("joins the blocks of one contract from several files", async () => {
    const { manifest } = await weave({
      sources,
      specs: { "b.dea": spec().replace("Visit {", "Audit { monitoring always;"), "a.dea": spec() },
    });
    expect(manifest.contracts.Door.automata.map(({ name }) => name)).to.deep.equal(["Visit", "Audit"]);
  });

  it("reports the faults of all specs and contracts at once", async () => {
    const errors = await errorsOf({
      sources: {
        ...sources,
        "Gate.sol": solidity(door("Gate")),
        "Hatch.sol": solidity(door("Hatch").replace("= true", "= 7")),
      },
      specs: {
        "a.dea": spec("Dor"),
        "b.dea": spec("Door").replace("-> Done", "-> Dome"),
        "c.dea": spec("Gate").replace("after(close)", "after(clse)"),
        "d.dea": spec("Hatch"),
        "e.dea": "\nmonitor {",
      },
    });
    const places = errors.map(({ file, line }) => `${file}:${line}`);
    expect(places).to.have.members(["a.dea:1", "b.dea:6", "c.dea:6", "Hatch.sol:8", "e.dea:2"]);
    expect(errors.find(({ file }) => file === "a.dea").hint).to.contain("did you mean Door?");
  });

  it("chooses the compiler it is given, and names a pragma that it does not fit", async () => {
    const pinned = { sources: { "Door.sol": solidity(door(), "0.8.20") } };
    expect((await errorsOf(pinned)).map(placed)).to.deep.equal(["Door.sol:2 compiler-version"]);
    const { artifacts } = await weave({ ...pinned, specs, solc: OLD_SOLC.path });
    // The metadata ends with "solc" and the version.
    expect(artifacts.MonitoredDoor.deployedBytecode).to.match(/736f6c63430008140033$/);
  });

  it("reports a compiler that is not there", async () => {
    expect((await errorsOf({ solc: "no/soljson.js" })).map(({ code }) => code)).to.deep.equal(["solc"]);
  });
});

describe("finding a contract", () => {
  const packages = { "locks/Door.sol": solidity(door()), "locks/All.sol": solidity('import "./Door.sol";') };
  const resolve = (path) => packages[path];
  const importer = { "App.sol": solidity('import "locks/All.sol";\nimport "broken/Import.sol";') };

  it("prefers the project's own to an imported one", async () => {
    expect((await found({ sources: { ...sources, ...importer }, resolve })).file.path).to.equal("contracts/Door.sol");
  });

  it("looks through imports, past a broken one in another file", async () => {
    expect((await found({ sources: importer, resolve })).compilation.rootImportPath).to.equal("locks/Door.sol");
  });

  it("is not misled by comments and strings", async () => {
    const decoy = solidity('// contract Door {}\ncontract A { string s = "} contract Door {"; /* import "x"; */ }');
    expect((await found({ sources: { ...sources, "A.sol": decoy } })).file.path).to.equal("contracts/Door.sol");
  });

  it("asks which of two is meant, and takes a path from the root, the spec or a package", async () => {
    const two = { ...sources, "old/Door.sol": solidity(door()) };
    const [ambiguity] = await errorsOf({ sources: two });
    expect(placed(ambiguity)).to.equal("Door.dea:1 ambiguous-contract");
    expect(ambiguity.hint).to.contain('from "contracts/Door.sol"');
    const paths = {
      "old/Door.sol": "old/Door.sol",
      "../old/Door.sol": "old/Door.sol",
      "locks/Door.sol": "locks/Door.sol",
    };
    for (const [from, path] of Object.entries(paths)) {
      const { file } = await found({ sources: two, specs: { "monitors/Door.dea": spec("Door", from) }, resolve });
      expect(file.path).to.equal(path);
    }
  });

  it("applies the remapping with the longest context, and then the longest prefix", async () => {
    const remappings = ["contracts/:lib/=locks/", "lib/Door=wrong/Door", "contracts/:l=wrong/"];
    const heir = solidity('import {Door as Base} from "lib/Door.sol";\ncontract Gate is Base {}');
    const input = { sources: { "contracts/Gate.sol": heir }, specs: { "Gate.dea": spec("Gate") }, resolve };
    const { files, diagnostics } = await weave({ ...input, settings: { remappings } });
    expect(diagnostics).to.deep.equal([]);
    expect(files).to.include.keys("contracts/monitored/MonitoredGate.sol");
  });

  for (const [what, input, expected] of [
    ["a missing file", { specs: { "Door.dea": spec("Door", "Gone.sol") } }, "Door.dea:1 unresolved-import"],
    ["a file without it", { specs: { "Door.dea": spec("Gate", "contracts/Door.sol") } }, "Door.dea:1 unknown-contract"],
    [
      "a broken import",
      { sources: { "D.sol": solidity(`import "./Gone.sol";\n${door()}`) } },
      "D.sol:4 unresolved-import",
    ],
    [
      "an import of output",
      { sources: { "D.sol": solidity(`import "./${WOVEN}";\n${door()}`) } },
      "D.sol:4 imports-output",
    ],
    ["a taken name", { sources: { ...sources, "M.sol": solidity("contract MonitoredDoor {}") } }, "M.sol:4 name-taken"],
    [
      "two contracts of one name",
      {
        sources: { "A.sol": solidity(door()), "B.sol": solidity(door()) },
        specs: { "a.dea": spec("Door", "A.sol"), "b.dea": 'monitor Door from "B.sol" {}' },
      },
      "b.dea:1 ambiguous-contract",
    ],
  ] as const) {
    it(`refuses ${what}`, async () => {
      expect((await errorsOf(input)).map(placed)).to.deep.equal([expected]);
    });
  }
});

describe("factories", () => {
  const builder = solidity(`import {Door as Part} from "./Door.sol";
contract Workshop {
    function make() public returns (address) {
        return address(new Part());
    }
}
contract Builder is Workshop {}`);
  const withBuilder = { ...sources, "contracts/Builder.sol": builder };

  it("warns of one that creates the original", async () => {
    const { diagnostics } = await weave({ sources: withBuilder, specs });
    expect(diagnostics.map(placed)).to.deep.equal(["contracts/Builder.sol:7 unmonitored-creation"]);
  });

  it("weaves one after the contract that it creates", async () => {
    const { artifacts, diagnostics } = await weave({
      sources: withBuilder,
      specs: { ...specs, "Builder.dea": "monitor Builder {}" },
    });
    expect(diagnostics).to.deep.equal([]);
    const withoutMetadata = artifacts.MonitoredDoor.bytecode.slice(2, -2 * 53);
    expect(artifacts.MonitoredBuilder.deployedBytecode).to.contain(withoutMetadata);
  });
});
