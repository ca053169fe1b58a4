import { Script, ScriptNum } from "@scure/btc-signer";
import { expect } from "chai";
import * as fc from "fast-check";
import { decodeScript, encodeInstruction, minimalPush } from "../../src/script/bitcoin/bytecode.ts";
import { fromHex, toHex } from "../../src/script/bitcoin/bytes.ts";
import { decodeNumber, encodeNumber } from "../../src/script/bitcoin/numbers.ts";
import { INSTRUCTIONS_BY_NAME, SHUFFLES } from "../../src/script/bitcoin/opcodes.ts";
import { RULE_SETS } from "../../src/script/bitcoin/rules.ts";
import { runProgram } from "../../src/script/concrete/run.ts";
import { signatureId } from "../../src/script/concrete/scenario.ts";
import { GaveUp, unlessGivingUp } from "../../src/script/limits.ts";
import { parseProgram } from "../../src/script/syntax/parse-program.ts";
import { comparer } from "./agreement.ts";
import { codes, runs, verify } from "./support.ts";

const parse = (text) => parseProgram({ path: "test", text });
const NOTHING = { inputs: [], witness: [], signatures: new Set(), preimages: new Map() };

describe("encodings, against @scure/btc-signer", () => {
  it("agree on numbers", async () => {
    const property = fc.property(
      fc.oneof(fc.bigInt(-70_000n, 70_000n), fc.bigInt(-(2n ** 62n), 2n ** 62n)),
      (value) => {
        expect(encodeNumber(value)).to.deep.equal(ScriptNum(8).encode(value));
        expect(decodeNumber(encodeNumber(value))).to.equal(value);
      },
    );
    await fc.assert(property, runs(300));
  });

  it("agree on pushes and opcodes", () => {
    for (const length of [2, 75, 76, 255, 256, 520]) {
      const data = new Uint8Array(length).fill(7);
      expect(encodeInstruction(minimalPush(data))).to.deep.equal(Script.encode([data]));
      expect(decodeScript(Script.encode([data])).instructions).to.deep.equal([minimalPush(data)]);
    }
    for (const { name, code } of INSTRUCTIONS_BY_NAME.values()) {
      if (name !== "PUSH") expect(Script.decode(Uint8Array.of(code))).to.deep.equal([name]);
    }
  });
});

describe("the concrete interpreter", () => {
  const CASES = [
    ["<81> OP_ABS <80> OP_NOT <0100> OP_1ADD", "tapscript", "01 01 02"],
    ["<0100> 1 OP_EQUAL <0100> 1 OP_NUMEQUAL", "tapscript", " 01"],
    ["2147483647 OP_DUP OP_ADD", "tapscript", "feffffff00"],
    ["2147483647 OP_DUP OP_ADD OP_1ADD", "tapscript", "SCRIPTNUM"],
    ["1 OP_IF 2 OP_ELSE 3 OP_ELSE 4 OP_ENDIF", "tapscript", "02 04"],
    ["2 OP_IF 5 OP_ENDIF", "tapscript", "MINIMALIF"],
    ["2 OP_IF 5 OP_ENDIF <0080> OP_IF 6 OP_ENDIF", "segwit", "05"],
    ["3 3 5 OP_WITHIN 5 3 5 OP_WITHIN", "tapscript", "01 "],
    ["<aa> <bbcc> OP_CAT OP_SIZE", "tapscript", "aabbcc 03"],
    ["0 OP_IF OP_CAT OP_ENDIF", "legacy", "DISABLED_OPCODE"],
    [`<${"00".repeat(300)}> OP_DUP OP_CAT`, "tapscript", "PUSH_SIZE"],
    ["1 ".repeat(999) + "OP_TOALTSTACK 1 1", "tapscript", "STACK_SIZE"],
    ["OP_NOP ".repeat(202), "segwit", "OP_COUNT"],
    ["0 0 0 OP_CHECKMULTISIG", "tapscript", "TAPSCRIPT_CHECKMULTISIG"],
    ["1 0 0 OP_CHECKMULTISIG", "segwit", "SIG_NULLDUMMY"],
    ["1 7 <aa> OP_CHECKSIGADD", "tapscript", "08"],
    ["'abc' OP_SHA1", "legacy", "a9993e364706816aba3e25717850c26c9cd0d89d"],
    ["'abc' OP_RIPEMD160", "legacy", "8eb208f7e05d987a9b044a8e98c6b087f15a0bfc"],
  ];
  for (const [script, set, expected] of CASES) {
    it(`runs ${script.slice(0, 50)} under ${set} rules`, () => {
      const { ending, stack } = runProgram(parse(`${script} ASSERT { true }`), set, NOTHING);
      expect(ending.kind === "failed" ? ending.failure : stack.map(toHex).join(" ")).to.equal(expected);
    });
  }
});

