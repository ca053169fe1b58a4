import { placeOf } from "../../diagnostics/source.ts";
import type { Node } from "../../solidity/ast.ts";
import { FACTS, type Fragment, type Parameter } from "../model.ts";
import type { Weaving } from "../weaving.ts";
import type { Instance } from "./instance.ts";
import type { Helper } from "./members.ts";
import { customError } from "./runtime.ts";

/* What happens when a monitor objects, or is satisfied. */

const REPORTED = ["automaton", "state", "trigger", "key"];

export function statementsOf(weaving: Weaving, fragment: Fragment, substitutes?: ReadonlyMap<Node, string>): string {
  return weaving.render(weaving.typed.blockOf(fragment), substitutes).slice(1, -1).trim();
}

/** A block of the spec as a function. */
export function blockFunction(
  weaving: Weaving,
  name: string,
  fragment: Fragment,
  parameters: readonly Parameter[],
): Helper {
  return weaving.members.define({
    name,
    section: "declarations",
    comment: placeOf(fragment.code),
    parameters,
    body: [statementsOf(weaving, fragment)],
    needs: weaving.mutabilityOf(weaving.typed.nodesAtEvent(fragment)),
  });
}

function callWithFacts(helper: Helper, names: readonly string[], facts: readonly string[]): string {
  return `${helper.call((name) => facts[names.indexOf(name)])};`;
}

function runBlock(weaving: Weaving, name: string, fragment: Fragment, facts: readonly string[]): string {
  const names = FACTS.map((fact) => fact.name);
  return callWithFacts(blockFunction(weaving, name, fragment, FACTS), names, facts);
}

export function violation(instance: Instance, state: string, event: string): string {
  const { weaving } = instance;
  const [source, trigger] = [weaving.word("state"), weaving.word("trigger")];
  const helper = weaving.members.define({
    name: `${instance.prefix}Violation`,
    section: "steps",
    parameters: [source, trigger, ...instance.keyParameters],
    body: [response(instance, source.name, trigger.name)],
  });
  return callWithFacts(helper, [source.name, trigger.name], [state, event]);
}

function response(instance: Instance, state: string, event: string): string {
  const { weaving, machine } = instance;
  const { reparation } = machine.monitor;
  const { tracer } = weaving.style;
  const facts = [machine.constant, state, event, instance.keyWord];
  const respond = (values: readonly string[]): string => {
    if (reparation) return runBlock(weaving, "_weftReparation", reparation, values);
    const parameters = FACTS.map(({ type }, index) => `${type} ${REPORTED[index]}`).join(", ");
    const meaning = "A monitor objected to the event `trigger`, which came while its instance `key` was in `state`.";
    return `revert ${customError(weaving, "MonitorViolation", parameters, meaning)}(${values.join(", ")});`;
  };
  if (!tracer) return respond(facts);
  // A tracer knows the facts by their plain names, and warnings of shadowing do not matter there.
  const helper = weaving.members.define({
    name: "_weftViolation",
    section: "steps",
    parameters: FACTS.map(({ type }, index) => ({ type, name: REPORTED[index]! })),
    body: [tracer.violation, respond(REPORTED)],
  });
  return callWithFacts(helper, REPORTED, facts);
}

/** A transaction is satisfied by itself, and a DEA only when every DEA of its monitor accepts. */
export function satisfaction(instance: Instance, all: readonly Instance[], state: string, event: string): string[] {
  const { weaving, machine } = instance;
  const fragment = machine.monitor.satisfaction;
  const isPeer = (other: Instance): boolean =>
    other !== instance && other.machine.monitor === machine.monitor && other.machine.automaton.kind === "DEA";
  const peers = machine.automaton.kind === "DEA" ? all.filter(isPeer) : [];
  if (!fragment || peers.some((peer) => !peer.layout.state || peer.tagged("accept").length === 0)) return [];
  const call = runBlock(weaving, "_weftSatisfaction", fragment, [machine.constant, state, event, instance.keyWord]);
  const accept = peers.map((peer) => `(${peer.isAnyOf(peer.read(peer.layout.state!), peer.tagged("accept"))})`);
  return [accept.length === 0 ? call : `if (${accept.join(" && ")}) ${call}`];
}
