import { readFileSync } from "node:fs";
import { expect } from "chai";
import { LIMITS } from "../../src/bitml/index.ts";
import { root, runWeft } from "../support/run-weft.ts";
import { example, verdictOf } from "./support/ask.ts";

const page = readFileSync(`${root}docs/bitml.md`, "utf8");

describe("docs/bitml.md", () => {
  it("shows what its commands print", () => {
    const sessions = [...page.matchAll(/```console\n\$ weft (.*)\n([^`]*)```/g)];
    expect(sessions).to.have.length(2);
    for (const [, line, output] of sessions) {
      const args = line.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
      expect(runWeft(args).stdout).to.equal(output);
    }
  });

  it("gives the right verdict for each formula", () => {
    const rows = [...page.matchAll(/^\| `(.*?)` +\| (holds|fails) /gm)];
    expect(rows).to.have.length(9);
    const text = example("bitml/timed-commitment");
    for (const [, formula, verdict] of rows) expect(verdictOf(text, formula), formula).to.equal(verdict);
  });

  it("states every limit", () => {
    const stated = [...page.matchAll(/^\| [^|]+\| ([\d,]+) +\|$/gm)].map(([, value]) =>
      Number(value.replaceAll(",", "")),
    );
    expect(stated).to.deep.equal(Object.values(LIMITS));
  });
});
