import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import { error, InputError } from "../diagnostics/diagnostic.ts";

/** The absolute paths of the files named, and of those in the folders named that match. Each must give at least one. */
export async function filesIn(
  root: string,
  paths: readonly string[],
  patterns: readonly string[],
  what: string,
  hint: string,
): Promise<string[]> {
  const files = new Set<string>();
  for (const path of paths) {
    const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
    const found = isFile ? [path] : await glob(patterns, { cwd: path, ignore: ["**/node_modules/**"] });
    if (found.length === 0) {
      throw new InputError(
        error("not-found", `there are no ${what} here`, { file: relative(root, path) || "." }, hint),
      );
    }
    for (const file of found.sort()) files.add(resolve(path, file));
  }
  return [...files];
}
