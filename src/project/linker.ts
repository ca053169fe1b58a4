import { posix } from "node:path";
import { error, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Source, Span } from "../diagnostics/source.ts";
import type { Name } from "../spec/ast.ts";
import { chooseCompilers, type Profile } from "./compilers.ts";
import { outlineOf } from "./outline.ts";
import { isInside, type Project, type SolidityFile, type SoliditySource } from "./project.ts";

/** A file under solc's name for it. */
export interface Unit {
  readonly name: string;
  readonly source: Source;
}

/** With the remapping that solc needs to find the same file. */
export type Resolution = (Unit & { readonly remapping?: string }) | { readonly failure: string };

/** What differs from one build tool to another. */
export interface BuildTool extends Pick<Project, "outputDirectory" | "read"> {
  /** solc's name for a file of the project. */
  readonly unitOf: (path: string) => string;
  /** Without `importer`, as a file of the project would import a package's. */
  readonly resolve: (importPath: string, importer?: Unit) => Promise<Resolution>;
  /** The default first. */
  readonly profiles: (file: SolidityFile, wovenPath: string | undefined) => Promise<readonly [Profile, ...Profile[]]>;
  /** Import paths of files in packages that are built even if nothing imports them. */
  readonly packageRoots?: readonly string[];
}

type Reached = Unit & Pick<SolidityFile, "importPath">;

interface Graph {
  readonly units: Map<string, Reached>;
  readonly remappings: Set<string>;
  readonly faults: Diagnostic[];
}

export function isRelative(importPath: string): boolean {
  return /^\.\.?\//.test(importPath);
}

function importPathOf(written: string, importer: Reached): string | undefined {
  return isRelative(written) ? importer.importPath && posix.join(importer.importPath, "..", written) : written;
}

function unresolved(path: string, failure: string, where: Span | undefined): Diagnostic {
  return error("unresolved-import", `cannot import ${path}`, where, failure);
}

/** Woven output is never an input: each weave would make the next one stale. */
function importsOutput(written: Name): Diagnostic {
  const hint = "import the original: when both contracts are monitored, Weft turns new X into new MonitoredX";
  return error("imports-output", "a monitored contract cannot import woven output", written, hint);
}

async function follow(tool: BuildTool, roots: readonly Reached[]): Promise<Graph> {
  const graph: Graph = { units: new Map(roots.map((root) => [root.name, root])), remappings: new Set(), faults: [] };
  for (const importer of graph.units.values()) {
    for (const written of outlineOf(importer.source).imports) {
      const found = await tool.resolve(written.text, importer);
      const path = "source" in found ? found.source.path : posix.join(importer.source.path, "..", written.text);
      if (isInside(tool.outputDirectory, path)) {
        graph.faults.push(importsOutput(written));
      } else if ("failure" in found) {
        graph.faults.push(unresolved(written.text, found.failure, written));
      } else {
        if (found.remapping !== undefined) graph.remappings.add(found.remapping);
        if (graph.units.has(found.name)) continue;
        graph.units.set(found.name, { ...found, importPath: importPathOf(written.text, importer) });
      }
    }
  }
  return graph;
}

/** Follows imports and chooses compilers as the build tool would, without running solc. */
export function linker(tool: BuildTool): Pick<Project, "dependencies" | "locate" | "open"> {
  const own = (source: Source): Unit => ({ name: tool.unitOf(source.path), source });
  const sourceOf = ({ source, importPath }: Reached): SoliditySource => ({ ...source, importPath });

  async function imported(importPath: string, where?: Span): Promise<Reached & { remapping?: string }> {
    const found = await tool.resolve(importPath);
    if ("failure" in found) throw new InputError(unresolved(importPath, found.failure, where));
    return { ...found, importPath };
  }

  return {
    // A broken import in a file that nobody monitors is the build's to report.
    async dependencies(sources) {
      const packageRoots = await Promise.all((tool.packageRoots ?? []).map((path) => imported(path)));
      const { units } = await follow(tool, [...sources.map(own), ...packageRoots]);
      return [...units.values()].slice(sources.length).map(sourceOf);
    },

    async locate(path, where) {
      const text = tool.read(path);
      return text === undefined ? sourceOf(await imported(path, where)) : { path: posix.normalize(path), text };
    },

    async open(file, wovenPath) {
      const root = file.importPath === undefined ? own(file) : await imported(file.importPath);
      const { units, remappings, faults } = await follow(tool, [root]);
      if (faults.length > 0) throw new InputError(faults);
      if ("remapping" in root && typeof root.remapping === "string") remappings.add(root.remapping);
      const files = new Map([...units.keys()].sort().map((name) => [name, units.get(name)!.source]));
      const compilers = chooseCompilers(await tool.profiles(file, wovenPath), [...files.values()], remappings);
      return { root: root.name, rootImportPath: file.importPath, files, compilers, unitOf: tool.unitOf };
    },
  };
}
