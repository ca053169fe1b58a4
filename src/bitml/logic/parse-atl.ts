import { error, InputError } from "../../diagnostics/diagnostic.ts";
import { suggest } from "../../diagnostics/suggest.ts";
import { LIMITS } from "../limits.ts";
import { MAX_MONEY, parseBitcoin, type Satoshi } from "../model/amount.ts";
import { bit, type Bits } from "../model/bits.ts";
import type { Names } from "../model/contract.ts";
import * as logic from "./formula.ts";
import type { Comparison, Formula, Question } from "./formula.ts";
import { canLiquidate, keepsWithinReach, liquid } from "./named.ts";
import { Scanner, type Infix } from "./scanner.ts";

const TEMPORAL_STRENGTH = 4;
const OPERATORS: readonly Infix[] = [
  { sign: /U\b/y, strength: TEMPORAL_STRENGTH, build: logic.until },
  { sign: /R\b/y, strength: TEMPORAL_STRENGTH, build: logic.release },
  { sign: /W\b/y, strength: TEMPORAL_STRENGTH, build: logic.weakUntil },
  { sign: /&&?|∧|\/\\|and\b/y, strength: 3, build: logic.and },
  { sign: /\|\|?|∨|\\\/|or\b/y, strength: 2, build: logic.or },
  { sign: /->|→|⇒|⟹/y, strength: 1, build: logic.implies },
  { sign: /<->|↔|⇔/y, strength: 0, build: logic.iff },
];
const COMPARISONS: Readonly<Record<string, Comparison>> = { "==": "=", "≠": "!=", "≤": "<=", "≥": ">=" };
const NAME = /"[^"]*"|[^\s,;()<>⟨⟩⟪⟫《》〈〉"]+/uy;
const CLOSE_COALITION = />>|⟩⟩|〉〉|⟫|》/y;
const SECRET_ATOMS = ["committed", "valid", "invalid", "revealed"] as const;
const WORDS = [
  ...SECRET_ATOMS,
  ..."initialized liquidated expired done total true false liquid can-liquidate guarantees payout".split(" "),
];

class AtlParser {
  readonly #scanner: Scanner;

  constructor(scanner: Scanner) {
    this.#scanner = scanner;
  }

  question(): Question {
    let question: Question;
    if (this.#scanner.accept(/payout\s*\(/y)) {
      const participant = this.#name("participant");
      const helpers = this.#scanner.accept(/with\b/y) ? this.#coalition() : 0n;
      this.#scanner.expect(/\)/y, ")");
      question = { kind: "payout", participant, coalition: bit(participant) | helpers };
    } else question = { kind: "formula", formula: this.#formula() };
    this.#scanner.end();
    return question;
  }

  #formula(weakest = 0): Formula {
    return this.#scanner.infix(OPERATORS, () => this.#operand(), weakest);
  }

