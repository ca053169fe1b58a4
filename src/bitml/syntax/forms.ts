import { error, InputError } from "../../diagnostics/diagnostic.ts";
import type { Span } from "../../diagnostics/source.ts";
import { suggest } from "../../diagnostics/suggest.ts";
import { parseBitcoin, type Satoshi } from "../model/amount.ts";
import { printDatum, type Datum } from "./reader.ts";

const QUOTED_LENGTH = 40;

export function refusal(code: string, message: string, where: Span, hint?: string): InputError {
  return new InputError(error(code, message, where, hint));
}

export function expected(what: string, found: Datum, hint?: string): InputError {
  return refusal("bad-form", `expected ${what}, found ${printDatum(found, QUOTED_LENGTH).slice(0, 80)}`, found, hint);
}

/** The symbol that a list starts with. */
export function headOf(datum: Datum | undefined): string | undefined {
  const head = datum?.kind === "list" ? datum.items[0] : undefined;
  return head?.kind === "symbol" ? head.text : undefined;
}

export function isSymbol(datum: Datum | undefined, text: string): boolean {
  return datum?.kind === "symbol" && datum.text === text;
}

export function unknownForm(what: string, found: Datum, known: readonly string[]): InputError {
  const head = headOf(found);
  if (head === "rngt" || head === "define-rec") {
    return refusal("unsupported", `${head} is not supported: renegotiation lets a contract run for ever`, found);
  }
  return expected(what, found, suggest(head ?? "", known));
}

export function itemsOf(datum: Datum, what: string): readonly Datum[] {
  if (datum.kind !== "list") throw expected(what, datum);
  return datum.items;
}

/** What follows the head of a form, which must be between `least` and `most` data. */
export function operandsOf(form: Datum, usage: string, least: number, most = least): Datum[] {
  const operands = itemsOf(form, usage).slice(1);
  if (operands.length < least || operands.length > most) throw expected(usage, form);
  return operands;
}

export function tokenOf(datum: Datum, kind: "symbol" | "string", what: string): string {
  if (datum.kind !== kind) throw expected(what, datum);
  return datum.text;
}

export function amountOf(datum: Datum): Satoshi {
  const amount = datum.kind === "number" ? parseBitcoin(datum.text) : undefined;
  if (amount === undefined) throw expected("an amount from 0 to 21000000 bitcoin, with at most 8 decimals", datum);
  return amount;
}

export function integerOf(datum: Datum, what: string, least: number, most: number): number {
  const value = datum.kind === "number" ? Number(datum.text) : NaN;
  if (!Number.isInteger(value) || value < least || value > most) {
    throw expected(`${what}, a whole number from ${least} to ${most}`, datum);
  }
  return value;
}
