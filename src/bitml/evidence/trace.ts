import { compare, partsOf, type Atom, type Formula, type Quantifier } from "../logic/formula.ts";
import { cached } from "../model/tables.ts";
import type { Referee } from "./referee.ts";

/** The truth of a nested quantifier after so many moves. One play cannot show it, so the search vouches for it. */
export type LabelAt = (quantifier: Quantifier, moves: number) => boolean;

function observe(referee: Referee, atom: Atom, lastDeadline: number): boolean {
  const { started, revealed, play } = referee;
  switch (atom.kind) {
    case "initialized":
    case "committed":
      return started;
    case "liquidated":
      return started && referee.live.size === 0;
    case "valid":
      return started && play.values[atom.secret] !== undefined;
    case "invalid":
      return started && play.values[atom.secret] === undefined;
    case "revealed":
      return revealed.has(atom.secret);
    case "revealed-as":
      return revealed.has(atom.secret) && play.values[atom.secret] === atom.value;
    case "expired":
      return atom.height <= referee.height;
    case "done":
      return referee.done.has(atom.participant) && referee.height < lastDeadline;
    case "total":
      return compare(referee.total(atom.participant), atom.comparison, atom.amount);
  }
}

/** Records a replay, and evaluates a path formula on it straight from the definitions. The last moment lasts for ever. */
export class Trace {
  readonly #referee: Referee;
  readonly #path: Formula;
  readonly #deadlines: readonly number[];
  readonly #atoms = new Map<Atom, boolean[]>();
  /** For each moment, whether `X` counts the move that led to it. */
  readonly #counted: boolean[] = [];

  constructor(referee: Referee, path: Formula, deadlines: readonly number[]) {
    this.#referee = referee;
    this.#path = path;
    this.#deadlines = deadlines;
    for (const part of partsOf(path)) if (part.kind === "atom") this.#atoms.set(part.atom, []);
    this.record();
  }

  /** Call after each move. */
  record(): void {
    const move = this.#referee.events.at(-1)?.move;
    this.#counted.push(move?.kind === "wait" ? this.#deadlines.includes(move.until) : move?.kind !== "done");
    for (const [atom, truths] of this.#atoms) truths.push(observe(this.#referee, atom, this.#deadlines.at(-1) ?? 0));
  }

  satisfiesPath(labelAt?: LabelAt): boolean {
    const last = this.#counted.length - 1;
    const known = new Map<Formula, Map<number, boolean>>();
    const holds = (formula: Formula, moment: number): boolean => {
      if (formula.kind === "atom") return this.#atoms.get(formula.atom)![moment]!;
      if (formula.kind === "true") return true;
      const byMoment = cached(known, formula, () => new Map<number, boolean>());
      return cached(byMoment, moment, () => {
        switch (formula.kind) {
          case "can":
            return labelAt!(formula, moment);
          case "not":
            return !holds(formula.operand, moment);
          case "and":
            return holds(formula.left, moment) && holds(formula.right, moment);
          case "next": {
            const next = this.#counted.indexOf(true, moment + 1);
            return holds(formula.operand, next < 0 ? last : next);
          }
          case "until": {
            let stop = moment;
            while (stop < last && !holds(formula.right, stop) && holds(formula.left, stop)) stop++;
            const result = holds(formula.right, stop);
            for (let between = moment; between < stop; between++) byMoment.set(between, result);
            return result;
          }
        }
      });
    };
    return holds(this.#path, 0);
  }
}
