import { join, resolve } from "node:path";
import type { SolidityCompilerConfig } from "hardhat/types/config";
import type { HookContext } from "hardhat/types/hooks";
import type { CompilationJob, CompilerInput } from "hardhat/types/solidity";
import rcompare from "semver/functions/rcompare.js";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import type { Profile } from "../project/compilers.ts";
import { diskWorkspace } from "../project/disk.ts";
import type { SolidityFile, Workspace } from "../project/project.ts";
import type { Compiler, CompilerOutput, CompilerSettings } from "../solidity/compiler.ts";
import { solcJs } from "../solidity/solcjs.ts";
import { hardhatImports } from "./imports.ts";
import { ownOverride } from "./overrides.ts";

async function jobOf(
  { config, solidity }: HookContext,
  file: SolidityFile,
  buildProfile: string,
): Promise<CompilationJob> {
  const root = file.importPath === undefined ? join(config.paths.root, file.path) : `npm:${file.importPath}`;
  const result = await solidity.getCompilationJobs([root], { buildProfile, force: true, quiet: true });
  if (!result.success) throw new InputError(error("compiler-version", result.formattedReason, { file: file.path }));
  return [...result.compilationJobsPerFile.values()][0]!;
}

/** Runs the compiler that Hardhat would fetch for the file, on other input. */
function hardhatCompiler(context: HookContext, file: SolidityFile, buildProfile: string): Compiler["compile"] {
  let original: Promise<CompilationJob> | undefined;
  const run: Compiler["compile"] = async (input) => {
    const job = await (original ??= jobOf(context, file, buildProfile));
    const { dependencyGraph, solcConfig, solcLongVersion } = job;
    const altered: CompilationJob = {
      dependencyGraph,
      solcConfig,
      solcLongVersion,
      getBuildId: () => job.getBuildId(),
      getSolcInput: async () => input as unknown as CompilerInput,
    };
    const { output } = await context.solidity.runCompilationJob(altered, { buildProfile, quiet: true });
    return output as unknown as CompilerOutput;
  };
  return (input) =>
    run(input).catch((cause: Error) => {
      throw cause.name === "HardhatError" ? new InputError(error("solc", cause.message)) : cause;
    });
}

function profileOf(context: HookContext, name: string, file: SolidityFile, wovenPath = ""): Profile {
  const profile = context.config.solidity.profiles[name]!;
  const override = ownOverride(profile, file.importPath ?? file.path);
  const wovenOverride = ownOverride(profile, wovenPath);
  const configs: SolidityCompilerConfig[] = override
    ? [override]
    : profile.compilers.toSorted((one, other) => rcompare(one.version, other.version));
  const candidates = configs.map(({ version, path, settings }) => ({
    version,
    settings: (wovenOverride?.version === version ? wovenOverride.settings : settings) as CompilerSettings,
    // Hardhat would start a process and load soljson.js twice over for every run.
    compile: path?.endsWith(".js") ? solcJs(resolve(path)) : hardhatCompiler(context, file, name),
  }));
  const hint = `${override ? `change the override for ${file.path}` : "add a compiler that fits"} in the Hardhat configuration`;
  return { name, candidates, hint };
}

/** It remembers the files it has read, so make a new one for each run. */
export function hardhatWorkspace(context: HookContext): Workspace {
  const { paths, solidity, weft } = context.config;
  const others = Object.keys(solidity.profiles).filter((name) => name !== "default");
  return diskWorkspace(
    { root: paths.root, sources: paths.sources.solidity, ...weft },
    {
      ...hardhatImports(context),
      packageRoots: solidity.npmFilesToBuild,
      profiles: async (file, wovenPath) => [
        profileOf(context, "default", file, wovenPath),
        ...others.map((name) => profileOf(context, name, file, wovenPath)),
      ],
    },
  );
}
