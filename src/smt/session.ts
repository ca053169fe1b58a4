/** A running solver that reads SMT-LIB commands. */
export interface Session {
  /** Resolves to what the commands print, of which the last must print something. */
  send(commands: string): Promise<string>;
  /** Forgets the query. False if this session cannot take another. */
  reset(): boolean;
  stop(): void;
}

/** The solver ended without a word, as when it runs out of memory. */
export class SolverDied extends Error {}
