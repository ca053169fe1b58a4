import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect } from "chai";
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import { buildCase, ROOT } from "../../benchmarks/build.ts";
import { PROTOCOLS } from "../../benchmarks/cases.ts";
import { targetsOf } from "../../benchmarks/figures.ts";
import { gasIn, profile, totalOf } from "../../benchmarks/profile.ts";
import { Chain } from "../../src/gas/chain.ts";
import { loadScenarios } from "../../src/gas/load-scenarios.ts";
import { measure } from "../../src/gas/measure.ts";

describe("the benchmark", () => {
  const subject = PROTOCOLS.find(({ name }) => name === "HashLock");
  const setting = { pipeline: "legacy", placement: "own" };
  let report, calls;

  before(async () => {
    const { provider } = await (await createHardhatRuntimeEnvironment({})).network.create();
    const [loaded] = await loadScenarios(ROOT, [ROOT + subject.scenario]);
    const build = await buildCase(subject, setting);
    ({ report } = await measure(loaded, build, await Chain.open(provider)));
    calls = await profile(loaded, build, provider, "unmonitored", "first");
  });

  it("accounts for all extra gas by opcode, with one cold read in each call for a slot of the monitor's own", () => {
    expect(calls.map(({ extra }) => gasIn(extra))).to.deep.equal(
      report.rounds[0].calls.map((call) => call.unmonitored.extra),
    );
    expect(totalOf(calls).get("SLOAD, cold")).to.deep.equal({ count: 2, gas: 4200 });
    // This row takes what the opcodes leave unexplained, and the scenario clears no slot.
    expect(totalOf(calls).get("refunds").gas).to.equal(0);
  });

  it("prints one case with its profile, and leaves the docs alone", () => {
    const docs = readFileSync(`${ROOT}docs/gas.md`, "utf8");
    const filter = "HashLock --pipeline legacy --placement own --profile unmonitored".split(" ");
    const options = { cwd: ROOT, encoding: "utf8", stdio: "pipe" };
    const printed = execFileSync(process.execPath, ["--import=tsx/esm", "benchmarks/run.ts", ...filter], options);
    expect(printed).to.match(/SLOAD, cold.* \+4,200 /);
    expect(printed).to.include(report.codeSize.woven.value.toLocaleString("en-US"));
    expect(readFileSync(`${ROOT}docs/gas.md`, "utf8")).to.equal(docs);
  });

  it("would call a cold read a miss where there is padding", () => {
    const targets = targetsOf([{ name: subject.name, ...setting, placement: "default", report }]);
    expect(targets.map(({ isMet }) => isMet)).to.deep.equal([false]);
  });
});
