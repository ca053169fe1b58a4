export interface Token {
  readonly kind: "word" | "number" | "string" | "symbol" | "comment" | "unterminated";
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const KINDS = ["comment", "string", "unterminated", "word", "number", "symbol"] as const;
const TOKEN = new RegExp(
  [
    /\/\/[^\r\n]*|\/\*[^]*?\*\//,
    /"[^"\\\r\n]*(?:\\[^][^"\\\r\n]*)*"|'[^'\\\r\n]*(?:\\[^][^'\\\r\n]*)*'/,
    /\/\*[^]*|["'][^\r\n]*/,
    /[A-Za-z_$][\w$]*/,
    /\d\w*/,
    /\S/,
  ]
    .map(({ source }) => `(${source})`)
    .join("|"),
  "gu",
);

/** Splits Solidity, or a spec, into tokens. Every symbol is one character. */
export function* tokensWithComments(text: string, start = 0, end = text.length): Generator<Token> {
  for (const match of text.slice(start, end).matchAll(TOKEN)) {
    const kind = KINDS.find((_, group) => match[group + 1] !== undefined)!;
    yield { kind, text: match[0], start: start + match.index, end: start + match.index + match[0].length };
  }
}

export function tokenize(text: string, start = 0, end = text.length): Token[] {
  return [...tokensWithComments(text, start, end)].filter(({ kind }) => kind !== "comment");
}

/** Whether the token is looked up in scope, as opposed to naming a member or a named argument. */
export function isFreeName(tokens: readonly Token[], index: number): boolean {
  const previous = tokens[index - 1]?.text;
  const namesArgument = tokens[index + 1]?.text === ":" && (previous === "{" || previous === ",");
  return tokens[index]!.kind === "word" && previous !== "." && !namesArgument;
}

export function freeNames(text: string): string[] {
  const tokens = tokenize(text);
  return tokens.filter((_, index) => isFreeName(tokens, index)).map((token) => token.text);
}

/** The code on one line with single spaces, so that two spellings of it compare equal. */
export function normalised(text: string): string {
  return tokenize(text)
    .map((token) => token.text)
    .join(" ");
}
