import { GaveUp } from "../limits.ts";
import { ceilDivide, floorDivide, gcd, type Interval } from "./integers.ts";

/**
 * An integer, as `factor * sum + constant`. A condition is a term that is 0 or 1.
 * Equal sums are one object, so what is learnt about a sum serves every multiple and offset of it.
 */
export interface Term {
  readonly factor: bigint;
  readonly sum: Sum | undefined;
  readonly constant: bigint;
}

/** Atoms in order of rank, with coprime coefficients of which the first is positive. */
export interface Sum {
  readonly id: number;
  readonly store: Store;
  readonly atoms: readonly Atom[];
  readonly coefficients: readonly bigint[];
  /** Bounds hold on every input, never just in one branch. They only tighten. */
  lo: bigint;
  hi: bigint;
  /** For a two-valued sum: the comparison that it last stood for. */
  threshold: Threshold | undefined;
  table: Table | undefined;
  /** For a two-valued sum: of the two conditions it gives, the one that gates use. */
  gatedBy: Term | undefined;
}

/** `condition` holds exactly when `subject >= least`. */
export interface Threshold {
  readonly condition: Term;
  readonly subject: Sum;
  readonly least: bigint;
}

/** The value for each value of `subject`, starting at `first`. */
export interface Table {
  readonly subject: Sum;
  readonly first: bigint;
  readonly values: readonly bigint[];
}

export type AtomKind =
  | "variable"
  /** The first operand over the second, which is positive, rounded down. */
  | "quotient"
  | "nonNegative"
  | "zero"
  | "all"
  /** The second operand if the first holds, and otherwise 0. */
  | "gate"
  | "product"
  /** A function that the algebra does not look into, named by the label. */
  | "apply";

export interface Atom {
  /** Greater than the id of any atom in the operands. */
  readonly id: number;
  /** Gates on one condition share a rank, so that they meet and merge when sums are added. */
  readonly rank: number;
  readonly kind: AtomKind;
  readonly label: string;
  readonly operands: readonly Term[];
  /** The sum of this atom alone, which holds its bounds. */
  readonly alone: Sum;
}

export const ZERO: Term = constant(0n);
export const ONE: Term = constant(1n);
export const BOOLEAN: Interval = { lo: 0n, hi: 1n };

/** About 600 MB. */
const MOST_CELLS = 30_000_000;
const CELLS_PER_SUM = 24;
const WORK_BETWEEN_INTERRUPTS = 20_000;

export function constant(value: bigint | number): Term {
  return { factor: 0n, sum: undefined, constant: BigInt(value) };
}

export function linear(factor: bigint, sum: Sum | undefined, offset: bigint): Term {
  if (sum === undefined || factor === 0n) return constant(offset);
  return sum.lo === sum.hi ? constant(factor * sum.lo + offset) : { factor, sum, constant: offset };
}

export function termOf(atom: Atom): Term {
  return linear(1n, atom.alone, 0n);
}

/** The atom of a term that has just one. */
export function soleAtom({ sum }: Term): Atom | undefined {
  return sum?.atoms.length === 1 ? sum.atoms[0] : undefined;
}

export function sameTerm(a: Term, b: Term): boolean {
  return a.sum === b.sum && a.factor === b.factor && a.constant === b.constant;
}

export function keyOf({ factor, sum, constant: offset }: Term): string {
  return `${sum?.id ?? ""}*${factor.toString(32)}+${offset.toString(32)}`;
}

/** The bounds of a term while its sum lies in the interval. */
export function boundsWithin({ factor, constant: offset }: Term, { lo, hi }: Interval): Interval {
  if (factor === 1n) return { lo: lo + offset, hi: hi + offset };
  const [a, b] = [factor * lo + offset, factor * hi + offset];
  return factor > 0n ? { lo: a, hi: b } : { lo: b, hi: a };
}

export function bounds(term: Term): Interval {
  return term.sum === undefined ? { lo: term.constant, hi: term.constant } : boundsWithin(term, term.sum);
}

/** The value of a term that can have only one. */
export function valueOf({ factor, sum, constant: offset }: Term): bigint | undefined {
  if (sum === undefined) return offset;
  return sum.lo === sum.hi ? factor * sum.lo + offset : undefined;
}

/** Where the sum of a term lies while the term lies in the interval. */
export function sumBounds({ factor, constant: offset }: Term, { lo, hi }: Interval): Interval {
  if (factor === 1n) return { lo: lo - offset, hi: hi - offset };
  const [from, to] = factor > 0n ? [lo, hi] : [hi, lo];
  return { lo: ceilDivide(from - offset, factor), hi: floorDivide(to - offset, factor) };
}

/** Records bounds that hold on every input. */
export function narrow(term: Term, interval: Interval): Term {
  const { sum } = term;
  if (sum === undefined) return term;
  const { lo, hi } = sumBounds(term, interval);
  // Bounds can clash only under assumptions that nothing satisfies, which are found and reported elsewhere.
  if (lo > hi || lo > sum.hi || hi < sum.lo) return term;
  if (lo > sum.lo) sum.lo = lo;
  if (hi < sum.hi) sum.hi = hi;
  return sum.lo === sum.hi ? constant(valueOf(term)!) : term;
}