describe("the symbolic interpreter", () => {
  const [KEY, LONG_KEY, SIGNATURE] = ["11".repeat(32), "02".repeat(33), "33".repeat(64)];
  const HEX = [
    "",
    "",
    "01",
    "01",
    "02",
    "03",
    "81",
    "80",
    "00",
    "0100",
    "7f",
    "8000",
    "ffffff7f",
    "ffffffff",
    "0000008000",
  ];
  const item = fc.constantFrom(...HEX, "90004000", KEY, LONG_KEY, SIGNATURE, SIGNATURE);
  const words =
    `${[...SHUFFLES.keys()].join(" ")} TOALTSTACK FROMALTSTACK IFDUP DEPTH PICK ROLL SIZE CAT EQUAL 1ADD 1SUB
    NEGATE ABS NOT 0NOTEQUAL ADD SUB BOOLAND BOOLOR NUMEQUAL NUMNOTEQUAL LESSTHAN GREATERTHAN LESSTHANOREQUAL
    GREATERTHANOREQUAL MIN MAX WITHIN VERIFY EQUALVERIFY NUMEQUALVERIFY SHA256 HASH160 CHECKSIG CHECKSIGVERIFY CHECKSIGADD
    CODESEPARATOR CLTV CSV NOP4 RETURN`.split(/\s+/);
  const leaf = fc.constantFrom("x", "y", "s", "stack[0]", "stack[1]", "witness[1]", "0", "3", "-2", "256", "<80>");
  const { value } = fc.letrec<{ value: string }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      leaf,
      fc
        .tuple(
          tie("value"),
          fc.constantFrom("+", "-", "*", "/", "%", "++"),
          leaf.filter((text) => text !== "0"),
        )
        .map((parts) => `(${parts.join(" ")})`),
      fc.tuple(fc.constantFrom("size", "sha256", "-"), tie("value")).map(([name, operand]) => `${name}(${operand})`),
      fc.tuple(tie("value"), fc.constantFrom(">> 3", "<< 2", ">> (y % 4)")).map((parts) => `(${parts.join(" ")})`),
      fc.tuple(leaf, leaf).map(([a, b]) => `(if x < y then ${a} else ${b})`),
    ),
  }));
  const condition = fc.oneof(
    fc.tuple(value, fc.constantFrom("==", "!=", "<", ">="), value).map((parts) => parts.join(" ")),
    fc
      .tuple(fc.constantFrom("after", "older", "signed", "revealed"), fc.oneof(value, fc.constant(`<${KEY}>`)))
      .map(([name, operand]) => `${name}(${operand})`),
  );
  const { block } = fc.letrec<{ block: string; piece: string }>((tie) => ({
    block: fc.array(tie("piece"), { maxLength: 5 }).map((pieces) => pieces.join(" ")),
    piece: fc.oneof(
      { maxDepth: 3 },
      { weight: 12, arbitrary: fc.constantFrom(...words).map((word) => `OP_${word}`) },
      { weight: 3, arbitrary: item.map((hex) => `<${hex}>`) },
      { weight: 3, arbitrary: fc.constantFrom("<x>", "<y>", "<s>") },
      { weight: 3, arbitrary: condition.map((text) => `ASSERT { ${text} }`) },
      fc.constantFrom("0", "1", "2", "<y>").map((count) => `${count} <${LONG_KEY}> <s> 2 OP_CHECKMULTISIG`),
      {
        weight: 4,
        arbitrary: fc
          .tuple(fc.constantFrom("OP_IF", "OP_NOTIF", "OP_DUP OP_0NOTEQUAL OP_IF"), tie("block"), tie("block"))
          .map(([opening, a, b]) => `${opening} ${a} OP_ELSE ${b} OP_ENDIF`),
      },
    ),
  }));
  const number = fc.constantFrom(0n, 0n, 1n, 1n, 2n, -1n, 3n, 127n, -128n, 2n ** 31n - 1n, 1n - 2n ** 31n);
  const time = fc.constantFrom(0n, 2n, 3n, 200n, 0x400090n, 500_000_000n, 2n ** 31n, 2n ** 32n - 1n);
  const scenario = fc
    .tuple(number, number, item, time, time, time, fc.array(item, { maxLength: 7, size: "max" }), fc.boolean())
    .map(([x, y, s, locktime, sequence, version, witness, signs]) => ({
      ...NOTHING,
      inputs: [x, y, fromHex(s), locktime, sequence, version],
      witness: witness.map(fromHex),
      signatures: new Set(
        (signs ? [KEY, LONG_KEY] : []).map((key) =>
          signatureId({ signature: fromHex(SIGNATURE), key: fromHex(key), separator: -1 }),
        ),
      ),
    }));

  for (const set of RULE_SETS) {
    it(`agrees with the concrete one on random scripts under ${set} rules`, async () => {
      const property = fc.property(
        block,
        block,
        fc.array(scenario, { minLength: 12, maxLength: 12 }),
        (a, b, scenarios) => {
          const program = parse(`WITNESS DECLARE_INT x DECLARE_INT y DECLARE_BYTES s 0..70 ${a} ${b} OP_NOP`);
          const open = { ...program, steps: program.steps.slice(0, a.length % 2 === 0 ? -1 : undefined) };
          const compare = unlessGivingUp(() => comparer(open, set));
          fc.pre(!(compare instanceof GaveUp));
          for (const one of scenarios) expect(compare(one)).to.equal(undefined);
        },
      );
      await fc.assert(property, runs(120));
    });
  }

  it("leads to no proof, and clears no lock, that a concrete run contradicts", async () => {
    const scenarios = fc.array(scenario, { minLength: 60, maxLength: 60 });
    let proofs = 0;
    const property = fc.property(
      fc.constantFrom(...RULE_SETS),
      block,
      condition,
      condition,
      scenarios,
      async (rules, script, a, b, given) => {
        const text = `WITNESS DECLARE_INT x DECLARE_INT y DECLARE_BYTES s 0..70 OP_NOP ${script} ASSERT { ${a} || ${b} }`;
        const program = parse(text);
        const all = given.map((one) => runProgram(program, rules, one));
        const { assertions, findings, undecided } = await verify(text, { rules, timeoutSeconds: 1 });
        program.steps
          .filter(({ kind }) => kind === "assert")
          .forEach((check, index) => {
            if (assertions[index].status !== "proved") return;
            proofs++;
            expect(all.map(({ checks }) => checks.get(check))).not.to.include(false);
          });
        const needsNoSecret = ({ ending, validSignatures }) =>
          ending.kind === "completed" && validSignatures.length === 0;
        if (all.some(needsNoSecret) && !/OP_SHA|OP_HASH/.test(script)) {
          expect(codes([...findings, ...undecided])).to.include("anyone-can-spend");
        }
      },
    );
    await fc.assert(property, runs(25));
    expect(proofs).to.be.above(0);
  });
});
