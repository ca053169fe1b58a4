import { magnitude } from "../algebra/integers.ts";
import { add, gate, not, offset, scale, subtract, total } from "../algebra/linear.ts";
import {
  absolute,
  all,
  atLeast,
  between,
  choose,
  chooseAmong,
  equal,
  isZero,
  less,
  power,
  remainder,
  shift,
} from "../algebra/operations.ts";
import {
  bounds,
  constant,
  narrow,
  ONE,
  sameTerm,
  soleAtom,
  termOf,
  valueOf,
  ZERO,
  type Atom,
  type Term,
} from "../algebra/term.ts";
import { fromUnsigned, toUnsigned } from "../bitcoin/bytes.ts";
import { DIGEST_BYTES, resistsCollisions } from "../bitcoin/hashes.ts";
import { decodeNumber, encodedLength, encodeNumber, isMinimalNumber } from "../bitcoin/numbers.ts";
import { LOCKTIME_BYTES } from "../bitcoin/rules.ts";

export interface ByteString {
  readonly kind: "bytes";
  readonly length: Term;
  /** The bytes as an unsigned little-endian number. */
  readonly content: Term;
  /** The two strings that this one is a merge of. */
  readonly choice?: { readonly condition: Term; readonly ifTrue: ByteString; readonly ifFalse: ByteString };
}

/** A stack item. A `number` is the shortest encoding of its value, which spares arithmetic any talk of bytes. */
export type Item = { readonly kind: "number"; readonly value: Term } | ByteString;

export function numberItem(value: Term): Item {
  return { kind: "number", value };
}

export function constantItem(data: Uint8Array): Item {
  if (data.length <= LOCKTIME_BYTES && isMinimalNumber(data)) return numberItem(constant(decodeNumber(data)));
  return { kind: "bytes", length: constant(data.length), content: constant(toUnsigned(data)) };
}

export function termsOf(item: Item): Term[] {
  return item.kind === "number" ? [item.value] : [item.length, item.content];
}

export function itemValue(item: Item, evaluate: (term: Term) => bigint): Uint8Array {
  if (item.kind === "number") return encodeNumber(evaluate(item.value));
  return fromUnsigned(evaluate(item.content), Number(evaluate(item.length)));
}

/** The bytes of an item that is the same on every input. */
export function knownBytes(item: Item): Uint8Array | undefined {
  return termsOf(item).every((term) => valueOf(term) !== undefined)
    ? itemValue(item, (term) => valueOf(term)!)
    : undefined;
}

/** The sign bit of a number with this many bytes. */
function signBit(length: number): bigint {
  return length === 0 ? 0n : 1n << BigInt(8 * length - 1);
}

export function asBytes(item: Item): ByteString {
  if (item.kind === "bytes") return item;
  const size = absolute(item.value);
  const longest = encodedLength(magnitude(bounds(item.value)));
  const exceeds = Array.from({ length: longest }, (_, length) => atLeast(size, constant(signBit(length) || 1n)));
  const sign = total(exceeds.map((condition, length) => scale(condition, signBit(length + 1) - signBit(length))));
  const content = add(size, gate(less(item.value, ZERO), sign));
  return {
    kind: "bytes",
    length: total(exceeds),
    content: narrow(content, { lo: 0n, hi: (1n << BigInt(8 * longest)) - 1n }),
  };
}

/** One more than the largest content of this length. */
export function capacity(length: Term): Term {
  return power(scale(length, 8n));
}

export function hasAtMost(item: Item, bytes: number): Term {
  if (item.kind === "bytes") return atLeast(constant(bytes), item.length);
  const largest = signBit(bytes) - 1n;
  return magnitude(bounds(item.value)) <= largest ? ONE : between(item.value, -largest, largest);
}

function decodeAt(content: Term, length: number): Term {
  if (length === 0) return ZERO;
  const bits = remainder(content, 2n * signBit(length));
  return choose(atLeast(bits, constant(signBit(length))), offset(scale(bits, -1n), signBit(length)), bits);
}

