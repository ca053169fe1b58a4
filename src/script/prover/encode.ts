import { cone } from "../algebra/evaluate.ts";
import { bitLength, magnitude, max } from "../algebra/integers.ts";
import { valueWhenTrue } from "../algebra/linear.ts";
import { atomwiseBounds, bounds, soleAtom, type Atom, type Sum, type Term } from "../algebra/term.ts";

export type Theory = "integers" | "bit-vectors";

export interface Encoding {
  readonly text: string;
  /** The atoms whose values make up a model, by their names in the text. All names are ours, never the user's. */
  readonly free: ReadonlyMap<string, Atom>;
  /** Reads a value from a model. */
  readonly decode: (value: bigint) => bigint;
}

interface Dialect extends Pick<Encoding, "decode"> {
  readonly logic: string;
  readonly sort: string;
  readonly plus: string;
  readonly times: string;
  readonly atMost: string;
  readonly number: (value: bigint) => string;
}

/** The atoms that a solver is told of. To it, an application is a variable. */
export function visibleAtoms(conditions: readonly Term[]): Atom[] {
  return cone(conditions, ({ kind }) => kind === "apply");
}

export function isNonlinear({ kind, operands }: Atom): boolean {
  return kind === "product" || (kind === "quotient" && operands[1]!.sum !== undefined);
}

function integers(atoms: readonly Atom[]): Dialect {
  const logic = atoms.some(isNonlinear) ? "QF_NIA" : "QF_LIA";
  const number = (value: bigint): string => (value < 0n ? `(- ${-value})` : `${value}`);
  return { logic, sort: "Int", plus: "+", times: "*", atMost: "<=", number, decode: (value) => value };
}

/** Wide enough that nothing which is compared can wrap. A sum may wrap on its way to a value that fits. */
export function widthFor(conditions: readonly Term[]): number {
  const atoms = visibleAtoms(conditions);
  let largest = 1n;
  for (const term of [...conditions, ...atoms.flatMap(({ kind, operands }) => (kind === "apply" ? [] : operands))]) {
    const loosest = term.sum === undefined ? 0n : magnitude(atomwiseBounds(term.sum.atoms, term.sum.coefficients));
    largest = max(largest, max(loosest, magnitude(bounds(term))));
  }
  for (const { kind, alone, operands } of atoms) {
    const [a = 0n, b = 0n] = operands.map((operand) => magnitude(bounds(operand)));
    largest = max(largest, kind === "product" ? a * b : (magnitude(alone) + 1n) * (kind === "quotient" ? b : 1n));
  }
  return bitLength(largest) + 2;
}

function bitVectors(width: number): Dialect {
  const number = (value: bigint): string => `(_ bv${BigInt.asUintN(width, value)} ${width})`;
  const decode = (value: bigint): bigint => BigInt.asIntN(width, value);
  return {
    logic: "QF_BV",
    sort: `(_ BitVec ${width})`,
    plus: "bvadd",
    times: "bvmul",
    atMost: "bvsle",
    number,
    decode,
  };
}

function isTest({ kind }: Atom): boolean {
  return kind === "nonNegative" || kind === "zero" || kind === "all";
}

/** The exponent, if the atom is a floor by a power of two. */
export function halvingsOf({ kind, operands: [, divisor] }: Atom): bigint | undefined {
  if (kind !== "quotient" || divisor!.sum !== undefined) return undefined;
  const exponent = BigInt(bitLength(divisor!.constant) - 1);
  return divisor!.constant === 1n << exponent ? exponent : undefined;
}

/** SMT-LIB that is satisfiable exactly when the conditions can hold together. */
export function encode(conditions: readonly Term[], theory: Theory): Encoding {
  const atoms = visibleAtoms(conditions);
  const { logic, sort, plus, times, atMost, number, decode } =
    theory === "integers" ? integers(atoms) : bitVectors(widthFor(conditions));
  const lines = [`(set-logic ${logic})`];
  const free = new Map<string, Atom>();
  const defined = new Set<Sum>();

  const scaled = (factor: bigint, text: string): string =>
    factor === 1n ? text : `(${times} ${number(factor)} ${text})`;
  const assertBounds = (name: string, { lo, hi }: Sum): void => {
    lines.push(`(assert (and (${atMost} ${number(lo)} ${name}) (${atMost} ${name} ${number(hi)})))`);
  };

  function sumText(sum: Sum): string {
    const name = `n${sum.id}`;
    if (sum.atoms.length === 1 || defined.has(sum)) return name;
    defined.add(sum);
    const parts = sum.atoms.map(({ id }, index) => scaled(sum.coefficients[index]!, `n${id}`));
    lines.push(`(define-fun ${name} () ${sort} (${plus} ${parts.join(" ")}))`);
    const loosest = atomwiseBounds(sum.atoms, sum.coefficients);
    if (sum.lo > loosest.lo || sum.hi < loosest.hi) assertBounds(name, sum);
    return name;
  }

  function termText({ factor, sum, constant }: Term): string {
    if (sum === undefined) return number(constant);
    const text = scaled(factor, sumText(sum));
    return constant === 0n ? text : `(${plus} ${text} ${number(constant)})`;
  }

  function conditionText(condition: Term): string {
    if (condition.sum === undefined) return String(condition.constant === 1n);
    const atom = soleAtom(condition);
    if (atom !== undefined && isTest(atom)) return condition.factor > 0n ? `b${atom.id}` : `(not b${atom.id})`;
    return `(= ${sumText(condition.sum)} ${number(valueWhenTrue(condition))})`;
  }

  function testText({ kind, operands }: Atom): string {
    if (kind === "all") return `(and ${operands.map(conditionText).join(" ")})`;
    return `(${kind === "zero" ? "=" : atMost} ${number(0n)} ${termText(operands[0]!)})`;
  }

  for (const atom of atoms) {
    const { id, kind, operands } = atom;
    const name = `n${id}`;
    const define = (text: string): void => void lines.push(`(define-fun ${name} () ${sort} ${text})`);
    if (isTest(atom)) {
      lines.push(`(define-fun b${id} () Bool ${testText(atom)})`);
      define(`(ite b${id} ${number(1n)} ${number(0n)})`);
      continue;
    }
    const halvings = theory === "bit-vectors" ? halvingsOf(atom) : undefined;
    if (halvings !== undefined) define(`(bvashr ${termText(operands[0]!)} ${number(halvings)})`);
    else if (kind === "gate") define(`(ite ${conditionText(operands[0]!)} ${termText(operands[1]!)} ${number(0n)})`);
    else if (kind === "product") define(`(${times} ${operands.map(termText).join(" ")})`);
    else lines.push(`(declare-const ${name} ${sort})`);
    assertBounds(name, atom.alone);
    if (kind === "variable" || kind === "apply") free.set(name, atom);
    if (kind !== "quotient" || halvings !== undefined) continue;
    const [dividend, divisor] = operands.map(termText);
    const multiple = `(${times} ${divisor} ${name})`;
    lines.push(
      `(assert (and (${atMost} ${multiple} ${dividend}) (not (${atMost} (${plus} ${multiple} ${divisor}) ${dividend}))))`,
    );
  }
  for (const text of conditions.map(conditionText)) lines.push(`(assert ${text})`);
  return { text: lines.join("\n"), free, decode };
}
