import { error, InputError } from "../../diagnostics/diagnostic.ts";
import type { Source, Span } from "../../diagnostics/source.ts";
import { LIMITS } from "../limits.ts";

export interface List extends Span {
  readonly kind: "list";
  readonly items: readonly Datum[];
  /** 1 for a list of atoms. */
  readonly depth: number;
}

export interface Token extends Span {
  readonly kind: "symbol" | "number" | "string";
  readonly text: string;
}

/** An S-expression, which is also the span it was read from. */
export type Datum = List | Token;

const CLOSER: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };
const BLANK = /\s+/y;
const LINE_COMMENT = /;[^\r\n]*/y;
const WORD = /[^\s()[\]{}";]+/y;
const QUOTE_OR_ESCAPE = /"|\\[^]/g;
const COMMENT_MARK = /#\||\|#/g;
const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)$/;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r" };

export function listOf(items: readonly Datum[], { source, start, end }: Span): List {
  let depth = 1;
  for (const item of items) if (item.kind === "list") depth = Math.max(depth, item.depth + 1);
  return { kind: "list", items, depth, source, start, end };
}

export function tooDeep(where: Span): InputError {
  return new InputError(error("too-deep", `forms nest more than ${LIMITS.nesting} deep`, where));
}

export function refuseBeyond(limit: number, count: number, things: string, where: Span): void {
  if (count > limit) throw new InputError(error("too-large", `there are more than ${limit} ${things}`, where));
}

interface Frame {
  readonly start: number;
  readonly items: Datum[];
  /** How many of the next data `#;` has commented out. */
  skips: number;
}

/** Reads Racket's S-expressions, with its three kinds of comment. */
export function readData(source: Source): Datum[] {
  const { text } = source;
  const span = (start: number, end = start + 1): Span => ({ source, start, end });
  const fault = (message: string, start: number, hint?: string): InputError =>
    new InputError(error("syntax", message, span(start), hint));
  const endOf = (pattern: RegExp, from: number): number => {
    pattern.lastIndex = from;
    return pattern.test(text) ? pattern.lastIndex : from;
  };

  function endOfComment(start: number): number {
    COMMENT_MARK.lastIndex = start + 2;
    for (let depth = 1; depth > 0;) {
      const mark = COMMENT_MARK.exec(text);
      if (mark === null) throw fault("this comment is never closed", start, "end it with |#");
      depth += mark[0] === "#|" ? 1 : -1;
    }
    return COMMENT_MARK.lastIndex;
  }

  function endOfString(start: number): number {
    QUOTE_OR_ESCAPE.lastIndex = start + 1;
    for (let mark; (mark = QUOTE_OR_ESCAPE.exec(text)) !== null;) if (mark[0] === '"') return mark.index + 1;
    throw fault("this string is never closed", start);
  }

  const outer: Frame[] = [];
  let frame: Frame = { start: 0, items: [], skips: 0 };
  let count = 0;
  const add = (datum: Datum): void => {
    refuseBeyond(LIMITS.data, ++count, "lists and words", datum);
    if (frame.skips > 0) frame.skips--;
    else frame.items.push(datum);
  };

  for (let at = endOf(BLANK, 0); at < text.length; at = endOf(BLANK, at)) {
    const start = at++;
    const first = text[start]!;
    if (first === ";") {
      at = endOf(LINE_COMMENT, start);
    } else if (first in CLOSER) {
      if (outer.push(frame) > LIMITS.nesting) throw tooDeep(span(start));
      frame = { start, items: [], skips: 0 };
    } else if (")]}".includes(first)) {
      const closed = frame;
      if (outer.length === 0) throw fault(`this ${first} closes nothing`, start);
      if (first !== CLOSER[text[closed.start]!]) throw fault(`expected ${CLOSER[text[closed.start]!]}`, start);
      if (closed.skips > 0) throw fault("#; has nothing to comment out", start);
      frame = outer.pop()!;
      add(listOf(closed.items, span(closed.start, at)));
    } else if (first === '"') {
      at = endOfString(start);
      const content = text.slice(start + 1, at - 1).replace(/\\([^])/g, (_, sign: string) => ESCAPES[sign] ?? sign);
      add({ kind: "string", text: content, source, start, end: at });
    } else if (first === "#" && text[at] === ";") {
      frame.skips++;
      at++;
    } else if (first === "#" && text[at] === "|") {
      at = endOfComment(start);
    } else {
      at = endOf(WORD, start);
      const word = text.slice(start, at);
      add({ kind: NUMBER.test(word) ? "number" : "symbol", text: word, source, start, end: at });
    }
  }
  if (outer.length > 0) throw fault(`this ${text[frame.start]} is never closed`, frame.start);
  return frame.items;
}

/** The datum on one line, without comments, cut off near `room` characters. */
export function printDatum(datum: Datum, room = 1000): string {
  if (datum.kind !== "list") return datum.kind === "string" ? JSON.stringify(datum.text) : datum.text;
  const parts: string[] = [];
  let left = room - 2;
  for (const item of datum.items) {
    const part = left > 0 ? printDatum(item, left) : "...";
    parts.push(part);
    if (left <= 0) break;
    left -= part.length + 1;
  }
  return `(${parts.join(" ")})`;
}
