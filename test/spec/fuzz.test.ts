import { expect } from "chai";
import { checkMonitors } from "../../src/spec/check.ts";
import { checkSoliditySyntax } from "../../src/spec/solidity-syntax.ts";
import { generateProgram } from "../differential/generate-program.ts";
import { Random } from "../differential/random.ts";
import { expectLocated, FUZZ_SCALE, mutate, SpecWriter } from "./fuzz.ts";
import { diagnose, outline, parse, PATH } from "./outline.ts";

function sentence(seed) {
  const random = new Random("grammar", seed);
  const writer = new SpecWriter(random);
  return { monitors: random.several(1, 2, () => writer.monitor()), text: writer.text };
}

describe("fuzzing the spec parser", function () {
  this.timeout(this.timeout() * FUZZ_SCALE);

  it("finds the structure of any sentence of the grammar, whatever stands between its tokens", () => {
    for (let seed = 0; seed < 300 * FUZZ_SCALE; seed++) {
      const { text, monitors } = sentence(seed);
      const parsed = parse(text);
      expect(parsed.diagnostics, text).to.deep.equal([]);
      expect(outline(parsed.monitors), text).to.deep.equal(monitors);
      for (const diagnostic of checkMonitors(parsed.monitors)) expectLocated(diagnostic, PATH, text);
    }
  });

  it("gives only located errors for damaged specs", () => {
    const codes = new Set();
    for (let seed = 0; seed < 60 * FUZZ_SCALE; seed++) {
      const original = seed % 2 === 0 ? sentence(seed).text : generateProgram(seed).spec;
      for (let mutant = 0; mutant < 50; mutant++) {
        const text = mutate(new Random("mutant", seed, mutant), original);
        for (const diagnostic of diagnose(text).slice(0, 5)) {
          expectLocated(diagnostic, PATH, text);
          codes.add(diagnostic.code);
        }
      }
    }
    expect([...codes]).to.include.members([
      "syntax",
      "unknown-state",
      "duplicate-name",
      "initial-state",
      "missing-key",
    ]);
  });

  it("locates the errors in damaged Solidity", () => {
    let found = 0;
    for (let seed = 0; seed < 40 * FUZZ_SCALE; seed++) {
      const text = mutate(new Random("solidity", seed), generateProgram(seed).spec);
      for (const diagnostic of parse(text).monitors.flatMap(checkSoliditySyntax)) {
        expectLocated(diagnostic, PATH, text);
        found++;
      }
    }
    expect(found).to.be.above(0);
  });
});
