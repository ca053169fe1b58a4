import { compare, type Atom, type Formula } from "../logic/formula.ts";
import type { Fate } from "../logic/residuals.ts";
import type { Satoshi } from "../model/amount.ts";
import { has } from "../model/bits.ts";
import { holdings, type State } from "../model/state.ts";
import { cached } from "../model/tables.ts";
import { Objective } from "./objective.ts";
import type { Setting } from "./setting.ts";

export type Fates = (formula: Formula) => Fate;

/** The least and the most that a participant's total can be from now on. */
type TotalRange = (participant: number) => readonly [Satoshi, Satoshi];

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

function fatesIn(state: State, rangeOf: TotalRange): Fates {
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

/** Tells which formulas no run can change any more. It reads only the public state, so it holds whatever anyone knows. */
export function foresightOf({ contract, reductions }: Setting): (state: State) => Fates {
  const incomes = new Map<number, Objective>();
  return (state) => {
    if (!state.started || !reductions.has("foresight")) return () => undefined;
    return fatesIn(state, (participant) => {
      const goal = { kind: "payout", participant, atLeast: 0, liquidates: false } as const;
      const income = cached(incomes, participant, () => new Objective(contract, goal, 0n, undefined));
      const { most } = income.rangeOfAll(state.live.map(({ node }) => node));
      return [state.paid[participant]!, holdings(contract, state, participant) + most];
    });
  };
}
