import { error, InputError } from "../../diagnostics/diagnostic.ts";
import type { Source, Span } from "../../diagnostics/source.ts";

const COMMENT = /(?:#|\/\/).*|\/\*[^]*?\*\//y;
const SPACE = /\s+/y;

/** Between directives: strings, braces, and whatever else white space or a comment ends. */
export const WORD = /"[^"\r\n]*"|'[^'\r\n]*'|[{}]|[^\s{}#/]+|[^]/y;
export const EXPRESSION_TOKEN = /\w+|[=!<>]=|<<|>>|&&|\|\||\+\+|"[^"\r\n]*"|'[^'\r\n]*'|[^]/uy;

export class Scanner {
  readonly source: Source;
  /** The token last read, which is empty at the end of the file. */
  token = "";
  start = 0;
  end = 0;

  constructor(source: Source) {
    this.source = source;
  }

  get span(): Span {
    return { source: this.source, start: this.start, end: this.end };
  }

  /** The token, quoted for a message. */
  get found(): string {
    if (this.token === "") return "the end of the file";
    return `"${this.token.length > 40 ? `${this.token.slice(0, 40)}...` : this.token}"`;
  }

  next(pattern: RegExp): string {
    const { text } = this.source;
    while (this.#skip(SPACE) || this.#skip(COMMENT));
    this.start = this.end;
    if (text.startsWith("/*", this.start)) this.fail("syntax", "this comment is never closed");
    this.#skip(pattern);
    return (this.token = text.slice(this.start, this.end));
  }

  /** Reads the current token again, if a longer pattern matches there. */
  widen(pattern: RegExp): boolean {
    pattern.lastIndex = this.start;
    if (!pattern.test(this.source.text)) return false;
    this.end = pattern.lastIndex;
    this.token = this.source.text.slice(this.start, this.end);
    return true;
  }

  fail(code: string, message: string, hint?: string, where: Span = this.span): never {
    throw new InputError(error(code, message, where, hint));
  }

  #skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.end;
    if (!pattern.test(this.source.text)) return false;
    this.end = pattern.lastIndex;
    return true;
  }
}
