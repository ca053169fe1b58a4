import { floorDivide, max } from "./integers.ts";
import { POWER } from "./operations.ts";
import type { Atom, Sum, Term } from "./term.ts";

/** Every atom that the terms depend on, operands first. It does not look inside the leaves. */
export function cone(terms: readonly Term[], isLeaf: (atom: Atom) => boolean = () => false): Atom[] {
  const atoms = new Set<Atom>();
  const seen = new Set<Sum>();
  const pending = [...terms];
  for (let term = pending.pop(); term !== undefined; term = pending.pop()) {
    if (term.sum === undefined || seen.has(term.sum)) continue;
    seen.add(term.sum);
    for (const atom of term.sum.atoms) {
      if (atoms.has(atom)) continue;
      atoms.add(atom);
      if (!isLeaf(atom)) for (const operand of atom.operands) pending.push(operand);
    }
  }
  return [...atoms].sort((a, b) => a.id - b.id);
}

/** Gives values to the variables, and to the functions that the algebra does not know. */
export type Interpretation = (atom: Atom, operands: readonly bigint[]) => bigint;

function atomValue(atom: Atom, operands: readonly bigint[], interpret: Interpretation): bigint {
  const [a = 0n, b = 0n] = operands;
  switch (atom.kind) {
    case "variable":
      return interpret(atom, operands);
    case "apply":
      return atom.label === POWER ? 1n << max(a, 0n) : interpret(atom, operands);
    case "quotient":
      return floorDivide(a, max(b, 1n));
    case "nonNegative":
      return BigInt(a >= 0n);
    case "zero":
      return BigInt(a === 0n);
    case "all":
      return BigInt(!operands.includes(0n));
    case "gate":
    case "product":
      return a * b;
  }
}

function read({ factor, sum, constant }: Term, values: ReadonlyMap<Atom, bigint>): bigint {
  let result = 0n;
  sum?.atoms.forEach((atom, index) => {
    const value = values.get(atom)!;
    if (value !== 0n) result += sum.coefficients[index]! * value;
  });
  return factor * result + constant;
}

function fill(values: Map<Atom, bigint>, atoms: readonly Atom[], interpret: Interpretation): void {
  for (const atom of atoms)
    values.set(
      atom,
      atomValue(
        atom,
        atom.operands.map((operand) => read(operand, values)),
        interpret,
      ),
    );
}

/** Returns a function that evaluates terms, and remembers the atoms it has met. */
export function evaluator(interpret: Interpretation): (term: Term) => bigint {
  const values = new Map<Atom, bigint>();
  const isKnown = (atom: Atom): boolean => values.has(atom);
  return (term) => {
    fill(
      values,
      cone([term], isKnown).filter((atom) => !isKnown(atom)),
      interpret,
    );
    return read(term, values);
  };
}

/** Whether the atom stands for a hash or a signature check, whose value the algebra cannot work out. */
export function isOpaque({ kind, label }: Atom): boolean {
  return kind === "apply" && label !== POWER;
}

/** The steps that it takes to evaluate a cone. */
export function costOf(atoms: readonly Atom[]): number {
  return atoms.flatMap(({ operands }) => operands).reduce((total, { sum }) => total + (sum?.atoms.length ?? 0), 1);
}

/** Evaluates a cone without opaque atoms. The function returned reads any term over it. */
export function evaluateCone(atoms: readonly Atom[], point: ReadonlyMap<Atom, bigint>): (term: Term) => bigint {
  const values = new Map<Atom, bigint>();
  fill(values, atoms, (variable) => point.get(variable)!);
  return (term) => read(term, values);
}

/** Tries every value of every variable, if that takes no more than so many steps. Gives values that meet the condition. */
export function exhaust(condition: Term, mostSteps: number): Map<Atom, bigint> | "none" | "too many" {
  const atoms = cone([condition]);
  const variables = atoms.filter(({ kind }) => kind === "variable");
  const points = variables.reduce((total, { alone }) => total * Number(alone.hi - alone.lo + 1n), 1);
  if (points * costOf(atoms) > mostSteps || atoms.some(isOpaque)) return "too many";

  const point = new Map(variables.map((variable) => [variable, variable.alone.lo]));
  for (let count = 0; count < points; count++) {
    if (evaluateCone(atoms, point)(condition) === 1n) return point;
    for (const [variable, value] of point) {
      point.set(variable, value < variable.alone.hi ? value + 1n : variable.alone.lo);
      if (value < variable.alone.hi) break;
    }
  }
  return "none";
}
