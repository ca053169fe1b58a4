/** Percentages, and bytes of runtime code. They apply to the default placement on the legacy pipeline. */
interface Targets {
  readonly unmonitored?: number;
  readonly monitored: number;
  readonly bytes?: number;
}

/** Paths are relative to the repository. */
export interface Case {
  readonly name: string;
  readonly source: string;
  readonly spec: string;
  readonly scenario: string;
}

export interface ExchangeCase extends Case {
  readonly contract: string;
  readonly variant: "reference" | "four-counters" | "stateless";
  readonly targets: Targets;
}

export interface ProtocolCase extends Case {
  /** The scenario's calls that touch no padded slot of their own transaction, read off the contract's source. */
  readonly unpadded: readonly string[];
}

function exchange(contract: string, variant: ExchangeCase["variant"], targets: Targets): ExchangeCase {
  const name = variant === "reference" ? contract : `${contract}.${variant}`;
  const spec = `${variant === "reference" ? "" : "benchmarks/"}monitors/${name}.dea`;
  return {
    name,
    contract,
    variant,
    targets,
    spec,
    source: `contracts/${contract}.sol`,
    scenario: `scenarios/${contract}.ts`,
  };
}

function protocol(name: string, unpadded: readonly string[] = []): ProtocolCase {
  const [source, spec] = [`benchmarks/contracts/${name}.sol`, `benchmarks/monitors/${name}.dea`];
  return { name, unpadded, source, spec, scenario: `benchmarks/scenarios/${name}.ts` };
}

export const EXCHANGES: readonly ExchangeCase[] = [
  exchange("SimpleExchange", "reference", { unmonitored: 0.2, monitored: 1, bytes: 3900 }),
  exchange("BatchExchange", "reference", { unmonitored: 0.2, monitored: 3.9, bytes: 4600 }),
  exchange("Exchange", "reference", { unmonitored: 0.28, monitored: 3.9, bytes: 5000 }),
  exchange("BatchExchange", "four-counters", { monitored: 7 }),
  exchange("Exchange", "four-counters", { monitored: 7 }),
  exchange("SimpleExchange", "stateless", { monitored: 0.73 }),
  exchange("BatchExchange", "stateless", { monitored: 1.57 }),
  exchange("Exchange", "stateless", { monitored: 1.96 }),
];

export const PROTOCOLS: readonly ProtocolCase[] = [
  {
    ...protocol("TimelockController", ["schedule", "execute"]),
    source: "contracts/Timelock.sol",
    spec: "monitors/TimelockController.dea",
    scenario: "scenarios/TimelockController.ts",
  },
  protocol("TokenGovernor", ["propose", "castVote"]),
  protocol("Auction"),
  protocol("Vesting"),
  protocol("Escrow"),
  protocol("Lending"),
  protocol("HashLock"),
  protocol("WithdrawalQueue", ["request", "approve", "claim"]),
];
