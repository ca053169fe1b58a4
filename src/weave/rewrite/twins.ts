import type { FunctionDefinition } from "../../solidity/ast.ts";
import { selectorOf } from "../../solidity/constants.ts";
import { seesSelector } from "../../solidity/effects.ts";
import { typeOf } from "../../solidity/types.ts";
import type { EntryPointDescription } from "../description.ts";
import type { Firing } from "../emit/firing.ts";
import { claimName } from "../emit/interface.ts";
import { block, comment, mutabilityKeyword, parameterList, returnsClause } from "../emit/members.ts";
import type { Machine } from "../model.ts";
import type { Weaving } from "../weaving.ts";
import {
  isCallTo,
  localsOf,
  selectorConstant,
  selectorOfEntry,
  type Observed,
  type ObservedFunctions,
} from "./observed.ts";
import { relayedTwin, wasRelayedBy } from "./relay.ts";
import type { Sites } from "./sites.ts";
import { forwarding, parametersOf, resultsOf } from "./wrapper.ts";

/* A twin is an added entry point. It runs the original, and the start event tells by the selector which was called. */

function suffixOf({ automaton }: Machine): string {
  return automaton.suffix?.text ?? (automaton.policy.kind === "opt-out" ? "Unmonitored" : "Monitored");
}

function onCallOf({ typed }: Weaving, entry: FunctionDefinition, firings: readonly Firing[]): Firing[] {
  return firings.filter(({ hook: { trigger } }) => trigger.kind === "call" && typed.functionOf(trigger) === entry);
}

/** The start events that a twin of the entry point decides. A start nested in another start decides for itself. */
function startsChosenBy(
  weaving: Weaving,
  sites: Sites,
  entry: FunctionDefinition,
  starts: readonly Firing[],
): Firing[] {
  return [...Map.groupBy(starts, ({ hook }) => hook.machine).values()].flatMap((ofMachine) => {
    const own = onCallOf(weaving, entry, ofMachine);
    return own.length > 0 ? own : ofMachine.filter(({ hook }) => sites.happensIn(hook, entry));
  });
}

/** Whether running under the twin's selector could differ from running under the original's. */
function needsRelay({ typed, analysis, program }: Weaving, entry: FunctionDefinition): boolean {
  const { graph } = analysis;
  const code = [entry, ...typed.spec.fragments.map((fragment) => typed.probeOf(fragment))];
  return code.some((member) => graph.nodesReachedFrom(member).some((node) => seesSelector(program, node)));
}

/** A parameter can hide the function's name, and an overload with wider types can make a call ambiguous. */
function isCallableByName({ contract, program }: Weaving, entry: FunctionDefinition): boolean {
  const kindsOf = ({ parameters }: FunctionDefinition): string =>
    parameters.parameters
      .map((one) => typeOf(program, one).text.replace(/(?<=^(?:u?int|bytes))\d+$|(?<=^contract).*/, "N"))
      .join();
  const hasRival = contract.functions.some(
    (other) => other !== entry && other.name === entry.name && kindsOf(other) === kindsOf(entry),
  );
  return !hasRival && !localsOf(entry).includes(entry.name);
}

function planTwin(
  weaving: Weaving,
  observed: Observed,
  suffix: string,
  starts: readonly Firing[],
): EntryPointDescription {
  const { contract, program, members } = weaving;
  const entry = observed.definition;
  const machines = [...new Set(starts.map(({ hook }) => hook.machine))];
  const name = entry.name + suffix;
  const original = contract.abiSignature(entry);
  const signature = name + original.slice(entry.name.length);
  const monitored = machines[0]!.automaton.policy.kind !== "opt-out";
  const types = entry.parameters.parameters.map((parameter) => typeOf(program, parameter).text);
  claimName(
    weaving,
    name,
    types,
    machines[0]!.automaton.name,
    `choose another ending, as in "monitoring opt-in as Watched;"`,
  );

  // The relay hides the choice from a recursive call, which is right only if that call is itself the start.
  const isRecursive = weaving.analysis.graph.isRecursive(entry);
  const own = onCallOf(weaving, entry, starts);
  const isRelayed = (isRecursive && own.length > 0) || needsRelay(weaving, entry) || !isCallableByName(weaving, entry);
  if (isRelayed && isRecursive && own.length < starts.length) {
    const message = `${entry.name} calls itself and needs a relay, so ${name} could not choose for the starts in the inner calls`;
    weaving.refuse("recursive-choice", message, entry, "move the recursion to an internal function");
  }
  if (isRelayed) observed.isRelayed = true;
  else observed.needsPublic = true;
  const selector = (): string => selectorConstant(weaving, signature, selectorOf(signature));
  const test = (): string =>
    isRelayed ? wasRelayedBy(weaving, selector(), selectorOfEntry(weaving, entry)) : isCallTo(selector());
  for (const { instance, hook } of starts)
    instance.twinTests.set(hook, [...(instance.twinTests.get(hook) ?? []), test]);
  weaving.later(() => {
    const body = isRelayed
      ? relayedTwin(weaving, selectorOfEntry(weaving, entry))
      : [...(observed.twinGate ? [observed.twinGate()] : []), forwarding(weaving, entry, entry.name)];
    const parameters = parametersOf(weaving, entry);
    // The relay passes calldata and results on whole, and solc warns of names that are never mentioned.
    const named = [...parameters, ...entry.returnParameters.parameters].filter((one) => isRelayed && one.name !== "");
    const mentions = named.map((one, index) => `${index === 0 ? comment("Named for the ABI alone.") : ""}${one.name};`);
    const results = resultsOf(weaving, entry).map((result) =>
      isRelayed ? result.replace(" calldata", " memory") : result,
    );
    const header = `${name}(${parameterList(parameters, [...mentions, ...body])}) external${mutabilityKeyword(entry.stateMutability)}`;
    const automata = machines.map((machine) => machine.name).join(" and ");
    const notice = `/// @notice The same as \`${entry.name}\`, and the ${automata} that it starts is ${monitored ? "" : "not "}monitored.`;
    members.add("interface", `${notice}\nfunction ${header}${returnsClause(results)} ${block([...mentions, ...body])}`);
  });
  return { signature, original, monitored, automata: machines.map((machine) => machine.name) };
}

export function planTwins(
  weaving: Weaving,
  sites: Sites,
  firings: readonly Firing[],
  functions: ObservedFunctions,
): EntryPointDescription[] {
  const starts = firings.filter(({ hook, instance }) => hook.isStart && instance.isChosen);
  const entries = weaving.typed.entryPoints
    .filter(({ kind }) => kind === "function")
    .toSorted((a, b) => a.name.localeCompare(b.name, "en"));
  const twins = entries.flatMap((entry) => {
    const chosen = Map.groupBy(startsChosenBy(weaving, sites, entry, starts), ({ hook }) => suffixOf(hook.machine));
    return [...chosen].map(([suffix, group]) => planTwin(weaving, functions.of(entry), suffix, group));
  });
  for (const { hook, instance } of starts) {
    if (instance.twinTests.size > 0 || hook.machine.automaton.policy.kind !== "opt-in") continue;
    const message = `no named entry point leads to ${hook.label} as the start of ${hook.machine.name}, so nobody could opt in`;
    weaving.refuse("no-entry-point", message, hook.span, 'use "monitoring always;" or "monitoring when (...);"');
  }
  return twins;
}
