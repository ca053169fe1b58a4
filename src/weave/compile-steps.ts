import { error, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Source, Span } from "../diagnostics/source.ts";
import { compile, errorsOf, type Compiler, type CompilerMessage, type CompilerOutput } from "../solidity/compiler.ts";
import { Contract } from "../solidity/contract.ts";
import { MappedText } from "../solidity/mapped-text.ts";
import { Program, spanOfMessage } from "../solidity/program.ts";
import type { Name } from "../spec/ast.ts";

/** A contract's file, all that it imports, and the compilers that build it. */
export interface Compilation {
  /** solc's name for the contract's file. */
  readonly root: string;
  /** How the project imports that file, if it belongs to a package. */
  readonly rootImportPath?: string;
  /** By solc's names. Paths are relative to the project, and lines end in LF. */
  readonly files: ReadonlyMap<string, Source>;
  /** One for each build profile with settings of its own, the default first. */
  readonly compilers: readonly [Compiler, ...Compiler[]];
  /** solc's name for a file of the project. */
  readonly unitOf: (path: string) => string;
}

function plainTexts(texts: ReadonlyMap<string, MappedText>): [string, string][] {
  return [...texts].map(([unit, { text }]) => [unit, text]);
}

/** Parses and type-checks, and generates no code. */
export function analyse(
  compilation: Compilation,
  texts: ReadonlyMap<string, MappedText>,
  contract: string,
): Promise<CompilerOutput> {
  const selection = {
    "*": { "": ["ast"] },
    [compilation.root]: { [contract]: ["storageLayout", "evm.methodIdentifiers"] },
  };
  return compile(compilation.compilers[0], plainTexts(texts), selection);
}

export function compilerError(
  code: string,
  message: CompilerMessage,
  where: Span | undefined,
  hint?: string,
): Diagnostic {
  return error(code, message.message.replace(/\s+/g, " "), where, hint);
}

/** The contract as the user wrote it. Their own compile errors are thrown against their source. */
export async function analyseOriginal(compilation: Compilation, name: Name): Promise<Contract> {
  const texts = new Map([...compilation.files].map(([unit, source]) => [unit, MappedText.of(source)]));
  const output = await analyse(compilation, texts, name.text);
  const errors = errorsOf(output).map((message) =>
    compilerError("solidity", message, spanOfMessage(message.sourceLocation, texts)),
  );
  if (errors.length > 0) throw new InputError(errors);
  const contract = Contract.find(new Program(texts, output), compilation.root, name.text);
  if (contract?.definition.contractKind === "contract") return contract;
  const path = compilation.files.get(compilation.root)!.path;
  const message = contract
    ? `${name.text} is not a contract but a(n) ${contract.definition.contractKind}`
    : `${path} declares no contract ${name.text}`;
  throw new InputError(error("unknown-contract", message, name, "monitor a contract that can be deployed"));
}
