import type { Span } from "../../diagnostics/source.ts";
import type { Satoshi } from "./amount.ts";
import { bitsKey, bitsOf, has, type Bits } from "./bits.ts";
import type { Constraint, Predicate } from "./predicate.ts";
import { cached, type Interner } from "./tables.ts";

/** One alternative of a choice, with its decorations gathered. */
export interface Branch {
  readonly action: "withdraw" | "split" | "put";
  /** Those whose authorisation is still missing. */
  readonly signers: Bits;
  /** The first block at which it can be taken. */
  readonly after: number;
  readonly secrets: Bits;
  readonly deposits: Bits;
  readonly predicate: Predicate | undefined;
  /** Set for a withdrawal. */
  readonly payee: number | undefined;
  readonly next: readonly Node[];
  readonly span: Span;
  /** The predicate as the user wrote it. */
  readonly condition: string | undefined;
}

/** A choice of branches together with the balance it holds. */
export interface Node {
  /** Equal for nodes that behave alike, wherever they are written. */
  readonly shape: number;
  readonly balance: Satoshi;
  readonly branches: readonly Branch[];
  readonly span: Span;
  /** This and the next three cover everything that can follow the node, too. */
  readonly secrets: Bits;
  readonly deposits: Bits;
  readonly payees: Bits;
  /** Ascending, and without 0. */
  readonly timeouts: readonly number[];
  /** The most branches that a play can take from here. */
  readonly longestPlay: number;
  /** Whether it is nothing but splits and withdrawals, with no choice or condition. */
  readonly certain: boolean;
  /** The node as written, if this one has collected authorisations since. */
  readonly written?: Node;
}

export interface Secret {
  readonly name: string;
  readonly owner: number;
}

export interface VolatileDeposit extends Secret {
  readonly amount: Satoshi;
}

/** What the declarations and preconditions of a contract introduce. */
export interface Names {
  readonly participants: readonly string[];
  readonly secrets: readonly Secret[];
  readonly volatile: readonly VolatileDeposit[];
}

export interface Contract extends Names {
  readonly span: Span;
  /** Each participant's persistent deposits. */
  readonly stakes: readonly Satoshi[];
  readonly root: Node;
  /** Every comparison in every predicate. */
  readonly constraints: readonly Constraint[];
  readonly shapes: Interner;
}

export function secretsOf(names: Names, participants: Bits): Bits {
  const owned = cached(secretsByOwners, names, () => new Map<Bits, Bits>());
  return cached(owned, participants, () =>
    bitsOf(names.secrets.flatMap(({ owner }, secret) => (has(participants, owner) ? [secret] : []))),
  );
}

const secretsByOwners = new WeakMap<Names, Map<Bits, Bits>>();

/** Whether nothing but time, and perhaps authorisations, stands in the branch's way. */
export function needsNoInput(branch: Branch): boolean {
  return branch.secrets === 0n && branch.deposits === 0n && branch.predicate === undefined;
}

/** Whether anyone can take the branch at any time. */
export function isUnconditional(branch: Branch): boolean {
  return branch.signers === 0n && branch.after === 0 && needsNoInput(branch);
}

/** The branch with all its signers, whatever authorisations the node has collected. */
export function writtenBranch(node: Node, index: number): Branch {
  return (node.written ?? node).branches[index]!;
}

/** The node with other signatures missing from one branch. Authorisations thus need no state of their own. */
export function withSigners(contract: Contract, node: Node, index: number, signers: Bits): Node {
  const written = node.written ?? node;
  const branches = node.branches.with(index, { ...node.branches[index]!, signers });
  const shape = contract.shapes.numberOf(`${written.shape}!${branches.map((each) => bitsKey(each.signers)).join()}`);
  return { ...node, shape, branches, written };
}
