import type { Source } from "../diagnostics/source.ts";
import type { Compilation } from "../weave/compile-steps.ts";

/** A Solidity file: one of the project's, or one of a package, which also has the path that imports it. */
export interface SolidityFile {
  readonly path: string;
  readonly importPath?: string;
}

/** What weaving needs from a build tool. Every path is relative to the project's root, with forward slashes. */
export interface Project {
  /** Where woven contracts and the manifest go. */
  readonly outputDirectory: string;
  readonly specs: () => Promise<Source[]>;
  /** The project's own contracts, without woven output and tests. */
  readonly sources: () => Promise<Source[]>;
  /** Every other file that the given sources import, directly or not. */
  readonly dependencies: (sources: readonly string[]) => Promise<(Source & SolidityFile)[]>;
  /** Undefined if there is no such file. Text has no BOM, and its lines end in LF. */
  readonly read: (path: string) => string | undefined;
  /** Changes whenever a compiler setting does. It must not run solc. */
  readonly settingsKey: string;
  /** Throws an `InputError` if imports cannot be resolved or no compiler fits. */
  readonly open: (file: SolidityFile) => Promise<Compilation>;
}

/** A project on disk. */
export interface Workspace extends Project {
  /** Absolute. */
  readonly root: string;
  /** Where specs are read from. */
  readonly specDirectory: string;
}
