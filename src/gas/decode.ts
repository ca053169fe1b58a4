import { Interface, Result, type FunctionFragment, type InterfaceAbi, type LogDescription } from "ethers";
import { decodeViolation, type AutomataByContract } from "../violations/index.ts";
import type { Artifact } from "./artifact.ts";
import type { Effect, Log } from "./chain.ts";

/** Undefined where the data does not fit the ABI, which says nothing against the contract that gave it. */
export function attempt<Value>(decode: () => Value | null): Value | undefined {
  try {
    return decode() ?? undefined;
  } catch {
    return undefined;
  }
}

function show(value: unknown): string {
  if (value instanceof Result) return `(${value.map(show).join(", ")})`;
  return typeof value === "object" || (typeof value === "string" && !value.startsWith("0x"))
    ? JSON.stringify(value)
    : String(value as bigint | boolean | string);
}

/** Puts logs, results and reverts into words, by the ABIs of all the contracts in a scenario. */
export class Decoder {
  readonly #abi: Interface;
  readonly #manifest: AutomataByContract;

  constructor(artifacts: Iterable<Artifact>, monitored: AutomataByContract["contracts"] = {}) {
    this.#manifest = { contracts: monitored };
    const entries = [...new Set(artifacts)].flatMap(({ abi }) => abi as { type: string }[]);
    this.#abi = new Interface(entries.filter(({ type }) => type === "event" || type === "error") as InterfaceAbi);
  }

  parseLog(log: Log): LogDescription | undefined {
    return attempt(() => this.#abi.parseLog(log));
  }

  log(log: Log): string {
    const parsed = this.parseLog(log);
    return parsed
      ? parsed.name + show(parsed.args)
      : `a log with topics [${log.topics.join(", ")}] and data ${log.data}`;
  }

  outcome({ reverted, output, failure }: Effect, fragment?: FunctionFragment): string {
    if (!reverted) {
      if (fragment === undefined || output === "0x") return "succeeds";
      return `returns ${attempt(() => show(this.#abi.decodeFunctionResult(fragment, output))) ?? output}`;
    }
    if (output === "0x") return `fails (${failure ?? "no reason given"})`;
    const violation = decodeViolation(this.#manifest, output);
    if (violation) return `reverts with the violation "${violation.message}"`;
    const parsed = attempt(() => this.#abi.parseError(output));
    return `reverts with ${parsed ? parsed.name + show(parsed.args) : output}`;
  }
}
