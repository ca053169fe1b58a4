import { readFileSync } from "node:fs";
import { createSolver, verifyScript } from "../../src/script/index.ts";
import { root } from "../support/run-weft.ts";

export const solver = createSolver();

export function verify(text, options = {}) {
  return verifyScript(text, { solver, ...options });
}

export function example(path) {
  return readFileSync(`${root}contracts/${path}`, "utf8");
}

export function codes(remarks) {
  return remarks.map(({ code }) => code);
}

/** For a longer hunt, set SCRIPT_FUZZ to a number: it multiplies the runs and changes the seed. */
export function runs(count) {
  const effort = Number(process.env.SCRIPT_FUZZ ?? 1);
  return { numRuns: count * effort, seed: effort };
}
