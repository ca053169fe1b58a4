import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { SolidityHooks } from "hardhat/types/hooks";
import {
  FileBuildResultType,
  type BuildOptions,
  type CacheHitFileBuildResult,
  type CompilationJob,
  type FileBuildResult,
  type SolidityBuildSystem,
} from "hardhat/types/solidity";
import { monitoredPaths } from "./folder.ts";

/** What was last built from each root, and from which inputs. */
type Built = Record<string, { readonly inputs: string; readonly result: CacheHitFileBuildResult }>;

/** The same job, with some files' texts replaced. */
function withTexts(job: CompilationJob, texts: ReadonlyMap<string, string>): CompilationJob {
  const { dependencyGraph, solcConfig, solcLongVersion } = job;
  const replaced = [...texts].filter(([unit]) => dependencyGraph.getFileByInputSourceName(unit) !== undefined);
  return {
    dependencyGraph,
    solcConfig,
    solcLongVersion,
    async getSolcInput() {
      const input = await job.getSolcInput();
      const sources = Object.fromEntries(replaced.map(([unit, content]) => [unit, { content }]));
      return { ...input, sources: { ...input.sources, ...sources } };
    },
    async getBuildId() {
      // Hardhat reads the compiler's version from an id, which must end in hex digits.
      return `${await job.getBuildId()}${createHash("sha1").update(JSON.stringify(replaced)).digest("hex")}`;
    },
  };
}

/** Compiles one job, and gives a result for each of its roots. Warnings would be about text that nobody wrote. */
async function runJob(
  solidity: SolidityBuildSystem,
  compilationJob: CompilationJob,
  options: BuildOptions,
): Promise<(root: string) => FileBuildResult> {
  const { output } = await solidity.runCompilationJob(compilationJob, options);
  const errors = output.errors?.filter(({ severity }) => severity === "error") ?? [];
  for (const error of errors) {
    console.error((await solidity.remapCompilerError(compilationJob, error, true)).formattedMessage);
  }
  if (errors.length > 0) return () => ({ type: FileBuildResultType.BUILD_FAILURE, compilationJob, errors });
  const { artifactsPerFile } = await solidity.emitArtifacts(compilationJob, output, options);
  return (root) => ({
    type: FileBuildResultType.BUILD_SUCCESS,
    compilationJob,
    contractArtifactsGenerated: artifactsPerFile.get(root)!,
    warnings: [],
  });
}

/**
 * A build in which solc gets woven texts under the originals' names. Hardhat's own build could do that only through
 * hooks that are deprecated, so this one takes its place, made from the build system's public steps.
 */
export function monitoredBuild(hre: HardhatRuntimeEnvironment): SolidityHooks["build"] {
  let woven: Promise<Map<string, string>> | undefined;
  return async ({ solidity }, roots, options = {}) => {
    const jobsFor = (files: string[]) => solidity.getCompilationJobs(files, { ...options, force: true });
    const all = await jobsFor(roots);
    if (!all.success) return all;
    const texts = await (woven ??= import("./force.ts").then(({ forceMonitors }) => forceMonitors(hre)));

    const record = monitoredPaths(hre.config).built;
    const built = (existsSync(record) ? JSON.parse(readFileSync(record, "utf8")) : {}) as Built;
    const results = new Map<string, FileBuildResult>();
    const stale = new Map<string, string>();
    for (const [root, job] of all.indexedIndividualJobs) {
      const inputs = await withTexts(job, texts).getBuildId();
      const last = built[root];
      const isCurrent = last?.inputs === inputs && last.result.contractArtifactsGenerated.every(existsSync);
      if (isCurrent && !options.force) results.set(root, last.result);
      else stale.set(root, inputs);
    }

    const needed = await jobsFor([...stale.keys()]);
    if (!needed.success) return needed;
    for (const [original, files] of Map.groupBy(needed.compilationJobsPerFile, ([, job]) => job)) {
      const job = withTexts(original, texts);
      const resultOf = await runJob(solidity, job, options);
      for (const [root] of files) {
        const result = resultOf(root);
        results.set(root, result);
        if (result.type !== FileBuildResultType.BUILD_SUCCESS) continue;
        const { contractArtifactsGenerated } = result;
        built[root] = {
          inputs: stale.get(root)!,
          result: { type: FileBuildResultType.CACHE_HIT, buildId: await job.getBuildId(), contractArtifactsGenerated },
        };
      }
      writeFileSync(record, JSON.stringify(built));
    }
    if (options.cleanupArtifacts) await solidity.cleanupArtifacts(roots, options);
    return results;
  };
}
