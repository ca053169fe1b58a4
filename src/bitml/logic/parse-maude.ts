import { LIMITS } from "../limits.ts";
import { MAX_MONEY } from "../model/amount.ts";
import type { Names } from "../model/contract.ts";
import * as logic from "./formula.ts";
import type { Comparison, Formula } from "./formula.ts";
import { Scanner, type Infix, type Locate } from "./scanner.ts";

/** With the precedence of Maude's LTL module, where `=>` and `<=>` hold always rather than now. */
const OPERATORS: readonly Infix[] = [
  { sign: /\/\\/y, strength: 3, build: logic.and },
  { sign: /\\\//y, strength: 2, build: logic.or },
  { sign: /U(?![\w-])/y, strength: 1, build: logic.until },
  { sign: /R(?![\w-])/y, strength: 1, build: logic.release },
  { sign: /W(?![\w-])/y, strength: 1, build: logic.weakUntil },
  { sign: /\|->/y, strength: 1, build: (left, right) => logic.always(logic.implies(left, logic.eventually(right))) },
  { sign: /->/y, strength: 0, build: logic.implies },
  { sign: /<->/y, strength: 0, build: logic.iff },
  { sign: /=>/y, strength: 0, build: (left, right) => logic.always(logic.implies(left, right)) },
  { sign: /<=>/y, strength: 0, build: (left, right) => logic.always(logic.iff(left, right)) },
];

/** Reads the formula of a `check-query`. */
export function parseMaudeFormula(text: string, names: Names, locate: Locate): Formula {
  const scanner = new Scanner(text, names, locate);

  function atom(): Formula {
    if (scanner.accept(/contract-free/y)) return logic.atom({ kind: "liquidated" });
    const name = scanner.expect(/[^\s()]+/y, "a formula");
    if (name === "True" || name === "False") return name === "True" ? logic.TRUE : logic.not(logic.TRUE);
    if (scanner.accept(/has-deposit/y)) {
      const participant = scanner.indexOf("participant", name);
      const comparison = scanner.expect(/[<>]=?/y, ">=, >, <= or <") as Comparison;
      const amount = scanner.wholeNumber("an amount", MAX_MONEY);
      scanner.expect(/satoshi/y, "satoshi");
      return logic.atom({ kind: "total", participant, comparison, amount });
    }
    const hint = name === "O" ? "O counts the rewriting steps of Maude, and is not supported" : undefined;
    const word = scanner.expect(/revealed(?:-size)?/y, "revealed, revealed-size or has-deposit", hint);
    const secret = scanner.indexOf("secret", name);
    if (word === "revealed") return logic.atom({ kind: "revealed", secret });
    return logic.atom({ kind: "revealed-as", secret, value: scanner.wholeNumber("a size", LIMITS.constant) });
  }

  function operand(): Formula {
    scanner.count();
    if (scanner.accept(/~/y)) return logic.not(operand());
    if (scanner.accept(/\[\]/y)) return logic.always(operand());
    if (scanner.accept(/<>/y)) return logic.eventually(operand());
    if (!scanner.accept(/\(/y)) return atom();
    const inner = scanner.infix(OPERATORS, operand);
    scanner.expect(/\)/y, ")");
    return inner;
  }

  const formula = scanner.infix(OPERATORS, operand);
  scanner.end();
  return formula;
}
