import { posix } from "node:path";
import { is, type ImportDirective } from "../../solidity/ast.ts";
import type { Program, Unit } from "../../solidity/program.ts";
import { freeNames } from "../../solidity/tokens.ts";
import type { Compilation } from "../compile-steps.ts";
import type { Weaving } from "../weaving.ts";

/** How a file of the project imports a unit: by a path in the project, or through a package or a remapping. */
interface Address {
  readonly path: string;
  readonly isInProject: boolean;
  /** Found through a package's own dependency, which the project may be unable to import. */
  readonly isForeign?: boolean;
}

function relativeImport(fromFile: string, toFile: string): string {
  const path = posix.relative(posix.dirname(`/${fromFile}`), `/${toFile}`);
  return path.startsWith("../") ? path : `./${path}`;
}

export function importsIn({ ast }: Unit): ImportDirective[] {
  return ast.nodes.filter((node) => is(node, "ImportDirective"));
}

function addressesOf(compilation: Compilation, program: Program): Map<string, Address> {
  const { root, rootImportPath, files } = compilation;
  const addresses = new Map<string, Address>([
    [root, { path: rootImportPath ?? files.get(root)!.path, isInProject: !rootImportPath }],
  ]);
  for (const [unit, from] of addresses) {
    for (const { file, absolutePath } of importsIn(program.units.get(unit)!)) {
      if (addresses.has(absolutePath)) continue;
      const isRelative = /^\.\.?\//.test(file);
      addresses.set(
        absolutePath,
        isRelative
          ? { ...from, path: posix.join(posix.dirname(from.path), file) }
          : { path: file, isInProject: false, isForeign: !from.isInProject },
      );
    }
  }
  return addresses;
}

/** A Solidity string, which holds only printable ASCII. */
export function quoted(path: string): string {
  const escaped = (character: string): string => Buffer.from(character).toString("hex").replace(/../g, "\\x$&");
  return `"${path.replace(/[^ -~]|["\\]/gu, escaped)}"`;
}

/** Works out what each output file imports, from the names that it uses. */
export class Imports {
  /** The import paths that go through a package or a remapping, and the units that they stand for. */
  readonly indirect = new Map<string, string>();
  readonly #weaving: Weaving;
  readonly #original: Program;
  readonly #addresses: ReadonlyMap<string, Address>;

  constructor(weaving: Weaving, compilation: Compilation) {
    this.#weaving = weaving;
    this.#original = weaving.scope.contract.program;
    this.#addresses = addressesOf(compilation, this.#original);
  }

  /** The unit's path as the project knows it, which is the same on every machine. */
  addressOf(unit: string): string {
    return this.#addresses.get(unit)!.path;
  }

  #pathOf(unit: string, importer: Address): string {
    const { path, isInProject } = this.#addresses.get(unit)!;
    if (isInProject) return relativeImport(importer.path, path);
    this.indirect.set(path, unit);
    return path;
  }

  /** Where a name that the unit's code or generated code uses comes from, and what it is called there. */
  #find(word: string, unit: string): { unit: string; name: string } | undefined {
    const { program, symbols, scope } = this.#weaving;
    const { exportedSymbols } = this.#original.units.get(unit)!.ast;
    const ids = Object.hasOwn(exportedSymbols, word) ? exportedSymbols[word]! : [];
    const [meaning, ...others] = ids.map((id) => this.#original.node(id)!);
    if (meaning !== undefined) {
      // A file passes on what it imports, which serves for module aliases, overloads and a package's own dependencies.
      const home = this.#original.range(meaning).unit.name;
      const isPassedOn = others.length > 0 || is(meaning, "ImportDirective") || this.#addresses.get(home)!.isForeign;
      return isPassedOn ? { unit, name: word } : { unit: home, name: (meaning as { name: string }).name };
    }
    const [own, probed] = [symbols.used.get(word), scope.symbols.used.get(word)];
    const declared = own ?? probed;
    return (
      declared && {
        unit: (own ? program : this.#original).range(declared).unit.name,
        name: (declared as { name: string }).name,
      }
    );
  }

  #lines(
    text: string,
    unit: string,
    importer: Address,
    isWanted: (word: string) => boolean,
    outputs: ReadonlyMap<string, string>,
  ): string[] {
    const documented = [...text.matchAll(/@inheritdoc\s+([\w$]+)/g)].map((match) => match[1]!);
    const found = [...new Set([...freeNames(text), ...documented])]
      .filter(isWanted)
      .sort()
      .flatMap((word) => {
        const output = outputs.get(word);
        if (output !== undefined)
          return output === importer.path ? [] : [{ path: relativeImport(importer.path, output), symbol: word }];
        const origin = this.#find(word, unit);
        return origin
          ? [
              {
                path: this.#pathOf(origin.unit, importer),
                symbol: origin.name === word ? word : `${origin.name} as ${word}`,
              },
            ]
          : [];
      });
    return [...Map.groupBy(found, ({ path }) => path)].map(
      ([path, group]) => `import {${group.map(({ symbol }) => symbol).join(", ")}} from ${quoted(path)};`,
    );
  }

  /** For code of `unit` that is copied to `path`. `outputs` gives the file of each woven contract. */
  forCopy(text: string, unit: string, path: string, outputs: ReadonlyMap<string, string>): string[] {
    return this.#lines(text, unit, { path, isInProject: true }, () => true, outputs);
  }

  /** For code that is added to `unit` where it stands. */
  missingFrom(text: string, unit: string): string[] {
    const { exportedSymbols } = this.#original.units.get(unit)!.ast;
    return this.#lines(
      text,
      unit,
      this.#addresses.get(unit)!,
      (word) => !Object.hasOwn(exportedSymbols, word),
      new Map(),
    );
  }
}
