import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Source } from "../diagnostics/source.ts";
import { diskWorkspace, readIfPresent, type Choices } from "./disk.ts";
import { installedSolcs, solcAt } from "./installed-solc.ts";
import { DEFAULT_SPEC_DIRECTORY, OUTPUT_FOLDER, type Workspace } from "./project.ts";
import { solcImports } from "./solc-imports.ts";

/** As solc would find it, given the root as its base path and every node_modules above as an include path. */
function load(root: string, unit: string): Source | undefined {
  const own = readIfPresent(root, unit);
  if (own !== undefined) return { path: unit, text: own };
  for (const folder of createRequire(join(root, "/")).resolve.paths(unit) ?? []) {
    const text = readIfPresent(folder, unit);
    if (text !== undefined) return { path: `node_modules/${unit}`, text };
  }
  return undefined;
}

/** A folder with no build tool. */
export function plainWorkspace(root: string, choices: Choices): Workspace {
  const sources = ["contracts", "src"].find((folder) => existsSync(join(root, folder))) ?? ".";
  const { specs = DEFAULT_SPEC_DIRECTORY, output = join(sources, OUTPUT_FOLDER), solc, viaIr = false } = choices;
  const lines = (readIfPresent(root, "remappings.txt") ?? "").split("\n").map((line) => line.trim());
  const remappings = lines.filter((line) => /^[^#].*=/.test(line));
  const settings = { remappings, optimizer: { enabled: true, runs: 200 }, viaIR: viaIr };
  return diskWorkspace(
    { root, specs, output, sources: [sources] },
    {
      ...solcImports(remappings, (unit) => load(root, unit)),
      async profiles() {
        const solcs = solc === undefined ? await installedSolcs() : [await solcAt(solc)];
        const hint = "pass --solc with a soljson.js or a solc executable";
        return [{ name: "default", candidates: solcs.map((each) => ({ ...each, settings })), hint }];
      },
    },
  );
}