/** The number that an item spells, provided that it has at most this many bytes. */
export function operandValue(item: Item, mostBytes: number): Term {
  if (item.kind === "number") return item.value;
  const { lo, hi } = bounds(item.length);
  let value = ZERO;
  for (let length = Number(lo); length <= Math.min(Number(hi), mostBytes); length++) {
    value = choose(atLeast(item.length, constant(length)), decodeAt(item.content, length), value);
  }
  return value;
}

/** The number that an item of any size spells. */
export function numberValue(item: Item): Term {
  if (item.kind === "number") return item.value;
  const { lo, hi } = bounds(item.length);
  if (lo === hi || hi <= LOCKTIME_BYTES) return operandValue(item, Number(hi));
  const sign = power(offset(scale(item.length, 8n), -1n));
  const long = choose(atLeast(item.content, sign), subtract(sign, item.content), item.content);
  return choose(hasAtMost(item, LOCKTIME_BYTES), operandValue(item, LOCKTIME_BYTES), long);
}

export function isEmpty(item: Item): Term {
  return isZero(item.kind === "number" ? item.value : item.length);
}

export function truthOf(item: Item): Term {
  if (item.kind === "number") return not(isZero(item.value));
  const negativeZero = equal(scale(item.content, 2n), capacity(item.length));
  return all([not(isEmpty(item)), not(isZero(item.content)), not(negativeZero)]);
}

/** Two digests by one algorithm are equal just when their preimages are, as nobody knows a collision. */
function preimagesOf(a: ByteString, b: ByteString): [ByteString, ByteString] | undefined {
  const [x, y] = [a, b].map(({ length, content }) => {
    const atom = soleAtom(content);
    const isDigest =
      atom !== undefined && resistsCollisions(atom.label) && valueOf(length) === BigInt(DIGEST_BYTES[atom.label]);
    return isDigest && sameTerm(content, termOf(atom)) ? atom : undefined;
  });
  if (x === undefined || x.label !== y?.label) return undefined;
  const preimage = ({ operands }: Atom): ByteString => ({ kind: "bytes", length: operands[0]!, content: operands[1]! });
  return [preimage(x), preimage(y)];
}

export function equalItems(a: Item, b: Item): Term {
  if (a.kind === "number" && b.kind === "number") return equal(a.value, b.value);
  let [x, y] = [asBytes(a), asBytes(b)];
  for (let inner = preimagesOf(x, y); inner !== undefined; inner = preimagesOf(x, y)) [x, y] = inner;
  const sameLength = equal(x.length, y.length);
  if (valueOf(x.length) === 0n || valueOf(y.length) === 0n) return sameLength;
  return all([sameLength, equal(x.content, y.content)]);
}

export function joinItems(a: Item, b: Item): Item {
  const [x, y] = [asBytes(a), asBytes(b)];
  const length = add(x.length, y.length);
  const content = add(x.content, shift(y.content, scale(x.length, 8n)));
  const joined = { kind: "bytes", length, content } as const;
  const known = knownBytes(joined);
  return known === undefined ? joined : constantItem(known);
}

/** The item of the case whose condition holds. No two of the conditions may hold together. */
export function chooseItemAmong(cases: readonly (readonly [Term, Item])[], otherwise: Item): Item {
  if (cases.length === 0) return otherwise;
  const among = (part: (item: Item) => Term): Term =>
    chooseAmong(
      cases.map(([condition, item]) => [condition, part(item)]),
      part(otherwise),
    );
  if (otherwise.kind === "number" && cases.every(([, { kind }]) => kind === "number"))
    return numberItem(among(numberValue));
  return {
    kind: "bytes",
    length: among((item) => asBytes(item).length),
    content: among((item) => asBytes(item).content),
  };
}

export function chooseItem(condition: Term, a: Item, b: Item): Item {
  const known = a === b ? 1n : valueOf(condition);
  if (known !== undefined) return known === 1n ? a : b;
  if (a.kind === "number" && b.kind === "number") {
    return sameTerm(a.value, b.value) ? a : numberItem(choose(condition, a.value, b.value));
  }
  const [x, y] = [asBytes(a), asBytes(b)];
  return {
    kind: "bytes",
    length: choose(condition, x.length, y.length),
    content: choose(condition, x.content, y.content),
    choice: { condition, ifTrue: x, ifFalse: y },
  };
}
