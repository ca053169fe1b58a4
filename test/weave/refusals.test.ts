import { readFileSync } from "node:fs";
import { expect } from "chai";
import { weave } from "../../src/api.ts";
import { during, inputOf, OPEN_AND_CLOSE, refusals } from "./support.ts";

const watching = (event) => `DEA D { states { A: initial; B: bad; } transitions { A -[${event}]-> B; } }`;

/** The code of each refusal, the members of a contract, and a spec. The line at fault ends in `//!`. */
const CASES = [
  [
    "unseen-write",
    "uint256 x; function f(uint256 s) external {\n assembly { sstore(s, 1) } //!\n }",
    watching("x@(x > 1)"),
  ],
  [
    "unseen-write",
    'uint256 x; function f(address a) external returns (bool ok) {\n (ok, ) = a.delegatecall(""); //!\n }',
    watching("x@(x > 1)"),
  ],
  [
    "unknown-pointer",
    "struct S { uint256 v; } uint256 x; function f(uint256 s) external { S storage p; assembly { p.slot := s }\n p.v = 1; //!\n }",
    watching("x@(x > 1)"),
  ],
  [
    "pointer-key",
    `struct S { uint256 v; } mapping(uint256 => S) m; uint256 next; function g(uint256 k) private returns (S storage) {
       return m[k + next++]; //!
     } function f(uint256 k) external { g(k).v = 1; }`,
    watching("m[k].v@(k > 1)"),
  ],
  [
    "whole-array-write",
    "struct S { uint256[] a; } S s; function f() external {\n delete s; //!\n }",
    watching("s.a[i]@(i > 1)"),
  ],
  [
    "tuple-write",
    "uint256 x; uint256 y; function f() external {\n for (; x < 5; (x, y) = (y, x + 1)) {} //!\n }",
    watching("x@(x > 1)"),
  ],
  [
    "no-key-here",
    `${OPEN_AND_CLOSE} uint256 x; function f() external {\n x = 1; //!\n }`,
    during("Open -[x@(true) for (id)]-> Open;"),
  ],
  [
    "skipped-event",
    "function g() public {\n assembly { stop() } //!\n } function f() external { g(); }",
    watching("after(g)"),
  ],
  [
    "stipend",
    "event Paid();\n receive() external payable { emit Paid(); } //!\n",
    watching("after(receive) | block.number > 1"),
  ],
  [
    "view-event",
    "function f() external view returns (uint256) { return block.number; }",
    "DEA D { states { A: initial; B; } transitions {\n A -[after(f)]-> B; //!\n } }",
  ],
  [
    "event-in-guard",
    "function f() public view returns (bool) { return block.number > 1; } function g() public view returns (bool) { return f(); }",
    watching("after(f) |\n g() //!\n"),
  ],
  [
    "unseen-transfer",
    "function f(address a) external {\n assembly { pop(call(gas(), a, 1, 0, 0, 0, 0)) } //!\n }",
    watching("aftertransfer"),
  ],
  [
    "name-clash",
    `${OPEN_AND_CLOSE} function openMonitored(uint256) external {}`,
    during("", { keys: "(uint256 id) //!\n" }),
  ],
  [
    "no-entry-point",
    "uint256 x; fallback() external { x++; }",
    "transaction T { states { A: initial; B: accept; } transitions {\n A -[after(fallback)]-> B; //!\n } }",
  ],
  ["proxy-initialisation", "function initialize() external {}", "declarations {\n uint256 limit = 5; //!\n }"],
];

describe("what cannot be monitored", () => {
  for (const [code, members, spec] of CASES) {
    it(`is refused at its line: ${code}`, async () => {
      const marked = `${members}\n${spec}`.split("\n").find((line) => line.endsWith("//!"));
      expect(await refusals({ code: `contract C { ${members} }`, spec })).to.deep.equal([
        `${code} at ${marked.trim()}`,
      ]);
    });
  }

  it("is listed in the docs", () => {
    const page = readFileSync(new URL("../../docs/guarantees.md", import.meta.url), "utf8");
    for (const [code] of CASES) expect(page).to.contain(`\`${code}\``);
  });

  it("includes code over the size limit, which is reported with its figures", async () => {
    const filler = `function text() external pure returns (string memory) { return "${"x".repeat(24_100)}"; }`;
    const { diagnostics } = await weave(
      inputOf({ code: `contract C { ${OPEN_AND_CLOSE} ${filler} }`, spec: during("") }),
    );
    const [woven, original, limit] = diagnostics
      .find(({ code }) => code === "code-size")
      .message.match(/\d{5}/g)
      .map(Number);
    expect(limit).to.equal(24_576);
    expect(original).to.be.within(24_100, limit);
    expect(woven).to.be.above(limit);
  });
});
