import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect } from "chai";
import { instrument } from "../../src/project/instrument.ts";
import { plainWorkspace } from "../../src/project/plain-folder.ts";
import { root } from "../support/run-weft.ts";
import { door, DOOR, Folder, MANIFEST, placed, refusal, solidity, spec, WOVEN } from "./support.ts";

const GATE = {
  "contracts/Base.sol": solidity(door("Base")),
  "contracts/Gate.sol": solidity('import {Base} from "./Base.sol";\ncontract Gate is Base {}'),
  "monitors/Gate.dea": spec("Gate"),
};

const run = (folder, options = {}, choices = {}) => instrument(plainWorkspace(folder.root, choices), options);
const refused = async (folder, options) => (await refusal(run(folder, options))).map(placed);

describe("output on disk", () => {
  let output;
  let folder;

  before(async () => {
    const first = new Folder({ ...DOOR, ...GATE });
    await run(first);
    output = first.files();
  });
  beforeEach(() => (folder = new Folder({ ...DOOR, ...GATE, ...output })));
  after(Folder.removeAll);

  it("is the same under another path, and leaves the sources alone", async () => {
    folder.remove("contracts/monitored");
    await run(folder);
    expect(folder.files(".")).to.deep.equal({ ...DOOR, ...GATE, ...output });
  });

  it("is kept without a call to solc when nothing has changed", async () => {
    const workspace = plainWorkspace(folder.root, {});
    const compile = () => expect.fail("solc was called");
    const open = async (...args) => {
      const compilation = await workspace.open(...args);
      return { ...compilation, compilers: compilation.compilers.map((compiler) => ({ ...compiler, compile })) };
    };
    folder.write({ "contracts/Unrelated.sol": "not even Solidity" });
    expect(await instrument({ ...workspace, open })).to.deep.include({ woven: [], written: [], stale: new Map() });
  });

  it("is woven again only for the contract whose input changed", async () => {
    folder.edit("contracts/Base.sol", "isOpen = true", "isOpen = !false");
    const checked = await run(folder, { check: true });
    expect([...checked.stale]).to.deep.equal([["Gate", "contracts/Base.sol has changed"]]);
    expect(folder.files()).to.deep.equal(output);
    expect((await run(folder)).woven).to.deep.equal(["MonitoredGate"]);
    expect(Object.values(folder.files()).join()).to.contain("!false");
    expect((await run(folder, { check: true })).stale).to.be.empty;
  });

  it("is stale after a change of spec or settings, or the loss of a file", async () => {
    const stale = async (choices) => [...(await run(folder, { check: true }, choices)).stale.keys()];
    expect(await stale({ viaIr: true })).to.deep.equal(["Door", "Gate"]);
    folder.edit("monitors/Gate.dea", "Visit", "Passage");
    expect(await stale()).to.deep.equal(["Gate"]);
    folder.remove(WOVEN);
    expect(await stale()).to.deep.equal(["Door", "Gate"]);
  });

  it("shows the warnings of the last weave again", async () => {
    folder.edit("monitors/Door.dea", "Open;", "Open; Lost;");
    const { warnings } = await run(folder);
    expect(warnings).not.to.be.empty;
    expect(await run(folder)).to.deep.include({ woven: [], warnings });
  });

  it("stays whole when one contract of two fails", async () => {
    folder.edit("monitors/Door.dea", "Visit", "Passage");
    folder.edit("contracts/Base.sol", "isOpen = true", "isOpen = missing");
    expect(await refused(folder)).to.deep.equal(["contracts/Base.sol:8 solidity"]);
    expect(folder.files()).to.deep.equal(output);
  });

  it("follows a renamed source, and stays when the source is deleted", async () => {
    fs.renameSync(folder.path("contracts/Door.sol"), folder.path("contracts/Front door.sol"));
    expect((await run(folder)).manifest.contracts.Door.source).to.equal("contracts/Front door.sol");
    const before = folder.files();
    folder.remove("contracts/Front door.sol");
    expect(await refused(folder)).to.deep.equal(["monitors/Door.dea:1 unknown-contract"]);
    expect(folder.files()).to.deep.equal(before);
  });

  it("goes with its spec, and takes no other file along", async () => {
    folder.write({ "contracts/monitored/Mine.sol": "mine" });
    folder.remove("monitors/Gate.dea");
    const { removed } = await run(folder);
    expect(removed.length).to.be.above(1);
    const left = fs.readdirSync(folder.path("contracts/monitored"));
    expect(left).to.have.members(["Mine.sol", "MonitoredDoor.sol", "weft-manifest.json"]);
  });

  it("stays when specs are looked for in the wrong folder", async () => {
    const errors = await refusal(run(folder, {}, { specs: folder.path("monitor") }));
    expect(errors.map(placed)).to.deep.equal([
      "monitors/Door.dea overlooked-spec",
      "monitors/Gate.dea overlooked-spec",
    ]);
    expect(folder.files()).to.deep.equal(output);
  });

  it("keeps the layout of an upgradeable contract whose spec is deleted", async () => {
    const manifest = JSON.parse(output[MANIFEST]);
    manifest.layouts.Gate.upgradeable = true;
    folder.write({ [MANIFEST]: JSON.stringify(manifest) });
    folder.remove("monitors");
    await run(folder);
    expect(JSON.parse(folder.read(MANIFEST))).to.deep.include({
      contracts: {},
      layouts: { Gate: manifest.layouts.Gate },
    });
  });

  it("gives an upgrade the state codes of its base, and moves them only on request", async () => {
    const codes = ({ manifest }) => ["Door", "Annex"].map((name) => manifest.layouts[name].automata.Visit.states.Open);
    const reordered = (name) => spec(name).replace("Open; Done: accept;", "Done: accept; Open;");
    folder = new Folder({
      "contracts/Door.sol": solidity(door().replace("bool public", "uint256[9] private __gap;\n    bool public")),
      "contracts/Annex.sol": solidity('import {Door} from "./Door.sol";\ncontract Annex is Door {}'),
      "monitors/Door.dea": spec(),
      "monitors/Annex.dea": reordered("Annex"),
    });
    expect(codes(await run(folder))).to.deep.equal([1, 1]);
    folder.write({ "monitors/Door.dea": reordered("Door") });
    expect(codes(await run(folder))).to.deep.equal([1, 1]);
    // A proxy may still be upgraded from Door, whose layout was not given up.
    expect(codes(await run(folder, { relayout: ["Annex"] }))).to.deep.equal([1, 1]);
    expect(codes(await run(folder, { relayout: true }))).to.deep.equal([2, 2]);
  });

  it("is neither overwritten nor deleted after an edit by hand, unless forced", async () => {
    folder.edit(WOVEN, /$/, "// mine\n");
    const edited = folder.files();
    expect((await run(folder, { check: true })).stale).to.have.keys("Door");
    expect(await refused(folder)).to.deep.equal([`${WOVEN} edited-output`]);
    folder.remove("monitors/Door.dea");
    expect(await refused(folder)).to.deep.equal([`${WOVEN} edited-output`]);
    expect(folder.files()).to.deep.equal(edited);
    folder.write(DOOR);
    await run(folder, { force: true });
    expect(folder.files()).to.deep.equal(output);
  });

  it("does not replace a file that the manifest does not list", async () => {
    folder.remove("contracts/monitored");
    folder.remove("monitors/Gate.dea");
    folder.write({ [WOVEN]: "mine" });
    expect(await refused(folder)).to.deep.equal([`${WOVEN} foreign-file`]);
    expect(folder.files()).to.deep.equal({ [WOVEN]: "mine" });
  });

  it("counts as unedited after a checkout that turned LF into CRLF", async () => {
    for (const file of Object.keys(folder.files("."))) folder.edit(file, /\n/g, "\r\n");
    expect((await run(folder, { check: true })).stale).to.be.empty;
    folder.edit("monitors/Door.dea", "Visit", "Passage");
    expect((await run(folder)).written).to.deep.equal([WOVEN]);
  });

  it("can be moved to another folder, and not be left behind", async () => {
    const choices = { output: folder.path("contracts/deep/woven") };
    expect((await refusal(run(folder, {}, choices))).map(({ code }) => code)).to.include("name-taken");
    fs.mkdirSync(folder.path("contracts/deep"));
    fs.renameSync(folder.path("contracts/monitored"), choices.output);
    expect((await run(folder, {}, choices)).woven).to.have.length(2);
  });

  for (const [what, damage] of Object.entries({
    "a merge conflict": (text) => `<<<<<<< ours\n${text}`,
    "a later format": (text) => text.replace('"formatVersion": 1', '"formatVersion": 2'),
    "a file outside the folder": (text) => text.replace('"MonitoredDoor.sol":', '"../Door.sol":'),
  })) {
    it(`is left alone if the manifest has ${what}`, async () => {
      folder.write({ [MANIFEST]: damage(output[MANIFEST]) });
      const before = folder.files(".");
      expect(await refused(folder, { force: true })).to.deep.equal([`${MANIFEST} manifest`]);
      expect(folder.files(".")).to.deep.equal(before);
    });
  }

  it("reports a folder that cannot be made", async () => {
    folder.remove("contracts/monitored");
    folder.remove("monitors/Gate.dea");
    folder.write({ "contracts/monitored": "a file" });
    expect(await refused(folder)).to.deep.equal(["contracts/monitored unwritable"]);
  });

  it("is written once by runs that race", async () => {
    folder.remove("contracts/monitored");
    const results = await Promise.all([run(folder), run(folder), run(folder)]);
    expect(results.filter(({ written }) => written.length > 0)).to.have.length(1);
    expect(folder.files()).to.deep.equal(output);
  });

  describe("when the process gets a signal between two renames", () => {
    async function interrupt(signal) {
      const preload = `import fs from "node:fs";
        const { renameSync } = fs;
        fs.renameSync = (from, to) => {
          renameSync(from, to);
          if (to.endsWith(".sol")) process.kill(process.pid, "${signal}");
        };`;
      const imports = [import.meta.resolve("tsx"), `data:text/javascript,${encodeURIComponent(preload)}`];
      const args = [...imports.flatMap((url) => ["--import", url]), `${root}src/cli/main.ts`, "instrument"];
      return (await once(spawn(process.execPath, args, { cwd: folder.root, stdio: "ignore" }), "exit"))[1];
    }

    beforeEach(() => {
      for (const name of ["Door", "Gate"]) folder.edit(`monitors/${name}.dea`, "Visit", "Passage");
    });

    it("is finished first, on Ctrl-C", async () => {
      await interrupt("SIGINT");
      expect((await run(folder, { check: true })).stale).to.be.empty;
      expect(folder.files()).to.have.keys(Object.keys(output));
    });

    it("is stale after a kill, and mended by the next run even if the specs have changed again", async () => {
      expect(await interrupt("SIGKILL")).to.equal("SIGKILL");
      expect(folder.read(WOVEN)).to.contain("Passage");
      expect((await run(folder, { check: true })).stale).to.have.keys("Door", "Gate");
      folder.write({ ...DOOR, ...GATE });
      // Spares the wait for the dead process's lock to expire.
      fs.utimesSync(folder.path("contracts/monitored/.weft-lock"), 0, 0);
      await run(folder);
      expect(folder.files()).to.deep.equal(output);
    });
  });
});
