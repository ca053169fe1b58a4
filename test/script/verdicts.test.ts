import { createHash } from "node:crypto";
import { expect } from "chai";
import * as gadgets from "../../scripts/script/gadgets.ts";
import { codes, example, verify } from "./support.ts";

const statuses = (checks) => checks.map(({ status }) => status);
const waysOf = ({ spending }) =>
  spending.ways.map(({ needs }) => needs.map(({ kind, subject }) => `${kind} ${subject}`).join(", "));

/** A solver that proves nothing, as when every query is too hard. */
const stumped = { name: "z3", check: async () => ({ status: "unknown", reason: "timeout" }), close() {} };

describe("a gadget", () => {
  const CASES = {
    "has limbs of full width": ["PUSH_BIGINT_0 58 29 n ASSERT { n[0] < 1 << 28 }", "fails", []],
    "keeps a branch that hashes": ["PUSH_SYMINT x OP_IF 1 OP_SHA256 OP_ENDIF ASSERT { x == 0 }", "fails", ["abort"]],
    "reports a branch that underflows": [
      "PUSH_SYMINT x OP_0NOTEQUAL OP_IF OP_DROP OP_ENDIF ASSERT { x == 0 }",
      "holds",
      ["abort"],
    ],
    "reports an operand of five bytes": ["PUSH_SYMINT x OP_1ADD OP_1SUB ASSERT { stack[0] == x }", "holds", ["abort"]],
    "takes a precondition that follows the code": [
      "PUSH_SYMINT x OP_1ADD OP_1SUB ASSUME { x < 99 } ASSERT { stack[0] == x }",
      "holds",
      [],
    ],
    "gets no help from a later assumption": ["PUSH_SYMINT x ASSERT { x != 77777 } ASSUME { x < 9 }", "fails", []],
    "proves nothing from contradictory assumptions": [
      "PUSH_SYMINT x PUSH_SYMINT y ASSUME { x < y } ASSUME { y < x } ASSERT { 1 == 2 }",
      "undecided",
      ["unsatisfiable-assumption"],
    ],
    "proves nothing behind a check that no input passes": [
      "PUSH_SYMINT x OP_DUP OP_1ADD OP_EQUALVERIFY ASSERT { 1 == 2 }",
      "undecided",
      ["never-completes"],
    ],
    "proves nothing of a script that Tapscript does not run": [
      "2 3 OP_MUL ASSERT { true }",
      "undecided",
      ["op-success"],
    ],
    "fails an assertion about a missing item": ["1 ASSERT { stack[1] == stack[1] }", "fails", []],
    "may assert anything of a dead branch": [
      "PUSH_SYMINT x OP_DUP OP_DUP OP_ABS OP_GREATERTHAN OP_IF ASSERT { stack[0] == altstack[0] } OP_ENDIF",
      "holds",
      [],
    ],
    "is undecided with no assertion": ["PUSH_SYMINT x OP_NEGATE", "undecided", []],
  };
  for (const [name, [script, verdict, findings]] of Object.entries(CASES)) {
    it(name, async () => {
      const result = await verify(script);
      expect([result.verdict, codes(result.findings)]).to.deep.equal([verdict, findings]);
    });
  }

  it("is refuted by a small input, with the stack and the values asked for", async () => {
    const { assertions } = await verify("PUSH_SYMINT x OP_NEGATE EVAL_twice { 2 * x } ASSERT { stack[0] > -1000 }");
    expect(assertions[0].counterexample).to.deep.include({
      inputs: { x: "1000" },
      stack: ["-1000"],
      values: { EVAL_twice: "2000" },
    });
  });

  it("is refuted where one comparison of many is off by one, without a solver", async () => {
    const bits = gadgets.toBits(30).replace("1048576 OP_GREATERTHANOREQUAL", "1048576 OP_GREATERTHAN");
    const script = `PUSH_BIGINT_0 30 30 n ${bits} ASSERT { altstack[20] == n[0].(20) }`;
    const { assertions } = await verify(script, { solver: stumped });
    expect(BigInt(assertions[0].counterexample.inputs["n[0]"]) % 2n ** 21n).to.equal(2n ** 20n);
  });

  it("has its intermediate assumptions proved or refuted, on permitted inputs", async () => {
    const { assumptions } = await verify(`PUSH_BIGINT_0 8 8 a PUSH_BIGINT_1 8 8 b OP_SUB
      ASSUME { stack[0] > 0 } ASSUME { stack[0] != 200 } ASSUME { v0 > v1 } ASSERT { stack[0] != 200 }`);
    expect(statuses(assumptions)).to.deep.equal(["proved", "refuted"]);
  });

  it("relies on SHA-256 having no known collision, but not SHA-1", async () => {
    const injective = (hash) => `DECLARE_BYTES a 320 DECLARE_BYTES b 320 ASSERT { ${hash}(a) == ${hash}(b) => a == b }`;
    const { verdict, notes } = await verify(injective("sha256"));
    expect([verdict, codes(notes)]).to.deep.equal(["holds", ["hashes"]]);
    expect((await verify(injective("sha1"))).verdict).to.equal("undecided");
  });

  const CUBES = "PUSH_BIGINT_0 20 20 a PUSH_BIGINT_1 20 20 b ASSUME { v0 > 0 }";
  const HARD = "v0 * v0 * v0 != 2 * v1 * v1 * v1";

  it("is undecided where the solver is, and still has its other assertions settled", async () => {
    const result = await verify(`${CUBES} ${`ASSERT { ${HARD} } `.repeat(3)} ASSERT { v0 + v1 > 0 }`, {
      solver: stumped,
    });
    expect(statuses(result.assertions)).to.deep.equal(["undecided", "undecided", "undecided", "proved"]);
    expect(result.verdict).to.equal("undecided");
  });

  it("gets a longer turn with the solver for a question that ran out of time", async () => {
    const asked = [];
    const check = async ({ timeoutMs }) => (asked.push(timeoutMs), stumped.check());
    await verify(`${CUBES} ASSERT { ${HARD} }`, { solver: { ...stumped, check }, timeoutSeconds: 1000 });
    expect(asked.at(-1)).to.be.above(5 * Math.max(...asked.slice(0, asked.length / 2)));
  });

  it("is not refuted by a model that does not replay", async () => {
    const check = async ({ variables }) => ({ status: "sat", model: new Map(variables.map((name) => [name, 1n])) });
    const { verdict } = await verify(`${CUBES} ASSERT { ${HARD} }`, { solver: { ...stumped, check } });
    expect(verdict).to.equal("undecided");
  });

  it("is undecided once the time is up", async () => {
    const { assertions } = await verify(example("script/adder.bs"), { timeoutSeconds: 1e-9 });
    expect(statuses(assertions)).to.deep.equal(["undecided", "undecided"]);
  });

  it("is told how many inputs it lacks", async () => {
    const { verdict, notes } = await verify(`OP_2SWAP ${"OP_NOP ".repeat(1000)}`);
    expect(verdict).to.equal("undecided");
    expect(notes[0].message).to.contain("takes 4 items");
  });
});

