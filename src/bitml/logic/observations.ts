import { bit, has, type Bits } from "../model/bits.ts";
import type { Contract, Node } from "../model/contract.ts";
import type { Stipulation } from "../model/play.ts";
import { holdings, type State } from "../model/state.ts";
import type { World } from "../values/world.ts";
import { compare, partsOf, type Atom, type Formula } from "./formula.ts";

/** What a formula can see, nested quantifiers included. Whatever it cannot see may be reduced away. */
export interface Observations {
  /** Secrets whose reveal it sees. */
  reveals: Bits;
  /** Secrets whose validity it sees. */
  validity: Bits;
  /** Participants whose total it sees. */
  totals: Bits;
  liquidation: boolean;
  turns: boolean;
  /** Whether it counts moves, with `X`. */
  steps: boolean;
  heights: number[];
}

export function observationsOf(formula: Formula): Observations {
  const seen: Observations = {
    reveals: 0n,
    validity: 0n,
    totals: 0n,
    liquidation: false,
    turns: false,
    steps: false,
    heights: [],
  };
  const paths = new Set([formula]);
  for (const path of paths) {
    for (const part of partsOf(path)) {
      if (part.kind === "can") paths.add(part.path);
      if (part.kind === "next") seen.steps = true;
      if (part.kind !== "atom") continue;
      const { atom } = part;
      if (atom.kind === "revealed" || atom.kind === "revealed-as") seen.reveals |= bit(atom.secret);
      if (atom.kind === "valid" || atom.kind === "invalid") seen.validity |= bit(atom.secret);
      if (atom.kind === "total") seen.totals |= bit(atom.participant);
      if (atom.kind === "liquidated") seen.liquidation = true;
      if (atom.kind === "done") seen.turns = true;
      if (atom.kind === "expired" && atom.height > 0) seen.heights.push(atom.height);
    }
  }
  return seen;
}

/** Whether anything that the contract does can show. If not, it cannot affect other contracts either. */
export function canShow(seen: Observations, node: Node): boolean {
  return seen.liquidation || node.deposits !== 0n || (node.payees & seen.totals) !== 0n;
}

export function isTrueIn(
  atom: Atom,
  contract: Contract,
  stipulation: Stipulation,
  state: State,
  world: World,
): boolean {
  switch (atom.kind) {
    case "initialized":
    case "committed":
      return state.started;
    case "liquidated":
      return state.started && state.live.length === 0;
    case "valid":
    case "invalid":
      return state.started && has(world.invalid, atom.secret) === (atom.kind === "invalid");
    case "revealed":
      return has(state.revealed, atom.secret);
    case "revealed-as":
      return has(state.revealed, atom.secret) && world.values[atom.secret] === atom.value;
    case "expired":
      return state.height >= atom.height;
    case "done":
      return has(state.done, atom.participant);
    case "total": {
      const stake = stipulation === "eventual" && !state.started ? contract.stakes[atom.participant]! : 0;
      return compare(stake + holdings(contract, state, atom.participant), atom.comparison, atom.amount);
    }
  }
}
