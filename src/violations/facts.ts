/** The arguments of `MonitorViolation`. A reparation block reads the same four, as `LARVA_automaton` and so on. */
export interface ViolationFacts {
  /** Four bytes, in hex. */
  readonly automaton: string;
  readonly state: bigint;
  readonly trigger: bigint;
  /** 32 bytes, in hex. */
  readonly key: string;
}

/** The first four bytes of the hash of `MonitorViolation(bytes4,uint256,uint256,bytes32)`. */
export const VIOLATION_SELECTOR = "0x401da68e";

const REVERT_DATA = new RegExp(`^${VIOLATION_SELECTOR}([\\da-f]{8})0{56}([\\da-f]{64})([\\da-f]{64})([\\da-f]{64})$`);

/** Providers and libraries wrap revert data in one another's errors, under these names. */
const WRAPPERS = ["data", "error", "info", "cause"];

/** Finds a violation in revert data, or in an error that carries some. */
export function findViolation(thrown: unknown): ViolationFacts | undefined {
  const candidates = new Set([thrown]);
  for (const candidate of candidates) {
    if (typeof candidate === "object" && candidate !== null) {
      for (const name of WRAPPERS) candidates.add(Reflect.get(candidate, name));
    }
    const match = typeof candidate === "string" ? REVERT_DATA.exec(candidate.toLowerCase()) : null;
    if (match === null) continue;
    const [automaton, state, trigger, key] = match.slice(1).map((digits) => `0x${digits}`);
    return { automaton: automaton!, state: BigInt(state!), trigger: BigInt(trigger!), key: key! };
  }
  return undefined;
}
