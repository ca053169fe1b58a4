import { hull, intersect, type Interval } from "../algebra/integers.ts";
import { offset, scale, subtract } from "../algebra/linear.ts";
import { bounds, narrow, sumBounds, termOf, type Sum, type Term } from "../algebra/term.ts";
import type { RuleSet } from "../bitcoin/rules.ts";
import { GaveUp, unlessGivingUp } from "../limits.ts";
import type { Check, Integer, Program } from "../syntax/program.ts";
import { emptyEvidence } from "./evidence.ts";
import { Translator } from "./translate.ts";
import { World } from "./world.ts";

type Limits = Map<Sum, Interval>;

function both(a: Limits, b: Limits): Limits {
  for (const [sum, interval] of b) a.set(sum, intersect(interval, a.get(sum) ?? interval));
  return a;
}

function either(a: Limits, b: Limits): Limits {
  return new Map(
    [...a].flatMap(([sum, interval]) => (b.has(sum) ? [[sum, hull(interval, b.get(sum)!)] as const] : [])),
  );
}

/** What `term >= 0` says of its sum and of each variable in it, if it has nothing but variables. */
function limitsOfNonNegative(term: Term): Limits {
  const { sum } = term;
  if (sum === undefined || sum.atoms.some(({ kind }) => kind !== "variable")) return new Map();
  const parts = sum.atoms.map((atom, index) => scale(termOf(atom), term.factor * sum.coefficients[index]!));
  const most = parts.reduce((total, part) => total + bounds(part).hi, term.constant);
  const limits: Limits = new Map([[sum, sumBounds(term, { lo: 0n, hi: most })]]);
  for (const part of parts) {
    const { hi } = bounds(part);
    if (part.sum !== undefined) limits.set(part.sum, sumBounds(part, { lo: hi - most, hi }));
  }
  return limits;
}

function limitsOf(node: Integer, holds: boolean, translator: Translator): Limits {
  if (node.kind === "not") return limitsOf(node.operand, !holds, translator);
  if (node.kind !== "binary") return new Map();
  if (node.operator === "&&") {
    return (holds ? both : either)(limitsOf(node.left, holds, translator), limitsOf(node.right, holds, translator));
  }
  const excess = unlessGivingUp(() => subtract(translator.integer(node.left), translator.integer(node.right)));
  if (excess instanceof GaveUp) return new Map();
  if (node.operator === ">=") return limitsOfNonNegative(holds ? excess : offset(scale(excess, -1n), -1n));
  return holds ? both(limitsOfNonNegative(excess), limitsOfNonNegative(scale(excess, -1n))) : new Map();
}

/** The preconditions that stand before every assertion, and so may be taken for granted throughout. */
export function leadingPreconditions({ steps, preconditions }: Program): Check[] {
  const firstAssertion = steps.find(({ kind }) => kind === "assert")?.start ?? Infinity;
  return preconditions.filter(({ start }) => start < firstAssertion);
}

/** Records the bounds that the assumptions imply. Their own terms must be built first, or they would fold to true. */
export function tighten(assumptions: readonly Check[], translator: Translator): void {
  for (const { condition } of assumptions) {
    for (const [sum, interval] of limitsOf(condition, true, translator))
      narrow({ factor: 1n, sum, constant: 0n }, interval);
  }
}

/** A range for each input that takes in every value that the assumptions permit. */
export function inputRanges(program: Program, set: RuleSet, assumptions: readonly Check[]): Interval[] {
  const world = new World(program, set, program.inputs);
  const translator = new Translator(world, emptyEvidence());
  // A second round lets a bound that comes late, as in `x <= y` and `y < 10`, reach the earlier assumption.
  for (let round = 0; round < 2; round++) tighten(assumptions, translator);
  return world.inputs.map((input) => bounds(termOf("item" in input ? input.length : input)));
}
