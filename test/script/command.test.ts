import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect } from "chai";
import { run } from "../../src/script/command.ts";
import { root, runWeft } from "../support/run-weft.ts";
import { codes, example, verify } from "./support.ts";

describe("weft script verify", () => {
  let folder;
  before(() => (folder = mkdtempSync(join(tmpdir(), "weft script-"))));
  after(() => rmSync(folder, { recursive: true }));

  function file(name, text) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  }
  const command = (operands, options = {}) => run({ operands, options, progress: () => undefined });

  const STATUSES = {
    "a proof": ["1 ASSERT { stack[0] == 1 }", 0],
    "a refuted assertion": ["1 ASSERT { stack[0] == 2 }", 1],
    "an abort": ["PUSH_SYMINT x OP_1ADD OP_1SUB ASSERT { stack[0] == x }", 1],
    "a false hint": ["PUSH_SYMINT x OP_ABS ASSUME { stack[0] == x } ASSERT { stack[0] == x }", 1],
    "a malformed file": ["OP_WHAT", 2],
    "a file in UTF-16": [Buffer.from("1 OP_DUP", "utf16le"), 2],
    "an open question": ["PUSH_SYMINT x ASSERT { 1 << x >= 0 }", 3],
  };
  for (const [name, [text, status]] of Object.entries(STATUSES)) {
    it(`has the exit status for ${name}`, async () => {
      expect((await command([file("status.bs", text)])).status).to.equal(status);
    });
  }

  it("prints JSON with each file as it was given, past those that are bad", () => {
    file("a b.bs", `\uFEFF${example("script/adder.bs")}`);
    file("wrong.bs", "1 ASSERT { stack[0] == 2 }");
    file("bad.bs", "\nOP_WHAT");
    const { status, stdout } = runWeft(
      ["script", "verify", "--json", "./a b.bs", "bad.bs", "none.bs", "wrong.bs"],
      folder,
    );
    const { results, diagnostics } = JSON.parse(stdout);
    expect(results.map((result) => [result.file, result.verdict])).to.deep.equal([
      ["./a b.bs", "holds"],
      ["wrong.bs", "fails"],
    ]);
    expect(diagnostics[0]).to.include({ file: "bad.bs", line: 2, code: "unknown-word" });
    expect(diagnostics[1]).to.include({ file: "none.bs", code: "unreadable" });
    expect(status).to.equal(2);
  });

  it("sums a folder up", async () => {
    file("all/deep/sound.bs", example("script/adder.bs"));
    file("all/open.hex", "51");
    file("all/notes.txt", "not a script");
    const all = relative(".", join(folder, "all"));
    const { json, text } = await command([all]);
    expect(json.results.map((result) => result.file)).to.deep.equal([
      join(all, "deep/sound.bs"),
      join(all, "open.hex"),
    ]);
    expect(text).to.contain("2 files: 1 hold, 1 fail, 0 undecided; 1 with findings");
  });

  it("refuses bad options, and a folder with no scripts", async () => {
    const refusal = (operands, options) => command(operands, options).catch(({ diagnostics }) => codes(diagnostics));
    for (const options of [{ rules: "taproot" }, { solver: "yices" }, { timeout: "soon" }, { timeout: "0" }]) {
      expect(await refusal([file("one.bs", "1")], options)).to.deep.equal(["bad-option"]);
    }
    expect(await refusal([dirname(file("none/notes.txt", ""))])).to.deep.equal(["not-found"]);
  });

  it("follows --rules and --lock", async () => {
    const path = file("if.bs", "OP_IF 1 OP_ELSE 0 OP_ENDIF ASSERT { witness[0] == 1 }");
    expect((await command([path])).json.results[0].verdict).to.equal("holds");
    expect((await command([path], { rules: "segwit" })).json.results[0].verdict).to.equal("fails");
    const bare = file("bare.bs", "OP_NOT ASSERT { stack[0] == 1 }");
    expect((await command([bare])).json.results[0].verdict).to.equal("undecided");
    expect((await command([bare], { lock: true })).json.results[0].verdict).to.equal("holds");
  });

  it("shows the counterexample step by step under --debug", async () => {
    const path = file("debug.bs", "PUSH_SYMINT x\nOP_DUP OP_TOALTSTACK\nOP_NEGATE\nASSERT { stack[0] > -5 }");
    expect((await command([path], { debug: true })).text).to.match(/3 +OP_NEGATE +\[-5\] +alt \[5\]/);
  });

  it("keeps a terminal's control codes out of what it prints", async () => {
    const { text } = await command([file("label.bs", "1 ASSERT_\x1b[2Jx { true }")]);
    expect(text).to.contain("ASSERT_x proved");
  });

  it("reports progress", async () => {
    const messages = [];
    await verify(example("script/htlc.bs"), { progress: (message) => messages.push(message) });
    expect(messages).to.include("way to spend 2");
  });

  for (const solver of ["z3", "cvc5"]) {
    it(`proves and refutes with a native ${solver}`, async function () {
      if (spawnSync(solver, ["--version"]).error) this.skip();
      const factors = "PUSH_BIGINT_0 24 12 n ASSUME { n[0] > 1 && n[1] > 1 } ASSERT { n[0] * n[1] != 3001 * 4001 }";
      const { json } = await command([`${root}contracts/script/merkle-path.bs`, file("factors.bs", factors)], {
        solver,
      });
      expect(json.results.map(({ verdict, solverQueries }) => [verdict, solverQueries > 0])).to.deep.equal([
        ["holds", true],
        ["fails", true],
      ]);
    });
  }
});

describe("docs/script.md", () => {
  const page = readFileSync(`${root}docs/script.md`, "utf8");
  const blocks = (language) =>
    [...page.matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, "g"))].map((match) => match[1]);

  for (const block of blocks("console")) {
    const [line, ...shown] = block.trimEnd().split("\n");
    it(`shows what ${line} prints`, () => {
      const { stdout } = runWeft(line.replace("$ npx hardhat ", "").split(" "));
      const shortened = stripVTControlCharacters(stdout).replace(/<(\w{8})\w+>/g, "<$1...>");
      expect(shortened.trimEnd().split("\n")).to.deep.equal(shown);
    });
  }

  it("quotes the examples as they are", () => {
    const quoted = blocks("text").map((block) => block.trim());
    expect(quoted).to.deep.equal(
      ["m31-add", "htlc"].map((name) =>
        example(`script/${name}.bs`)
          .replace(/^#.*\n/gm, "")
          .trim(),
      ),
    );
  });

  it("has a call of the API that works", async () => {
    const code = blocks("ts")[0].replace(
      "hardhat-weft/script",
      new URL("../../src/script/index.ts", import.meta.url).href,
    );
    const { verdict, assertions } = (
      await import(`data:text/javascript,${encodeURIComponent(`${code} export { result };`)}`)
    ).result;
    expect([verdict, assertions[0].counterexample.inputs]).to.deep.equal(["fails", { x: "0" }]);
  });
});
