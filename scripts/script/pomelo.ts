// Usage: node scripts/script/pomelo.ts <folder with Pomelo's benchmark and expected.tsv>
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createSolver, verifyScript, type ScriptResult } from "../../src/script/index.ts";

const folder = process.argv[2];
if (folder === undefined) throw new Error("give the folder that has expected.tsv");
const read = (file: string): string => readFileSync(join(folder, file), "utf8");
const solver = createSolver();

function agrees({ verdict, notes, undecided }: ScriptResult, expected: string): boolean {
  if (expected === "no assertions")
    return notes.some(({ code, message }) => code === "no-assertions" && /takes \d+ items/.test(message));
  if (verdict === "holds" && undecided.length > 0) return false;
  return expected === "not known" ? verdict !== "undecided" : verdict === expected;
}

/** The multiplier with every hint removed, and the one claim that matters in their place. */
function bareMultiplier(claim: string): string {
  const limbs = [...Array(9).keys()];
  const product = limbs.map((limb) => `(stack[${limb}] << ${29 * limb})`).join(" + ");
  const ranges = limbs.map((limb) => `ASSERT { stack[${limb}] >= 0 && stack[${limb}] < 1 << ${limb === 8 ? 22 : 29} }`);
  const script = read("bigint/mul/mul.bs").replace(/(?:ASSERT|ASSUME|DEFINE)\w*\s*\{[^}]*\}/g, "");
  return [script, `ASSERT { ${product} == ${claim} }`, ...ranges].join("\n");
}

const cases = read("expected.tsv")
  .trim()
  .split("\n")
  .slice(1)
  .map((row) => row.split("\t") as [string, string])
  .map(([path, expected]) => ({ path, expected, text: () => read(path) }));
const products = [
  {
    path: "mul.bs without hints: the product",
    expected: "holds",
    text: () => bareMultiplier("(v0 * v1) % (1 << 254)"),
  },
  {
    path: "mul.bs without hints: a wrong product",
    expected: "fails",
    text: () => bareMultiplier("(v0 * v1) % (1 << 253)"),
  },
];

let mismatches = 0;
for (const group of [cases, products]) {
  const results: ScriptResult[] = [];
  for (const { path, expected, text } of group) {
    const result = await verifyScript({ path, text: text() }, { solver });
    results.push(result);
    const isRight = agrees(result, expected);
    if (!isRight) mismatches++;
    if (!isRight || expected === "not known" || group === products || result.seconds >= 0.5) {
      console.log(
        `${isRight ? "" : "MISMATCH "}${path}: ${result.verdict} in ${result.seconds} s (expected: ${expected})`,
      );
    }
  }
  const seconds = results.reduce((total, result) => total + result.seconds, 0);
  const solved = results.filter(({ solverQueries }) => solverQueries > 0).length;
  console.log(`${results.length} scripts in ${seconds.toFixed(1)} s, ${solved} of them with the solver\n`);
}
console.log(
  `${mismatches} mismatches; peak memory without the solver ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`,
);
process.exitCode = mismatches === 0 ? 0 : 1;
