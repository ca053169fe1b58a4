import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect } from "chai";
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import weft from "../../src/index.ts";
import { hardhatWorkspace } from "../../src/plugin/workspace.ts";
import { instrument } from "../../src/project/instrument.ts";
import { findTargets } from "../../src/project/targets.ts";
import { root, runWeft } from "../support/run-weft.ts";
import { door, DOOR, Folder, OLD_SOLC, placed, refusal, SOLC, solidity, spec, WOVEN } from "./support.ts";

const optimizer = { enabled: true, runs: 200 };
const oneProfile = (profile) => ({ profiles: { default: profile, production: profile } });

function project(files) {
  return new Folder({ "package.json": '{ "name": "user", "version": "1.0.0", "type": "module" }', ...files });
}

function hardhat(folder, config = {}) {
  const solidity = oneProfile({ ...SOLC, settings: { optimizer } });
  return createHardhatRuntimeEnvironment({ plugins: [weft], solidity, ...config }, {}, folder.root);
}

const weaveIn = async (folder, config, options) => instrument(hardhatWorkspace(await hardhat(folder, config)), options);
const build = (hre, defaultBuildProfile = "default") =>
  hre.tasks.getTask("build").run({ quiet: true, defaultBuildProfile });
const failureOf = (promise) => promise.then(() => "no failure", String);

async function builtWith(hre, name) {
  const { solcVersion, input } = JSON.parse(
    fs.readFileSync(await hre.artifacts.getBuildInfoPath(await hre.artifacts.getBuildInfoId(name)), "utf8"),
  );
  return { solcVersion, viaIR: input.settings.viaIR };
}

