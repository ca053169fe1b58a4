import { resolve } from "node:path";
import type { Source } from "../diagnostics/source.ts";
import type { CompilerSettings } from "../solidity/compiler.ts";
import { solcJs, solcJsVersion } from "../solidity/solcjs.ts";
import { linker } from "./linker.ts";
import { isInside, OUTPUT_FOLDER, plainText, type Project } from "./project.ts";
import { solcImports } from "./solc-imports.ts";

export interface MemoryInput {
  /** Solidity, by path. */
  readonly sources: Readonly<Record<string, string>>;
  /** Specs, by path. */
  readonly specs: Readonly<Record<string, string>>;
  /** As in solc's standard JSON, remappings included. */
  readonly settings?: CompilerSettings;
  /** The text of an imported file that is not among the sources. */
  readonly resolve?: (path: string) => string | undefined;
  /** The path of a soljson.js to use instead of the one that comes with Weft. */
  readonly solc?: string;
  /** The folder of the woven files; contracts/monitored by default. */
  readonly output?: string;
}

function sourcesOf(texts: Readonly<Record<string, string>>): Source[] {
  return Object.keys(texts)
    .sort()
    .map((path) => ({ path, text: plainText(texts[path]!) }));
}

export function memoryProject(input: MemoryInput): Project {
  const { settings = {}, output: outputDirectory = `contracts/${OUTPUT_FOLDER}` } = input;
  const solc = input.solc && resolve(input.solc);
  const sources = new Map(sourcesOf(input.sources).map((source) => [source.path, source]));
  const read = (path: string): string | undefined => sources.get(path)?.text;
  const load = (path: string): Source | undefined => {
    const text = read(path) ?? input.resolve?.(path);
    return text === undefined ? undefined : (sources.get(path) ?? { path, text: plainText(text) });
  };
  return {
    outputDirectory,
    read,
    specs: async () => sourcesOf(input.specs),
    sources: async () => [...sources.values()].filter(({ path }) => !isInside(outputDirectory, path)),
    ...linker({
      outputDirectory,
      read,
      ...solcImports(settings.remappings ?? [], load),
      async profiles() {
        const candidates = [{ version: await solcJsVersion(solc), settings, compile: solcJs(solc) }];
        return [{ name: "default", candidates, hint: "pass the path of another soljson.js as solc" }];
      },
    }),
  };
}
