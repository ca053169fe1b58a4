import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect } from "chai";
import { root } from "../support/run-weft.ts";

describe("the atomic swap", () => {
  it("passes its three checks, has each flaw caught, and prints what its page shows", () => {
    const printed = execFileSync("npm", ["run", "--silent", "--ignore-scripts", "swap"], {
      cwd: root,
      encoding: "utf8",
    });
    const [, shown] = /```text\n([^]*?)```/.exec(readFileSync(`${root}docs/atomic-swap.md`, "utf8"));
    expect(printed).to.equal(shown);
  });
});
