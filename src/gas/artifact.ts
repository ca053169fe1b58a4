import { getAddress, Interface, type InterfaceAbi } from "ethers";

type Placeholders = readonly { readonly start: number; readonly length: number }[];

/** A compiled contract. Bytecode is hex, with 0x. */
export interface Artifact {
  readonly contractName: string;
  readonly sourceName: string;
  readonly abi: readonly object[];
  readonly bytecode: string;
  readonly deployedBytecode: string;
  /** By file and library. */
  readonly linkReferences?: Readonly<Record<string, Readonly<Record<string, Placeholders>>>>;
}

export function interfaceOf({ abi }: Artifact): Interface {
  return new Interface(abi as InterfaceAbi);
}

export function codeSize({ deployedBytecode }: Artifact): number {
  return deployedBytecode.length / 2 - 1;
}

export interface Creation {
  /** ABI-encoded. */
  readonly args: string;
  readonly libraries: Readonly<Record<string, string>>;
}

/** The data of a transaction that deploys the contract. */
export function creationData(artifact: Artifact, { args, libraries }: Creation): string {
  let code = artifact.bytecode.slice(2);
  if (code === "") throw new Error(`${artifact.contractName} is abstract, and cannot be deployed`);
  for (const [library, placeholders] of Object.values(artifact.linkReferences ?? {}).flatMap(Object.entries)) {
    if (!Object.hasOwn(libraries, library)) {
      throw new Error(
        `${artifact.contractName} needs ${library}: deploy it, and pass { libraries: { ${library}: address } }`,
      );
    }
    const address = getAddress(libraries[library]!).slice(2);
    for (const { start, length } of placeholders as Placeholders) {
      code = code.slice(0, 2 * start) + address + code.slice(2 * (start + length));
    }
  }
  return `0x${code}${args.slice(2)}`;
}