describe("generated gadgets", () => {
  const CASES = {
    adder: [gadgets.adder(9), "OP_GREATERTHANOREQUAL", "OP_GREATERTHAN"],
    comparison: [gadgets.comparison(9), "OP_LESSTHAN", "OP_GREATERTHAN"],
    multiplier: [gadgets.multiplier(3, 8), "OP_FROMALTSTACK OP_IF", "OP_FROMALTSTACK OP_NOTIF"],
    "field multiplier": [gadgets.fieldMultiplier(2 ** 31 - 1), "OP_OVER", "OP_DUP"],
    table: [gadgets.squareTable(16), "49", "48"],
  };
  for (const [name, [script, right, wrong]] of Object.entries(CASES)) {
    it(`${name} is proved without a solver, and refuted with one word wrong`, async () => {
      expect(await verify(script, { solver: stumped })).to.deep.include({
        verdict: "holds",
        findings: [],
        undecided: [],
      });
      const at = script.indexOf(right, script.length / 8);
      const flawed = script.slice(0, at) + wrong + script.slice(at + right.length);
      expect((await verify(flawed)).verdict).to.equal("fails");
    });
  }
});

describe("a locking script", () => {
  const KEYS = "WITNESS DECLARE_BYTES a 33 DECLARE_BYTES b 33 DECLARE_BYTES c 33 DECLARE_BYTES h 20";
  const WAYS = {
    "OP_DUP OP_HASH160 <h> OP_EQUALVERIFY OP_CHECKSIG": ["preimage h, signature witness[0]"],
    "2 <a> <b> <c> 3 OP_CHECKMULTISIG": [
      "signature a, signature b",
      "signature a, signature c",
      "signature b, signature c",
    ],
    "OP_IF <a> OP_ELSE 800000 OP_CLTV OP_DROP <b> OP_ENDIF OP_CHECKSIG": ["signature a", "signature b, after 800000"],
    "OP_HASH160 <h> OP_EQUALVERIFY OP_CHECKSIG OP_DROP 1": ["preimage h"],
  };
  for (const [script, ways] of Object.entries(WAYS)) {
    it(`has its ways listed: ${script}`, async () => {
      const result = await verify(`${KEYS} ${script}`, { rules: "segwit" });
      expect(waysOf(result)).to.have.members(ways);
      expect([result.verdict, result.spending.complete]).to.deep.equal(["holds", true]);
    });
  }

  const OPEN = [
    "<a> OP_CHECKSIG OP_DROP 1",
    "<a> OP_CHECKSIG OP_NOT",
    "OP_CHECKSIG",
    "<h> OP_EQUAL",
    "OP_SHA256 'open' OP_SHA256 OP_EQUAL",
    "OP_HASH160 OP_EQUAL",
    "OP_IF <a> OP_CHECKSIG OP_ELSE 16 OP_CSV OP_ENDIF",
  ];
  for (const script of OPEN) {
    it(`is open to anyone: ${script}`, async () => {
      const { verdict, findings } = await verify(`${KEYS} ${script}`, { rules: "segwit" });
      expect([verdict, codes(findings)]).to.deep.equal(["fails", ["anyone-can-spend"]]);
    });
  }

  it("is open to anyone in Tapscript if its key has 33 bytes", async () => {
    const { findings, notes } = await verify(`${KEYS} <a> OP_CHECKSIG`);
    expect(codes(findings)).to.deep.equal(["anyone-can-spend"]);
    expect(codes(notes)).to.include("rules");
  });

  it("is flagged if nobody can spend it", async () => {
    const script = `${KEYS} 100 OP_CLTV OP_DROP 1700000000 OP_CLTV OP_DROP <a> OP_CHECKSIG`;
    expect(codes((await verify(script, { rules: "segwit" })).findings)).to.deep.equal(["unspendable"]);
  });

  it("cannot assume what the spender chooses without being told", async () => {
    const { assumptions } = await verify(`${KEYS} ASSUME { witness[0] == 1 } OP_IF <a> OP_CHECKSIG OP_ELSE 1 OP_ENDIF`);
    expect(statuses(assumptions)).to.deep.equal(["refuted"]);
  });

  it("is recognised as a wrapper of another script", async () => {
    expect(codes((await verify(`a914${"11".repeat(20)}87`, { rules: "legacy" })).notes)).to.include("wrapper");
  });

  it("has its quorum proved, and a larger one refuted", async () => {
    const script = gadgets.threshold(2, 4);
    const { assertions } = await verify(`${script} ${/ASSERT.*/.exec(script)[0].replace(">= 2", ">= 3")}`);
    expect(statuses(assertions)).to.deep.equal(["proved", "refuted"]);
  });
});

