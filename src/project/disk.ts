import { statSync } from "node:fs";
import { posix, relative, resolve, sep } from "node:path";
import { glob } from "tinyglobby";
import { readSource } from "../io/read-source.ts";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import type { Source } from "../diagnostics/source.ts";
import { LIMITS } from "../spec/limits.ts";
import { linker, type BuildTool } from "./linker.ts";
import { isInside, plainText, type Workspace } from "./project.ts";

/** For Solidity and the manifest. */
export const MOST_FILE_BYTES = 20_000_000;

/** Relative to the root, with forward slashes. */
export function projectPath(root: string, path: string): string {
  return relative(root, resolve(root, path)).replaceAll(sep, "/");
}

export function readText(file: string, shownPath: string, maxBytes: number = MOST_FILE_BYTES): string {
  return plainText(readSource(file, maxBytes, shownPath).text);
}

export function readIfPresent(root: string, path: string): string | undefined {
  const file = resolve(root, path);
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? readText(file, path) : undefined;
}

/** What a user can choose outside Hardhat. Paths are absolute. */
export interface Choices {
  readonly specs?: string;
  readonly output?: string;
  readonly solc?: string;
  readonly viaIr?: boolean;
}

/** Folders are absolute, or relative to the root. */
export interface Folders {
  readonly root: string;
  readonly specs: string;
  readonly sources: readonly string[];
  readonly output: string;
}

export function diskWorkspace(folders: Folders, tool: Omit<BuildTool, "outputDirectory" | "read">): Workspace {
  const { root } = folders;
  const outputDirectory = projectPath(root, folders.output);
  const specDirectory = projectPath(root, folders.specs);
  const read = (path: string): string | undefined => readIfPresent(root, path);
  if (outputDirectory === "" || /^\.\.(?:\/|$)/.test(outputDirectory)) {
    throw new InputError(error("bad-option", `the output folder ${folders.output} is not a folder inside the project`));
  }

  async function find(directories: readonly string[], pattern: string, maxBytes?: number): Promise<Source[]> {
    const paths = new Set<string>();
    for (const directory of directories) {
      const found = await glob(pattern, {
        cwd: resolve(root, directory),
        ignore: ["**/node_modules/**", "**/*.t.sol"],
      });
      for (const file of found) paths.add(posix.join(projectPath(root, directory), file));
    }
    return [...paths]
      .filter((path) => !isInside(outputDirectory, path))
      .sort()
      .map((path) => ({ path, text: readText(resolve(root, path), path, maxBytes) }));
  }

  return {
    root,
    specDirectory,
    outputDirectory,
    read,
    specs: () => find([specDirectory], "**/*.dea", LIMITS.specBytes),
    sources: () => find(folders.sources, "**/*.sol"),
    ...linker({ ...tool, outputDirectory, read }),
  };
}