  #operand(): Formula {
    const scanner = this.#scanner;
    scanner.count();
    const start = scanner.position;
    const read = (): string => scanner.text.slice(start, scanner.position).trim();
    if (scanner.accept(/[!¬~]|not\b/y)) return logic.not(this.#operand());
    // Letters may touch, as in `EF` or `FG`.
    if (scanner.accept(/X(?=[AEXFG]*\b)|[○◯]/y)) return { kind: "next", operand: this.#operand() };
    if (scanner.accept(/F(?=[AEXFG]*\b)|[◇◊♢]/y)) return logic.eventually(this.#operand());
    if (scanner.accept(/G(?=[AEXFG]*\b)|[□◻]/y)) return logic.always(this.#operand());
    if (scanner.accept(/E(?=[AEXFG]*\b)|∃/y)) {
      const path = logic.not(this.#formula(TEMPORAL_STRENGTH));
      return logic.not({ kind: "can", coalition: 0n, path, text: `!${read()}` });
    }
    const opener = scanner.accept(/<<|⟨⟨|〈〈|⟪|《|A(?=[AEXFG]*\b)|∀/y);
    if (opener !== undefined) {
      let coalition = 0n;
      if (opener !== "A" && opener !== "∀" && !scanner.accept(CLOSE_COALITION)) {
        if (!scanner.accept(/∅/y)) coalition = this.#coalition();
        scanner.expect(CLOSE_COALITION, ">>");
      }
      const path = this.#formula(TEMPORAL_STRENGTH);
      return { kind: "can", coalition, path, text: read() };
    }
    if (!scanner.accept(/\(/y)) return this.#word(read);
    const inner = this.#formula();
    scanner.expect(/\)/y, ")");
    return inner;
  }

  #word(read: () => string): Formula {
    const scanner = this.#scanner;
    const word = scanner.expect(/[A-Za-z_]\w*(?:-[a-z]+)*|[⊤⊥]/y, "a formula");
    const inBrackets = <Value>(parse: () => Value): Value => {
      scanner.expect(/\(/y, `( after ${word}`);
      const value = parse();
      scanner.expect(/\)/y, ")");
      return value;
    };
    const secretAtom = SECRET_ATOMS.find((kind) => kind === word);
    if (secretAtom) return logic.atom({ kind: secretAtom, secret: inBrackets(() => this.#name("secret")) });
    switch (word) {
      case "true":
      case "⊤":
        return logic.TRUE;
      case "false":
      case "⊥":
        return logic.not(logic.TRUE);
      case "initialized":
      case "liquidated":
        return logic.atom({ kind: word });
      case "expired":
        return logic.atom({
          kind: word,
          height: inBrackets(() => scanner.wholeNumber("a block height", LIMITS.height)),
        });
      case "done":
        return logic.atom({ kind: word, participant: inBrackets(() => this.#name("participant")) });
      case "total": {
        const participant = inBrackets(() => this.#name("participant"));
        const sign = scanner.expect(/[<>!=]=|[<>=≠≤≥]/y, "a comparison, such as >= 1");
        const comparison = COMPARISONS[sign] ?? (sign as Comparison);
        return logic.atom({ kind: word, participant, comparison, amount: this.#amount() });
      }
      case "can-liquidate":
        return canLiquidate(
          scanner.names,
          inBrackets(() => this.#coalition()),
        );
      case "liquid": {
        const [coalition, assumption] = inBrackets(
          () => [this.#coalition(), scanner.accept(/assuming\b/y) ? this.#formula() : undefined] as const,
        );
        return liquid(scanner.names, coalition, assumption, read());
      }
      case "guarantees": {
        const [participant, , amount] = inBrackets(
          () => [this.#name("participant"), scanner.expect(/,/y, "a comma"), this.#amount()] as const,
        );
        return keepsWithinReach(scanner.names, participant, amount, read());
      }
      case "payout":
        throw scanner.fault("bad-formula", "payout is an amount, and must stand alone", "use guarantees(A, amount)");
      default:
        throw scanner.fault("bad-formula", `${word} is not an atom or an operator`, suggest(word, WORDS));
    }
  }

  #name(kind: "participant" | "secret"): number {
    return this.#scanner.indexOf(kind, this.#scanner.expect(NAME, `a ${kind}`).replaceAll('"', ""));
  }

  #coalition(): Bits {
    let coalition = 0n;
    do coalition |= bit(this.#name("participant"));
    while (this.#scanner.accept(/,/y));
    return coalition;
  }

  #amount(): Satoshi {
    const scanner = this.#scanner;
    const digits = scanner.expect(/\d+\.?\d*|\.\d+/y, "an amount");
    const unit = scanner.accept(/(?:btc|sats?|satoshis?)\b/iy)?.toLowerCase() ?? "btc";
    const amount = unit === "btc" ? parseBitcoin(digits) : Number(digits);
    if (amount !== undefined && Number.isInteger(amount) && amount <= MAX_MONEY) return amount;
    throw scanner.fault("bad-formula", "an amount is a whole number of satoshi, and at most 21000000 BTC");
  }
}

/** Reads an ATL* formula or a named query. `label` names the text in errors. */
export function parseQuestion(text: string, names: Names, label: string): Question {
  const source = { path: label, text };
  const question = new AtlParser(new Scanner(text, names, (start, end) => ({ source, start, end }))).question();
  if (question.kind === "formula" && !logic.isStateFormula(question.formula)) {
    const message = "X, F, G and U need a quantifier around them";
    const hint = "write <<A>> (...) for what A can enforce, <<>> (...) for all runs, or E (...) for some run";
    throw new InputError(error("bad-formula", message, { source, start: 0, end: text.length }, hint));
  }
  return question;
}
