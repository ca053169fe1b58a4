import { isDeepStrictEqual } from "node:util";
import { FunctionFragment } from "ethers";
import type { ContractDescription, EntryPointDescription } from "../weave/description.ts";
import { creationData, type Artifact } from "./artifact.ts";
import type { Action, Effect } from "./chain.ts";
import type { Decoder } from "./decode.ts";
import type { Mode } from "./report.ts";
import type { Step } from "./step.ts";

/** The contract under measurement. */
export interface Subject {
  readonly description: ContractDescription;
  readonly original: Artifact;
  readonly woven: Artifact;
}

export function isOnSubject({ artifact }: Step, { original }: Subject): boolean {
  return artifact?.contractName === original.contractName && artifact.sourceName === original.sourceName;
}

/** The added entry point that a step calls in a mode. Where there is none, the original function makes that choice. */
export function entryPointOf(step: Step, subject: Subject, mode: Mode): EntryPointDescription | undefined {
  if (!isOnSubject(step, subject)) return undefined;
  return subject.description.entryPoints
    .filter(({ original, monitored }) => original === step.fragment?.format() && monitored === (mode === "monitored"))
    .sort((a, b) => b.automata.length - a.automata.length)[0];
}

/** The same sender deploys with the same nonce, so the woven contract takes the original's address. */
export function wovenAction(step: Step, subject: Subject, mode: Mode): Action {
  const { action, creation } = step;
  if (action.kind === "mine" || !isOnSubject(step, subject)) return action;
  if (creation) return { ...action, data: creationData(subject.woven, creation) };
  const entryPoint = entryPointOf(step, subject, mode);
  if (entryPoint === undefined) return action;
  const { selector } = FunctionFragment.from(entryPoint.signature);
  return { ...action, data: selector + action.data.slice(selector.length) };
}

/** How a step's effect on the woven contract departs from its effect on the original, if it does. */
export function difference({ effect: expected, fragment }: Step, actual: Effect, decoder: Decoder): string | undefined {
  if (expected.reverted !== actual.reverted || expected.output !== actual.output) {
    return `${decoder.outcome(actual, fragment)}, where the original ${decoder.outcome(expected, fragment)}`;
  }
  for (let index = 0; index < Math.max(expected.logs.length, actual.logs.length); index++) {
    const logs = [actual.logs[index], expected.logs[index]];
    if (isDeepStrictEqual(logs[0], logs[1])) continue;
    const [woven, original] = logs.map((log) => (log ? decoder.log(log) : "nothing more"));
    return `logs ${woven}, where the original logs ${original}`;
  }
  if (actual.balance === expected.balance) return undefined;
  return `leaves the contract ${actual.balance} wei, where the original leaves it ${expected.balance}`;
}
