import type { FunctionDefinition, Node } from "../../solidity/ast.ts";
import { callsOut, halts } from "../../solidity/effects.ts";
import type { Firing } from "../emit/firing.ts";
import { constantName } from "../emit/runtime.ts";
import type { Lazy, Weaving } from "../weaving.ts";
import type { Sites } from "./sites.ts";

/** All that weaving wants of one function, as virtual calls find it. */
export interface Observed {
  readonly definition: FunctionDefinition;
  readonly firings: Firing[];
  /** A check that comes before everything else. */
  gate?: Lazy;
  /** The same for a twin, where the first does not cover it. */
  twinGate?: Lazy;
  /** A twin calls it by name. */
  needsPublic?: boolean;
  /** A twin calls it through the relay. */
  isRelayed?: boolean;
  /** The name under which guards call it without causing events. */
  bodyName?: string;
}

export class ObservedFunctions extends Map<FunctionDefinition, Observed> {
  of(definition: FunctionDefinition): Observed {
    const observed = this.get(definition) ?? { definition, firings: [] };
    this.set(definition, observed);
    return observed;
  }
}

export function selectorConstant(weaving: Weaving, signature: string, selector: string): string {
  const text = (name: string): string => `bytes4 private constant ${name} = ${selector}; // ${signature}`;
  return weaving.members.declare(constantName(signature.replace(/\(.*/, "")), text, selector);
}

/** As numbers, which solc compares in half the gas. */
export function isCallTo(selector: string): string {
  return `uint32(msg.sig) == uint32(${selector})`;
}

export function selectorOfEntry(weaving: Weaving, entry: FunctionDefinition): string {
  return selectorConstant(weaving, weaving.contract.abiSignature(entry), `0x${entry.functionSelector}`);
}

export function localsOf({ parameters, returnParameters }: FunctionDefinition): string[] {
  return [...parameters.parameters, ...returnParameters.parameters].map(({ name }) => name);
}

export function isCalledInternally({ analysis: { graph } }: Weaving, definition: FunctionDefinition): boolean {
  return graph.callsTo(definition).length > 0 || graph.addressTaken.has(definition);
}

/** The code that could end the whole call before the function returns. */
export function haltIn({ analysis }: Weaving, definition: FunctionDefinition): Node | undefined {
  return analysis.graph.nodesReachedFrom(definition).find(halts);
}

/** Whether an instance of the event's automaton can begin while the function runs. */
export function canStartDuring(
  weaving: Weaving,
  sites: Sites,
  definition: FunctionDefinition,
  { hook }: Firing,
): boolean {
  const { program, analysis } = weaving;
  const { graph } = analysis;
  const holders = hook.machine.hooks
    .filter(({ isStart }) => isStart)
    .flatMap((start) => [...(sites.holders.get(start) ?? [])].map((holder) => ({ start, holder })));
  const startsInside = holders.some(({ start, holder }) =>
    holder === definition && start.trigger.kind === "call"
      ? graph.isRecursive(definition)
      : graph.reach(definition).has(holder),
  );
  return startsInside || graph.nodesReachedFrom(definition).some((node) => callsOut(program, node));
}
