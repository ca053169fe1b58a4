import type { SourceUnit } from "./ast.ts";

/** The parts of solc's standard JSON that Weft reads or sets. */
export interface CompilerSettings {
  readonly remappings?: readonly string[];
  readonly evmVersion?: string;
  readonly [setting: string]: unknown;
}

export interface CompilerInput {
  readonly language: "Solidity";
  readonly sources: Record<string, { content: string }>;
  readonly settings: CompilerSettings;
}

export interface CompilerMessage {
  readonly severity: "error" | "warning" | "info";
  readonly type: string;
  readonly errorCode?: string;
  readonly message: string;
  readonly sourceLocation?: { readonly file: string; readonly start: number; readonly end: number };
  readonly secondarySourceLocations?: readonly NonNullable<CompilerMessage["sourceLocation"]>[];
}

export interface StorageItem {
  readonly astId: number;
  readonly label: string;
  readonly slot: string;
  readonly offset: number;
  readonly type: string;
}

export interface StorageType {
  readonly encoding: "inplace" | "mapping" | "dynamic_array" | "bytes";
  readonly label: string;
  readonly numberOfBytes: string;
  readonly key?: string;
  readonly value?: string;
  readonly base?: string;
  readonly members?: readonly StorageItem[];
}

export interface StorageLayout {
  readonly storage: readonly StorageItem[];
  readonly types: Record<string, StorageType> | null;
}

export interface ContractOutput {
  readonly abi?: readonly object[];
  readonly storageLayout?: StorageLayout;
  readonly evm?: {
    readonly methodIdentifiers?: Record<string, string>;
    readonly bytecode?: { readonly object: string };
    readonly deployedBytecode?: { readonly object: string };
  };
}

export interface CompilerOutput {
  readonly errors?: readonly CompilerMessage[];
  readonly sources?: Record<string, { readonly id: number; readonly ast: SourceUnit }>;
  readonly contracts?: Record<string, Record<string, ContractOutput>>;
}

/** One solc with one set of settings. */
export interface Compiler {
  /** The build profile that the settings come from. */
  readonly profile: string;
  readonly version: string;
  readonly settings: CompilerSettings;
  readonly compile: (input: CompilerInput) => Promise<CompilerOutput>;
}

export function compile(
  compiler: Compiler,
  texts: Iterable<readonly [unit: string, text: string]>,
  outputSelection: Record<string, Record<string, string[]>>,
  remappings: readonly string[] = [],
): Promise<CompilerOutput> {
  const { settings } = compiler;
  return compiler.compile({
    language: "Solidity",
    sources: Object.fromEntries([...texts].map(([unit, content]) => [unit, { content }])),
    settings: { ...settings, remappings: [...(settings.remappings ?? []), ...remappings], outputSelection },
  });
}

export function errorsOf(output: CompilerOutput): CompilerMessage[] {
  return (output.errors ?? []).filter(({ severity }) => severity === "error");
}
