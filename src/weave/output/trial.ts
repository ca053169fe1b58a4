import { warning, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { Source } from "../../diagnostics/source.ts";
import {
  compile,
  errorsOf,
  type Compiler,
  type CompilerMessage,
  type ContractOutput,
} from "../../solidity/compiler.ts";
import { MappedText } from "../../solidity/mapped-text.ts";
import { spanOfMessage } from "../../solidity/program.ts";
import type { Name } from "../../spec/ast.ts";
import { compilerError, type Compilation } from "../compile-steps.ts";
import { wovenName } from "../names.ts";

/** EIP-170. */
const MOST_CODE_BYTES = 24_576;
const OUTPUTS = ["abi", "storageLayout", "evm.bytecode.object", "evm.deployedBytecode.object"];

export interface Artifact {
  readonly abi: readonly object[];
  readonly bytecode: string;
  readonly deployedBytecode: string;
  readonly storageLayout: ContractOutput["storageLayout"];
}

export interface Candidate {
  readonly contract: Name;
  /** The unit of the woven contract. */
  readonly unit: string;
  /** Everything that it can import, by unit. */
  readonly sources: ReadonlyMap<string, Source>;
  readonly remappings: readonly string[];
}

export interface Trial {
  /** From the default profile. Undefined if any profile fails. */
  readonly artifact?: Artifact;
  readonly diagnostics: Diagnostic[];
  readonly isStackTooDeep: boolean;
}

async function build(
  compiler: Compiler,
  sources: ReadonlyMap<string, Source>,
  unit: string,
  name: string,
  remappings: readonly string[],
): Promise<{ built?: ContractOutput; errors: CompilerMessage[] }> {
  const texts = [...sources].map(([key, { text }]) => [key, text] as const);
  const output = await compile(compiler, texts, { [unit]: { [name]: OUTPUTS } }, remappings);
  return { built: output.contracts?.[unit]?.[name], errors: errorsOf(output) };
}

function codeBytes(built: ContractOutput | undefined): number {
  return (built?.evm?.deployedBytecode?.object.length ?? 0) / 2;
}

/** Compiles the woven contract under every build profile, before anything is written. */
export async function tryCompiling(
  compilation: Compilation,
  { contract, unit, sources, remappings }: Candidate,
): Promise<Trial> {
  const name = wovenName(contract.text);
  const texts = (): Map<string, MappedText> =>
    new Map([...sources].map(([key, source]) => [key, MappedText.of(source)]));
  const diagnostics: Diagnostic[] = [];
  let artifact: Artifact | undefined;
  for (const compiler of compilation.compilers) {
    const { built, errors } = await build(compiler, sources, unit, name, remappings);
    const original = () => build(compiler, compilation.files, compilation.root, contract.text, []);
    if (errors.length > 0) {
      const own = (await original()).errors;
      const isStackTooDeep = own.length === 0 && errors.some(({ message }) => /too deep/i.test(message));
      const hint = isStackTooDeep
        ? "bind fewer arguments in the event, or turn on viaIR"
        : "nothing was written; this is a construct that Weft cannot weave yet";
      const failures = (own.length > 0 ? own : errors).map((message) => {
        const where = spanOfMessage(message.sourceLocation, texts()) ?? contract;
        if (own.length > 0) return compilerError("solidity", message, where);
        const text = `${name} does not compile under the ${compiler.profile} profile: ${message.message}`;
        return compilerError("trial-compile", { ...message, message: text }, where, hint);
      });
      return { diagnostics: failures, isStackTooDeep };
    }
    if (codeBytes(built) > MOST_CODE_BYTES) {
      const figures = `${codeBytes(built)} bytes of code, where ${contract.text} has ${codeBytes((await original()).built)}`;
      const message = `under the ${compiler.profile} profile, ${name} has ${figures} and the limit for deployment is ${MOST_CODE_BYTES}`;
      diagnostics.push(
        warning("code-size", message, contract, "turn on the optimizer with fewer runs, or viaIR, or monitor less"),
      );
    }
    const { abi, storageLayout, evm } = built!;
    artifact ??= {
      abi: abi!,
      storageLayout,
      bytecode: `0x${evm!.bytecode!.object}`,
      deployedBytecode: `0x${evm!.deployedBytecode!.object}`,
    };
  }
  return { artifact, diagnostics, isStackTooDeep: false };
}
