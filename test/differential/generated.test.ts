import { expect } from "chai";
import { generateProgram } from "./generate-program.ts";
import { runProgram } from "./generated.ts";

describe("generated contracts and specs against the reference interpreter", () => {
  const tally = {};

  for (let seed = 0; seed < 15; seed++) {
    it(`agrees on program ${seed}`, () => runProgram(generateProgram(seed), 2, tally));
  }

  it("has exercised the monitors", () => {
    const reached = ["step", "step on a write", "step of a DEA", "violation", "restart", "reentry", "waiver"];
    expect(tally).to.include.keys(...reached, "program with padding cells", "program with own cells", "via-IR program");
  });
});
