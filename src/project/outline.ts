import type { Source, Span } from "../diagnostics/source.ts";
import { tokenize, type Token } from "../solidity/tokens.ts";
import type { Name } from "../spec/ast.ts";

export interface Declaration {
  readonly name: Name;
  readonly bases: string[];
}

export interface Creation {
  /** The name after `new`, or in `type(...).creationCode`. */
  readonly created: Name;
  /** The contract or library that it stands in, unless that is a free function. */
  readonly creator?: string;
}

/** What a Solidity file shows without a compiler. A broken file has one too: solc reports the fault later. */
export interface Outline {
  readonly imports: Name[];
  /** Names given by `import {X as Y}`, each with the name it stands for. */
  readonly aliases: Map<string, string>;
  readonly pragmas: (Span & { readonly range: string })[];
  /** Contracts, interfaces and libraries. */
  readonly declarations: Declaration[];
  readonly creations: Creation[];
}

const DECLARING = new Set(["contract", "interface", "library"]);

function indexOf(tokens: readonly Token[], text: string, from: number): number {
  let index = from;
  while (index < tokens.length - 1 && tokens[index]!.text !== text) index++;
  return index;
}

/** The last word of a path such as `Library.Name`. */
function lastOfPath(tokens: readonly Token[], first: number): Token | undefined {
  let index = first;
  while (tokens[index + 1]?.text === ".") index += 2;
  return tokens[index];
}

function basesIn(header: readonly Token[]): string[] {
  let depth = 0;
  return header.flatMap(({ text }, index) => {
    depth += Number(text === "(") - Number(text === ")");
    return (depth === 0 && (text === "is" || text === ",") && lastOfPath(header, index + 1)?.text) || [];
  });
}

function scan(source: Source): Outline {
  const outline: Outline = { imports: [], aliases: new Map(), pragmas: [], declarations: [], creations: [] };
  const nameOf = ({ text, start, end }: Token): Name => ({ source, text, start, end });
  const tokens = tokenize(source.text);
  let depth = 0;
  let creator: string | undefined;
  for (let index = 0; index < tokens.length - 1; index++) {
    const { text, start } = tokens[index]!;
    const next = tokens[index + 1]!;
    depth += Number(text === "{") - Number(text === "}");
    if (text === "new") outline.creations.push({ created: nameOf(lastOfPath(tokens, index + 1) ?? next), creator });
    if (text === "creationCode" && tokens[index - 2]?.text === ")")
      outline.creations.push({ created: nameOf(tokens[index - 3]!), creator });
    if (depth > 0) continue;
    if (text === "}") {
      creator = undefined;
    } else if (DECLARING.has(text)) {
      const body = indexOf(tokens, "{", index);
      outline.declarations.push({ name: nameOf(next), bases: basesIn(tokens.slice(index, body)) });
      creator = next.text;
      index = Math.max(index, body - 1);
    } else if (text === "import") {
      const end = indexOf(tokens, ";", index);
      for (; index < end; index++) {
        const token = tokens[index]!;
        if (token.kind === "string") outline.imports.push({ ...nameOf(token), text: token.text.slice(1, -1) });
        if (token.text === "as") outline.aliases.set(tokens[index + 1]!.text, tokens[index - 1]!.text);
      }
    } else if (text === "pragma" && next.text === "solidity") {
      index = indexOf(tokens, ";", index);
      const end = tokens[index]!.start;
      const written = source.text.slice(next.end, end).replace(/\/\*[^]*?\*\/|\/\/.*/g, " ");
      // solc needs no space between two comparisons, and semver does.
      outline.pragmas.push({ source, start, end, range: written.replace(/(?<=\d)(?=[<>=^~])/g, " ").trim() });
    }
  }
  return outline;
}

const outlines = new WeakMap<Source, Outline>();

export function outlineOf(source: Source): Outline {
  if (!outlines.has(source)) outlines.set(source, scan(source));
  return outlines.get(source)!;
}

/** A quick test that spares most files a scan. */
export function mentions({ text }: Source, word: string): boolean {
  return text.includes(word) && new RegExp(`(?<![\\w$])${word.replace(/\W/g, "\\$&")}(?![\\w$])`).test(text);
}

export function declarationOf(source: Source, name: string): Declaration | undefined {
  if (!mentions(source, name)) return undefined;
  return outlineOf(source).declarations.find((declaration) => declaration.name.text === name);
}
