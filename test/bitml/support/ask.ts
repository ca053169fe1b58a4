import { readFileSync } from "node:fs";
import { checkBitml, InputError } from "../../../src/bitml/index.ts";
import { root } from "../../support/run-weft.ts";

export const BTC = 1e8;

export const example = (path) => readFileSync(`${root}contracts/${path}.rkt`, "utf8");

/** A file in which A and B stake 1 BTC each. C is a bystander. */
export const contractOf = (pre, body) => `#lang bitml
(participant "A" "key") (participant "B" "key") (participant "C" "key")
(contract (pre (deposit "A" 1 "tx") (deposit "B" 1 "tx") ${pre})
${body})`;

export const resultsOf = (text, options = {}) => checkBitml({ path: "test.rkt", text }, options).results;
export const ask = (text, formula, options = {}) => resultsOf(text, { ...options, formulas: [formula] })[0];
export const verdictOf = (text, formula, options = {}) => ask(text, formula, options).verdict;
export const verdictsOf = (text, options = {}) => resultsOf(text, options).map(({ verdict }) => verdict);

export function errorsOf(text, options = {}) {
  try {
    resultsOf(text, options);
  } catch (cause) {
    if (cause instanceof InputError) return cause.diagnostics.filter(({ severity }) => severity === "error");
    throw cause;
  }
  return [];
}
