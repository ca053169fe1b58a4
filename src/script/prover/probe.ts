// Most faults that random inputs miss are off by one, and show only where some comparison or carry is about to flip.
import { cone, costOf, evaluateCone, isOpaque } from "../algebra/evaluate.ts";
import { clamp, modulo } from "../algebra/integers.ts";
import { conjuncts } from "../algebra/logic.ts";
import { termOf, type Atom, type Term } from "../algebra/term.ts";
import { pick } from "../concrete/samples.ts";
import type { Candidate } from "./candidate.ts";

const MOVES_PER_EDGE = 8;
const MOVES_PER_START = 6;
const MOST_REPLAYS = 2;

type Point = Map<Atom, bigint>;

/** Changes one variable in the hope of changing the term by the gap. `turn` chooses among the variables that might. */
export function nudge(point: Point, term: Term, gap: bigint, turn = 0): boolean {
  const { atoms = [], coefficients = [] } = term.sum ?? {};
  for (let count = 0; count < atoms.length; count++) {
    const index = (turn + count) % atoms.length;
    const [atom, weight] = [atoms[index]!, term.factor * coefficients[index]!];
    if (gap % weight !== 0n) continue;
    const [first, second] = atom.operands;
    if (atom.kind === "gate") return nudge(point, second!, gap / weight, turn);
    if (atom.kind === "quotient") return nudge(point, first!, (gap / weight) * second!.constant, turn);
    const value = atom.kind === "variable" ? point.get(atom)! + gap / weight : undefined;
    if (value === undefined || value !== clamp(value, atom.alone)) continue;
    point.set(atom, value);
    return true;
  }
  return false;
}

/** How far the operand of a test or floor is from a value at which the result changes. */
function excessOver({ kind, operands }: Atom, evaluate: (term: Term) => bigint): bigint {
  const [operand, divisor] = operands.map(evaluate);
  return kind === "quotient" ? modulo(operand!, divisor!) : operand!;
}

/** Looks for values that satisfy a formula, by starting from samples and moving them onto its edges. */
export function probe<Found>(
  formula: Term,
  mostSteps: number,
  confirm: (candidate: Candidate) => Found | undefined,
): Found | undefined {
  const atoms = cone([formula]);
  const edges = atoms.filter(({ kind }) => kind === "quotient" || kind === "nonNegative" || kind === "zero");
  if (edges.length === 0 || atoms.some(isOpaque)) return undefined;
  const variables = atoms.filter(({ kind }) => kind === "variable");
  const moves = Math.min(MOVES_PER_EDGE * MOVES_PER_START * edges.length, mostSteps / costOf(atoms));
  const draw = (count: number, seed: string): number =>
    Number(pick({ lo: 0n, hi: BigInt(count - 1) }, "uniform", seed));

  function visit(point: Point): { point: Point; evaluate: (term: Term) => bigint; unmet: number } {
    const evaluate = evaluateCone(atoms, point);
    return { point, evaluate, unmet: conjuncts(formula).filter((part) => evaluate(part) !== 1n).length };
  }

  function start(move: number): Point {
    const style = move === 0 ? "zero" : move % (2 * MOVES_PER_START) === 0 ? "uniform" : "mixed";
    return new Map(variables.map((variable, index) => [variable, pick(variable.alone, style, `${move} ${index}`)]));
  }

  let best = visit(start(0));
  for (let move = 1, replays = 0; move < moves && replays < MOST_REPLAYS; move++) {
    if (move % MOVES_PER_START === 0) best = visit(start(move));
    else if (best.unmet > 0) {
      const [edge, point] = [edges[draw(edges.length, `${move} edge`)]!, new Map(best.point)];
      const side = edge.kind === "zero" ? best.evaluate(termOf(edge)) : BigInt(-draw(2, `${move} side`));
      if (!nudge(point, edge.operands[0]!, side - excessOver(edge, best.evaluate), move)) continue;
      const next = visit(point);
      if (next.unmet <= best.unmet) best = next;
    } else continue;
    if (best.unmet > 0) continue;
    replays++;
    const found = confirm({ variables: best.point, claims: new Map() });
    if (found !== undefined) return found;
  }
  return undefined;
}
