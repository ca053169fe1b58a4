import { error, InputError } from "../../diagnostics/diagnostic.ts";
import type { Span } from "../../diagnostics/source.ts";
import { suggest } from "../../diagnostics/suggest.ts";
import { LIMITS } from "../limits.ts";
import type { Names } from "../model/contract.ts";
import type { Formula } from "./formula.ts";

/** Finds a stretch of the formula in what the user wrote. */
export type Locate = (start: number, end: number) => Span;

export interface Infix {
  readonly sign: RegExp;
  /** Higher binds tighter. Operators of one strength group to the right. */
  readonly strength: number;
  readonly build: (left: Formula, right: Formula) => Formula;
}

/** What the two formula languages share: tokens, names, located errors and infix operators. */
export class Scanner {
  readonly text: string;
  readonly names: Names;
  readonly #locate: Locate;
  #at = 0;
  #tokenStart = 0;
  #size = 0;

  constructor(text: string, names: Names, locate: Locate) {
    this.text = text;
    this.names = names;
    this.#locate = locate;
  }

  /** Where the next token starts. */
  get position(): number {
    while (/\s/.test(this.text[this.#at] ?? "")) this.#at++;
    return this.#at;
  }

  /** `pattern` must be sticky. */
  accept(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    const token = pattern.exec(this.text)?.[0];
    if (token !== undefined) [this.#tokenStart, this.#at] = [this.#at, pattern.lastIndex];
    return token;
  }

  expect(pattern: RegExp, what: string, hint?: string): string {
    const token = this.accept(pattern);
    if (token !== undefined) return token;
    const found = /^(?:\w+|.)/su.exec(this.text.slice(this.#at))?.[0];
    const where = this.#locate(this.#at, this.#at + (found?.length ?? 0));
    throw new InputError(error("bad-formula", `expected ${what}, found ${found ?? "the end"}`, where, hint));
  }

  /** An error at the token just read. */
  fault(code: string, message: string, hint?: string): InputError {
    return new InputError(error(code, message, this.#locate(this.#tokenStart, this.#at), hint));
  }

  /** The index of the name just read. */
  indexOf(kind: "participant" | "secret", name: string): number {
    const known = kind === "participant" ? this.names.participants : this.names.secrets.map((secret) => secret.name);
    const index = known.indexOf(name);
    if (index < 0) throw this.fault("unknown-name", `the contract has no ${kind} ${name}`, suggest(name, known));
    return index;
  }

  wholeNumber(what: string, most: number): number {
    const value = Number(this.expect(/\d+(?![.\d])/y, what));
    if (value > most) throw this.fault("too-large", `${what} can be at most ${most}`);
    return value;
  }

  /** Called for every operand, which also bounds the depth of recursion. */
  count(): void {
    if (++this.#size > LIMITS.formulaSize) {
      throw this.fault("too-large", `the formula has more than ${LIMITS.formulaSize} parts`);
    }
  }

  infix(operators: readonly Infix[], operand: () => Formula, weakest = 0): Formula {
    for (let left = operand(); ;) {
      const operator = operators.find(({ sign, strength }) => strength >= weakest && this.accept(sign) !== undefined);
      if (operator === undefined) return left;
      left = operator.build(left, this.infix(operators, operand, operator.strength));
    }
  }

  end(): void {
    this.expect(/$/y, "an operator or the end");
  }
}