/** The bounds that follow from those of the atoms alone. */
export function atomwiseBounds(atoms: readonly Atom[], coefficients: readonly bigint[]): Interval {
  let lo = 0n;
  let hi = 0n;
  for (let index = 0; index < atoms.length; index++) {
    const { alone } = atoms[index]!;
    const coefficient = coefficients[index]!;
    lo += coefficient * (coefficient > 0n ? alone.lo : alone.hi);
    hi += coefficient * (coefficient > 0n ? alone.hi : alone.lo);
  }
  return { lo, hi };
}

/** The term for atoms in order of rank, with coefficients other than zero. */
export function fromParts(atoms: readonly Atom[], coefficients: readonly bigint[], offset: bigint): Term {
  if (atoms.length === 0) return constant(offset);
  if (atoms.length === 1) return linear(coefficients[0]!, atoms[0]!.alone, offset);
  let factor = 0n;
  for (let index = 0; index < atoms.length && factor !== 1n; index++) factor = gcd(coefficients[index]!, factor);
  if (coefficients[0]! < 0n) factor = -factor;
  const reduced = factor === 1n ? coefficients : coefficients.map((coefficient) => coefficient / factor);
  return linear(factor, atoms[0]!.alone.store.sum(atoms, reduced), offset);
}

/** Rewrites each coefficient of a term, its factor included, and replaces the constant. */
export function mapParts(term: Term, offset: bigint, change: (coefficient: bigint, atom: Atom) => bigint): Term {
  const atoms: Atom[] = [];
  const coefficients: bigint[] = [];
  term.sum?.atoms.forEach((atom, index) => {
    const own = term.sum!.coefficients[index]!;
    const coefficient = change(term.factor === 1n ? own : term.factor * own, atom);
    if (coefficient === 0n) return;
    atoms.push(atom);
    coefficients.push(coefficient);
  });
  return fromParts(atoms, coefficients, offset);
}

/** An atom over operands of which at least one is not constant. */
export function makeAtom(kind: AtomKind, operands: readonly Term[], interval: Interval, label = ""): Term {
  const { store } = operands.find(({ sum }) => sum !== undefined)!.sum!;
  return store.atom(kind, operands, interval, label);
}

/** Owns the terms of one proof. */
export class Store {
  readonly #sums = new Map<number, Sum[]>();
  readonly #results = new Map<string, Term>();
  #nextId = 0;
  #cells = 0;
  #work = 0;
  readonly #interrupt: () => void;

  /** `interrupt` is called every so often, and may throw to stop an operation that takes too long. */
  constructor(interrupt: () => void = () => undefined) {
    this.#interrupt = interrupt;
  }

  /** A clock that gives the same reading on every run. */
  get work(): number {
    return this.#work;
  }

  spend(work: number): void {
    const before = this.#work;
    this.#work += work;
    if (Math.floor(before / WORK_BETWEEN_INTERRUPTS) < Math.floor(this.#work / WORK_BETWEEN_INTERRUPTS))
      this.#interrupt();
  }

  variable(interval: Interval): Atom {
    return this.#newAtom("variable", [], interval, "");
  }

  atom(kind: AtomKind, operands: readonly Term[], interval: Interval, label: string): Term {
    const key = `${kind} ${label} ${operands.map(keyOf).join()}`;
    const term = this.remember(key, () => termOf(this.#newAtom(kind, operands, interval, label)));
    return narrow(term, interval);
  }

  /** Keeps an answer stable even if bounds tighten between two askings. */
  remember(key: string, compute: () => Term): Term {
    let term = this.#results.get(key);
    if (term === undefined) this.#results.set(key, (term = compute()));
    return term;
  }

  sum(atoms: readonly Atom[], coefficients: readonly bigint[]): Sum {
    this.spend(CELLS_PER_SUM + atoms.length);
    let hash = 0;
    for (let index = 0; index < atoms.length; index++) {
      const coefficient = coefficients[index]!;
      const mixed = coefficient === 1n ? 1 : Number(coefficient) % 1_000_003;
      hash = (Math.imul(hash, 0x01000193) + Math.imul(atoms[index]!.id, 0x9e3779b1) + mixed) & 0x3fffffff;
    }
    const bucket = this.#sums.get(hash);
    const known = bucket?.find(
      (other) =>
        other.atoms.length === atoms.length &&
        other.atoms.every((atom, index) => atom === atoms[index] && other.coefficients[index] === coefficients[index]),
    );
    if (known !== undefined) return known;
    const sum = this.#newSum(atoms, coefficients, atomwiseBounds(atoms, coefficients));
    if (bucket === undefined) this.#sums.set(hash, [sum]);
    else bucket.push(sum);
    return sum;
  }

  #newAtom(kind: AtomKind, operands: readonly Term[], interval: Interval, label: string): Atom {
    const atoms: Atom[] = [];
    const alone = this.#newSum(atoms, [1n], interval);
    const rank = kind === "gate" ? operands[0]!.sum!.id + 0.5 : alone.id;
    this.#cells += CELLS_PER_SUM + 4 * operands.length;
    atoms.push({ id: alone.id, rank, kind, label, operands, alone });
    return atoms[0]!;
  }

  #newSum(atoms: readonly Atom[], coefficients: readonly bigint[], { lo, hi }: Interval): Sum {
    this.#cells += CELLS_PER_SUM + coefficients.length;
    if (this.#cells > MOST_CELLS) throw new GaveUp("the formulas outgrew the memory limit");
    const id = this.#nextId++;
    return { id, store: this, atoms, coefficients, lo, hi, threshold: undefined, table: undefined, gatedBy: undefined };
  }
}
