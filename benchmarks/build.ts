import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";
import { writeOutput } from "../src/io/write-output.ts";
import { hasErrors, InputError } from "../src/diagnostics/diagnostic.ts";
import type { Source } from "../src/diagnostics/source.ts";
import type { Artifact } from "../src/gas/artifact.ts";
import type { Build } from "../src/gas/measure.ts";
import { readIfPresent } from "../src/project/disk.ts";
import { EMPTY_MANIFEST } from "../src/project/manifest.ts";
import { memoryProject } from "../src/project/memory.ts";
import type { Project } from "../src/project/project.ts";
import { weaveProject } from "../src/project/weave-project.ts";
import { compile, type Compiler, type CompilerOutput } from "../src/solidity/compiler.ts";
import type { Case } from "./cases.ts";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

const BASE_SETTINGS = { optimizer: { enabled: true, runs: 200 }, evmVersion: "osaka" };
export const PIPELINES = { legacy: BASE_SETTINGS, "via-IR": { ...BASE_SETTINGS, viaIR: true } };
export const PLACEMENTS = { default: undefined, own: "own" } as const;

export interface Setting {
  readonly pipeline: keyof typeof PIPELINES;
  readonly placement: keyof typeof PLACEMENTS;
}

/** Most of the benchmark's time is solc's, and after a change to the generator most of its input is the same. */
function cached(compiler: Compiler): Compiler {
  return {
    ...compiler,
    async compile(input) {
      const file = join(ROOT, "cache/benchmark", `${hash("sha256", JSON.stringify([compiler.version, input]))}.json`);
      if (!existsSync(file)) writeOutput(file, JSON.stringify(await compiler.compile(input)));
      return JSON.parse(readFileSync(file, "utf8")) as CompilerOutput;
    },
  };
}

function projectOf({ source, spec }: Case, { pipeline }: Setting): Project {
  const texts = (path: string): Record<string, string> => ({ [path]: readIfPresent(ROOT, path)! });
  const project = memoryProject({
    sources: texts(source),
    specs: texts(spec),
    settings: PIPELINES[pipeline],
    resolve: (path) => readIfPresent(ROOT, path) ?? readIfPresent(ROOT, `node_modules/${path}`),
  });
  return {
    ...project,
    async open(file, wovenPath) {
      const compilation = await project.open(file, wovenPath);
      return { ...compilation, compilers: [cached(compilation.compilers[0])] };
    },
  };
}

async function compiled(project: Project, name: string): Promise<Artifact> {
  const [contractName, path = globSync(`{,benchmarks/}contracts/${contractName}.sol`, { cwd: ROOT })[0]!] = name
    .split(":")
    .reverse() as [string, string?];
  const { root, files, compilers } = await project.open(await project.locate(path));
  const texts = [...files].map(([unit, { text }]) => [unit, text] as const);
  const outputs = ["abi", "evm.bytecode.object", "evm.deployedBytecode.object"];
  const { contracts } = await compile(compilers[0], texts, { [root]: { [contractName]: outputs } });
  const { abi, evm } = contracts![root]![contractName]!;
  const [bytecode, deployedBytecode] = [`0x${evm!.bytecode!.object}`, `0x${evm!.deployedBytecode!.object}`];
  return { contractName, sourceName: root, abi: abi!, bytecode, deployedBytecode };
}

/** Weaves a case in memory, and compiles the other contracts as its scenario asks for them. */
export async function buildCase(subject: Case, setting: Setting): Promise<Build & { files: readonly Source[] }> {
  const project = projectOf(subject, setting);
  const options = { previous: EMPTY_MANIFEST, weave: "all", storage: PLACEMENTS[setting.placement] } as const;
  const { manifest, artifacts, files, diagnostics } = await weaveProject(project, options);
  if (hasErrors(diagnostics)) throw new InputError(diagnostics);
  const { wovenName, output } = Object.values(manifest.contracts)[0]!;
  const woven = { ...artifacts[wovenName], contractName: wovenName, sourceName: output } as Artifact;
  return {
    files,
    contracts: manifest.contracts,
    artifactOf: async (name) => (name === `${output}:${wovenName}` ? woven : compiled(project, name)),
    compilerOf: async () => setting.pipeline,
  };
}
