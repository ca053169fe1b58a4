import { readFileSync } from "node:fs";
import { expect } from "chai";
import { LIMITS } from "../../src/spec/limits.ts";
import { diagnose, outline, parse } from "./outline.ts";

const inTransaction = (body, keys = "(uint256 id)") => `monitor C {\ntransaction T${keys} {\n${body}\n}\n}`;
const withTransitions = (lines, keys?) =>
  inTransaction(`states { A: initial; Open; }\ntransitions {\n${lines}\n}`, keys);

/** `text` has one error, which starts at the `^`. */
function expectError(text, code, message, hint?) {
  const before = text.slice(0, text.indexOf("^")).split("\n");
  const diagnostics = diagnose(text.replace("^", ""));
  expect(diagnostics).to.have.length(1);
  expect(diagnostics[0]).to.include({ severity: "error", code, line: before.length, column: before.at(-1).length + 1 });
  expect(diagnostics[0].message).to.match(message);
  if (hint) expect(diagnostics[0].hint).to.match(hint);
}

describe("syntax errors in a spec", () => {
  const cases = {
    "a misspelt keyword": ["^moniter C {}", /expected monitor/, /did you mean monitor/],
    "a misspelt section": ["monitor C { ^reparations {} }", /found "reparations"/, /did you mean reparation\?/],
    "a misspelt tag": [inTransaction("states { A: ^intial; }"), /initial, accept or bad/, /did you mean initial/],
    "a numeric state": [inTransaction("states { ^1: initial; }"), /a state name/],
    "a section given twice": ["monitor C { initialisation {} ^initialization {} }", /already/, /merge/],
    "a policy in a DEA": ["monitor C { DEA D { ^monitoring always; } }", /states or transitions/],
    "a key without a type": [inTransaction("", "(^id)"), /id needs a type/, /uint256 id/],
    "a variable with a value": [inTransaction("variables { uint256 x ^= 1; }"), /";"/, /zero at each start/],
    "a waiver by nobody": [inTransaction("waivable by ^();"), /nobody/],
    "a bare function name": [withTransitions("A -[^open(id)]-> Open;"), /an event/, /after\(f\)/],
    "a wrong arrow": [withTransitions("A -[after(f(id))^]=> Open;"), /"\]->"/, /From -\[event/],
    "an unbalanced guard": [withTransitions("A -[after(f(id)) | (x > 1^]-> Open;"), /expected "\)"/],
    "an open comment": ["monitor C {\n^/* never closed }", /comment is never closed/],
    "an open string": ['monitor C { reparation { revert(^"no); } }', /string is never closed/],
    "a typographic quote": ["monitor C { reparation { revert(^“no”); } }", /U\+201C/, /ASCII/],
    "a file that ends early": ["monitor C {\nDEA D ^{", /the end of the file/],
  };
  for (const [name, [text, ...expected]] of Object.entries(cases)) {
    it(`reports ${name}`, () => expectError(text, "syntax", ...expected));
  }

  it("reports every broken transition at once", () => {
    const text = withTransitions("A -[f(id)]-> Open;\nA -[after(f(id))]-> Open;\nA [after(g)]-> Open;\nA -[]-> A;");
    expect(diagnose(text).map(({ line }) => line)).to.deep.equal([5, 7, 8]);
  });
});

describe("faults that show without the contract", () => {
  const automaton = "states { A: initial; } transitions {}";
  const cases = {
    "an unknown state": [withTransitions("A -[after(f(id))]-> ^Opne;"), "unknown-state", /Opne/, /did you mean Open/],
    "a repeated state": [inTransaction("states { A: initial;\n^A; }"), "duplicate-name", /state A/, /spec\.dea:3/],
    "a repeated automaton": [
      `monitor C { DEA D { ${automaton} } } monitor C { DEA ^D { ${automaton} } }`,
      "duplicate-name",
      /D/,
    ],
    "a variable named as a key": [inTransaction(`variables { bool ^id; } ${automaton}`), "duplicate-name", /id/],
    "a name bound twice": [withTransitions("A -[after(f(id)) returns (^id)]-> Open;"), "duplicate-name", /id/],
    "no initial state": ["monitor C { DEA ^D { states { A; } } }", "initial-state", /0 initial/, /exactly one/],
    "two initial states": [inTransaction("states { A: initial; ^B: initial; }"), "initial-state", /2 initial/],
    "a missing key": [withTransitions("A -[^after(f(n))]-> Open;"), "missing-key", /which T/, /id.*for \(/],
    "half of a key": [
      withTransitions("A -[^m[a]@(true)]-> Open;", "(uint a, uint b)"),
      "missing-key",
      /which T/,
      /index b,/,
    ],
    "too many keys": [withTransitions("A -[after(f) for (^1, 2)]-> Open;"), "key-count", /gives 2/],
    "a result before the call": [withTransitions("A -[^before(f) returns (id)]-> Open;"), "early-result", /no results/],
  };
  for (const [name, [text, ...expected]] of Object.entries(cases)) {
    it(`reports ${name}`, () => expectError(text, ...expected));
  }
});

describe("limits of a spec", () => {
  const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const guarded = (guard) => withTransitions(`A -[after(f(id)) | ${guard}]-> Open;`);
  const specOfSize = {
    nesting: (depth) => guarded(`${"(".repeat(depth)}x${")".repeat(depth)}`),
    expressionTokens: (count) => guarded(`${"!".repeat(count - 1)}x`),
    states: (count) => inTransaction(`states { A: initial; ${repeat(count - 1, (index) => `S${index};`).join("\n")} }`),
    transitions: (count) => withTransitions(`${repeat(count, () => "A").join(",")} -[after(f(id))]-> Open;`),
    parties: (count) => inTransaction(`waivable by (${repeat(count, () => "a").join()}); states { A: initial; }`),
  };
  for (const [limit, specOf] of Object.entries(specOfSize)) {
    it(`accepts ${limit} at the limit, and names the limit beyond it`, () => {
      expect(diagnose(specOf(LIMITS[limit]))).to.deep.equal([]);
      for (const size of [LIMITS[limit] + 1, LIMITS[limit] * 4]) {
        const [refusal, ...others] = diagnose(specOf(size));
        expect(refusal.message).to.include(String(LIMITS[limit]));
        expect(refusal.line).to.be.above(0);
        expect(others).to.deep.equal([]);
      }
    });
  }

  it("gives up on a file that is all errors", () => {
    expect(diagnose(withTransitions("A -[]-> A;\n".repeat(10_000))).length).to.be.within(2, 100);
  });
});

describe("the same spec, saved differently", () => {
  const spec = readFileSync(new URL("../../monitors/Exchange.dea", import.meta.url), "utf8");
  const variants = {
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    CR: (text) => text.replaceAll("\n", "\r"),
    "a byte order mark": (text) => `\ufeff${text}`,
    tabs: (text) => text.replaceAll("    ", "\t"),
    "no final newline": (text) => `${text.trimEnd()} // the end`,
    "Unicode in comments": (text) => text.replaceAll("{\n", "{ /** ħlas → 😀 */\n"),
  };
  for (const [name, vary] of Object.entries(variants)) {
    it(`has the same structure, and its errors on the same lines, with ${name}`, () => {
      expect(outline(parse(vary(spec)))).to.deep.equal(outline(parse(spec)));
      const misspelt = spec.replace("]-> Accepted;", "]-> Acepted;");
      const line = misspelt.split("\n").findIndex((text) => text.includes("Acepted")) + 1;
      expect(diagnose(vary(misspelt)).map((diagnostic) => diagnostic.line)).to.deep.equal([line]);
    });
  }
});