describe("the examples", () => {
  for (const name of ["adder", "htlc", "m31-add", "merkle-path", "multiplier", "vault"]) {
    it(`${name}.bs holds`, async () => {
      expect(await verify(example(`script/${name}.bs`))).to.deep.include({
        verdict: "holds",
        findings: [],
        undecided: [],
      });
    });
  }

  it("the swap's lock opens only to the preimage with Alice's key, or the timeout with Bob's", async () => {
    const result = await verify(example("atomic-swap/lock.bs"));
    expect(result).to.deep.include({ verdict: "holds", findings: [], undecided: [] });
    expect(waysOf(result)).to.have.members(["preimage digest, signature alice", "signature bob, after timeout"]);
    expect(result.spending.complete).to.equal(true);
  });

  it("the swap's flawed lock opens to a real preimage of the wrong size", async () => {
    const { assertions } = await verify(example("atomic-swap/lock-flawed.bs"));
    expect(statuses(assertions)).to.deep.equal(["proved", "refuted"]);
    const { inputs, witness } = assertions[1].counterexample;
    expect(witness[1]).to.equal("0");
    expect(inputs.digest).to.equal(`<${createHash("sha256").update("").digest("hex")}>`);
  });

  const GUARDS = [
    "<alice> OP_CHECKSIG",
    "<bob> OP_CHECKSIG",
    "<timeout> OP_CHECKLOCKTIMEVERIFY",
    "<digest> OP_EQUALVERIFY",
  ];
  for (const guard of GUARDS) {
    it(`the swap's lock fails without ${guard}`, async () => {
      const inItsPlace = { "<digest> OP_EQUALVERIFY": "OP_DROP", "<timeout> OP_CHECKLOCKTIMEVERIFY": "1" }[guard] ?? "";
      const { assertions } = await verify(example("atomic-swap/lock.bs").replace(guard, inItsPlace));
      expect(assertions[0].status).to.equal("refuted");
    });
  }
});
