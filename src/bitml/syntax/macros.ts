import { suggest } from "../../diagnostics/suggest.ts";
import { LIMITS } from "../limits.ts";
import { Interner } from "../model/tables.ts";
import { expected, headOf, itemsOf, operandsOf, refusal, tokenOf } from "./forms.ts";
import { listOf, refuseBeyond, tooDeep, type Datum, type List } from "./reader.ts";

interface Macro {
  readonly parameters: readonly string[];
  readonly body: Datum;
}

type Bindings = ReadonlyMap<string, Datum>;

const DEFINE_USAGE = "(define (Name parameter ...) body)";

/** Expands `ref`. Equal calls share one expansion, so a contract that doubles at each level stays small. */
export class Macros {
  readonly #macros = new Map<string, Macro>();
  readonly #expansions = new Map<string, Datum>();
  readonly #underWay = new Set<string>();
  readonly #identities = new Map<Datum, number>();
  readonly #interner = new Interner();
  #listsMade = 0;

  define(form: Datum): void {
    const [signature, body] = operandsOf(form, DEFINE_USAGE, 2) as [Datum, Datum];
    const [name, ...parameters] = itemsOf(signature, "(Name parameter ...)").map((item) =>
      tokenOf(item, "symbol", "a name"),
    );
    if (name === undefined) throw expected(DEFINE_USAGE, form);
    if (this.#macros.has(name)) throw refusal("duplicate-name", `${name} is defined twice`, signature);
    if (new Set(parameters).size < parameters.length) {
      throw refusal("duplicate-name", `${name} has two parameters of one name`, signature);
    }
    this.#macros.set(name, { parameters, body });
  }

  expand(datum: Datum): Datum {
    return this.#expand(datum, new Map(), 0);
  }

  /** A number that is equal for data that read the same. */
  identityOf(datum: Datum): number {
    if (datum.kind !== "list") {
      return this.#interner.numberOf(`${datum.kind} ${datum.kind === "number" ? Number(datum.text) : datum.text}`);
    }
    let identity = this.#identities.get(datum);
    if (identity === undefined) {
      let text = "list";
      for (const item of datum.items) text += ` ${this.identityOf(item)}`;
      this.#identities.set(datum, (identity = this.#interner.numberOf(text)));
    }
    return identity;
  }

  #expand(datum: Datum, bindings: Bindings, depth: number): Datum {
    if (datum.kind !== "list") return (datum.kind === "symbol" ? bindings.get(datum.text) : undefined) ?? datum;
    if (depth > LIMITS.nesting) throw tooDeep(datum);
    if (headOf(datum) === "ref") return this.#call(datum, bindings, depth + 2);
    if (bindings.size > 0) refuseBeyond(LIMITS.expansion, ++this.#listsMade, "lists made by macros", datum);
    let items: Datum[] | undefined;
    for (let at = 0; at < datum.items.length; at++) {
      const item = this.#expand(datum.items[at]!, bindings, depth + 1);
      if (item !== datum.items[at]) (items ??= [...datum.items])[at] = item;
    }
    const expanded = items === undefined ? datum : listOf(items, datum);
    if (expanded.depth > LIMITS.nesting) throw tooDeep(datum);
    return expanded;
  }

  #call(form: List, bindings: Bindings, depth: number): Datum {
    const usage = "(ref (Name argument ...))";
    // The name is expanded like the arguments, because a macro can be passed the name of another.
    const items: Datum[] = [];
    for (const item of itemsOf(operandsOf(form, usage, 1)[0]!, "(Name argument ...)")) {
      items.push(this.#expand(item, bindings, depth));
    }
    const [callee, ...given] = items;
    if (callee === undefined) throw expected(usage, form);
    const name = tokenOf(callee, "symbol", "the name of a macro");
    const macro = this.#macros.get(name);
    if (macro === undefined) {
      throw refusal("unknown-name", `${name} is not defined`, callee, suggest(name, this.#macros.keys()));
    }
    const { parameters, body } = macro;
    if (given.length !== parameters.length) {
      throw refusal("bad-form", `${name} takes ${parameters.length} arguments, and is given ${given.length}`, form);
    }
    const call = `${name} ${given.map((argument) => this.identityOf(argument)).join()}`;
    const known = this.#expansions.get(call);
    if (known !== undefined) return known;
    if (this.#underWay.has(call)) throw refusal("recursive-macro", `${name} refers to itself`, form);
    this.#underWay.add(call);
    try {
      const inner = new Map(parameters.map((parameter, index) => [parameter, given[index]!]));
      const expansion = this.#expand(body, inner, depth);
      this.#expansions.set(call, expansion);
      return expansion;
    } finally {
      this.#underWay.delete(call);
    }
  }
}
