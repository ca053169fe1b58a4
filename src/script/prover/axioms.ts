// A solver sees powers, hashes and signature checks as plain variables. These are the facts that it is told of them.
import { cone } from "../algebra/evaluate.ts";
import { max } from "../algebra/integers.ts";
import { all, atLeast, equal, implies, POWER } from "../algebra/operations.ts";
import { bounds, constant, termOf, type Atom, type Term } from "../algebra/term.ts";
import { isAlgorithm, resistsCollisions } from "../bitcoin/hashes.ts";
import { termsOf } from "../symbolic/items.ts";
import type { World } from "../symbolic/world.ts";
import { applicationId, realValue } from "./candidate.ts";
import { visibleAtoms } from "./encode.ts";

/** The sizes of numbers, digests, keys and signatures, in bits. A power is pinned to others only on demand. */
const USUAL_EXPONENTS = [0, 1, 2, 3, 4, 5, 20, 32, 33, 64, 65].map((bytes) => BigInt(8 * bytes));

const MOST_PAIRED_DIGESTS = 24;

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

/** Equal operands give equal results. For a hash with no known collision we assume the converse too. */
function consistent(label: string, sameOperands: Term, sameResult: Term): Term {
  return all([
    implies(sameOperands, sameResult),
    ...(resistsCollisions(label) ? [implies(sameResult, sameOperands)] : []),
  ]);
}

function pairAxiom(a: Atom, b: Atom): Term {
  return consistent(a.label, allEqual(a.operands, b.operands), equal(termOf(a), termOf(b)));
}

/** The facts that are worth stating at once. The others wait until a model contradicts them. */
export function axiomsFor(world: World, conditions: readonly Term[]): Term[] {
  const axioms: Term[] = [];
  const digests = cone(conditions).filter(({ label }) => isAlgorithm(label));
  digests.forEach((atom, index) => {
    for (const other of digests.length <= MOST_PAIRED_DIGESTS ? digests.slice(0, index) : []) {
      if (other.label === atom.label) axioms.push(pairAxiom(atom, other));
    }
    for (const { algorithm, preimage, digest } of world.knownDigests.values()) {
      if (algorithm !== atom.label) continue;
      axioms.push(consistent(algorithm, allEqual(atom.operands, termsOf(preimage)), equal(termOf(atom), digest)));
    }
  });
  for (const atom of visibleAtoms([...conditions, ...axioms])) {
    const unknown = world.unknowns.get(atom);
    if (unknown !== undefined) axioms.push(world.fitsItsLength(unknown));
  }
  for (const atom of visibleAtoms([...conditions, ...axioms]).filter(({ label }) => label === POWER)) {
    const { lo, hi } = bounds(atom.operands[0]!);
    for (const exponent of USUAL_EXPONENTS)
      if (exponent >= lo && exponent <= hi) axioms.push(powerAround(atom, exponent));
  }
  return axioms;
}

/** An application, with the values that a model gives to it and to its operands. */
export interface Application {
  readonly atom: Atom;
  readonly operands: readonly bigint[];
  readonly value: bigint;
}

/** The facts that a model contradicts by giving one thing two values, or two things one digest. */
export function inconsistencies(applications: readonly Application[]): Term[] {
  const byOperands = new Map<string, Application>();
  const byDigest = new Map<string, Application>();
  return applications.flatMap((application) => {
    const { atom, operands, value } = application;
    const [input, output] = [applicationId(atom, operands), applicationId(atom, [value])];
    const [sameInput, sameOutput] = [byOperands.get(input), byDigest.get(output)];
    byOperands.set(input, application);
    if (resistsCollisions(atom.label)) byDigest.set(output, application);
    const clashes = [
      ...(sameInput !== undefined && sameInput.value !== value ? [sameInput] : []),
      ...(sameOutput !== undefined && applicationId(atom, sameOutput.operands) !== input ? [sameOutput] : []),
    ];
    return clashes.map((other) => pairAxiom(atom, other.atom));
  });
}

/** The fact that corrects a solver which gave a power or hash of these operands the wrong value. */
export function correction({ atom, operands, value }: Application): Term | undefined {
  if (atom.label === POWER) return value === 1n << max(operands[0]!, 0n) ? undefined : powerAround(atom, operands[0]!);
  if (!isAlgorithm(atom.label) || operands[1]! >> (8n * operands[0]!) !== 0n) return undefined;
  const real = realValue(atom, operands);
  if (value === real) return undefined;
  return consistent(atom.label, allEqual(atom.operands, operands.map(constant)), equal(termOf(atom), constant(real)));
}
