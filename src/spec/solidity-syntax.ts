import { parse, ParserError } from "@solidity-parser/parser";
import { error, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { textOf } from "../diagnostics/source.ts";
import { blocksOf, codeOfAutomaton, type Code, type Monitor } from "./ast.ts";

function faultIn(code: Code, opening: string, closing: string): Diagnostic[] {
  const text = textOf(code);
  try {
    parse(`contract Spec { ${opening}\n${text}\n${closing} }`);
    return [];
  } catch (cause) {
    // The parser also throws plain errors, on trees that it cannot build. Those are left for solc to explain.
    if (!(cause instanceof ParserError)) return [];
    const { line, column, message } = cause.errors[0]!;
    const linesBefore = text.split("\n").slice(0, Math.max(0, line - 2));
    const offset = linesBefore.reduce((sum, { length }) => sum + length + 1, column);
    const start = Math.min(code.start + offset, code.end);
    const reason = message.replace(/ expecting \{.*/s, "");
    return [error("syntax", `this is not valid Solidity: ${reason}`, { ...code, start, end: start + 1 })];
  }
}

/** Every syntax error in a monitor's Solidity. solc stops at its first. */
export function checkSoliditySyntax(monitor: Monitor): Diagnostic[] {
  const automata = monitor.automata.map(codeOfAutomaton);
  return [
    ...(monitor.declarations ? faultIn(monitor.declarations, "", "") : []),
    ...blocksOf(monitor).flatMap((block) => faultIn(block, "function f()", "")),
    ...automata.flatMap(({ expressions, actions, types }) => [
      ...types.flatMap((type) => faultIn(type, "", "name;")),
      ...expressions.flatMap((expression) => faultIn(expression, "function f() { if (", ") {} }")),
      ...actions.flatMap((action) => faultIn(action, "function f() {", /[;}]$/.test(textOf(action)) ? "}" : "; }")),
    ]),
  ];
}
