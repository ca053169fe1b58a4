import type { Options } from "prettier";

const PLACEHOLDER = /\0(\d+)\0/g;

/** Prettier's first run takes twice as long as later ones, so it is made on this while solc is at work. */
const WARM_UP = `contract A { uint256 private constant B = 1; error C(uint256 d); // e
  function f(uint256 g) private view returns (uint256 h) { assembly { h := sload(add(g, 1)) }
    if ((h >> 2) & 1 != 0 || g < B) { h ^= f(g == 0 ? 1 : uint256(g)); } else revert C(g); return h; } }`;

interface Piece {
  readonly text: string;
  /** 1 for members of a contract, 2 for statements of a function. */
  readonly depth: 1 | 2;
}

let loading: Promise<(text: string) => Promise<string>> | undefined;

/** Slow enough to be worth starting while solc is at work. */
export function loadPrettier(): NonNullable<typeof loading> {
  loading ??= Promise.all([import("prettier/standalone"), import("prettier-plugin-solidity")]).then(
    async ([{ format }, plugin]) => {
      const options: Options = { parser: "slang", plugins: [plugin.default], printWidth: 120, tabWidth: 4 };
      await format(WARM_UP, options);
      return (text) => format(text, options);
    },
  );
  return loading;
}

/** Formats generated code, and leaves the author's own text as it is. Pieces stand in the output as placeholders. */
export class Formatter {
  readonly #pieces: Piece[] = [];

  members(text: string): string {
    return `\0${this.#pieces.push({ text, depth: 1 }) - 1}\0`;
  }

  statements(statements: readonly string[]): string {
    return `\0${this.#pieces.push({ text: statements.join("\n"), depth: 2 }) - 1}\0`;
  }

  unformatted(text: string): string {
    return text.replace(PLACEHOLDER, (_, index) => this.unformatted(this.#pieces[Number(index)]!.text));
  }

  /** All in one run of Prettier, which costs more to start than to format. */
  async formatted(texts: readonly string[]): Promise<string[]> {
    const indices = [...new Set([...texts.join("").matchAll(PLACEHOLDER)].map((match) => Number(match[1])))];
    const wrapped = indices.map((index) => {
      const { text, depth } = this.#pieces[index]!;
      const code = this.unformatted(text);
      return `contract WeftPiece {\n${depth === 1 ? code : `function piece() {\n${code}\n}`}\n}`;
    });
    const format = await loadPrettier();
    const contracts = (await format(wrapped.join("\n"))).split(/^(?=contract WeftPiece \{$)/m);
    const linesOf = (index: number): string[] => {
      const { depth } = this.#pieces[index]!;
      const lines = contracts[indices.indexOf(index)]!.trimEnd().split("\n").slice(depth, -depth);
      return lines.map((line) => line.replace(new RegExp(`^ {0,${4 * depth}}`), ""));
    };
    return texts.map((text) =>
      text.replace(PLACEHOLDER, (_, index, offset: number) => {
        const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))![0];
        return linesOf(Number(index))
          .map((line, number) => (number === 0 || line === "" ? line : indent + line))
          .join("\n");
      }),
    );
  }
}
