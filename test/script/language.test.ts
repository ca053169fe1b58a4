import { expect } from "chai";
import { InputError } from "../../src/script/index.ts";
import { LIMITS } from "../../src/script/limits.ts";
import { example, verify } from "./support.ts";

async function refusalOf(script) {
  const error = await verify(script).catch((cause) => cause);
  expect(error).to.be.instanceOf(InputError);
  return error.diagnostics[0];
}

describe("the Script language", () => {
  // Each claim must be proved and its negation refuted, so that none passes by being unreachable.
  const CLAIMS = [
    ["", "1 + 1 << 2 == 5 && 2 + 3 * 4 == 14 && 0x10 == 16"],
    ["", "(0 - 7) / 2 == -3 && -7 % 2 == 1 && 7 % -2 == -1 && -7 >> 1 == -4"],
    ["", "1 << 300 > 1 << 299 && (1 << 100000) % 7 == 2"],
    ["", "false => false => false"],
    ["", "sha256('abc') == 0xba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"],
    ["", "'ab' ++ <63> == \"abc\" && size(hash160('')) == 20"],
    ["PUSH_SYMINT_0", "v0 / (v0 - v0) == 0 && v0 % (v0 - v0) == v0"],
    ["PUSH_SYMINT_0 OP_0NOTEQUAL", "stack[0] == (If v0 == 0 Then 0 Else 1)"],
    ["PUSH_SYMINT_0 Assume_1 { v0 > 4 } Assert_1{v0>3}", "v0 >= 5"],
    ["PUSH_SYMINT_0 PUSH_SYMINT_0", "stack[0] == v0"],
    ["PUSH_SYMINT x DEFINE_1 { stack[0] + 1 } OP_DROP 5 DEFINE_2 { stack[0] }", "i1 + i2 == x + 6"],
    ["PUSH_BIGINT_3 20 8 n", "v3 == stack[0] + 256 * n[1] + (stack[2] << 16) && n[2] < 16 && n[1].(7) == n[1] / 128"],
    ["OP_PUSHBYTES_1 81 OP_PUSHBYTES_1 11 OP_TOALTSTACK", "stack[0] == -1 && altstack[0] == 17"],
    ["OP_PUSHNUM_NEG1 OP_PUSHDATA1 0001 -300 0x0a", "stack[3] + stack[2] + stack[1] + stack[0] == -35"],
    ["<0100> 1", "stack[1] == 1 && stack[1] != stack[0]"],
    ["2 3 add /* a block */ dup // a line\n Op_Add # another\n", "stack[0] == 10"],
    ["PUSH_SYMINT x ASSUME { x < 9 } HEX 8b8b", "stack[0] == x + 2"],
    ["PUSH_SYMBYTES a 0..32 PUSH_SYMBYTES b 4 OP_CAT OP_SIZE", "stack[0] == size(a) + 4 && stack[1] == a ++ b"],
  ];
  for (const [script, claim] of CLAIMS) {
    it(`proves ${claim.slice(0, 60)}`, async () => {
      const { assertions } = await verify(`${script} ASSERT { ${claim} } ASSERT { !(${claim}) }`);
      expect(assertions.slice(-2).map(({ status }) => status)).to.deep.equal(["proved", "refuted"]);
    });
  }

  it("reads a script in hex, on one line or wrapped, as it reads the ASM", async () => {
    const key = "ab".repeat(32);
    const scripts = [
      `${key} OP_CHECKSIG`,
      `20${key}ac\n`,
      { path: "a.hex", text: `20${key}ac`.replace(/.{20}/g, "$&\n") },
    ];
    for (const script of scripts) {
      const { spending } = await verify(script);
      expect(spending.ways.map(({ needs }) => needs.map(({ subject }) => subject))).to.deep.equal([[`<${key}>`]]);
    }
  });

  it("gives the same result however the file is saved", async () => {
    const text = example("atomic-swap/lock-flawed.bs");
    const resultOf = async (variant) => ({ ...(await verify(variant)), seconds: 0 });
    const expected = await resultOf(text);
    const variants = [
      text.replaceAll("\n", "\r\n"),
      `\uFEFF${text}`,
      text.replaceAll(" ", "\t"),
      text.replace("Alice", "Алиса 爱丽丝 🔑"),
      text.trimEnd(),
    ];
    for (const variant of variants) expect(await resultOf(variant)).to.deep.equal(expected);
  });
});

