import { gcd, magnitude } from "./integers.ts";
import { bounds, type Atom, type Term } from "./term.ts";

interface Monomial {
  /** In order of id. */
  readonly atoms: readonly Atom[];
  coefficient: bigint;
}
type Polynomial = Map<string, Monomial>;

const MOST_MONOMIALS = 400_000;
/** Products nested deeper than this stay as they are. */
const MOST_DEPTH = 100;

function accumulate(polynomial: Polynomial, atoms: readonly Atom[], coefficient: bigint): void {
  const key = atoms.map(({ id }) => id).join();
  const monomial = polynomial.get(key);
  if (monomial === undefined) polynomial.set(key, { atoms, coefficient });
  else if ((monomial.coefficient += coefficient) === 0n) polynomial.delete(key);
}

/** A bit times itself is that bit. */
function multiplyAtoms(a: readonly Atom[], b: readonly Atom[]): Atom[] {
  const fresh = b.filter((atom) => !(atom.alone.lo >= 0n && atom.alone.hi <= 1n && a.includes(atom)));
  return [...a, ...fresh].sort((x, y) => x.id - y.id);
}

/**
 * Whether multiplying a term out shows it to be zero: it does if every coefficient left is a multiple of a number that
 * the term's bounds stay below. In a multiplication, the partial products cancel and only such carries are left.
 */
export function vanishes(term: Term): boolean {
  const expansions = new Map<Atom, Polynomial>();
  let budget = MOST_MONOMIALS;

  function expandAtom(atom: Atom, depth: number): Polynomial {
    let result = expansions.get(atom);
    if (result !== undefined) return result;
    result = new Map();
    const multiplies = (atom.kind === "gate" || atom.kind === "product") && depth < MOST_DEPTH && budget > 0;
    const [left, right] = multiplies ? atom.operands.map((operand) => expand(operand, depth + 1)) : [];
    if (left === undefined || right === undefined || (budget -= left.size * right.size) < 0) {
      accumulate(result, [atom], 1n);
    } else {
      for (const a of left.values()) {
        for (const b of right.values())
          accumulate(result, multiplyAtoms(a.atoms, b.atoms), a.coefficient * b.coefficient);
      }
    }
    expansions.set(atom, result);
    return result;
  }

  function expand({ factor, sum, constant }: Term, depth: number): Polynomial {
    const result: Polynomial = new Map();
    if (constant !== 0n) accumulate(result, [], constant);
    sum?.atoms.forEach((atom, index) => {
      const weight = factor * sum.coefficients[index]!;
      const expansion = expandAtom(atom, depth);
      budget -= expansion.size;
      for (const { atoms, coefficient } of expansion.values()) accumulate(result, atoms, weight * coefficient);
    });
    return result;
  }

  let divisor = 0n;
  for (const { coefficient } of expand(term, 0).values()) divisor = gcd(coefficient, divisor);
  return divisor === 0n || divisor > magnitude(bounds(term));
}
