import { expect } from "chai";
import { root } from "../support/run-weft.ts";
import { ScratchProject } from "../support/scratch-project.ts";

describe("the example project", () => {
  let project;
  before(() => {
    project = new ScratchProject(".", [
      "hardhat.config.ts",
      "ignition/modules",
      ...["deploy", "demo"].map((name) => `scripts/${name}.ts`),
      ...["Exchange", "demo/FlawedExchange"].flatMap((name) => [`contracts/${name}.sol`, `monitors/${name}.dea`]),
      ...["Token", "IERC20"].map((name) => `contracts/${name}.sol`),
    ]);
  });
  after(() => ScratchProject.removeAll());

  before(() => printedBy("instrument"));

  /** Ignition builds for production, so with that profile one build serves all. */
  async function printedBy(line) {
    const { status, output } = await project.hardhat(`${line} --build-profile production`);
    expect(status, output).to.equal(0);
    return output;
  }

  it("deploys the monitored exchange and two tokens by script", async () => {
    const output = await printedBy("run scripts/deploy.ts");
    const deployed = [...output.matchAll(/^ {2}(\S.*?) +0x\w{40}$/gm)].map(([, label]) => label);
    expect(deployed).to.deep.equal(["MonitoredExchange", "Token T", "Token U"]);
  });

  it("shows the seeded bug stopped in one exchange and let through in the other", async () => {
    const [, monitored, unmonitored] = (await printedBy("run scripts/demo.ts")).split(/^Exchange \d, /m);
    expect(monitored).to.match(
      /^monitored\s+stopped: Swap #1: collectB is not allowed in state DeliveredA \(.*:\d+\); expected deliverB\s+Bob holds 0 T/,
    );
    expect(unmonitored).to.match(/^unmonitored\s+let through\s+Bob holds 9 T/);
  });

  it("has typed bindings with the added entry points, against which its scripts check", async () => {
    project.write({
      "typed.ts": `import type { MonitoredExchange } from "./types/ethers-contracts/index.js";
      export async function open(exchange: MonitoredExchange, party: string): Promise<boolean> {
        // @ts-expect-error
        await exchange.proposeExchangeMonitored(party);
        await exchange.proposeExchangeMonitored(party, party, 9n, party, 5n);
        return exchange.isSwapMonitored(1n);
      }`,
    });
    const compilerOptions = {
      noEmit: true,
      allowImportingTsExtensions: true,
      erasableSyntaxOnly: false,
      declaration: false,
      rootDir: "/",
    };
    project.write({
      "tsconfig.json": JSON.stringify({
        extends: `${root}tsconfig.json`,
        compilerOptions,
        include: ["*.ts", "scripts", "ignition", "types", "src/**/*.d.ts"],
      }),
    });
    const { status, output } = await project.run(["tsc"]);
    expect(status, output).to.equal(0);
  });

  it("deploys them with Ignition", async () => {
    const output = await printedBy("ignition deploy ignition/modules/MonitoredExchange.ts");
    const deployed = [...output.matchAll(/#(\w+) - 0x\w{40}/g)].map(([, name]) => name);
    expect(deployed).to.have.members(["MonitoredExchange", "TokenT", "TokenU"]);
  });
});
