/*
 * Walks docs/tutorial.md. A block with a title is a file, or a diff to one. A shell block is run, and a text block is
 * part of what that printed, with ... for anything.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { expect } from "chai";
import { JsonRpcProvider } from "ethers";
import { root } from "../support/run-weft.ts";
import { emptyFolder, shell, userEnvironment, weftPackage } from "./package.ts";

const BLOCK = /^```(?<language>\w+)(?<notes>.*)\n(?<text>[^]*?)^```$/gm;
const TUTORIAL_PORT = "8545";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function patch(path, diff) {
  const side = (dropped) =>
    diff.split("\n").flatMap((line) => (line === "" || line.startsWith(dropped) ? [] : [line.slice(1)]));
  const [before, after] = ["+", "-"].map((dropped) => side(dropped).join("\n"));
  const text = readFileSync(path, "utf8");
  expect(text).to.include(before);
  writeFileSync(path, text.replace(before, after));
}

function expectToShow(output, excerpt) {
  const flat = (text) => text.replace(/\s+/g, " ").trim();
  let rest = flat(output);
  for (const part of excerpt.split("...").map(flat)) {
    expect(rest, output).to.include(part);
    rest = rest.slice(rest.indexOf(part) + part.length);
  }
}

describe("the tutorial, in an empty folder", function () {
  this.timeout(600_000);
  this.bail(true);
  const downloads = emptyFolder();
  const folder = join(downloads, "shop");
  let WEFT, port, node, printed;

  before(async () => {
    mkdirSync(folder);
    WEFT = weftPackage(downloads);
    port = await freePort();
  });
  after(() => node && process.kill(-node.pid));

  async function startNode(command) {
    node = spawn("sh", ["-c", command], { cwd: folder, env: userEnvironment, detached: true });
    await new Promise((resolve, reject) => {
      node.stdout.on("data", (text) => String(text).includes(`127.0.0.1:${port}`) && resolve());
      node.on("exit", () => reject(new Error(`${command} ended`)));
    });
  }

  async function follow({ language, notes, text }) {
    const title = /title="(.*)"/.exec(notes)?.[1];
    if (language === "diff") return patch(join(folder, title), text);
    if (title !== undefined) {
      mkdirSync(dirname(join(folder, title)), { recursive: true });
      return writeFileSync(join(folder, title), text);
    }
    if (language === "text") return expectToShow(printed, text);
    expect(language, "a block that is neither a file nor output").to.equal("sh");
    if (notes.includes("background")) return startNode(text);
    const { status, output } = shell(text, folder, { WEFT });
    expect(status, `${text}\n${output}`).to.equal(notes.includes("fails") ? 1 : 0);
    printed = output;
  }

  for (const section of readFileSync(`${root}docs/tutorial.md`, "utf8").split(/^## /m).slice(1)) {
    if (section.match(BLOCK) === null) continue;
    it(section.split("\n")[0], async () => {
      for (const { groups } of section.replaceAll(TUTORIAL_PORT, port).matchAll(BLOCK)) await follow(groups);
    });
  }

  it("leaves the files and the deployment that it speaks of", async () => {
    for (const file of ["reports/gas-overhead.html", "contracts/monitored/MonitoredShop.sol"]) {
      expect(existsSync(join(folder, file)), file).to.equal(true);
    }
    const artifact = readFileSync(join(folder, "artifacts/contracts/monitored/MonitoredShop.sol/MonitoredShop.json"));
    const provider = new JsonRpcProvider(`http://127.0.0.1:${port}`);
    const { prefetchedTransactions } = await provider.getBlock(1, true).finally(() => provider.destroy());
    expect(prefetchedTransactions[0].data).to.equal(JSON.parse(artifact).bytecode);
  });
});
