// A solver sees powers, hashes and signature checks as plain variables. These are the facts that it is told of them.
import { cone } from "../algebra/evaluate.ts";
import { max } from "../algebra/integers.ts";
import { all, atLeast, equal, implies, POWER } from "../algebra/operations.ts";
import { bounds, constant, termOf, type Atom, type Term } from "../algebra/term.ts";
import { isAlgorithm } from "../bitcoin/hashes.ts";
import { termsOf } from "../symbolic/items.ts";
import type { World } from "../symbolic/world.ts";
import { realValue } from "./candidate.ts";

/** The sizes of numbers, digests, keys and signatures, in bits. A power is pinned to others only on demand. */
const USUAL_EXPONENTS = [0, 1, 2, 3, 4, 5, 20, 32, 33, 64, 65].map((bytes) => BigInt(8 * bytes));

function allEqual(a: readonly Term[], b: readonly Term[]): Term {
  return all(a.map((term, index) => equal(term, b[index]!)));
}

function powerAround(atom: Atom, exponent: bigint): Term {
  const [given, pivot, value] = [atom.operands[0]!, constant(exponent), constant(1n << max(exponent, 0n))];
  return all([
    implies(atLeast(given, pivot), atLeast(termOf(atom), value)),
    implies(atLeast(pivot, given), atLeast(value, termOf(atom))),
  ]);
}

/** Equal operands give equal results. For a hash we assume the converse too: nobody knows a collision. */
function consistent(label: string, sameOperands: Term, sameResult: Term): Term {
  return all([implies(sameOperands, sameResult), ...(isAlgorithm(label) ? [implies(sameResult, sameOperands)] : [])]);
}

export function axiomsFor(world: World, formula: Term): Term[] {
  const axioms = cone([formula]).flatMap((atom) => {
    const unknown = world.unknowns.get(atom);
    return unknown === undefined ? [] : [world.fitsItsLength(unknown)];
  });
  const applications = cone([formula, ...axioms]).filter(({ kind }) => kind === "apply");
  applications.forEach((atom, index) => {
    const { label, operands } = atom;
    for (const other of applications.slice(0, index).filter((earlier) => earlier.label === label)) {
      axioms.push(consistent(label, allEqual(operands, other.operands), equal(termOf(atom), termOf(other))));
    }
    for (const { algorithm, preimage, digest } of world.knownDigests.values()) {
      if (algorithm === label)
        axioms.push(consistent(label, allEqual(operands, termsOf(preimage)), equal(termOf(atom), digest)));
    }
    if (label !== POWER) return;
    const { lo, hi } = bounds(operands[0]!);
    for (const exponent of USUAL_EXPONENTS)
      if (exponent >= lo && exponent <= hi) axioms.push(powerAround(atom, exponent));
  });
  return axioms;
}

/** The fact that corrects a solver which gave a power or hash of these operands the wrong value. */
export function correction(atom: Atom, operands: readonly bigint[], value: bigint): Term | undefined {
  if (atom.label === POWER) return value === 1n << max(operands[0]!, 0n) ? undefined : powerAround(atom, operands[0]!);
  if (!isAlgorithm(atom.label) || operands[1]! >> (8n * operands[0]!) !== 0n) return undefined;
  const real = realValue(atom, operands);
  if (value === real) return undefined;
  return consistent(atom.label, allEqual(atom.operands, operands.map(constant)), equal(termOf(atom), constant(real)));
}
