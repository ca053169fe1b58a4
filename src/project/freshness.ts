import { hash } from "node:crypto";
import { createRequire } from "node:module";
import type { Source } from "../diagnostics/source.ts";
import { compilerKey } from "./compilers.ts";
import type { ContractRecord } from "./manifest.ts";
import type { Project } from "./project.ts";
import type { Target } from "./targets.ts";

const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };

const HASH_DIGITS = 32;

export type Fingerprint = Pick<ContractRecord, "recipe" | "inputs">;

export function hashOf(text: string): string {
  return hash("sha256", text).slice(0, HASH_DIGITS);
}

export function hashesOf(files: Iterable<Source>): Record<string, string> {
  const entries = [...files].map(({ path, text }): [string, string] => [path, hashOf(text)]);
  return Object.fromEntries(entries.sort(([one], [other]) => (one < other ? -1 : 1)));
}

/** All that a contract's output depends on. `related` is what it takes from other woven contracts. */
export function fingerprintOf(
  { monitors, compilation }: Target,
  outputDirectory: string,
  related: unknown,
): Fingerprint {
  const { compilers, files, rootImportPath } = compilation;
  return {
    recipe: hashOf(JSON.stringify([version, outputDirectory, rootImportPath, compilers.map(compilerKey), related])),
    inputs: hashesOf([...new Set(monitors.map(({ span }) => span.source)), ...files.values()]),
  };
}

/** Why the recorded output cannot be used, if it cannot. */
export function stalenessOf(
  project: Project,
  record: ContractRecord | undefined,
  { recipe, inputs }: Fingerprint,
): string | undefined {
  if (record === undefined) return "it has not been woven";
  const changed = Object.keys({ ...inputs, ...record.inputs }).find((path) => inputs[path] !== record.inputs[path]);
  if (changed !== undefined) {
    if (!(changed in inputs)) return `${changed} is no longer an input`;
    return changed in record.inputs ? `${changed} has changed` : `${changed} is a new input`;
  }
  if (recipe !== record.recipe) return "the settings, Weft's version or a related woven contract has changed";
  for (const [file, expected] of Object.entries(record.outputs)) {
    const path = `${project.outputDirectory}/${file}`;
    const text = project.read(path);
    if (text === undefined) return `${path} is missing`;
    if (hashOf(text) !== expected) return `${path} is not as Weft wrote it`;
  }
  return undefined;
}
