import { error, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { Span } from "../../diagnostics/source.ts";
import { MappedText } from "../../solidity/mapped-text.ts";
import { isFreeName, tokenize } from "../../solidity/tokens.ts";
import type { Code } from "../../spec/ast.ts";
import type { BoundSpec } from "../model.ts";
import { ENABLE } from "./built-ins.ts";
import type { Context } from "./fragments.ts";
import type { RootScope } from "./root-scope.ts";

/** `old(e)` goes to solc as this comment and `(e)`, which has the type of `e` and can be found again. */
export const OLD_MARK = "/*old*/";

interface Replacement {
  readonly text: string;
  readonly tokens: number;
}

/** Turns a spec's Solidity into Solidity that compiles inside the contract. */
export class Translator {
  readonly #scope: RootScope;
  readonly #spec: BoundSpec;
  readonly #diagnostics: Diagnostic[];

  constructor(scope: RootScope, spec: BoundSpec, diagnostics: Diagnostic[]) {
    this.#scope = scope;
    this.#spec = spec;
    this.#diagnostics = diagnostics;
  }

  translate(code: Code, context: Context, keepComments = false): MappedText {
    const tokens = tokenize(code.source.text, code.start, code.end);
    const words = tokens.map(({ text }) => text);
    const translated = new MappedText();
    for (let index = 0, position = code.start; index < tokens.length;) {
      const { start, end } = tokens[index]!;
      const gap = { ...code, start: position, end: start };
      if (keepComments || !code.source.text.slice(position, start).includes("/")) translated.copy(gap);
      else translated.write(" ", gap);

      const span = { ...code, start, end };
      const replacement = isFreeName(tokens, index) ? this.#replace(words, index, context, span) : undefined;
      index += replacement?.tokens ?? 1;
      position = tokens[index - 1]!.end;
      if (replacement === undefined) translated.copy(span);
      else translated.write(replacement.text, { ...span, end: position });
    }
    return translated;
  }

  #replace(words: readonly string[], index: number, context: Context, span: Span): Replacement | undefined {
    const scope = this.#scope;
    const word = words[index]!;
    const isFollowedBy = (...expected: string[]): boolean =>
      expected.every((next, ahead) => words[index + ahead + 1] === next);
    const renamed = context.renames.get(word);
    if (renamed !== undefined) return { text: renamed.replace(/^old\(/, `${OLD_MARK}(`), tokens: 1 };
    if (context.parameters.some(({ name }) => name === word)) return undefined;

    if (word === "old" && isFollowedBy("(") && (context.hasEntry || scope.lookup(word).length === 0)) {
      if (context.hasEntry) return { text: `${OLD_MARK}(`, tokens: 2 };
      const hint = "use it in an after event or a write event";
      this.#diagnostics.push(error("no-entry", "old(...) has no earlier moment to refer to here", span, hint));
      return { text: "(", tokens: 2 };
    }
    if (word === ENABLE && this.#spec.gate === undefined && isFollowedBy("(", ")", ";")) {
      // Nothing can disable the contract, so it is simply never disabled.
      return { text: "{};".includes(words[index - 1] ?? "{") ? "" : "{}", tokens: 4 };
    }
    // ContractLarva specs were written for Solidity 0.4 and 0.5.
    if (word === "now" && scope.lookup(word).length === 0) return { text: "block.timestamp", tokens: 1 };
    if (word === "this" && isFollowedBy(".", "balance") && scope.lookup("balance").length === 0) {
      return { text: "address(this)", tokens: 1 };
    }

    const isQualified = isFollowedBy(".") && scope.contract.linearization.some(({ name }) => name === word);
    const name = isQualified ? (words[index + 2] ?? "") : word;
    const members = scope.lookup(name, isQualified ? word : undefined);
    if (!members.some(({ visibility }) => visibility === "private")) return undefined;
    const owners = new Set(members.map((member) => scope.contract.ownerOf(member)!.name));
    if (owners.size > 1 && members.every(({ visibility }) => visibility === "private")) {
      const hint = `say which, as in ${[...owners][0]}.${name}`;
      this.#diagnostics.push(error("ambiguous-name", `several bases have a private ${name}`, span, hint));
    }
    return { text: scope.expose(members[0]!), tokens: isQualified ? 3 : 1 };
  }
}
