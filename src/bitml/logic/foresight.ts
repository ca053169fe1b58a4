import type { Satoshi } from "../model/amount.ts";
import { has } from "../model/bits.ts";
import type { State } from "../model/state.ts";
import { compare, type Atom, type Formula } from "./formula.ts";

/** The truth that a formula has now and keeps on every run from here, or undefined if that is not plain. */
export type Fate = boolean | undefined;

/** The least and the most that a participant's total can be from now on. */
export type TotalRange = (participant: number) => readonly [Satoshi, Satoshi];

function fateOfAtom(atom: Atom, state: State, rangeOf: TotalRange): Fate {
  switch (atom.kind) {
    case "initialized":
    case "committed":
      return true;
    case "liquidated":
      return state.live.length === 0 || undefined;
    case "revealed":
      return has(state.revealed, atom.secret) || undefined;
    case "expired":
      return state.height >= atom.height || undefined;
    case "total": {
      const [least, most] = rangeOf(atom.participant);
      const nearest = Math.min(Math.max(atom.amount, least), most);
      const [first, ...others] = [least, nearest, most].map((total) => compare(total, atom.comparison, atom.amount));
      return others.every((truth) => truth === first) ? first : undefined;
    }
    default:
      return undefined;
  }
}

/** For a contract that has started. It reads only the public state, so it holds whatever anyone knows. */
export function fatesIn(state: State, rangeOf: TotalRange): (formula: Formula) => Fate {
  const known = new Map<Formula, Fate>();

  function fateOf(formula: Formula): Fate {
    if (!known.has(formula)) known.set(formula, foresee(formula));
    return known.get(formula);
  }

  function foresee(formula: Formula): Fate {
    switch (formula.kind) {
      case "true":
        return true;
      case "atom":
        return fateOfAtom(formula.atom, state, rangeOf);
      case "not": {
        const fate = fateOf(formula.operand);
        return fate === undefined ? undefined : !fate;
      }
      case "and": {
        const [left, right] = [fateOf(formula.left), fateOf(formula.right)];
        return right === false ? false : left && right;
      }
      case "next":
        return fateOf(formula.operand);
      case "until":
        return fateOf(formula.right);
      // Every coalition has some strategy, and every strategy some fair run.
      case "can":
        return fateOf(formula.path);
    }
  }

  return fateOf;
}
