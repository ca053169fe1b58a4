import { floorDivide, max } from "./integers.ts";
import { POWER } from "./operations.ts";
import type { Atom, Sum, Term } from "./term.ts";

/** Every atom that the terms depend on, operands first. */
export function cone(terms: readonly Term[]): Atom[] {
  const atoms = new Set<Atom>();
  const seen = new Set<Sum>();
  const pending = [...terms];
  for (let term = pending.pop(); term !== undefined; term = pending.pop()) {
    if (term.sum === undefined || seen.has(term.sum)) continue;
    seen.add(term.sum);
    for (const atom of term.sum.atoms) {
      if (atoms.has(atom)) continue;
      atoms.add(atom);
      for (const operand of atom.operands) pending.push(operand);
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

/** Returns a function that evaluates terms, and remembers the atoms it has met. */
export function evaluator(interpret: Interpretation): (term: Term) => bigint {
  const values = new Map<Atom, bigint>();
  const read = ({ factor, sum, constant }: Term): bigint => {
    let result = 0n;
    sum?.atoms.forEach((atom, index) => (result += sum.coefficients[index]! * values.get(atom)!));
    return factor * result + constant;
  };
  return (term) => {
    if (term.sum?.atoms.every((atom) => values.has(atom)) === false) {
      for (const atom of cone([term])) {
        if (!values.has(atom)) values.set(atom, atomValue(atom, atom.operands.map(read), interpret));
      }
    }
    return read(term);
  };
}