describe("a Hardhat project", () => {
  after(Folder.removeAll);

  it("weaves on a default build, and refuses stale output on a production build", async () => {
    const folder = project(DOOR);
    const hre = await hardhat(folder);
    expect(await failureOf(build(hre, "production"))).to.contain("MonitoredDoor is stale: it has not been woven");
    await build(hre);
    expect((await hre.artifacts.readArtifact("MonitoredDoor")).abi.map(({ name }) => name)).to.include("openMonitored");
    await build(hre, "production");

    folder.edit("monitors/Door.dea", "after(close)", "after(shut)");
    expect(await failureOf(build(hre, "production"))).to.contain("monitors/Door.dea has changed");
    expect(await failureOf(build(hre))).to.contain("monitors/Door.dea:6");

    folder.remove("monitors");
    await build(hre);
    expect(fs.existsSync(folder.path(`artifacts/${WOVEN}`))).to.equal(false);
  });

  it("chooses compilers by pragma and by override, and builds woven files as their sources", async () => {
    const folder = project({
      ...DOOR,
      "contracts/Gate.sol": solidity(door("Gate"), ">=0.8.4 <0.8.21"),
      "monitors/Gate.dea": spec("Gate"),
    });
    const overrides = { "contracts/Door.sol": { ...OLD_SOLC, settings: { optimizer, viaIR: true } } };
    const config = { solidity: oneProfile({ compilers: [OLD_SOLC, SOLC], overrides }) };
    const hre = await hardhat(folder, config);
    await build(hre);
    expect(await builtWith(hre, "MonitoredDoor")).to.deep.equal({ solcVersion: "0.8.20", viaIR: true });
    expect(await builtWith(hre, "MonitoredGate")).to.deep.equal({ solcVersion: "0.8.20", viaIR: undefined });

    const later = await hardhat(folder, config);
    expect(later.config.solidity.profiles.production.overrides[WOVEN].settings.viaIR).to.equal(true);
    expect((await instrument(hardhatWorkspace(later), { check: true })).stale).to.be.empty;
    const errors = await refusal(weaveIn(folder, {}, { check: true }));
    expect(errors.map(placed)).to.deep.equal(["contracts/Gate.sol:2 compiler-version"]);
  });

  it("tries the output under each profile, with a woven file's own override", async () => {
    const folder = project(DOOR);
    const production = { compilers: [SOLC], overrides: { [WOVEN]: { ...SOLC, settings: { viaIR: true } } } };
    const hre = await hardhat(folder, { solidity: { profiles: { default: SOLC, production, same: SOLC } } });
    const [{ compilation }] = (await findTargets(hardhatWorkspace(hre))).targets;
    expect(compilation.compilers.map(({ profile, settings }) => [profile, settings.viaIR])).to.deep.equal([
      ["default", undefined],
      ["production", true],
    ]);
  });

  it("weaves bases from a package and a remapping, wherever the package is installed", async () => {
    const locks = {
      "package.json": '{ "name": "locks", "version": "1.2.3" }',
      "src/Door.sol": solidity(`import {Frame} from "./parts/Frame.sol";\n${door("Door", "contract Door is Frame")}`),
      "src/parts/Frame.sol": solidity("contract Frame { uint256 public width; }"),
    };
    const under = (folder) => Object.fromEntries(Object.entries(locks).map(([path, text]) => [folder + path, text]));
    const files = {
      "remappings.txt": "@locks/=node_modules/locks/src/\n@vendor/=vendor/",
      "vendor/Hinge.sol": solidity("contract Hinge {}"),
      "contracts/Gate.sol": solidity(
        'import {Door} from "@locks/Door.sol";\nimport {Hinge} from "@vendor/Hinge.sol";\ncontract Gate is Door, Hinge {}',
      ),
      "monitors/all.dea": spec("Gate") + spec("Door", "locks/src/Door.sol"),
    };
    const flat = project({ ...files, ...under("node_modules/locks/") });
    const hre = await hardhat(flat);
    await build(hre);
    expect(await hre.artifacts.artifactExists("MonitoredGate")).to.equal(true);

    const linked = project({ ...files, ...under("node_modules/.store/locks@1.2.3/"), ...flat.files() });
    fs.symlinkSync(".store/locks@1.2.3", linked.path("node_modules/locks"));
    expect((await weaveIn(linked, {}, { check: true })).stale).to.be.empty;
    linked.edit("node_modules/locks/src/parts/Frame.sol", "width", "height");
    expect((await weaveIn(linked, {}, { check: true })).stale.get("Door")).to.contain("node_modules/locks/src/parts/");
  });

  it("shows the user's own faults against their source", async () => {
    const folder = project({ ...DOOR, "contracts/Door.sol": solidity(`// 門\n${door().replace("= false", "= 0")}`) });
    const [mistyped] = await refusal(weaveIn(folder));
    expect(mistyped).to.include({ file: "contracts/Door.sol", line: 13, column: 18, code: "solidity" });
    folder.edit("contracts/Door.sol", "// 門", 'import "absent/A.sol";');
    const [unresolved] = await refusal(weaveIn(folder));
    expect(placed(unresolved)).to.equal("contracts/Door.sol:4 unresolved-import");
    expect(unresolved.hint).to.contain("not installed");
  });

  it("leaves a compiler that is no .js file for Hardhat to run", async () => {
    const folder = project({ ...DOOR, "solc.cjs": `module.exports = require(${JSON.stringify(SOLC.path)});` });
    const { woven } = await weaveIn(folder, { solidity: oneProfile({ ...SOLC, path: folder.path("solc.cjs") }) });
    expect(woven).to.deep.equal(["MonitoredDoor"]);
    const absent = { solidity: oneProfile({ ...SOLC, path: folder.path("absent") }) };
    expect((await refusal(weaveIn(folder, absent, { force: true }))).map(placed)).to.deep.equal(["solc"]);
  });

  it("takes its folders from the configuration, and checks them", async () => {
    const folder = project({ "src/Door.sol": DOOR["contracts/Door.sol"], "rules/deep/Door.dea": spec() });
    const { written } = await weaveIn(folder, { paths: { sources: "src" }, weft: { specs: "rules" } });
    expect(written).to.deep.equal(["src/monitored/MonitoredDoor.sol"]);
    for (const [settings, words] of [
      [{ specs: 1 }, "weft.specs"],
      [{ spec: "rules" }, "'spec'"],
      [{ output: "woven" }, "weft.output"],
      [{ output: "contracts" }, "weft.output"],
    ]) {
      expect(await failureOf(hardhat(folder, { weft: settings }))).to.contain(words);
    }
  });

  describe("from the command line", () => {
    let folder;
    const task = (...args) =>
      spawnSync(process.execPath, [`${root}node_modules/hardhat/dist/src/cli.js`, ...args], {
        cwd: folder.root,
        encoding: "utf8",
      });

    before(() => {
      folder = project({
        ...DOOR,
        "hardhat.config.ts": `import weft from ${JSON.stringify(import.meta.resolve("../../src/index.ts"))};
          export default { plugins: [weft], solidity: ${JSON.stringify(SOLC)} };`,
      });
      fs.symlinkSync(`${root}node_modules`, folder.path("node_modules"));
    });

    it("gives the task and the weft command the same output and statuses", () => {
      expect(task("instrument", "--check").status).to.equal(1);
      const woven = runWeft(["instrument", "--explain"], folder.path("contracts"));
      expect(woven.stdout, woven.stderr).to.contain(`${WOVEN}: woven`).and.to.contain("Visit lives in:");
      const checked = task("instrument", "--check", "--json");
      expect(checked.status).to.equal(0);
      expect(JSON.parse(checked.stdout).contracts[0]).to.include({ output: WOVEN, state: "up to date" });
      const misspelt = task("instrument", "--relayout", "Dor");
      expect([misspelt.status, misspelt.stderr]).to.deep.equal([
        2,
        "error [bad-option]: no spec monitors Dor\n  hint: did you mean Door?\n",
      ]);
    });

    it("takes several formulas in one option", () => {
      const formulas = "liquid(Buyer); liquid(Seller)";
      const { stdout } = task("bitml", "check", `${root}contracts/bitml/escrow.rkt`, "--json", "--formula", formulas);
      expect(JSON.parse(stdout).results).to.have.length(2);
    });
  });
});
