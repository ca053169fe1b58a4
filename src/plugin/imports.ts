import { join } from "node:path";
import type { Resolver } from "hardhat/internal/lsp-helpers";
import type { HookContext } from "hardhat/types/hooks";
import type { ResolvedFile } from "hardhat/types/solidity";
import { projectPath, readText } from "../project/disk.ts";
import type { BuildTool, Resolution, Unit } from "../project/linker.ts";

/*
 * This is the resolver that Hardhat exports for its language server. `getCompilationJobs` would resolve the same
 * imports, but it downloads and loads every compiler first, and does not say on which line an import failed.
 */
const loadHelpers = (): Promise<typeof import("hardhat/internal/lsp-helpers")> =>
  import("hardhat/internal/lsp-helpers");

const PROJECT = "project/";

/** A package's file has one path wherever the package manager put it, so that the manifest suits every machine. */
function pathOf({ inputSourceName, package: { name, inputSourceNameRoot } }: ResolvedFile): string {
  const within = inputSourceName.slice(inputSourceNameRoot.length + 1);
  return inputSourceName.startsWith(PROJECT) ? within : `node_modules/${name}/${within}`;
}

async function createResolver({ config, hooks }: HookContext): Promise<Resolver> {
  const { root } = config.paths;
  return (await loadHelpers()).ResolverImplementation.create(
    root,
    async (file) => readText(file, projectPath(root, file)),
    // Other plugins, such as hardhat-foundry, supply remappings here.
    (name, version, path, read) =>
      hooks.runHandlerChain("solidity", "readNpmPackageRemappings", [name, version, path], (_, ...rest) =>
        read(...rest),
      ),
  );
}

/** Imports as Hardhat resolves them: through npm packages, their exports, and remappings.txt. */
export function hardhatImports(context: HookContext): Pick<BuildTool, "unitOf" | "resolve"> {
  let resolver: Promise<Resolver> | undefined;
  const known = new Map<string, Unit & { file: ResolvedFile }>();

  function resolved(file: ResolvedFile, remapping?: { context: string; prefix: string; target: string }): Resolution {
    const name = file.inputSourceName;
    if (!known.has(name)) known.set(name, { name, file, source: { path: pathOf(file), text: file.content.text } });
    const { source } = known.get(name)!;
    return { name, source, remapping: remapping && `${remapping.context}:${remapping.prefix}=${remapping.target}` };
  }

  return {
    unitOf: (path) => PROJECT + path,
    async resolve(importPath, importer) {
      const helpers = await loadHelpers();
      const hardhat = await (resolver ??= createResolver(context));
      if (importer === undefined) {
        const root = await hardhat.resolveNpmDependencyFileAsRoot(importPath);
        if (!root.success) return { failure: helpers.formatNpmRootResolutionError(root.error) };
        return resolved(root.value.file, root.value.remapping);
      }
      let from = known.get(importer.name)?.file;
      if (from === undefined) {
        const own = await hardhat.resolveProjectFile(join(context.config.paths.root, importer.source.path));
        if (!own.success) return { failure: helpers.formatProjectRootResolutionError(own.error) };
        resolved((from = own.value));
      }
      const result = await hardhat.resolveImport(from, importPath);
      if (!result.success) return { failure: helpers.formatImportResolutionError(result.error) };
      return resolved(result.value.file, result.value.remapping);
    },
  };
}
