import type { Satoshi } from "../model/amount.ts";
import { has, indicesOf } from "../model/bits.ts";
import type { Branch, Contract, Node } from "../model/contract.ts";
import type { Move, Play, Stipulation } from "../model/play.ts";
import { satisfies } from "../model/predicate.ts";

/** The evidence does not bear out the verdict. That is a fault in the checker, never in the input. */
export class ReplayFailure extends Error {
  override readonly name = "ReplayFailure";
}

export function insist(condition: boolean, complaint: string): asserts condition {
  if (!condition) throw new ReplayFailure(complaint);
}

export interface Instance {
  readonly node: Node;
  /** `branch:participant` pairs. */
  readonly signatures: Set<string>;
}

/** A move with what it meant. */
export interface Event {
  readonly block: number;
  readonly move: Move;
  readonly node?: Node;
  readonly branch?: Branch;
}

/**
 * The rules of BitML, one move at a time and with no reduction. It shares nothing with the search but the parsed
 * contract, so a play that it accepts is a play of the real game.
 */
export class Referee {
  readonly contract: Contract;
  readonly play: Play;
  readonly stipulation: Stipulation;
  readonly events: Event[] = [];
  readonly live = new Map<number, Instance>();
  readonly revealed = new Set<number>();
  readonly spent = new Set<number>();
  readonly done = new Set<number>();
  height = 0;
  started = false;
  readonly #committed = new Set<number>();
  readonly #paid = new Map<number, Satoshi>();
  readonly #values: readonly number[];
  #created = 0;

  constructor(contract: Contract, play: Play, stipulation: Stipulation) {
    this.contract = contract;
    this.play = play;
    this.stipulation = stipulation;
    this.#values = play.values.map((value) => value ?? NaN);
    const naturals = play.values.every((value) => value === undefined || (Number.isSafeInteger(value) && value >= 0));
    insist(naturals && play.values.length === contract.secrets.length, "a secret is not a natural number");
  }

  total(participant: number): Satoshi {
    const { stakes, volatile } = this.contract;
    const stake = !this.started && this.stipulation === "eventual" ? stakes[participant]! : 0;
    const kept = volatile.filter(({ owner }, deposit) => owner === participant && !this.spent.has(deposit));
    return kept.reduce((sum, { amount }) => sum + amount, stake + (this.#paid.get(participant) ?? 0));
  }

  /** Whether the branch could be taken at `height`, if those who are `willing` signed and revealed what they can. */
  allows({ node, signatures }: Instance, index: number, height: number, willing: Willing = NOBODY): boolean {
    const branch = node.branches[index]!;
    const isKnown = (secret: number): boolean =>
      this.revealed.has(secret) || (willing.reveals(secret) && this.play.values[secret] !== undefined);
    return (
      branch.after <= height &&
      indicesOf(branch.signers).every(
        (signer) => signatures.has(`${index}:${signer}`) || willing.signs(signer, branch),
      ) &&
      indicesOf(branch.deposits).every((deposit) => !this.spent.has(deposit)) &&
      indicesOf(branch.secrets).every(isKnown) &&
      satisfies(branch.predicate, this.#values)
    );
  }

  apply(move: Move): void {
    const { contract } = this;
    let event: Event = { block: this.height, move };
    if (move.kind !== "wait") {
      insist(move.by in contract.participants && !this.done.has(move.by), "someone moves out of turn");
    }
    const clockRuns = this.started || this.stipulation !== "immediate";
    switch (move.kind) {
      case "commit":
        insist(!this.started && !this.#committed.has(move.by), "a commitment is repeated");
        this.#committed.add(move.by);
        break;
      case "stipulate":
        insist(
          !this.started && contract.secrets.every(({ owner }) => this.#committed.has(owner)),
          "it starts too early",
        );
        this.started = true;
        this.#create(contract.root);
        break;
      case "done":
        insist(clockRuns, "a turn ends before the contract starts");
        this.done.add(move.by);
        break;
      case "wait":
        insist(clockRuns && move.until > this.height, "time cannot pass here");
        this.height = move.until;
        this.done.clear();
        break;
      case "reveal":
        insist(this.started && contract.secrets[move.secret]?.owner === move.by, "a secret is revealed by a stranger");
        insist(
          this.play.values[move.secret] !== undefined && !this.revealed.has(move.secret),
          "a reveal is impossible",
        );
        this.revealed.add(move.secret);
        break;
      case "destroy":
        insist(contract.volatile[move.deposit]?.owner === move.by && !this.spent.has(move.deposit), "no such deposit");
        this.spent.add(move.deposit);
        break;
      case "authorise":
      case "fire": {
        const instance = this.live.get(move.serial);
        const branch = instance?.node.branches[move.branch];
        insist(instance !== undefined && branch !== undefined, "there is no such live branch");
        event = { ...event, node: instance.node, branch };
        if (move.kind === "fire") {
          insist(this.allows(instance, move.branch, this.height), "a branch is taken while it is locked");
          this.live.delete(move.serial);
          this.#take(instance.node, branch);
        } else {
          const signature = `${move.branch}:${move.by}`;
          insist(has(branch.signers, move.by) && !instance.signatures.has(signature), "an authorisation is not needed");
          instance.signatures.add(signature);
        }
      }
    }
    this.events.push(event);
  }

  #take(node: Node, { deposits, payee, next }: Branch): void {
    let balance = node.balance;
    for (const deposit of indicesOf(deposits)) {
      this.spent.add(deposit);
      balance += this.contract.volatile[deposit]!.amount;
    }
    if (payee !== undefined) this.#paid.set(payee, (this.#paid.get(payee) ?? 0) + balance);
    else insist(next.reduce((sum, child) => sum + child.balance, 0) === balance, "money is lost or made");
    for (const child of next) this.#create(child);
  }

  #create(node: Node): void {
    this.live.set(this.#created++, { node, signatures: new Set() });
  }
}

export interface Willing {
  readonly signs: (signer: number, branch: Branch) => boolean;
  readonly reveals: (secret: number) => boolean;
}

const NOBODY: Willing = { signs: () => false, reveals: () => false };
