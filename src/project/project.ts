import type { Source, Span } from "../diagnostics/source.ts";
import type { Compilation } from "../weave/compile-steps.ts";

/** A Solidity file: one of the project's, or one of a package, which also has the path that imports it. */
export interface SolidityFile {
  readonly path: string;
  readonly importPath?: string;
}

export type SoliditySource = Source & SolidityFile;

/** What weaving needs from a build tool. Every path is relative to the project's root, with forward slashes. */
export interface Project {
  /** Where woven contracts and the manifest go. */
  readonly outputDirectory: string;
  readonly specs: () => Promise<Source[]>;
  /** The project's own contracts, without woven output and tests. */
  readonly sources: () => Promise<Source[]>;
  /** Every other file that the project builds or that the given sources import, directly or not. */
  readonly dependencies: (sources: readonly Source[]) => Promise<SoliditySource[]>;
  /** Undefined if there is no such file. Text has no BOM, and its lines end in LF. */
  readonly read: (path: string) => string | undefined;
  /** The file at a path in the project, or else the one that the path imports. Throws an `InputError` against `where`. */
  readonly locate: (path: string, where?: Span) => Promise<SoliditySource>;
  /**
   * Runs no solc. Throws an `InputError` if imports cannot be resolved or no compiler fits. `wovenPath` is the file that
   * will be built from this one, which may have compiler settings of its own.
   */
  readonly open: (file: SoliditySource, wovenPath?: string) => Promise<Compilation>;
}

/** A project on disk. */
export interface Workspace extends Project {
  /** Absolute. */
  readonly root: string;
  /** Where specs are read from. */
  readonly specDirectory: string;
}

export const DEFAULT_SPEC_DIRECTORY = "monitors";
export const OUTPUT_FOLDER = "monitored";

/** So that the same text gives the same output and the same hashes, however an editor or Git saved it. */
export function plainText(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

export function isInside(directory: string, path: string): boolean {
  return directory === "" || path.startsWith(`${directory}/`);
}