describe("a malformed script", () => {
  // The caret stands before the place that the message must point to.
  const FAULTS = [
    ["1 ^OP_ADDD", "unknown-word", "did you mean OP_ADD?"],
    ["PUSH_SYMINT total ASSERT { ^totl > 0 }", "unknown-name", "did you mean total?"],
    ["1 OP_IF DEFINE d { 1 } OP_ENDIF ASSERT { ^d > 0 }", "unknown-name", "define it after OP_ENDIF"],
    ["^ASSERT { 0 }", "type", "compare the value, as in x != 0"],
    ["ASSERT { 1 ^= 1 }", "syntax", "equality is written =="],
    ["ASSERT { (1 == 1 ^2 3) }", "syntax"],
    ["ASSERT { 1 < 2 ^< 3 }", "syntax", "join them with &&"],
    ["ASSERT { 1 == 1^", "syntax"],
    ["ASSERT { 1 ^/ 0 == 0 }", "division-by-zero"],
    ["PUSH_BIGINT_0 16 8 n ASSERT { n[^2] == 0 }", "out-of-range"],
    ["PUSH_BIGINT_0 16 8 n PUSH_BIGINT_1 16 8 ^n", "duplicate-name"],
    ["OP_PUSHBYTES_2 ^01", "syntax"],
    ["1 ^0010", "ambiguous-push", "write OP_PUSHNUM_10 or <0010>"],
    ["1 ^100000000000", "ambiguous-push", "write OP_PUSHNUM_100000000000 or <100000000000>"],
    ["1 ^OP_IF 1", "unbalanced-if"],
    ["1 ^OP_ENDIF", "unbalanced-if"],
    ["HEX 51^02ff", "truncated-push"],
    ["1 ^/* open", "syntax"],
    ["^", "empty-script"],
  ];
  for (const [script, code, hint] of FAULTS) {
    it(`is refused at ${script}`, async () => {
      const diagnostic = await refusalOf(`# first line\n${script.replace("^", "")}`);
      expect(diagnostic).to.include({ code, line: 2, column: script.indexOf("^") + 1 });
      expect(diagnostic.hint).to.equal(hint);
    });
  }
});

describe("the limits on a script", () => {
  const EXCESSES = {
    "nested parentheses": [`ASSERT { ${"(".repeat(100_000)}`, "too-deep"],
    "a chain of operators": [`PUSH_SYMINT x ASSERT { x${" + x".repeat(LIMITS.nesting + 1)} > 0 }`, "too-deep"],
    "nested IFs": ["OP_IF ".repeat(LIMITS.nesting + 1), "too-deep"],
    inputs: ["PUSH_SYMINT_0 ".repeat(LIMITS.inputs + 1), "too-large"],
    "a literal": [`ASSERT { ${"9".repeat(100_000)} > 0 }`, "too-large"],
    "a shift": [`ASSERT { 1 << ${LIMITS.bits + 1} > 0 }`, "too-large"],
  };
  for (const [name, [script, code]] of Object.entries(EXCESSES)) {
    it(`refuse too much of ${name}`, async () => expect((await refusalOf(script)).code).to.equal(code));
  }

  it("leave undecided a value that definitions blow up", async () => {
    for (const seed of ["3", "x"]) {
      const { assertions } = await verify(
        `PUSH_SYMINT x DEFINE a { ${seed} } ${"DEFINE a { a * a } ".repeat(60)} ASSERT { a >= 0 }`,
      );
      expect(assertions[0]).to.include({ status: "undecided", reason: "a value may exceed 65536 bits" });
    }
  });
});
