import type { AutomatonDescription } from "../automaton/description.ts";

/** An added entry point. Signatures are as the ABI has them. */
export interface EntryPointDescription {
  readonly signature: string;
  readonly original: string;
  /** What it chooses for its automata. The original function makes the other choice, or leaves it to `when`. */
  readonly monitored: boolean;
  readonly automata: readonly string[];
}

/** A woven contract as plain data. */
export interface ContractDescription {
  readonly wovenName: string;
  /** The files that declare the original and the woven contract, relative to the project. */
  readonly source: string;
  /** How the project imports the original, if it belongs to a package. */
  readonly importPath?: string;
  readonly output: string;
  readonly entryPoints: readonly EntryPointDescription[];
  readonly automata: readonly AutomatonDescription[];
  /** The lines that `instrument --explain` prints. */
  readonly explanation: readonly string[];
}
