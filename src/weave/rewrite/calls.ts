import { placeOf } from "../../diagnostics/source.ts";
import {
  callKind,
  calleeOf,
  is,
  isExternallyCallable,
  isMagic,
  isReadOnly,
  nameOf,
  type FunctionDefinition,
  type Node,
} from "../../solidity/ast.ts";
import { strongest } from "../../solidity/effects.ts";
import type { Firing } from "../emit/firing.ts";
import { pascal } from "../names.ts";
import type { Weaving } from "../weaving.ts";
import { canInline, planInline } from "./inline.ts";
import { haltIn, isCalledInternally, ObservedFunctions, type Observed } from "./observed.ts";
import { planMutability } from "./relax.ts";
import type { Sites } from "./sites.ts";
import {
  actsAtExit,
  bodyNameOf,
  forwarding,
  makePublic,
  parametersOf,
  planWrapper,
  resultsOf,
  wrapperBody,
} from "./wrapper.ts";

export function observedFunctions(weaving: Weaving, sites: Sites, firings: readonly Firing[]): ObservedFunctions {
  const functions = new ObservedFunctions();
  for (const firing of firings) {
    const { trigger } = firing.hook;
    if (trigger.kind !== "call") continue;
    const definition = weaving.typed.functionOf(trigger);
    functions.of(definition).firings.push(firing);
    sites.note(firing.hook, definition);
  }
  return functions;
}

function refuseHalt(weaving: Weaving, definition: FunctionDefinition, halt: Node, reason: string): void {
  const message = `this ends the whole call, and would skip the monitor after ${nameOf(definition)}, which ${reason}`;
  weaving.refuse(
    "skipped-event",
    message,
    halt,
    "use a before event, or observe the external function that leads here",
  );
}

/** `Base.f()` and `super.f()` go round the override that observes `f`. From another function, they are events too. */
function planExplicitCalls(weaving: Weaving, sites: Sites, { definition, firings }: Observed): void {
  const { program, contract, analysis, members } = weaving;
  const { graph } = analysis;
  const chain: readonly Node[] = contract.chainOf(definition);
  for (const name of contract.chainOf(definition).flatMap((member) => program.referencesTo(member))) {
    const holder = program.memberOf(name);
    const target = is(name, "MemberAccess") && graph.live.has(holder) ? graph.resolveName(name) : undefined;
    if (!is(name, "MemberAccess") || !is(target, "FunctionDefinition") || chain.includes(holder)) continue;
    const owner = contract.ownerOf(target)!;
    if (owner === contract.definition) continue;
    const call = graph.callOf(name);
    const halt = actsAtExit({ definition, firings }) ? haltIn(weaving, target) : undefined;
    if (halt) refuseHalt(weaving, definition, halt, "is also called internally");
    if (call === undefined) {
      const message = `${program.text(name)} is observed, and is used here as a value that goes round the monitor`;
      weaving.refuse("unseen-call", message, name, `write ${definition.name} without the base`);
      continue;
    }
    for (const { hook } of firings) sites.note(hook, name);
    weaving.edit(call, () => {
      const callee = `${weaving.nameOfBase(owner)}.${target.name}`;
      const returns = resultsOf(weaving, target);
      const helper = members.define({
        name: `_weftCall${pascal(owner.name, target.name)}`,
        section: "sites",
        comment: `Stands in for ${program.text(name)} at ${placeOf(program.span(name))}, and for any call like it.`,
        parameters: parametersOf(weaving, target),
        returns,
        body: wrapperBody(weaving, sites, { definition: target, firings }, callee),
        needs: strongest([weaving.declaredMutability(target)]),
        keepsParameters: true,
      });
      const standIn = { ...helper, returns, plain: [forwarding(weaving, target, callee)] };
      return `${sites.nameAt(call, standIn)}(${weaving
        .positionalArguments(call, target)
        .map((argument) => weaving.render(argument))
        .join(", ")})`;
    });
  }
}

/** What a guard reads is no event. */
function planGuardCalls(weaving: Weaving, functions: ObservedFunctions): void {
  const { typed, program, contract, analysis } = weaving;
  const { graph } = analysis;
  const watched = [...functions.values()].filter(({ firings }) => firings.length > 0);
  const expressions = typed.spec.fragments.flatMap((fragment) =>
    fragment.type === undefined ? typed.oldsOf(fragment) : [typed.expressionOf(fragment)],
  );
  for (const call of expressions
    .flatMap((expression) => graph.nodesOf(expression))
    .filter((node) => is(node, "FunctionCall"))) {
    const callee = calleeOf(call);
    const declared = program.declarationOf(callee);
    const isOnThis = callKind(call) === "external" && is(callee, "MemberAccess") && isMagic(callee.expression, "this");
    const targets =
      isOnThis && is(declared, "FunctionDefinition") ? [contract.resolve(declared)] : graph.targetsOf(call);
    const direct = is(callee, "Identifier") ? watched.find(({ definition }) => definition === targets[0]) : undefined;
    if (direct) {
      const isOwn = contract.ownerOf(direct.definition) === contract.definition;
      direct.bodyName ??= isOwn ? bodyNameOf(weaving, direct.definition) : `super.${direct.definition.name}`;
      weaving.edit(callee, direct.bodyName);
    }
    const reached = direct ? graph.calleesOf(direct.definition) : targets;
    const hidden = watched.find(({ definition }) => reached.some((target) => graph.reach(target).has(definition)));
    if (hidden) {
      const message = `this leads to ${nameOf(hidden.definition)}, which is observed, so the monitor would set itself off`;
      weaving.refuse("event-in-guard", message, call, "read the state variables directly");
    }
  }
}

export function planCalls(weaving: Weaving, sites: Sites, functions: ObservedFunctions): void {
  planGuardCalls(weaving, functions);
  planMutability(weaving, [...functions.values()]);
  for (const observed of functions.values()) {
    const { definition, firings, gate, isRelayed, needsPublic } = observed;
    const halt = actsAtExit(observed) ? haltIn(weaving, definition) : undefined;
    if (halt && (!isExternallyCallable(definition) || isCalledInternally(weaving, definition))) {
      refuseHalt(weaving, definition, halt, "is called internally");
    } else if (halt && isReadOnly(definition)) {
      refuseHalt(weaving, definition, halt, `is ${definition.stateMutability}`);
    } else if (halt && definition.kind === "fallback") {
      refuseHalt(weaving, definition, halt, "may have to answer static calls");
    }
    if (firings.length > 0) planExplicitCalls(weaving, sites, observed);
    const isWrapped = firings.length > 0 || gate !== undefined || isRelayed;
    if (isWrapped && !canInline(weaving, observed)) {
      planWrapper(weaving, sites, observed);
      continue;
    }
    if (isWrapped) planInline(weaving, sites, observed);
    if (needsPublic) makePublic(weaving, definition);
  }
}
