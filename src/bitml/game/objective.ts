import { underAlways, underEventually, type Formula } from "../logic/formula.ts";
import { indicesOf, type Bits } from "../model/bits.ts";
import type { Branch, Contract, Node } from "../model/contract.ts";

/** A goal that depends only on how the contract ends: no contract is left, or a participant has enough. */
export type Goal =
  | { readonly kind: "liquidation" }
  | { readonly kind: "payout"; readonly participant: number; readonly atLeast: number };

/** The goal that the path formula amounts to once the contract has started, if there is one. */
export function goalOf(contract: Contract, path: Formula): Goal | undefined {
  const atEnd = underAlways(underEventually(path)) ?? underEventually(underAlways(path));
  const target = atEnd ?? underEventually(path);
  if (target?.kind !== "atom") return undefined;
  const { atom } = target;
  if (atom.kind === "liquidated") return { kind: "liquidation" };
  if (atom.kind !== "total" || (atom.comparison !== ">=" && atom.comparison !== ">")) return undefined;
  // With a volatile deposit a total can fall again, and then reaching it is easier than ending with it.
  if (atEnd === undefined && contract.volatile.some(({ owner }) => owner === atom.participant)) return undefined;
  return { kind: "payout", participant: atom.participant, atLeast: atom.amount + (atom.comparison === ">" ? 1 : 0) };
}

export interface Range {
  readonly least: number;
  readonly most: number;
}

/** Scores what happens to contracts, so that a goal is met when the sum is high enough. */
export class Objective {
  /** The score of a contract that never ends. */
  readonly frozen: number;
  readonly #contract: Contract;
  readonly #payee: number | undefined;
  readonly #charged: Bits;
  readonly #isSure: (branch: Branch) => boolean;
  readonly #ranges = new Map<number, Range>();

  /** Spending one of the payee's `charged` deposits costs her its amount. A contract with a sure branch cannot freeze. */
  constructor(contract: Contract, goal: Goal, charged: Bits, isSure: (branch: Branch) => boolean) {
    this.frozen = goal.kind === "liquidation" ? -1 : 0;
    this.#contract = contract;
    this.#payee = goal.kind === "payout" ? goal.participant : undefined;
    this.#charged = charged;
    this.#isSure = isSure;
  }

  gain(node: Node, branch: Branch): number {
    if (branch.payee !== undefined) return branch.payee === this.#payee ? node.balance : 0;
    let gain = 0;
    for (const deposit of indicesOf(branch.deposits & this.#charged)) {
      const { owner, amount } = this.#contract.volatile[deposit]!;
      if (owner === this.#payee) gain -= amount;
    }
    return gain;
  }

  /** Bounds on the score, read off the text of the contract. */
  rangeOf(node: Node): Range {
    let range = this.#ranges.get(node.shape);
    if (range !== undefined) return range;
    const sure = node.branches.some(this.#isSure);
    let least = sure ? Infinity : this.frozen;
    let most = sure ? -Infinity : this.frozen;
    for (const branch of node.branches) {
      let low = this.gain(node, branch);
      let high = low;
      for (const child of branch.next) {
        const part = this.rangeOf(child);
        low += part.least;
        high += part.most;
      }
      least = Math.min(least, low);
      most = Math.max(most, high);
    }
    this.#ranges.set(node.shape, (range = { least, most }));
    return range;
  }

  rangeOfAll(nodes: readonly Node[]): Range {
    let least = 0;
    let most = 0;
    for (const node of nodes) {
      const range = this.rangeOf(node);
      least += range.least;
      most += range.most;
    }
    return { least, most };
  }
}

/** Groups of contracts cannot affect each other if these sets are disjoint. */
export function couplingOf(contract: Contract, node: Node, settledSecrets: Bits, spent: Bits): Bits {
  const secrets = node.secrets & ~settledSecrets;
  return node.deposits === 0n ? secrets : secrets | ((node.deposits & ~spent) << BigInt(contract.secrets.length));
}
