import { generateContract } from "./generate-contract.ts";
import { generateSpec } from "./generate-spec.ts";
import { Random } from "./random.ts";

/** A contract, a spec for it, and how to build them. */
export function generateProgram(seed) {
  const random = new Random("program", seed);
  const { shape, sources } = generateContract(random);
  const spec = generateSpec(random, shape);
  const pipeline = random.pick(["legacy", "unoptimised", "unoptimised", "via-IR"]);
  return { seed, shape, sources, spec, pipeline, storage: random.chance(0.2) ? "own" : undefined };
}
