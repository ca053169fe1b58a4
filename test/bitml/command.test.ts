import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "chai";
import { renderSvg } from "../../src/bitml/index.ts";
import { runWeft } from "../support/run-weft.ts";
import { ask, example } from "./support/ask.ts";
import { chain, parallelCommitments } from "./support/families.ts";

const check = (...args) => runWeft(["bitml", "check", ...args]);
const deadlineOf = (party) => 100 + party;
/** Sees the end of every one of the parallel contracts, so nothing can be left out of the search. */
const HARD = "<<A0>> (F liquidated & G (liquidated -> expired(50)) & F total(A0) >= 1)";

describe("weft bitml check", () => {
  let folder;
  before(() => mkdirSync((folder = join(mkdtempSync(join(tmpdir(), "weft-")), "my contracts"))));
  after(() => rmSync(join(folder, ".."), { recursive: true }));

  function saved(name, text) {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  }

  it("exits with 0 for the swap, and has nothing to warn of", () => {
    const { status, stdout, stderr } = check("contracts/atomic-swap/swap.rkt");
    expect([status, stderr, stdout.match(/holds/g).length]).to.deep.equal([0, "", 4]);
  });

  it("exits with 1 for the flawed swap, and tells how it freezes", () => {
    const { status, stdout } = check("contracts/atomic-swap/swap-flawed.rkt");
    expect(status).to.equal(1);
    expect(stdout).to.match(
      /fails +\(check-liquid\)\n +Alice never reveals s .* 1 BTC is frozen in the contract at line 13/,
    );
  });

  it("prints JSON in query order, and draws pictures, for a Windows file under a path with spaces", () => {
    const file = saved("the lottery.rkt", `\uFEFF${example("bitml/lottery-flawed").replaceAll("\n", "\r\n")}`);
    const formulas = ["--formula", "payout(Bob)", "--formula", "liquid(Alice)"];
    const { status, stdout } = check(
      file,
      ...formulas,
      "--knowledge",
      "pooled",
      "--json",
      "--pictures",
      join(folder, "out"),
    );
    const { results } = JSON.parse(stdout);
    expect(status).to.equal(1);
    expect(results).to.have.length(2);
    expect(results[0]).to.include({ file, query: "payout(Bob)", verdict: "holds", payout: 4e8 });
    expect(results[1]).to.include({ file, query: "liquid(Alice)", verdict: "fails" });
    expect(readFileSync(results[1].picture, "utf8")).to.match(/<svg[^]*frozen/);
  });

  it("exits with 2 for bad files, and still checks the others", () => {
    const broken = saved("broken.rkt", "#lang bitml\n(contract (pre) (withdrew))");
    const { status, stdout, stderr } = check(broken, "missing.rkt", "contracts/bitml/lottery.rkt");
    expect(status).to.equal(2);
    expect(stderr).to.match(/broken\.rkt:2:17: error[^]*did you mean withdraw\?[^]*missing\.rkt: error/);
    expect(stderr).not.to.match(/^\s+at /m);
    expect(stdout).to.contain("payout(Alice) = 2 BTC");
  });

  it("exits with 2 for a bad option", () => {
    const { status, stderr } = check("contracts/bitml/lottery.rkt", "--knowledge", "perfct");
    expect([status, stderr.includes("did you mean perfect?")]).to.deep.equal([2, true]);
  });

  it("exits with 3 at the time limit, and goes on to the next query", () => {
    const file = saved("wide.rkt", parallelCommitments(40, deadlineOf));
    const { status, stdout } = check(file, "--formula", HARD, "--formula", "true", "--time-limit", "0.2");
    expect(status).to.equal(3);
    expect(stdout).to.match(/undecided .*\n +the time limit of 0.2 s was reached\n +holds +true/);
  });
});

describe("the BitML API", () => {
  it("is undecided at the memory limit", () => {
    const result = ask(parallelCommitments(40, deadlineOf), HARD, { memoryLimit: 1 });
    expect(result).to.include({ verdict: "undecided", detail: "the memory limit of 1 MB was reached" });
  });

  it("keeps a participant's name as text in a picture", async () => {
    const text = example("bitml/lottery").replaceAll('"Bob"', String.raw`"<b>\"] x -> y \\N &amp;"`);
    const svg = await renderSvg(ask(text, "payout(Alice)", { pictures: true }).dot);
    expect(svg).to.contain(String.raw`2 BTC to &lt;b&gt;&quot;] x &#45;&gt; y \N &amp;amp;`);
  });

  it("draws only so much of a large contract", () => {
    const { dot } = ask(chain(150, deadlineOf), "liquid(A0)", { pictures: true });
    expect(dot).to.contain("not drawn");
    expect(dot.split("\n").length).to.be.below(600);
  });
});
