import { error, InputError } from "../diagnostics/diagnostic.ts";
import type { Source, Span } from "../diagnostics/source.ts";
import { suggest } from "../diagnostics/suggest.ts";
import { tokenize, type Token } from "../solidity/tokens.ts";
import type { Code, Name } from "./ast.ts";
import { LIMITS } from "./limits.ts";

const CLOSER_OF = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);
const CLOSERS = new Set(CLOSER_OF.values());

/** A position in a spec's tokens. Its methods throw a located `InputError` on bad syntax. */
export class Cursor {
  readonly source: Source;
  readonly #tokens: Token[];
  position = 0;

  constructor(source: Source) {
    this.source = source;
    this.#tokens = tokenize(source.text);
    const stray = this.#tokens.findIndex(
      ({ kind, text }) => kind === "unterminated" || (kind === "symbol" && /[^!-~]/.test(text)),
    );
    if (stray < 0) return;
    this.position = stray;
    const { kind, text } = this.#tokens[stray]!;
    if (kind === "unterminated") this.fail(`this ${text.startsWith("/") ? "comment" : "string"} is never closed`);
    const codePoint = text.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0");
    this.fail(`the character U+${codePoint} can stand only in a comment or a string`, "retype it in ASCII");
  }

  peek(ahead = 0): Token | undefined {
    return this.#tokens[this.position + ahead];
  }

  get atEnd(): boolean {
    return this.peek() === undefined;
  }

  /** Whether the next tokens spell `text`, as the three symbols of `]->` do. */
  at(text: string): boolean {
    let spelt = "";
    for (let ahead = 0; spelt.length < text.length && text.startsWith(spelt); ahead++) {
      const token = this.peek(ahead);
      if (token === undefined) return false;
      spelt += token.text;
    }
    return spelt === text;
  }

  accept(text: string): boolean {
    if (!this.at(text)) return false;
    for (let length = 0; length < text.length;) length += this.#tokens[this.position++]!.text.length;
    return true;
  }

  expect(text: string, hint?: string): void {
    if (!this.accept(text)) this.expected(`"${text}"`, hint);
  }

  oneOf<const Word extends string>(words: readonly Word[]): Word {
    const found = words.find((word) => this.accept(word));
    if (found !== undefined) return found;
    const next = this.peek();
    return this.expected(words.join(", ").replace(/, ([^,]+)$/, " or $1"), next && suggest(next.text, words));
  }

  name(what: string): Name {
    return this.token("word", what);
  }

  token(kind: Token["kind"], what: string): Name {
    const token = this.peek();
    if (token?.kind !== kind) return this.expected(what);
    this.position++;
    return { source: this.source, start: token.start, end: token.end, text: token.text };
  }

  /** From the token at `position` to the last one read. */
  spanFrom(position: number): Span {
    return { source: this.source, start: this.#tokens[position]!.start, end: this.#tokens[this.position - 1]!.end };
  }

  /** Reads Solidity with balanced brackets, up to one of `stops` or a bracket that it did not open. */
  code(...stops: string[]): Code | undefined {
    const first = this.position;
    const awaited: string[] = [];
    for (let token = this.peek(); token !== undefined; this.position++, token = this.peek()) {
      if (awaited.length === 0 && (CLOSERS.has(token.text) || stops.some((stop) => this.at(stop)))) break;
      const closer = CLOSER_OF.get(token.text);
      if (closer !== undefined && awaited.push(closer) > LIMITS.nesting) {
        this.fail(`brackets are nested more than ${LIMITS.nesting} deep`);
      }
      if (CLOSERS.has(token.text) && awaited.at(-1) !== token.text) this.expected(`"${awaited.at(-1)}"`);
      if (CLOSERS.has(token.text)) awaited.pop();
    }
    if (awaited.length > 0) this.expected(`"${awaited.at(-1)}"`);
    return this.position === first ? undefined : this.spanFrom(first);
  }

  expression(...stops: string[]): Code | undefined {
    const first = this.position;
    const code = this.code(";", ...stops);
    if (this.position - first > LIMITS.expressionTokens) {
      this.position = first;
      this.fail(`this expression has more than ${LIMITS.expressionTokens} tokens`, "move parts into functions");
    }
    return code;
  }

  /** A braced block of Solidity, braces included. */
  block(): Code {
    const first = this.position;
    this.expect("{");
    this.code();
    this.expect("}");
    return this.spanFrom(first);
  }

  /** `(a, b, ...)`. */
  list<Item>(item: () => Item): Item[] {
    this.expect("(");
    const items: Item[] = [];
    if (!this.at(")")) {
      do items.push(item());
      while (this.accept(","));
    }
    this.expect(")");
    return items;
  }

  expected(what: string, hint?: string): never {
    const found = this.peek();
    return this.fail(`expected ${what}, found ${found ? `"${found.text.slice(0, 40)}"` : "the end of the file"}`, hint);
  }

  fail(message: string, hint?: string): never {
    const { start, end } = this.peek() ?? this.#tokens.at(-1) ?? { start: 0, end: 0 };
    throw new InputError(error("syntax", message, { source: this.source, start, end }, hint));
  }
}
