import { expect } from "chai";
import * as fc from "fast-check";
import { Proof } from "../../src/script/analysis/proof.ts";
import { Runs } from "../../src/script/analysis/runs.ts";
import { Deadline } from "../../src/script/limits.ts";
import { inputRanges } from "../../src/script/symbolic/preconditions.ts";
import { runProgram } from "../../src/script/concrete/run.ts";
import { parseProgram } from "../../src/script/syntax/parse-program.ts";
import { example, runs, solver, verify } from "./support.ts";

const run = (program, inputs) =>
  runProgram(program, "tapscript", { inputs, witness: [], signatures: new Set(), preimages: new Map() });
const brokenBy = (program, inputs) =>
  [...run(program, inputs).checks]
    .filter(([{ kind }, holds]) => kind === "assert" && !holds)
    .map(([{ label }]) => label);

/** The prover's own samples would catch most mutants before any rewriting, so this leaves them out. */
async function provedWithoutSamples(program) {
  const [set, deadline] = ["tapscript" as const, new Deadline(60_000)];
  const job = { program, set, solver, deadline, runs: new Runs(program, set, deadline), progress: () => undefined };
  const proof = new Proof(job, inputRanges(program, set, program.preconditions));
  await proof.run();
  return [...proof.proved].map(({ label }) => label);
}

const SWAPS = {
  OP_ADD: "OP_SUB",
  OP_SUB: "OP_ADD",
  OP_IF: "OP_NOTIF",
  OP_SWAP: "OP_NOP",
  OP_DUP: "OP_OVER",
  OP_ROLL: "OP_PICK",
  OP_LESSTHAN: "OP_LESSTHANOREQUAL",
  OP_GREATERTHANOREQUAL: "OP_GREATERTHAN",
};

/** Every change of one opcode or one number in the script, leaving the specification alone. */
function mutants(text) {
  const code = text.replace(/#.*/g, "");
  return [...code.matchAll(/\{[^}]*\}|PUSH_BIGINT.*|\S+/g)].flatMap(({ 0: word, index }) => {
    const others = /^\d+$/.test(word) ? [Number(word) + 1, Number(word) - 1] : (SWAPS[word] ?? []);
    return [others].flat().map((other) => code.slice(0, index) + other + code.slice(index + word.length));
  });
}

describe("mutants of the examples", () => {
  const near = (...edges) => fc.oneof(fc.bigInt(0n, edges.at(-1)), fc.constantFrom(0n, 1n, 2n, ...edges));
  const INPUTS = {
    "adder.bs": Array(6).fill(near(2n ** 29n, 2n ** 30n - 1n)),
    "m31-add.bs": Array(2).fill(near(2n ** 30n, 2n ** 30n - 1n, 2n ** 31n - 2n)),
    "multiplier.bs": [near(2n ** 24n - 1n), near(15n)],
  };
  for (const [file, inputs] of Object.entries(INPUTS)) {
    it(`of ${file} are never proved where random testing refutes them`, async () => {
      const samples = await fc.sample(fc.tuple(...inputs), runs(150));
      let refuted = 0;
      for (const text of mutants(example(`script/${file}`))) {
        const program = parseProgram({ path: file, text });
        const broken = new Set(samples.flatMap((values) => brokenBy(program, values)));
        if (broken.size === 0) continue;
        refuted++;
        expect(
          (await provedWithoutSamples(program)).filter((label) => broken.has(label)),
          text,
        ).to.deep.equal([]);
        expect((await verify(text)).verdict, text).to.equal("fails");
      }
      expect(refuted).to.be.above(4);
    });
  }
});

describe("random scripts on few inputs", () => {
  const piece = fc.constantFrom(
    ...`<x>,<y>,<x>,3,4,-1,OP_DUP,OP_SWAP,OP_OVER,OP_ADD,OP_SUB,OP_DUP OP_ADD,OP_NEGATE,OP_ABS,OP_NOT,OP_MIN,OP_MAX,OP_LESSTHAN,
      OP_BOOLOR,OP_EQUAL,OP_IFDUP,OP_SIZE,OP_PICK,OP_DUP OP_VERIFY,OP_DUP 4 OP_GREATERTHANOREQUAL OP_IF 4 OP_SUB OP_ENDIF,
      OP_DUP 0 OP_LESSTHAN OP_IF OP_OVER OP_ADD OP_ENDIF,OP_2DUP OP_LESSTHAN OP_IF OP_DROP OP_ELSE OP_SWAP OP_ENDIF,
      OP_DUP OP_IF OP_1SUB OP_ENDIF,ASSUME { stack[0] != 2 },ASSERT_early { stack[0] == x },ASSUME { x != y }`.split(
      ",",
    ),
  );
  const rare = fc.tuple(fc.integer({ min: -3, max: 9 }), fc.integer({ min: 0, max: 7 }));
  const claim = fc.constantFrom(
    "stack[0] >= 0",
    "stack[0] != 5",
    "stack[0] <= x + y",
    "stack[0] == stack[1]",
    "stack[0] % 4 == x % 4",
  );

  it("get the verdicts and aborts that trying every input gives", async () => {
    const grid = [...Array(13 * 8).keys()].map((index) => [BigInt((index % 13) - 3), BigInt(Math.floor(index / 13))]);
    const property = fc.property(
      fc.array(piece, { minLength: 2, maxLength: 8 }),
      claim,
      rare,
      async (pieces, goal, [x, y]) => {
        const text = `PUSH_SYMINT x PUSH_SYMINT y ASSUME { x >= -3 && x < 10 && y >= 0 && y < 8 } ${pieces.join(" ")}
        ASSERT_goal { ${goal} } ASSERT_rare { x + y == ${x + y} && x - y == ${x - y} => ${goal} }`;
        const program = parseProgram({ path: "random", text });
        const all = grid.map((inputs) => run(program, inputs));
        const { assertions, findings, undecided } = await verify(text);
        program.steps
          .filter(({ kind }) => kind === "assert")
          .forEach((check, index) => {
            const outcomes = new Set(all.map(({ checks }) => checks.get(check)));
            const expected = outcomes.has(false) ? "refuted" : outcomes.has(true) ? "proved" : "undecided";
            expect(assertions[index].status).to.equal(expected);
          });
        const aborts = all.some(
          ({ permitted, ending }) => permitted && ending.kind === "failed" && ending.failure !== "VERIFY",
        );
        expect(findings.some(({ code }) => code === "abort")).to.equal(aborts);
        expect(undecided).to.deep.equal([]);
      },
    );
    await fc.assert(property, runs(80));
  });
});
