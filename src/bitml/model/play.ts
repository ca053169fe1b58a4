export const KNOWLEDGE = ["mutual", "pooled", "perfect"] as const;
/** What a coalition knows: what each member sees alone, what they see together, or everything. */
export type Knowledge = (typeof KNOWLEDGE)[number];

export const STIPULATION = ["immediate", "eventual", "optional"] as const;
/** When the contract starts: at block 0, at some block, or perhaps never. */
export type Stipulation = (typeof STIPULATION)[number];

/** Live contracts are numbered in order of creation, from 0. */
export type Move =
  | { readonly kind: "commit" | "stipulate" | "done"; readonly by: number }
  | { readonly kind: "reveal"; readonly by: number; readonly secret: number }
  | { readonly kind: "authorise" | "fire"; readonly by: number; readonly serial: number; readonly branch: number }
  | { readonly kind: "destroy"; readonly by: number; readonly deposit: number }
  /** Whoever is not done yet says so, in every block until this one. */
  | { readonly kind: "wait"; readonly until: number };

/** A whole run. After its last move nothing ever happens. */
export interface Play {
  /** What each secret is committed to; undefined for an invalid commitment. */
  readonly values: readonly (number | undefined)[];
  readonly moves: readonly Move[];
}
