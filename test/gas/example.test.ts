import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "chai";
import { chromium } from "playwright-core";
import { htmlReport } from "../../src/gas/print/html.ts";
import { ScratchProject } from "../support/scratch-project.ts";

const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);

describe("the gas report of the example project", () => {
  let project, report;

  before(async () => {
    project = new ScratchProject(".", [
      "hardhat.config.ts",
      ...["Exchange", "IERC20", "Timelock", "Token"].map((name) => `contracts/${name}.sol`),
      ...["Exchange", "TimelockController"].flatMap((name) => [`monitors/${name}.dea`, `scenarios/${name}.ts`]),
      "scenarios/_parties.ts",
      "contracts/monitored",
    ]);
    const { status, stdout, output } = await project.hardhat("gas-overhead --json --no-typechain");
    expect(status, output).to.equal(0);
    report = JSON.parse(stdout);
  });
  after(() => ScratchProject.removeAll());

  it("gives the original exchange the figures that were recorded beside the other tools'", () => {
    const [{ rounds, codeSize }] = report.scenarios;
    expect([rounds[0].total.original, codeSize.original]).to.deep.equal([897_433, 3261]);
  });

  it("drives OpenZeppelin's timelock through both entry points", () => {
    const { entryPoints, rounds, automata } = report.scenarios[1];
    expect(entryPoints.monitored).to.deep.equal(["scheduleMonitored(address,uint256,bytes,bytes32,bytes32,uint256)"]);
    expect(automata[0].moves.map(({ to }) => to)).to.deep.equal(["Waiting", "Over"]);
    for (const { unmonitored, monitored } of rounds[0].calls) expect(unmonitored.value).to.be.below(monitored.value);
  });

  (executablePath ? describe : describe.skip)("in Chromium, where that is on the PATH", () => {
    let browser;

    before(async () => (browser = await chromium.launch({ executablePath })));
    after(() => browser?.close());

    async function open(file, width) {
      const page = await browser.newPage({ viewport: { width, height: 800 }, offline: true });
      const complaints = [];
      const url = pathToFileURL(project.path(file)).href;
      page.on("request", (request) => request.url() !== url && complaints.push(request.url()));
      page.on("console", (message) => complaints.push(message.text()));
      await page.goto(url);
      expect(complaints).to.deep.equal([]);
      return page;
    }

    for (const width of [360, 1280]) {
      it(`fits a screen of ${width} pixels, and fetches nothing`, async () => {
        const page = await open("reports/gas-overhead.html", width);
        for (const summary of await page.locator("summary").all()) await summary.click();
        expect(await page.evaluate("document.documentElement.scrollWidth")).to.equal(width);
      });
    }

    it("draws bars to scale", async () => {
      const page = await open("reports/gas-overhead.html", 1280);
      const bars = page.locator("#scenario-1 .chart").first().locator(".bar");
      const widths = await bars.evaluateAll((all) => all.map((bar) => bar.getBoundingClientRect().width));
      const extras = report.scenarios[0].rounds[0].calls
        .flatMap((call) => [call.unmonitored, call.monitored])
        .map(({ extra }) => Math.abs(extra));
      const scale = Math.max(...widths) / Math.max(...extras);
      expect(Math.max(...widths)).to.be.above(300);
      for (const [index, extra] of extras.entries()) expect(widths[index]).to.be.closeTo(extra * scale, 0.5);
    });

    it("marks the arrows that the scenario took, with its calls", async () => {
      const page = await open("reports/gas-overhead.html", 1280);
      const marked = await page
        .locator('#scenario-1 .edge:has(path[stroke="#1d4ed8"]) text:last-of-type')
        .allTextContents();
      const calls = marked.map((text) => text.match(/\d+/g).join(" "));
      expect(calls).to.have.members(["1", "2", "3 4 5 6", "7", "8", "9", "10", "11"]);
    });

    it("shows names and guards as text", async () => {
      const text = `</svg></style><b class="stray">&amp;'`;
      const odd = structuredClone(report);
      const [scenario] = odd.scenarios;
      scenario.name = scenario.automata[0].transitions[0].guard = scenario.automata[0].events[0].label = text;
      project.write({ "odd.html": await htmlReport(odd) });
      const page = await open("odd.html", 1280);
      expect(await page.locator(".stray").count()).to.equal(0);
      for (const place of ["h2", "td", "svg text"]) {
        expect((await page.locator(place).allTextContents()).map((shown) => shown.trim())).to.include(text);
      }
    });
  });
});
