import { LIMITS } from "../limits.ts";
import { has, type Bits } from "../model/bits.ts";
import { addSums, type Predicate, type Sum } from "../model/predicate.ts";
import { headOf, integerOf, isSymbol, operandsOf, refusal, unknownForm } from "./forms.ts";
import { printDatum, refuseBeyond, type Datum } from "./reader.ts";
import type { Scope } from "./scope.ts";

const OPERATORS = ["=", "!=", "<", "<=", ">", ">=", "between", "and", "or", "not"];

function atMost(left: Sum, right: Sum, gap = 0): Predicate {
  const { coefficients, constant } = addSums(left, right, -1);
  return { kind: "at-most-zero", coefficients, constant: constant + gap };
}

/** Reads `(pred p)`, which may mention only the secrets that its branch reveals. */
export function readPredicate(form: Datum, scope: Scope, revealed: Bits): Predicate {
  let size = 0;
  const count = (): void => refuseBeyond(LIMITS.predicateSize, ++size, "parts in the predicate", form);

  function sum(datum: Datum): Sum {
    count();
    if (datum.kind === "number") {
      return { coefficients: new Map(), constant: integerOf(datum, "a constant", -LIMITS.constant, LIMITS.constant) };
    }
    if (datum.kind === "symbol") {
      const secret = scope.lookUp("secret", datum);
      if (!has(revealed, secret)) {
        const message = `the predicate uses ${datum.text}, which this branch does not reveal`;
        throw refusal("unrevealed-secret", message, datum, "add it to the list of secrets");
      }
      return { coefficients: new Map([[secret, 1]]), constant: 0 };
    }
    const head = headOf(datum);
    if (head !== "+" && head !== "-") throw unknownForm("a number, a secret, a sum or a difference", datum, ["+", "-"]);
    const terms = operandsOf(datum, `(${head} e e)`, 2, Infinity).map(sum);
    return terms.reduce((total, term) => addSums(total, term, head === "+" ? 1 : -1));
  }

  function predicate(datum: Datum): Predicate {
    count();
    if (isSymbol(datum, "true")) return { kind: "and", operands: [] };
    const head = headOf(datum);
    if (head === undefined || !OPERATORS.includes(head)) throw unknownForm("a predicate", datum, OPERATORS);
    if (head === "not") return { kind: "not", operand: predicate(operandsOf(datum, "(not p)", 1)[0]!) };
    if (head === "and" || head === "or") {
      return { kind: head, operands: operandsOf(datum, `(${head} p p)`, 1, Infinity).map(predicate) };
    }
    if (head === "between") {
      const [value, low, high] = operandsOf(datum, "(between e low high)", 3).map(sum) as [Sum, Sum, Sum];
      return { kind: "and", operands: [atMost(low, value), atMost(value, high)] };
    }
    const [left, right] = operandsOf(datum, `(${head} e e)`, 2).map(sum) as [Sum, Sum];
    if (head === "<" || head === "<=") return atMost(left, right, head === "<" ? 1 : 0);
    if (head === ">" || head === ">=") return atMost(right, left, head === ">" ? 1 : 0);
    const equal: Predicate = { kind: "zero", ...addSums(left, right, -1) };
    return head === "=" ? equal : { kind: "not", operand: equal };
  }

  if (headOf(form) !== "pred") throw unknownForm("(pred p)", form, ["pred"]);
  return predicate(operandsOf(form, "(pred p)", 1)[0]!);
}

export function printPredicate(form: Datum): string {
  return printDatum(operandsOf(form, "(pred p)", 1)[0]!, 120);
}
