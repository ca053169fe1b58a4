import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect } from "chai";
import { Contract, ContractFactory, JsonRpcProvider } from "ethers";
import { createHardhatRuntimeEnvironment, importUserConfig } from "hardhat/hre";
import { InputError } from "../../src/diagnostics/diagnostic.ts";
import { run } from "../../src/gas/command.ts";
import { ACCOUNTS } from "../../src/gas/chain.ts";
import { requireLoopback } from "../../src/gas/local-node.ts";
import { gasProject } from "../../src/plugin/gas-project.ts";
import { root } from "../support/run-weft.ts";
import { ScratchProject } from "../support/scratch-project.ts";

describe("gas-overhead", () => {
  let project, printed, saved, config, scenarioCount;

  before(async () => {
    project = new ScratchProject("test/fixtures/gas");
    printed = await project.hardhat("gas-overhead");
    expect(printed.status, printed.output).to.equal(0);
    saved = JSON.parse(project.read("reports/gas-overhead.json"));
    config = await importUserConfig(project.path("hardhat.config.ts"));
    scenarioCount = 0;
  });
  after(() => ScratchProject.removeAll());

  async function measureFile(file, options = {}, networkConfig = null) {
    const networks = networkConfig ? { other: networkConfig } : {};
    const globals = networkConfig ? { network: "other" } : {};
    const hre = await createHardhatRuntimeEnvironment({ ...config, networks }, globals, project.root);
    const invocation = {
      operands: [project.path(file)],
      options: { reports: project.path("out"), ...options },
      progress() {},
    };
    return run(invocation, async () => gasProject(hre)).catch((cause) => {
      if (!(cause instanceof InputError)) throw cause;
      return { status: 2, diagnostics: cause.diagnostics };
    });
  }

  /** Runs the Shop scenario in this process, with `changes` written over its members from line 3 on. */
  function play(changes = "", options = {}, networkConfig = null) {
    const file = `variants/${scenarioCount++}/Shop.ts`;
    project.write({
      [file]: `import shop from "../../scenarios/Shop.ts";\nexport default { ...shop,\n${changes}\n};\n`,
    });
    return measureFile(file, options, networkConfig);
  }

  function expectFinding(outcome, status, code, message) {
    expect(outcome.diagnostics.map((diagnostic) => diagnostic.code)).to.deep.equal([code]);
    expect(outcome.diagnostics[0].message).to.match(message);
    expect(outcome.status).to.equal(status);
  }

  it("gives the same totals on the terminal, in Markdown and in HTML", () => {
    const [shop] = saved.scenarios;
    expect(shop.rounds.map(({ round }) => round)).to.deep.equal(["first", "repeat"]);
    const figures = [
      ...shop.rounds.flatMap(({ total }) => [total.original, total.unmonitored.value, total.monitored.value]),
      shop.deployment.woven.value,
      shop.codeSize.woven.value,
    ];
    for (const text of [
      printed.stdout,
      project.read("reports/gas-overhead.md"),
      project.read("reports/gas-overhead.html"),
    ]) {
      for (const figure of figures) expect(text).to.include(figure.toLocaleString("en-US"));
    }
  });

  it("follows the monitored transaction through its automaton", () => {
    const moves = saved.scenarios[0].automata[0].moves.map(({ call, from, to }) => `${call} ${from} ${to}`);
    expect(moves).to.deep.equal(["1 None Open", "3 Open Open", "4 Open Paid", "6 Paid Done"]);
  });

  describe("on a Hardhat node", () => {
    let node, url, provider;

    before(async () => {
      const command = [project.path("node_modules/.bin/hardhat"), "node", "--hostname", "127.0.0.1", "--port", "0"];
      node = spawn(process.execPath, command, { cwd: project.root, stdio: ["ignore", "pipe", "inherit"] });
      url = await new Promise((resolve, reject) => {
        node.on("exit", reject);
        node.stdout.on("data", (text) => /http:\/\/127\.0\.0\.1:\d+/.exec(text)?.forEach(resolve));
      });
      provider = new JsonRpcProvider(url, 31337, { staticNetwork: true, cacheTimeout: -1, batchMaxCount: 1 });
    });

    after(async () => {
      provider?.destroy();
      node.kill();
      await once(node, "exit");
    });

    it("measures what it does in process, and leaves the chain as it was", async () => {
      const { status, stdout, output } = await project.hardhat(
        "gas-overhead --network localhost --json --reports out",
        { NODE_URL: url },
      );
      expect(status, output).to.equal(0);
      expect(JSON.parse(stdout).scenarios).to.deep.equal(saved.scenarios);
      const block = await provider.getBlock("latest");
      expect(block.number).to.equal(0);
      expect(await provider.getBalance(ACCOUNTS[0].address)).to.equal(0n);
      const pending = await provider.send("eth_getBlockByNumber", ["pending", false]);
      expect(Number(pending.timestamp) - block.timestamp).to.be.below(3600);
    });

    it("reports the gas that plain ethers calls use", async () => {
      const [signer, [shop]] = [await provider.getSigner(), saved.scenarios];
      const woven = "monitored/MonitoredShop.sol/MonitoredShop";
      const runs = [
        ["Shop.sol/Shop", "order", shop.deployment.original, (call) => call.original],
        [woven, "order", shop.deployment.woven.value, (call) => call.unmonitored.value],
        [woven, "orderMonitored", shop.deployment.woven.value, (call) => call.monitored.value],
      ];
      const gasOf = async (sent) => Number((await (await sent).wait()).gasUsed);
      for (const [artifact, start, deployment, reported] of runs) {
        const { abi, bytecode } = JSON.parse(project.read(`artifacts/contracts/${artifact}.json`));
        const deployed = await new ContractFactory(abi, bytecode, signer).deploy();
        expect(await gasOf(deployed.deploymentTransaction())).to.equal(deployment);
        const contract = new Contract(deployed.target, abi, signer);
        const used = [
          await gasOf(contract[start](5)),
          await gasOf(contract.pay(1, { value: 2 })),
          await gasOf(contract.pay(1, { value: 3 })),
          await gasOf(contract.ship(1)),
        ];
        expect(used).to.deep.equal(
          shop.rounds[0].calls.filter(({ reverted, label }) => !reverted && label !== "send ether").map(reported),
        );
      }
    });
  });

  describe("on other networks", () => {
    let methods, port, hangsUp;
    const server = createServer(async (request, response) => {
      const { id, method } = await json(request);
      methods.push(method);
      if (hangsUp) return response.destroy();
      response.setHeader("content-type", "application/json");
      return response.end(JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32601, message: "no such method" } }));
    });

    before(async () => {
      await once(server.listen(0, "127.0.0.1"), "listening");
      port = server.address().port;
    });
    beforeEach(() => ([methods, hangsUp] = [[], false]));
    after(() => server.close().closeAllConnections());

    it("sends nothing to a host that is not loopback, and does not show its URL", async () => {
      const outcome = await play("", {}, { type: "http", url: `http://0.0.0.0:${port}/secret` });
      expectFinding(outcome, 2, "live-network", /is at 0\.0\.0\.0, and gas/);
      expect(methods).to.deep.equal([]);
      for (const host of ["localhost.example", "127.0.0.1.example", "localhost@node.example"]) {
        expect(() => requireLoopback("other", `https://${host}`)).to.throw(InputError);
      }
    });

    it("refuses a loopback node that is not Hardhat's, after one question", async () => {
      const outcome = await play("", {}, { type: "http", url: `http://127.0.0.1:${port}` });
      expectFinding(outcome, 2, "live-network", /not a Hardhat node/);
      expect(methods).to.deep.equal(["hardhat_metadata"]);
    });

    it("says when the node does not answer", async () => {
      hangsUp = true;
      expectFinding(
        await play("", {}, { type: "http", url: `http://127.0.0.1:${port}` }),
        2,
        "no-node",
        /does not answer/,
      );
    });
  });

  describe("budgets", () => {
    it("passes at each limit, and fails just under it", async () => {
      const [{ rounds, codeSize }] = saved.scenarios;
      const percent = Math.max(...rounds.map(({ total }) => total.monitored.percent));
      const gasPerCall = Math.max(...rounds.flatMap(({ calls }) => calls.map((call) => call.unmonitored.extra)));
      const budget = (less) =>
        `budget: ${JSON.stringify({ monitored: { percent: percent - less / 1000 }, unmonitored: { gasPerCall: gasPerCall - less }, codeSize: codeSize.woven.value - less })}`;
      const met = await play(budget(0));
      expect([met.status, met.json.budget.length]).to.deep.equal([0, 3]);
      const exceeded = await play(budget(1));
      expect(exceeded.diagnostics.map(({ code }) => code)).to.deep.equal(Array(3).fill("over-budget"));
      expect(exceeded.status).to.equal(1);
    });

    it("exits with 1 when an overhead has outgrown the saved report, unless that is tolerated", async () => {
      const cheaper = structuredClone(saved);
      cheaper.scenarios[0].rounds[1].total.monitored.extra -= 1;
      project.write({ "base line.json": `\uFEFF${JSON.stringify(cheaper, undefined, 2).replaceAll("\n", "\r\n")}` });
      const baseline = project.path("base line.json");
      expectFinding(
        await play("", { baseline }),
        1,
        "over-budget",
        /^Shop: the monitored overhead of the repeat transaction is/,
      );
      expect((await play("", { baseline, tolerance: "5" })).status).to.equal(0);
    });

    it("refuses a baseline that could never fail", async () => {
      const baseline = project.path("reports/gas-overhead.json");
      expectFinding(await play('name: "Other"', { baseline }), 2, "baseline", /none of these scenarios/);
      expectFinding(await play("", { baseline, reports: project.path("reports") }), 2, "bad-option", /overwrite/);
      expectFinding(await play("", { baseline: project.path("package.json") }), 2, "baseline", /not a gas report/);
      expectFinding(await play("", { baseline, tolerance: "lots" }), 2, "bad-option", /percentage/);
    });
  });

  describe("scenarios", () => {
    const transaction = (body) => `async transaction(shop, stage) {\n${body}\n}`;

    it("gives no figures for one that violates the spec, and says where", async () => {
      const outcome = await play(transaction("await shop.ship(await shop.order(5));"));
      expectFinding(outcome, 1, "behaviour-differs", /first transaction of the monitored run, ship .*Open/);
      expect(outcome.diagnostics[0].line).to.equal(4);
      expect(outcome.json.scenarios).to.deep.equal([]);
      expect(project.read("out/gas-overhead.html")).to.include("This run failed");
    });

    const faults = [
      ["a misspelt function", "await shop.ordr(5);", /Shop has no function ordr/],
      ["a wrong number of arguments", "await shop.order();", /order/],
      ["an ill-typed argument", 'await shop.order("five");', /five/],
      ["a revert", "await shop.ship(7);", /ship reverts with Error\("no such order"\) on the original/],
      ["a revert that nobody awaits", "shop.ship(7);", /no such order/],
      ["a revert that does not happen", "await stage.reverts(shop.order(5));", /meant to revert/],
      ["an unknown contract", 'await stage.deploy("Shopp");', /no contract Shopp/],
      ["an unknown file", 'await stage.deploy("contracts/Shopp.sol:Shop");', /no file of the project/],
      ["an address as the sender", "await shop.as(stage.accounts[1].address).order(5);", /not an account/],
      ["an exception", "stage.nothing();", /not a function/],
    ];
    for (const [name, body, message] of faults) {
      it(`names the line of ${name}`, async () => {
        const outcome = await play(transaction(body));
        expectFinding(outcome, 2, "scenario", message);
        expect(outcome.diagnostics[0]).to.include({ line: 4, lineText: body });
      });
    }

    it("runs the one in the docs", async () => {
      const [, shown] = /```ts\n([^]*?)```/.exec(readFileSync(`${root}docs/gas.md`, "utf8"));
      project.write({ "docs/Shop.ts": shown.replace("hardhat-weft/scenario", "../src/plugin/gas-scenario.ts") });
      const { status, json } = await measureFile("docs/Shop.ts");
      expect([status, json.budget.length]).to.deep.equal([0, 3]);
    });

    it("refuses one that could measure nothing", async () => {
      expectFinding(await play(transaction("")), 2, "scenario", /sends nothing/);
      expectFinding(await play(transaction("await stage.reverts(shop.ship(7));")), 2, "never-started", /Sale/);
      expectFinding(await play('contract: "Shopp"'), 2, "unmonitored-contract", /Shopp/);
      expectFinding(await play("budget: { monitored: { percnt: 1 } }"), 2, "scenario", /budget.monitored: .*percnt/);
    });

    it("keeps a name as text in Markdown", async () => {
      await play('name: "a|b <i>*c*"');
      expect(project.read("out/gas-overhead.md")).to.include("| a\\|b \\<i\\>\\*c\\* |");
    });
  });

  // Last, because it edits the spec.
  describe("diagram", () => {
    it("draws the spec as it is now, and leaves the woven output alone", async () => {
      const woven = project.read("contracts/monitored/MonitoredShop.sol");
      project.write({ "monitors/Shop.dea": project.read("monitors/Shop.dea").replaceAll("Paid", "Settled") });
      const { status, output } = await project.hardhat("diagram Shop");
      expect(status, output).to.equal(0);
      for (const extension of ["svg", "dot", "mmd"]) {
        expect(project.read(`reports/diagrams/Shop.Sale.${extension}`)).to.include("Settled");
      }
      expect(project.read("contracts/monitored/MonitoredShop.sol")).to.equal(woven);
    });
  });
});
