import type { HardhatConfig, SolidityBuildProfileConfig, SolidityCompilerConfig } from "hardhat/types/config";
import { projectPath, readIfPresent } from "../project/disk.ts";
import { outputPathsOf, readManifest, type Manifest } from "../project/manifest.ts";
import { collecting } from "../project/targets.ts";

/** The overrides that were copied from a source, as opposed to written by the user. */
const followed = new WeakSet<SolidityCompilerConfig>();

export function ownOverride(
  { overrides }: SolidityBuildProfileConfig,
  path: string,
): SolidityCompilerConfig | undefined {
  const override = overrides[path];
  return override && !followed.has(override) ? override : undefined;
}

/** Gives woven files the compiler override of their source, unless they have their own. */
export function followOverrides(config: HardhatConfig, manifest: Manifest): void {
  const outputDirectory = projectPath(config.paths.root, config.weft.output);
  for (const profile of Object.values(config.solidity.profiles)) {
    for (const record of Object.values(manifest.contracts)) {
      const override = ownOverride(profile, record.output) ?? ownOverride(profile, record.importPath ?? record.source);
      const copy = override && { ...override };
      if (copy) followed.add(copy);
      for (const path of outputPathsOf(record, outputDirectory).filter((file) => !ownOverride(profile, file))) {
        if (copy) profile.overrides[path] = copy;
        else delete profile.overrides[path];
      }
    }
  }
}

/** For tasks that read the configuration and build nothing, such as verification. */
export async function followRecordedOverrides(config: HardhatConfig): Promise<void> {
  const { root } = config.paths;
  const folder = {
    outputDirectory: projectPath(root, config.weft.output),
    read: (path: string) => readIfPresent(root, path),
  };
  // A damaged manifest must not stop every task. The next build or weave reports it.
  const manifest = await collecting([], () => readManifest(folder));
  if (manifest) followOverrides(config, manifest);
}
