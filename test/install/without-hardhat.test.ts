import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { root } from "../support/run-weft.ts";
import { emptyFolder, shell, weftPackage } from "./package.ts";

const IMPORT =
  /(?:^(?:import|export) .* from |\b(?:import|require|require\.resolve)\()"(?!node:)((?:@[\w-]+\/)?\w[\w-]*)[/"]/gm;

describe("the package, installed without Hardhat", function () {
  this.timeout(600_000);
  const folder = emptyFolder();
  const installed = join(folder, "node_modules/hardhat-weft");

  function run(command, variables) {
    const { status, stdout, output } = shell(command, folder, variables);
    expect(status, output).to.equal(0);
    return stdout;
  }

  before(() => {
    writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
    run('npm install "$WEFT"', { WEFT: weftPackage(folder) });
    const swap = ["TokenLock.sol", "swap.rkt", "lock.bs"].map((name) => `contracts/atomic-swap/${name}`);
    for (const path of [...swap, "contracts/IERC20.sol", "monitors/atomic-swap/TokenLock.dea"]) {
      cpSync(root + path, join(folder, path));
    }
  });

  it("brings no Hardhat with it", () => {
    expect(existsSync(join(folder, "node_modules/hardhat"))).to.equal(false);
  });

  it("ships compiled code with its types, and no more", () => {
    const shipped = readdirSync(installed).filter((name) => name !== "node_modules");
    expect(shipped).to.have.members(["dist", "package.json", "LICENSE", "README.md"]);
    const files = readdirSync(join(installed, "dist"), { recursive: true }).filter((path) => path.includes("."));
    const modules = files.filter((path) => path.endsWith(".js"));
    expect(files).to.have.members(modules.flatMap((path) => [path, path.replace(/js$/, "d.ts")]));
  });

  it("depends on exactly the packages that it imports", () => {
    const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
    const imported = readdirSync(join(installed, "dist"), { recursive: true })
      .filter((path) => /\.(?:js|ts)$/.test(path))
      .flatMap((path) => [...readFileSync(join(installed, "dist", path), "utf8").matchAll(IMPORT)])
      .map(([, name]) => name);
    expect([...new Set(imported)]).to.have.members(Object.keys({ ...dependencies, ...peerDependencies }));
  });

  it("weaves", () => {
    run("npx weft instrument");
    expect(readFileSync(join(folder, "contracts/monitored/MonitoredTokenLock.sol"), "utf8")).to.include(
      "lockMonitored",
    );
  });

  it("checks BitML", () => {
    const { results } = JSON.parse(run("npx weft bitml check contracts/atomic-swap/swap.rkt --json"));
    expect(results.map(({ verdict }) => verdict)).to.deep.equal(Array(4).fill("holds"));
  });

  it("proves Script", () => {
    expect(run("npx weft script verify contracts/atomic-swap/lock.bs")).to.match(/holds \(2 of 2 assertions proved\)/);
  });

  it("gives a TypeScript program its libraries, typed", () => {
    const program = `
      import { weave } from "hardhat-weft/api";
      import { checkBitml } from "hardhat-weft/bitml";
      import { verifyScript } from "hardhat-weft/script";
      ${/```ts\n([^]*?)```/.exec(readFileSync(`${root}docs/testing.md`, "utf8"))[1]}
      console.log(explain("0x"), ...[weave, checkBitml, verifyScript].map(({ name }) => name));
      // @ts-expect-error
      export const untyped = () => [checkBitml(1)];`;
    writeFileSync(join(folder, "program.ts"), program);
    run(`"${root}node_modules/.bin/tsc" --strict --module nodenext --outDir out program.ts`);
    expect(run("node out/program.js")).to.equal("Something else went wrong weave checkBitml verifyScript\n");
  });
});
