// Compares the checker with the naive oracles: node scripts/bitml/random-cases.ts [cases] [first seed] [kind]
// The kind is game (the default), toolchain or larger.
import { compareWithOracle } from "../../test/bitml/support/differential.ts";

/** The oracle skips a case with more positions than this. Skipped cases do not count. */
const MOST_POSITIONS = 3000;
const MOST_DIFFERENCES = 5;

const [cases = "100000", firstSeed = "0", kind = "game"] = process.argv.slice(2);
const counts = { holds: 0, fails: 0, bounded: 0, skipped: 0, different: 0 };

for (let seed = Number(firstSeed); counts.holds + counts.fails < Number(cases); seed++) {
  try {
    counts[compareWithOracle(kind, seed, MOST_POSITIONS)]++;
  } catch (cause) {
    console.error(`seed ${seed}:`, cause);
    process.exitCode = 1;
    if (++counts.different === MOST_DIFFERENCES) break;
  }
  if (seed % 10_000 === 9_999) console.log(`seed ${seed}:`, counts);
}
const { user, system } = process.cpuUsage();
console.log(counts, `${Math.round((user + system) / 1e6)} s of CPU time`);
