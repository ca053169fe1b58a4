import type { Budget } from "../budget.ts";
import { cached } from "../model/tables.ts";
import { partsOf, type Formula, type Leaf } from "./formula.ts";

/**
 * What a path formula still asks of the rest of a run: a Boolean function of its `U` and `X` parts, held as a node of
 * a reduced decision diagram, so that equal obligations are equal numbers.
 */
export type Residual = number;

export const BROKEN: Residual = 0;
export const MET: Residual = 1;

/** The truth that a formula has now and keeps on every run from here, or undefined if that is not plain. */
export type Fate = boolean | undefined;

export type Labels = (leaf: Leaf) => boolean;

type Temporal = Extract<Formula, { kind: "not" | "next" | "and" | "until" }>;

interface Decision {
  readonly variable: number;
  readonly low: Residual;
  readonly high: Residual;
}

/**
 * Progresses a path formula along a run. Every run ends by repeating one state, so no automaton is needed. Leaves are
 * labelled only when the answer depends on them, since a leaf may be a whole game.
 */
export class Residuals {
  readonly #path: Formula;
  readonly #budget: Budget;
  readonly #temporals: readonly Temporal[];
  readonly #decisions: Decision[] = [BROKEN, MET].map((end) => ({ variable: Infinity, low: end, high: end }));
  readonly #unique = new Map<string, Residual>();
  readonly #choices = new Map<string, Residual>();
  readonly #variables: ReadonlyMap<Formula, Residual>;

  constructor(path: Formula, budget: Budget) {
    this.#path = path;
    this.#budget = budget;
    this.#temporals = partsOf(path).filter((part): part is Temporal => part.kind === "next" || part.kind === "until");
    this.#variables = new Map(this.#temporals.map((part, variable) => [part, this.#decision(variable, BROKEN, MET)]));
  }

  first(labels: Labels): Residual {
    return this.#unfold(this.#path, labels, new Map());
  }

  /** `X` looks past steps that are not `counted`, such as the end of a turn. */
  advance(residual: Residual, labels: Labels, counted: boolean): Residual {
    const unfolded = new Map<Formula | Residual, Residual>();
    const substitute = (node: Residual): Residual => {
      if (node <= MET) return node;
      return cached(unfolded, node, () => {
        const { variable, low, high } = this.#decisions[node]!;
        const part = this.#temporals[variable]!;
        const now = this.#unfold(part.kind === "next" && counted ? part.operand : part, labels, unfolded);
        if (now <= MET) return substitute(now === MET ? high : low);
        return this.#choose(now, substitute(high), substitute(low));
      });
    };
    return substitute(residual);
  }

  /** Whether the residual is met or broken on every run from here, as far as the fates of its parts show. */
  fate(residual: Residual, fateOf: (formula: Formula) => Fate): Fate {
    const reachable = new Set([residual]);
    for (const node of reachable) {
      if (node <= MET) continue;
      const { variable, low, high } = this.#decisions[node]!;
      const fate = fateOf(this.#temporals[variable]!);
      if (fate !== true) reachable.add(low);
      if (fate !== false) reachable.add(high);
    }
    return reachable.has(MET) && reachable.has(BROKEN) ? undefined : reachable.has(MET);
  }

  /** Whether the residual is met if the state never changes again. Then `X φ` and `χ U φ` both mean φ. */
  isMetAtRest(residual: Residual, labels: Labels): boolean {
    const known = new Map<Formula, boolean>();
    const holds = (formula: Formula): boolean =>
      cached(known, formula, () => {
        switch (formula.kind) {
          case "true":
            return true;
          case "not":
            return !holds(formula.operand);
          case "next":
            return holds(formula.operand);
          case "and":
            return holds(formula.left) && holds(formula.right);
          case "until":
            return holds(formula.right);
          default:
            return labels(formula);
        }
      });
    let node = residual;
    while (node > MET) {
      const { variable, low, high } = this.#decisions[node]!;
      node = holds(this.#temporals[variable]!) ? high : low;
    }
    return node === MET;
  }

  #unfold(formula: Formula, labels: Labels, known: Map<Formula | Residual, Residual>): Residual {
    if (formula.kind === "true") return MET;
    if (formula.kind === "next") return this.#variables.get(formula)!;
    let result = known.get(formula);
    if (result !== undefined) return result;
    if (formula.kind === "atom" || formula.kind === "can") result = labels(formula) ? MET : BROKEN;
    else if ("operand" in formula) result = this.#choose(this.#unfold(formula.operand, labels, known), BROKEN, MET);
    else if (formula.kind === "and") {
      const left = this.#unfold(formula.left, labels, known);
      result = left === BROKEN ? BROKEN : this.#choose(left, this.#unfold(formula.right, labels, known), BROKEN);
    } else {
      const right = this.#unfold(formula.right, labels, known);
      const left = right === MET ? BROKEN : this.#unfold(formula.left, labels, known);
      result = this.#choose(right, MET, this.#choose(left, this.#variables.get(formula)!, BROKEN));
    }
    known.set(formula, result);
    return result;
  }

  /** If-then-else. */
  #choose(test: Residual, high: Residual, low: Residual): Residual {
    if (test <= MET || high === low) return test === BROKEN ? low : high;
    if (high === MET && low === BROKEN) return test;
    return cached(this.#choices, `${test} ${high} ${low}`, () => {
      this.#budget.spend();
      const nodes = [test, high, low];
      const top = Math.min(...nodes.map((node) => this.#decisions[node]!.variable));
      const restricted = (side: "low" | "high"): Residual => {
        const parts = nodes.map((node) =>
          this.#decisions[node]!.variable === top ? this.#decisions[node]![side] : node,
        );
        return this.#choose(parts[0]!, parts[1]!, parts[2]!);
      };
      return this.#decision(top, restricted("low"), restricted("high"));
    });
  }

  #decision(variable: number, low: Residual, high: Residual): Residual {
    if (low === high) return low;
    return cached(this.#unique, `${variable} ${low} ${high}`, () => this.#decisions.push({ variable, low, high }) - 1);
  }
}
