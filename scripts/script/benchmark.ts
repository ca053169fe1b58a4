// Usage: node scripts/script/benchmark.ts [pattern of names]
import { createSolver, verifyScript } from "../../src/script/index.ts";
import * as gadgets from "./gadgets.ts";

const CASES: Record<string, () => string> = {
  "adder, 270 bits": () => gadgets.adder(9),
  "adder, 2,700 bits": () => gadgets.adder(90),
  "comparison, 270 bits": () => gadgets.comparison(9),
  "comparison, 2,700 bits": () => gadgets.comparison(90),
  "multiplier, 64 bits": () => gadgets.multiplier(4, 16),
  "multiplier, 256 bits": () => gadgets.multiplier(16, 16),
  "multiplier, 810 bits": () => gadgets.multiplier(27, 30),
  "multiplier modulo 2^31 - 1": () => gadgets.fieldMultiplier(2 ** 31 - 1),
  "multiplier modulo BabyBear": () => gadgets.fieldMultiplier(15 * 2 ** 27 + 1),
  "30 bits of a checked input": () => gadgets.checkedBits(30),
  "table of 16 squares": () => gadgets.squareTable(16),
  "table of 256 squares": () => gadgets.squareTable(256),
  "chain of 15 hashes": () => gadgets.hashChain(15),
  "chain of 150 hashes": () => gadgets.hashChain(150),
  "3 of 5 keys": () => gadgets.threshold(3, 5),
  "11 of 15 keys": () => gadgets.threshold(11, 15),
  "34 of 50 keys": () => gadgets.threshold(34, 50),
  "lock with 2 branches": () => gadgets.manyBranches(2),
  "lock with 20 branches": () => gadgets.manyBranches(20),
};

const solver = createSolver();
for (const [name, generate] of Object.entries(CASES)) {
  if (!new RegExp(process.argv[2] ?? "").test(name)) continue;
  const text = generate();
  const before = process.cpuUsage();
  const { verdict, findings, undecided, seconds, solverQueries } = await verifyScript(text, {
    solver,
  });
  const { user, system } = process.cpuUsage(before);
  const time = `${seconds} s (${((user + system) / 1e6).toFixed(2)} s of CPU without the solver)`;
  const remarks = [...findings, ...undecided].map(({ message }) => message);
  console.log(
    `${name} (${Math.ceil(text.length / 1000)} kB): ${verdict} in ${time}, ${solverQueries} solver queries`,
    ...remarks,
  );
  if (verdict !== "holds" || remarks.length > 0) process.exitCode = 1;
}
console.log(`peak memory without the solver: ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`);
