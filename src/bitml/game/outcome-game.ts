import { bitsKey, connected, firstN, isSubset, unionOf, type Bits } from "../model/bits.ts";
import { secretsOf, type Branch, type Node } from "../model/contract.ts";
import { satisfies } from "../model/predicate.ts";
import { holdings, isOpen, type State } from "../model/state.ts";
import { countUpTo } from "../model/tables.ts";
import type { SecretValues } from "../values/secret-values.ts";
import type { World } from "../values/world.ts";
import { couplingOf, Objective, type Goal } from "./objective.ts";
import type { Setting } from "./setting.ts";

interface Situation {
  readonly height: number;
  /** Whether the coalition is done, so that only opponents move before the next block. */
  readonly waiting: boolean;
  readonly revealed: Bits;
  readonly spent: Bits;
  readonly world: World;
}

/**
 * The max-min score of a started contract, for a coalition whose members know the same. Since only the end counts:
 *
 * - an opponent reveals or signs only in order to take a branch at once, as anything earlier only helps the coalition;
 * - the coalition signs only in order to take a branch at once, and reveals only just before;
 * - between two timeouts the coalition moves, and then the opponents have the last block to themselves;
 * - contracts that share no open secret or unspent deposit are separate games, whose scores add up.
 *
 * The search is alpha-beta: a result at or beyond `floor` or `ceiling` is only a bound on that side.
 */
export class OutcomeGame {
  readonly #setting: Setting;
  readonly #values: SecretValues;
  readonly #goal: Goal;
  readonly #objective: Objective;
  readonly #members: Bits;
  readonly #opponents: Bits;
  readonly #ownSecrets: Bits;
  readonly #bounds = new Map<string, { least: number; most: number }>();

  constructor(setting: Setting, values: SecretValues, members: Bits, goal: Goal) {
    const { contract } = setting;
    this.#setting = setting;
    this.#values = values;
    this.#goal = goal;
    this.#members = members;
    this.#opponents = firstN(contract.participants.length) & ~members;
    this.#ownSecrets = secretsOf(contract, members);
    this.#objective = new Objective(contract, goal, -1n, members === 0n ? undefined : members);
  }

  /** Either nobody is done in the state, or exactly the members are. */
  meetsGoal(state: State, world: World): boolean {
    const needed = this.#goal.kind === "payout" ? this.#goal.atLeast : 0;
    return this.score(state, world, needed - 1, needed) >= needed;
  }

  score(state: State, world: World, floor = -Infinity, ceiling = Infinity): number {
    const held = this.#goal.kind === "payout" ? holdings(this.#setting.contract, state, this.#goal.participant) : 0;
    const { height, revealed, spent } = state;
    const situation = { height, waiting: state.done !== 0n, revealed, spent, world };
    const nodes = state.live.map(({ node }) => node);
    return held + this.#sum(nodes, situation, floor - held, ceiling - held);
  }

  #sum(nodes: readonly Node[], situation: Situation, floor: number, ceiling: number): number {
    const { least, most } = this.#objective.rangeOfAll(nodes);
    if (least === most || least >= ceiling) return least;
    if (most <= floor) return most;
    const { contract, reductions } = this.#setting;
    if (nodes.length === 1 || !reductions.has("split")) return this.#search(nodes, situation, floor, ceiling);

