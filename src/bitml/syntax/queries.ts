import { LIMITS } from "../limits.ts";
import { always, atom, eventually, type Formula } from "../logic/formula.ts";
import { parseMaudeFormula } from "../logic/parse-maude.ts";
import { has } from "../model/bits.ts";
import type { Branch } from "../model/contract.ts";
import type { Action, FileQuery, Strategy } from "../toolchain/query.ts";
import type { Compiler } from "./compile.ts";
import * as forms from "./forms.ts";
import type { Macros } from "./macros.ts";
import { printDatum, type Datum } from "./reader.ts";
import type { Scope } from "./scope.ts";

const ALL_VALUES = "auto-generate-secrets";
const ACTIONS = ["do-reveal", "not-reveal", "do-auth", "do-destroy", "not-destroy"];
const STRATEGY_USAGE = '(strategy "A" action) or (strategy "A" action if ("B" action))';
const QUERY_TEXT_LENGTH = 10_000;

/** Reads the forms that follow the body of a contract. */
export function readQueries(written: readonly Datum[], scope: Scope, macros: Macros, compiler: Compiler): FileQuery[] {
  function signedBy(signer: number, pattern: Datum | undefined, where: Datum): Set<Branch> {
    const wanted = pattern && compiler.termOf(pattern);
    const branches = new Set<Branch>();
    for (const [branch, { signers, after, action }] of compiler.signed) {
      if (!has(signers, signer)) continue;
      if (!wanted || (wanted.after === after && macros.identityOf(wanted.action) === macros.identityOf(action))) {
        branches.add(branch);
      }
    }
    if (branches.size === 0) {
      const message = `no ${wanted ? "such " : ""}branch needs the authorisation of ${scope.participants[signer]}`;
      scope.findings.warn("idle-strategy", message, where);
    }
    return branches;
  }

  function action(who: Datum, form: Datum): Action {
    const actor = scope.lookUp("participant", who);
    const kind = forms.headOf(form);
    const owned = (sort: "secret" | "volatile deposit"): number => {
      const index = scope.lookUp(sort, forms.operandsOf(form, `(${kind} name)`, 1)[0]!);
      const { name, owner } = (sort === "secret" ? scope.secrets : scope.volatile)[index]!;
      if (owner === actor) return index;
      throw forms.refusal("wrong-owner", `${name} belongs to ${scope.participants[owner]}`, form);
    };
    if (kind === "do-reveal" || kind === "not-reveal") return { kind, secret: owned("secret") };
    if (kind === "do-destroy" || kind === "not-destroy") return { kind, deposit: owned("volatile deposit") };
    if (kind !== "do-auth") throw forms.unknownForm("an action", form, ACTIONS);
    const [pattern] = forms.operandsOf(form, "(do-auth) or (do-auth branch)", 0, 1);
    return { kind, signer: actor, branches: signedBy(actor, pattern, form) };
  }

  function strategy(form: Datum): Strategy {
    const [who, what, keyword, trigger] = forms.operandsOf(form, STRATEGY_USAGE, 2, 4);
    if (keyword === undefined) return { action: action(who!, what!), condition: undefined };
    if (!forms.isSymbol(keyword, "if") || trigger?.kind !== "list" || trigger.items.length !== 2) {
      throw forms.expected(STRATEGY_USAGE, form);
    }
    const both = { action: action(who!, what!), condition: action(trigger.items[0]!, trigger.items[1]!) };
    if (Object.values(both).every(({ kind }) => kind === "do-reveal" || kind === "do-auth")) return both;
    throw forms.refusal("unsupported", "only do-reveal and do-auth can stand on either side of if", form);
  }

  function valuation(list: Datum): number[] {
    const values = new Map<number, number>();
    for (const pair of forms.itemsOf(list, "((secret value) ...)")) {
      const [value] = forms.operandsOf(pair, "(secret value)", 1);
      const secret = scope.lookUp("secret", forms.itemsOf(pair, "(secret value)")[0]!);
      values.set(secret, forms.integerOf(value!, "a value", 0, LIMITS.constant));
    }
    const missing = scope.secrets.find((_, secret) => !values.has(secret));
    if (missing !== undefined) throw forms.refusal("bad-form", `this list gives ${missing.name} no value`, list);
    return scope.secrets.map((_, secret) => values.get(secret)!);
  }

  function claim(form: Datum): { path: Formula; options: Datum[] } {
    const head = forms.headOf(form);
    if (head === "check-liquid") {
      const options = forms.operandsOf(form, "(check-liquid option ...)", 0, Infinity);
      return { path: eventually(atom({ kind: "liquidated" })), options };
    }
    if (head === "check-query") {
      const [formula, ...options] = forms.operandsOf(form, '(check-query "formula" option ...)', 1, Infinity);
      const text = forms.tokenOf(formula!, "string", "a formula in quotes");
      return { path: parseMaudeFormula(text, scope, () => formula!), options };
    }
    if (head !== "check")
      throw forms.unknownForm("a query", form, ["check-liquid", "check", "check-query", ALL_VALUES]);
    const usage = '(check "A" has-at-least amount option ...)';
    const [who, relation, least, ...options] = forms.operandsOf(form, usage, 3, Infinity);
    if (!forms.isSymbol(relation, "has-at-least") && !forms.isSymbol(relation, "has-more-than")) {
      throw forms.expected("has-at-least", relation!);
    }
    const participant = scope.lookUp("participant", who!);
    const enough = atom({ kind: "total", participant, comparison: ">=", amount: forms.amountOf(least!) });
    return { path: always(eventually(enough)), options };
  }

  const allValues = written.some((form) => forms.headOf(form) === ALL_VALUES);

  function query(form: Datum): FileQuery {
    const { path, options } = claim(macros.expand(form));
    const strategies: Strategy[] = [];
    const listed: number[][] = [];
    for (const option of options) {
      const head = forms.headOf(option);
      if (head === "strategy") strategies.push(strategy(option));
      else if (head !== "secrets") throw forms.unknownForm("an option", option, ["strategy", "secrets"]);
      else {
        for (const list of forms.operandsOf(option, "(secrets ((a 0) ...) ...)", 1, Infinity)) {
          listed.push(valuation(list));
        }
        const message = `(${ALL_VALUES}) overrides this list, so all values are tried`;
        if (allValues) scope.findings.warn("ignored-secrets", message, option);
      }
    }
    const valuations = allValues ? "all" : listed.length > 0 ? listed : "ones";
    return { text: printDatum(form, QUERY_TEXT_LENGTH), span: form, path, strategies, valuations };
  }

  return written
    .filter((form) => forms.headOf(form) !== ALL_VALUES)
    .flatMap((form) => scope.findings.attempt(() => query(form)) ?? []);
}
