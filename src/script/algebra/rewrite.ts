import { cone } from "./evaluate.ts";
import type { Interval } from "./integers.ts";
import { claimOf, gate, scale, subtract, total, valueWhenTrue, type Claim } from "./linear.ts";
import { all, atLeast, isCondition, isZero, multiply, power, POWER, quotient } from "./operations.ts";
import { bounds, boundsWithin, constant, linear, mapParts, ONE, sameTerm, ZERO, type Atom, type Term } from "./term.ts";

function rebuild(atom: Atom, operands: readonly Term[]): Term {
  const [a = ZERO, b = ZERO] = operands;
  switch (atom.kind) {
    case "variable":
      throw new Error("a variable has no operands to change");
    case "quotient":
      return quotient(a, b);
    case "nonNegative":
      return atLeast(a, ZERO);
    case "zero":
      return isZero(a);
    case "all":
      return all(operands.map(asCondition));
    case "gate":
      return gate(asCondition(a), b);
    case "product":
      return multiply(a, b);
    case "apply":
      return atom.label === POWER ? power(a) : atom.alone.store.atom("apply", operands, atom.alone, atom.label);
  }
}

/** A rewritten condition is 0 or 1 under the facts, but its bounds, which hold on all inputs, may not show it. */
function asCondition(term: Term): Term {
  return isCondition(term) ? term : atLeast(term, ONE);
}

/** The bounds of a term that has the subject of a claim among its parts, while the claim holds. */
function boundsUnder(term: Term, claim: Claim): Interval | undefined {
  const { subject } = claim;
  const { atoms, coefficients } = term.sum!;
  if (!subject.atoms.every((atom) => atoms.includes(atom))) return undefined;
  const part = linear(
    (term.factor * coefficients[atoms.indexOf(subject.atoms[0]!)]!) / subject.coefficients[0]!,
    subject,
    0n,
  );
  const [own, rest] = [boundsWithin(part, claim), bounds(subtract(term, part))];
  return { lo: own.lo + rest.lo, hi: own.hi + rest.hi };
}

/** A condition that agrees with the given one wherever the atoms equal their replacements and `assumed` holds. */
export function rewrite(condition: Term, replacements: ReadonlyMap<Atom, Term>, assumed: Term = ONE): Term {
  const changed = new Map(replacements);
  const claim = claimOf(assumed);

  function rewriteTerm(term: Term): Term {
    if (term.sum === undefined) return term;
    if (term.sum === assumed.sum) return constant(term.factor * valueWhenTrue(assumed) + term.constant);
    if (!term.sum.atoms.some((atom) => changed.has(atom))) return term;
    const replaced: Term[] = [];
    const rest = mapParts(term, term.constant, (coefficient, atom) => {
      const replacement = changed.get(atom);
      if (replacement === undefined) return coefficient;
      replaced.push(scale(replacement, coefficient));
      return 0n;
    });
    return total([rest, ...replaced]);
  }

  function settledByClaim({ kind, operands: [operand] }: Atom): Term | undefined {
    const interval = claim && (kind === "nonNegative" || kind === "zero") && boundsUnder(operand!, claim);
    if (!interval) return undefined;
    const { lo, hi } = interval;
    if (kind === "nonNegative") return lo >= 0n ? ONE : hi < 0n ? ZERO : undefined;
    return lo > 0n || hi < 0n ? ZERO : lo === hi ? ONE : undefined;
  }

  for (const atom of cone([condition])) {
    if (changed.has(atom)) continue;
    const settled = atom.alone === assumed.sum ? constant(valueWhenTrue(assumed)) : settledByClaim(atom);
    const operands = settled === undefined ? atom.operands.map(rewriteTerm) : atom.operands;
    if (settled !== undefined) changed.set(atom, settled);
    else if (operands.some((operand, index) => !sameTerm(operand, atom.operands[index]!))) {
      changed.set(atom, rebuild(atom, operands));
    }
  }
  return asCondition(rewriteTerm(condition));
}