    // Revealing does not depend on any contract, so one whose score is settled ties nothing together by its secrets.
    const parts = connected(nodes, (node) => {
      const range = this.#objective.rangeOf(node);
      return couplingOf(contract, node, range.least === range.most ? -1n : situation.revealed, situation.spent);
    });
    const largest = parts.reduce((best, part) => (part.length >= best.length ? part : best));
    let sum = 0;
    for (const part of parts) {
      if (part === largest) continue;
      const range = this.#objective.rangeOfAll(part);
      sum += range.least === range.most ? range.least : this.#search(part, situation, -Infinity, Infinity);
    }
    return sum + this.#search(largest, situation, floor - sum, ceiling - sum);
  }

  #search(nodes: readonly Node[], given: Situation, floor: number, ceiling: number): number {
    this.#setting.budget.spend(nodes.length);
    const timeout = nextTimeout(nodes, given.height);
    // Being done costs the coalition nothing unless the very next block brings a timeout.
    const situation = given.waiting && timeout !== given.height + 1 ? { ...given, waiting: false } : given;
    const key = this.#keyOf(nodes, situation);
    let bounds = this.#bounds.get(key);
    if (bounds === undefined) this.#bounds.set(key, (bounds = { ...this.#objective.rangeOfAll(nodes) }));
    if (bounds.least === bounds.most || bounds.least >= ceiling) return bounds.least;
    if (bounds.most <= floor) return bounds.most;
    const low = Math.max(floor, bounds.least);
    const high = Math.min(ceiling, bounds.most);

    // The scheduler is against the coalition, so opponents can always move first.
    let score = Infinity;
    for (const { rest, next, gain } of this.#opposingMoves(nodes, situation)) {
      score = Math.min(score, gain + this.#sum(rest, next, low - gain, Math.min(high, score) - gain));
      if (score <= low) break;
    }
    if (score > low) {
      const enough = Math.min(high, score);
      let own = -Infinity;
      for (const { rest, next, gain } of this.#ownMoves(nodes, situation, timeout)) {
        own = Math.max(own, gain + this.#sum(rest, next, Math.max(low, own) - gain, enough - gain));
        if (own >= enough) break;
      }
      score = Math.min(score, own);
    }
    if (score > low) bounds.least = Math.max(bounds.least, score);
    if (score < high) bounds.most = Math.min(bounds.most, score);
    return score;
  }

  *#opposingMoves(nodes: readonly Node[], situation: Situation): Generator<Transition> {
    if (this.#opponents === 0n) return;
    const { height, waiting, revealed, spent, world } = situation;
    const unavailable = (this.#ownSecrets | world.invalid) & ~revealed;
    const relevant = unionOf(nodes, (node) => node.secrets);
    for (const [at, node] of nodes.entries()) {
      for (const branch of node.branches) {
        if (!isOpen(branch, height, spent) || (branch.signers & this.#members) !== 0n) continue;
        if ((branch.secrets & unavailable) !== 0n) continue;
        for (const chosen of this.#values.assign(world, branch.secrets, relevant)) {
          if (!satisfies(branch.predicate, chosen.values)) continue;
          yield this.#taking(nodes, at, branch, { height, waiting, revealed, spent, world: chosen });
        }
      }
    }
  }

  /** Always ends with letting time pass. */
  *#ownMoves(nodes: readonly Node[], situation: Situation, timeout: number): Generator<Transition> {
    const { height, waiting, revealed, spent, world } = situation;
    const available = revealed | (this.#ownSecrets & ~world.invalid);
    for (const [at, node] of waiting || this.#members === 0n ? [] : nodes.entries()) {
      for (const branch of node.branches) {
        if (!isOpen(branch, height, spent) || !isSubset(branch.signers, this.#members)) continue;
        if (!isSubset(branch.secrets, available) || !satisfies(branch.predicate, world.values)) continue;
        if (isSubset(branch.secrets, revealed)) yield this.#taking(nodes, at, branch, situation);
        else yield { rest: nodes, next: { ...situation, revealed: revealed | branch.secrets }, gain: 0 };
      }
    }
    if (timeout === Infinity) yield { rest: [], next: situation, gain: nodes.length * this.#objective.frozen };
    else
      yield {
        rest: nodes,
        next: { ...situation, height: waiting ? timeout : timeout - 1, waiting: !waiting },
        gain: 0,
      };
  }

  #taking(nodes: readonly Node[], at: number, branch: Branch, situation: Situation): Transition {
    const { height, waiting, revealed, spent, world } = situation;
    const { gain, open } = this.#objective.take(nodes[at]!, branch);
    return {
      rest: nodes.toSpliced(at, 1).concat(open),
      next: { height, waiting, revealed: revealed | branch.secrets, spent: spent | branch.deposits, world },
      gain,
    };
  }

  #keyOf(nodes: readonly Node[], { height, waiting, revealed, spent, world }: Situation): string {
    let key = waiting ? "w" : "";
    let secrets = 0n;
    let deposits = 0n;
    for (const node of nodes.length > 1 ? nodes.toSorted((left, right) => left.shape - right.shape) : nodes) {
      key += `${node.shape}.${countUpTo(node.timeouts, height)} `;
      secrets |= node.secrets;
      deposits |= node.deposits;
    }
    return `${key}${bitsKey(revealed & secrets)}|${bitsKey(spent & deposits)}|${this.#values.keyOf(world, secrets)}`;
  }
}

interface Transition {
  readonly rest: readonly Node[];
  readonly next: Situation;
  readonly gain: number;
}

function nextTimeout(nodes: readonly Node[], height: number): number {
  let next = Infinity;
  for (const { timeouts } of nodes) next = Math.min(next, timeouts[countUpTo(timeouts, height)] ?? Infinity);
  return next;
}
