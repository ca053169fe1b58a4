import { posix } from "node:path";
import type { Source } from "../diagnostics/source.ts";
import { isRelative, type BuildTool } from "./linker.ts";

/** solc's rule: the longest context wins, then the longest prefix, then the last one given. */
function remap(path: string, importer: string, remappings: readonly string[]): string {
  const best = remappings
    .map((remapping) => /^(?:([^:=]*):)?([^=]+)=(.*)$/.exec(remapping) ?? [])
    .map(([, context = "", prefix = "", target = ""]) => ({ context, prefix, target }))
    .filter(({ context, prefix }) => prefix !== "" && importer.startsWith(context) && path.startsWith(prefix))
    .sort((one, other) => one.context.length - other.context.length || one.prefix.length - other.prefix.length)
    .at(-1);
  return best ? best.target + path.slice(best.prefix.length) : path;
}

/** Imports as plain solc resolves them. `load` takes solc's name for a file. */
export function solcImports(
  remappings: readonly string[],
  load: (unit: string) => Source | undefined,
): Pick<BuildTool, "unitOf" | "resolve"> {
  const loaded = new Map<string, Source | undefined>();
  return {
    unitOf: (path) => path,
    async resolve(importPath, importer) {
      const from = importer?.name ?? "";
      const name = remap(
        isRelative(importPath) ? posix.join(posix.dirname(from), importPath) : importPath,
        from,
        remappings,
      );
      if (!loaded.has(name)) loaded.set(name, load(name));
      const source = loaded.get(name);
      return source ? { name, source } : { failure: `there is no file ${name}; check the path and the remappings` };
    },
  };
}
