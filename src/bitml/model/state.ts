import type { Satoshi } from "./amount.ts";
import { bit, has, indicesOf, isSubset, type Bits } from "./bits.ts";
import { withSigners, type Branch, type Contract, type Node } from "./contract.ts";
import type { Move } from "./play.ts";

export interface Live {
  readonly serial: number;
  readonly node: Node;
}

/** Everything that is public. The values of secrets are in a `World`. */
export interface State {
  readonly height: number;
  readonly started: boolean;
  /** Participants. */
  readonly committed: Bits;
  /** Participants who have ended their turn in this block. */
  readonly done: Bits;
  readonly revealed: Bits;
  readonly spent: Bits;
  readonly live: readonly Live[];
  readonly nextSerial: number;
  /** By participant. */
  readonly paid: readonly Satoshi[];
}

export function initialState(contract: Contract): State {
  const paid = contract.participants.map(() => 0);
  return { height: 0, started: false, committed: 0n, done: 0n, revealed: 0n, spent: 0n, live: [], nextSerial: 0, paid };
}

/** The moves must be legal. */
export function applyMoves(contract: Contract, state: State, moves: readonly Move[]): State {
  let { height, started, committed, done, revealed, spent, nextSerial, paid } = state;
  const live = [...state.live];
  for (const move of moves) {
    switch (move.kind) {
      case "commit":
        committed |= bit(move.by);
        break;
      case "stipulate":
        started = true;
        live.push({ serial: nextSerial++, node: contract.root });
        break;
      case "done":
        done |= bit(move.by);
        break;
      case "wait":
        height = move.until;
        done = 0n;
        break;
      case "reveal":
        revealed |= bit(move.secret);
        break;
      case "destroy":
        spent |= bit(move.deposit);
        break;
      case "authorise":
      case "fire": {
        const at = live.findIndex(({ serial }) => serial === move.serial);
        const { serial, node } = live[at]!;
        const { signers, deposits, payee, next } = node.branches[move.branch]!;
        if (move.kind === "authorise") {
          live[at] = { serial, node: withSigners(contract, node, move.branch, signers & ~bit(move.by)) };
          break;
        }
        live.splice(at, 1);
        spent |= deposits;
        for (const child of next) live.push({ serial: nextSerial++, node: child });
        if (payee !== undefined) {
          const payments = paid === state.paid ? [...paid] : (paid as Satoshi[]);
          payments[payee]! += node.balance;
          paid = payments;
        }
      }
    }
  }
  return { height, started, committed, done, revealed, spent, live, nextSerial, paid };
}

/** Whether the clock and the volatile deposits allow the branch. */
export function isOpen(branch: Branch, height: number, spent: Bits): boolean {
  return branch.after <= height && (branch.deposits & spent) === 0n;
}

/** What a participant has been paid, plus her volatile deposits that are still unspent. */
export function holdings(contract: Contract, state: State, participant: number): Satoshi {
  let total = state.paid[participant]!;
  for (const [deposit, { owner, amount }] of contract.volatile.entries()) {
    if (owner === participant && !has(state.spent, deposit)) total += amount;
  }
  return total;
}

export function revealsOf(contract: Contract, secrets: Bits): Move[] {
  return indicesOf(secrets).map((secret) => ({ kind: "reveal", by: contract.secrets[secret]!.owner, secret }));
}

export function authorisationsOf({ serial, node }: Live, branch: number): Move[] {
  return indicesOf(node.branches[branch]!.signers).map((by) => ({ kind: "authorise", by, serial, branch }));
}

/** The commitments that are still missing, and the stipulation. */
export function openingMoves(contract: Contract, committed: Bits): Move[] {
  const owners = [...new Set(contract.secrets.map(({ owner }) => owner))].filter((owner) => !has(committed, owner));
  return [...owners.map((by): Move => ({ kind: "commit", by })), { kind: "stipulate", by: 0 }];
}

/**
 * The moves that pay out every contract whose outcome is certain and concerns only the `ignored` payees, since the
 * order of those moves shows in nothing else. `keepOne` leaves the last withdrawal, for formulas that see liquidation.
 */
export function settlement(state: State, by: number, ignored: Bits, keepOne: boolean): Move[] {
  const pending = state.live.filter(({ node }) => node.certain && isSubset(node.payees, ignored));
  let { nextSerial } = state;
  const moves: Move[] = [];
  for (const { serial, node } of pending) {
    moves.push({ kind: "fire", by, serial, branch: 0 });
    for (const child of node.branches[0]!.next) pending.push({ serial: nextSerial++, node: child });
  }
  return keepOne ? moves.slice(0, -1) : moves;
}

export function liveKey(live: readonly Live[]): string {
  return live
    .map(({ node }) => node.shape)
    .sort((left, right) => left - right)
    .join();
}
