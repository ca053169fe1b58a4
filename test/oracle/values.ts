/*
 * Every value is a cell. A scalar holds a bigint (or a string), an array holds its length, and structs, arrays and
 * mappings hold parts. Cells in storage know their path, which is how write events are found without alias analysis.
 */

export const LITERAL = { kind: "scalar" };
export const integer = (bits, signed = false) => ({ kind: "scalar", bits, signed });
export const WORD = integer(256);
export const ADDRESS = integer(160);

export const PANIC = { overflow: 0x11n, division: 0x12n, emptyArray: 0x31n, outOfBounds: 0x32n };

/** `reason` is the error's name, then its arguments. */
export class Revert {
  /** It comes from the monitor, so the original would not have reverted here. */
  isObjection = false;

  constructor(...reason) {
    this.reason = reason;
  }
}

export function panic(code) {
  throw new Revert("Panic", code);
}

export const scalar = (type, value) => ({ type, value });
export const bool = (truth) => scalar(integer(8), truth ? 1n : 0n);
export const isScalar = (cell) => cell.type.kind === "scalar";

export function zero(type, path?) {
  return { type, path, value: type.length ?? 0n, parts: new Map() };
}

export function partOf(cell, step) {
  const { kind, members, element } = cell.type;
  if (kind === "array" && step >= cell.value) panic(PANIC.outOfBounds);
  if (!cell.parts.has(step)) cell.parts.set(step, zero(members?.get(step) ?? element, cell.path?.concat(step)));
  return cell.parts.get(step);
}

export function wrap({ bits, signed }, value) {
  if (bits === undefined) return value;
  return signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
}

/** Remembers each change, so that a revert can undo it. */
export class Journal {
  undo = [];

  set(object, property, value) {
    this.undo.push([object, property, object[property]]);
    object[property] = value;
  }

  rollBack(length) {
    for (const [object, property, value] of this.undo.splice(length).reverse()) object[property] = value;
  }

  /** Solidity's assignment, which leaves mappings alone. */
  copy(target, source) {
    if (target.type.kind === "mapping") return;
    this.set(target, "value", source.value);
    if (isScalar(target)) return;
    for (const step of new Set([...target.parts.keys(), ...source.parts.keys()])) {
      const type = target.type.members?.get(step) ?? target.type.element;
      if (!target.parts.has(step)) target.parts.set(step, zero(type, target.path?.concat(step)));
      this.copy(target.parts.get(step), source.parts.get(step) ?? zero(type));
    }
  }
}

export function copyOf(cell, type = cell.type) {
  const copy = zero(type);
  new Journal().copy(copy, cell);
  return copy;
}

const nonZero = (divisor) => divisor || panic(PANIC.division);
const COMPARISONS = {
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};
const ARITHMETIC = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / nonZero(b),
  "%": (a, b) => a % nonZero(b),
  "**": (a, b) => a ** b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  ">>": (a, b) => a >> b,
};

/** A literal operand is taken to fit the type of the other. */
export function operate(operator, left, right, unchecked) {
  if (operator in COMPARISONS) return bool(COMPARISONS[operator](left.value, right.value));
  const type = (right.type.bits ?? 0) > (left.type.bits ?? 0) ? right.type : left.type;
  const exact = ARITHMETIC[operator](left.value, right.value);
  if (!unchecked && wrap(type, exact) !== exact) panic(PANIC.overflow);
  return scalar(type, wrap(type, exact));
}
