import type { Span } from "../../diagnostics/source.ts";
import type { Formula } from "../logic/formula.ts";
import type { Branch } from "../model/contract.ts";

/** What a `(strategy ...)` pledges, or waits for. */
export type Action =
  | { readonly kind: "do-reveal" | "not-reveal"; readonly secret: number }
  | { readonly kind: "do-auth"; readonly signer: number; readonly branches: ReadonlySet<Branch> }
  | { readonly kind: "do-destroy" | "not-destroy"; readonly deposit: number };

export interface Strategy {
  readonly action: Action;
  /** The action is taken when this one has been, and not before. */
  readonly condition: Action | undefined;
}

/** A `check-liquid`, `check` or `check-query` written in a contract. */
export interface FileQuery {
  readonly text: string;
  readonly span: Span;
  /** Must hold on every run that follows the strategies. */
  readonly path: Formula;
  readonly strategies: readonly Strategy[];
  /** Lists give a value to every secret. `ones` is the toolchain's default. */
  readonly valuations: "all" | "ones" | readonly (readonly number[])[];
}
