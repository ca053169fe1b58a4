import { conjunctsOf, not, underAlways, underEventually, type Formula, type Quantifier } from "../logic/formula.ts";
import { endsWith } from "../logic/named.ts";
import type { Satoshi } from "../model/amount.ts";
import { indicesOf, isSubset, type Bits } from "../model/bits.ts";
import { needsNoInput, type Branch, type Contract, type Node } from "../model/contract.ts";
import type { Setting } from "./setting.ts";

/** A goal that depends only on how the contract ends: no contract is left, a participant has enough, or both. */
export type Goal =
  | { readonly kind: "liquidation" }
  | { readonly kind: "payout"; readonly participant: number; readonly atLeast: number; readonly liquidates: boolean };

/** The goal that the path formula amounts to once the contract has started, if there is one. */
export function goalOf(contract: Contract, path: Formula): Goal | undefined {
  const atEnd = underAlways(underEventually(path)) ?? underEventually(underAlways(path));
  const target = atEnd ?? underEventually(path);
  if (target === undefined) return undefined;
  const atoms = conjunctsOf(target).map((part) => (part.kind === "atom" ? part.atom : undefined));
  const liquidates = atoms.some((atom) => atom?.kind === "liquidated");
  const rest = atoms.filter((atom) => atom?.kind !== "liquidated" && atom?.kind !== "initialized");
  if (rest.length === 0) return liquidates ? { kind: "liquidation" } : undefined;
  const atom = rest.length === 1 ? rest[0] : undefined;
  if (atom?.kind !== "total" || (atom.comparison !== ">=" && atom.comparison !== ">")) return undefined;
  // With a volatile deposit a total can fall again, and then reaching it is easier than ending with it.
  if (atEnd === undefined && contract.volatile.some(({ owner }) => owner === atom.participant)) return undefined;
  const atLeast = atom.amount + (atom.comparison === ">" ? 1 : 0);
  return { kind: "payout", participant: atom.participant, atLeast, liquidates };
}

/**
 * Restates `<<A>> G (initialized -> <<A>> F enough)` as `<<A>> F G enough`. They agree when the contract must start and
 * only its end counts: a strategy that gets enough is, all along the way, a way to get enough.
 */
export function guaranteeOf(
  { contract, stipulation }: Setting,
  { coalition, path }: Quantifier,
): Quantifier | undefined {
  const invariant = underAlways(path);
  const [premise, negated, ...more] = invariant === undefined ? [] : conjunctsOf(not(invariant));
  if (premise?.kind !== "atom" || premise.atom.kind !== "initialized" || negated === undefined) return undefined;
  const ability = not(negated);
  if (more.length > 0 || ability.kind !== "can" || ability.coalition !== coalition) return undefined;
  const goal = goalOf(contract, ability.path);
  if (goal?.kind !== "payout" || goal.liquidates || stipulation === "optional") return undefined;
  return indicesOf(coalition).length === 1 ? endsWith(contract, coalition, goal.participant, goal.atLeast) : undefined;
}

export interface Range {
  readonly least: number;
  readonly most: number;
}

/** The contracts that follow a branch, with those whose outcome is certain summed up by payee. */
interface Aftermath {
  readonly payments: ReadonlyMap<number, Satoshi>;
  readonly open: readonly Node[];
}

/** Kept between queries, so that a wide split is read once and not once for each participant. */
const aftermaths = new WeakMap<readonly Node[], Aftermath>();

export function aftermathOf(nodes: readonly Node[]): Aftermath {
  let aftermath = aftermaths.get(nodes);
  if (aftermath !== undefined) return aftermath;
  const payments = new Map<number, Satoshi>();
  for (const { certain, balance, branches } of nodes) {
    if (!certain) continue;
    const { payee, next } = branches[0]!;
    for (const [each, amount] of payee === undefined ? aftermathOf(next).payments : [[payee, balance] as const]) {
      payments.set(each, (payments.get(each) ?? 0) + amount);
    }
  }
  aftermaths.set(nodes, (aftermath = { payments, open: nodes.filter(({ certain }) => !certain) }));
  return aftermath;
}

/** Scores what happens to contracts, so that a goal is met when the sum is high enough. */
export class Objective {
  /** The score of a contract that never ends. If the goal forbids that, no payment makes up for it. */
  readonly frozen: number;
  readonly #contract: Contract;
  readonly #payee: number | undefined;
  readonly #charged: Bits;
  readonly #willing: Bits | undefined;
  readonly #ranges = new Map<number, Range>();

  /**
   * Spending one of the payee's `charged` deposits costs her its amount. A branch that needs only the signatures of the
   * `willing` is sure to be taken in the end; if they are undefined, nobody need take any branch.
   */
  constructor(contract: Contract, goal: Goal, charged: Bits, willing: Bits | undefined) {
    const money = contract.volatile.reduce((sum, { amount }) => sum + amount, contract.root.balance);
    this.frozen = goal.kind === "liquidation" ? -1 : goal.liquidates ? -1 - money : 0;
    this.#contract = contract;
    this.#payee = goal.kind === "payout" ? goal.participant : undefined;
    this.#charged = charged;
    this.#willing = willing;
  }

  /** What taking the branch scores for sure, and the contracts that it leaves to be played. */
  take(node: Node, { payee, deposits, next }: Branch): { gain: number; open: readonly Node[] } {
    if (payee !== undefined) return { gain: payee === this.#payee ? node.balance : 0, open: next };
    let gain = 0;
    for (const deposit of indicesOf(deposits & this.#charged)) {
      const { owner, amount } = this.#contract.volatile[deposit]!;
      if (owner === this.#payee) gain -= amount;
    }
    if (this.#willing === undefined) return { gain, open: next };
    const { payments, open } = aftermathOf(next);
    return { gain: gain + (payments.get(this.#payee ?? -1) ?? 0), open };
  }

  /** Bounds on the score, read off the text of the contract. */
  rangeOf(node: Node): Range {
    let range = this.#ranges.get(node.shape);
    if (range !== undefined) return range;
    const willing = this.#willing;
    const sure =
      willing !== undefined && node.branches.some((each) => isSubset(each.signers, willing) && needsNoInput(each));
    let least = sure ? Infinity : this.frozen;
    let most = sure ? -Infinity : this.frozen;
    for (const branch of node.branches) {
      const { gain, open } = this.take(node, branch);
      const rest = this.rangeOfAll(open);
      least = Math.min(least, gain + rest.least);
      most = Math.max(most, gain + rest.most);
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
