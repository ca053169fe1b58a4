import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect } from "chai";
import { root, runWeft } from "../support/run-weft.ts";
import { DOOR, Folder, WOVEN } from "./support.ts";

const page = readFileSync(`${root}docs/projects.md`, "utf8");
const block = (language) => page.split(`\`\`\`${language}\n`)[1].split("```")[0].trim();

describe("docs/projects.md", () => {
  after(Folder.removeAll);

  it("shows commands that run", () => {
    const folder = new Folder(DOOR);
    for (const line of block("sh").split("\n")) {
      const { status, stdout, stderr } = runWeft(line.replace("npx weft ", "").split(" "), folder.root);
      expect([status, stderr], line).to.deep.equal([0, ""]);
      expect(stdout).to.contain(WOVEN);
    }
  });

  it("shows a call of the API that runs", () => {
    const call = block("js").replace("hardhat-weft/api", import.meta.resolve("../../src/api.ts"));
    const { root: cwd } = new Folder({ ...DOOR, "call.mjs": call });
    const args = ["--import", import.meta.resolve("tsx/esm"), "call.mjs"];
    const printed = execFileSync(process.execPath, args, { cwd, encoding: "utf8" });
    expect(printed).to.equal(`[ '${WOVEN}' ] [ 'MonitoredDoor' ] []\n`);
  });
});
