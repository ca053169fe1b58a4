import type { Wallet } from "ethers";
import type { FunctionsOf, InputsOfConstructor } from "./abi-types.ts";

/** Compiled contracts by name. `hardhat-weft/scenario` fills it with the project's artifacts. */
export interface KnownArtifacts {}

type AbiOf<Name> = KnownArtifacts extends Record<Name & string, { abi: infer Abi }> ? Abi : undefined;

/** A funded account with a fixed, public key. */
export type Account = Wallet;

/**
 * A deployed contract, with a method for each function of its ABI. A method gives what the function returns, also
 * when it sends a transaction. The first account calls it, unless `as` names another.
 */
export type Deployed<Name = string> = FunctionsOf<AbiOf<Name>> & {
  readonly address: string;
  readonly as: (account: Account, options?: { readonly value?: bigint }) => Deployed<Name>;
  /** The calldata of a call, as a proxy's initialiser or a proposal needs it. */
  readonly calldata: (name: string, args?: readonly unknown[]) => string;
};

export interface DeployOptions {
  readonly from?: Account;
  readonly value?: bigint;
  /** Addresses by library name. */
  readonly libraries?: Readonly<Record<string, string>>;
}

/** What a scenario can do. A contract goes by its name, or by `path/File.sol:Name`, which may lie in a package. */
export interface Stage {
  readonly accounts: readonly [Account, Account, Account, Account, Account, Account, Account, Account];
  readonly deploy: <Name extends string>(
    name: Name,
    args?: InputsOfConstructor<AbiOf<Name>>,
    options?: DeployOptions,
  ) => Promise<Deployed<Name>>;
  /** The contract that answers at an address, such as a proxy's. */
  readonly at: <Name extends string>(name: Name, address: string) => Promise<Deployed<Name>>;
  readonly sendEther: (from: Account, to: string, value: bigint) => Promise<void>;
  /** Awaits a call that is meant to revert. */
  readonly reverts: (call: Promise<unknown>) => Promise<void>;
  /** The `block.timestamp` of the next call. Each transaction takes one second. */
  readonly now: () => bigint;
  readonly advanceTime: (seconds: bigint | number) => void;
  readonly mine: (blocks: bigint | number) => Promise<void>;
  /** An amount in base units: `units(5)` is 5e18. */
  readonly units: (amount: number | string, decimals?: number) => bigint;
}

export interface Limits {
  /** On the whole transaction, first or repeat. */
  readonly percent?: number;
  /** Extra gas on any one call. */
  readonly gasPerCall?: number;
}

/** The most that monitoring may cost. Beyond it, `gas-overhead` exits with status 1. */
export interface Budget {
  readonly unmonitored?: Limits;
  readonly monitored?: Limits;
  /** The woven contract's runtime code, in bytes. */
  readonly codeSize?: number;
}

export interface Scenario<Fixture = unknown> {
  /** The original's name, as in the spec. */
  readonly contract: string;
  /** The file's name by default. */
  readonly name?: string;
  /** Deploys and funds. Its calls are compared, but not counted. */
  setup(stage: Stage): Promise<Fixture>;
  /** One long-lived transaction, from start to end. `round` is 0 the first time and 1 for the repeat. */
  transaction(fixture: Fixture, stage: Stage & { readonly round: number }): Promise<unknown>;
  /** False for a contract that serves only one transaction. */
  readonly repeat?: boolean;
  readonly budget?: Budget;
}

/** Write it against the original contract: Weft puts in the woven one, and picks the entry points. */
export function defineScenario<Fixture>(scenario: Scenario<Fixture>): Scenario<Fixture> {
  return scenario;
}
