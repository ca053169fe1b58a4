import { reachableStates, statesThatCanFinish } from "../../automaton/graph.ts";
import { warning, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import { placeOf, textOf } from "../../diagnostics/source.ts";
import { isReadOnly, nameOf } from "../../solidity/ast.ts";
import { signatureOf } from "../../solidity/contract.ts";
import { typeOf } from "../../solidity/types.ts";
import { ruleFragments, type Fragment, type Hook, type Machine, type Rule } from "../model.ts";
import type { TypedSpec } from "../typed-spec.ts";
import { VariableUse } from "../variable-use.ts";

/* A spec that is legal can still be wrong, and a wrong spec that reverts can lock funds. */

function* stateAdvice({ automaton, name }: Machine): Generator<Diagnostic> {
  const reachable = reachableStates(automaton);
  const canFinish = statesThatCanFinish(automaton);
  const departures = new Set(automaton.transitions.flatMap(({ from }) => from.map(({ text }) => text)));
  for (const { name: state, tag } of automaton.states) {
    // A transaction with no accepting state is an invariant, which is never meant to finish.
    const isStuck = canFinish.size > 0 ? !canFinish.has(state.text) : !departures.has(state.text);
    if (!reachable.has(state.text)) {
      yield warning(
        "unreachable-state",
        `nothing leads to ${state.text}`,
        state,
        "add a transition to it, or remove it",
      );
    } else if (automaton.kind === "transaction" && tag !== "bad" && isStuck) {
      const message = `a(n) ${name} in ${state.text} can never finish, so funds that it holds could be stuck`;
      yield warning("cannot-finish", message, state, "add a way from here to a state marked accept");
    }
  }
}

function* shadowing({ rules }: Hook): Generator<Diagnostic> {
  const testsOf = ({ condition, guard }: Rule): Fragment[] =>
    [condition, guard].filter((test) => test !== undefined).filter(({ code }) => textOf(code) !== "true");
  const earlierByState = new Map<string, Rule[]>();
  for (const rule of rules) {
    const tests = testsOf(rule);
    for (const state of rule.from) {
      const earlier = earlierByState.get(state) ?? [];
      const winner = earlier.find((other) => testsOf(other).every((test) => tests.includes(test)));
      if (winner === undefined) {
        earlierByState.set(state, [...earlier, rule]);
        continue;
      }
      const message = `from ${state}, this transition is never taken: the one at ${placeOf(winner.transition.span)} comes first`;
      yield warning("shadowed-transition", message, rule.transition.span, "put the narrower transition first");
    }
  }
}

function* unusedVariables(typed: TypedSpec, machine: Machine): Generator<Diagnostic> {
  const { reads } = new VariableUse(typed, machine).of([...machine.hooks.flatMap(ruleFragments), ...machine.parties]);
  for (const [index, variable] of machine.variables.entries()) {
    if (reads.has(variable)) continue;
    yield warning(
      "unused-variable",
      `nothing reads ${variable.specName}`,
      machine.automaton.variables[index]!.name,
      "use it in a guard, or remove it",
    );
  }
}

function* unmentionedFunctions(typed: TypedSpec, machine: Machine): Generator<Diagnostic> {
  const { program, graph, storage } = typed.analysis;
  if (machine.keys.length === 0) return;
  const observed = machine.hooks.flatMap(({ trigger }) => (trigger.kind === "call" ? [typed.functionOf(trigger)] : []));
  const watched = machine.hooks.flatMap(({ trigger }) => (trigger.kind === "write" ? [typed.rootOf(trigger)] : []));
  const plain = (name: string): string => name.replace(/^_+|_+$/g, "").toLowerCase();
  // The contract's own names for the key, besides the spec's.
  const keyNames = machine.keys.map((key, position) => [
    key.specName,
    ...machine.hooks.flatMap(({ trigger, keys }) => {
      const source = keys[position];
      if (trigger.kind !== "call" || source?.kind !== "input" || source.input.role !== "argument") return [];
      return [typed.functionOf(trigger).parameters.parameters[source.input.position]!.name];
    }),
  ]);
  for (const entry of typed.entryPoints) {
    if (isReadOnly(entry) || observed.some((one) => graph.reach(entry).has(one))) continue;
    const writes = graph
      .nodesReachedFrom(entry)
      .flatMap((node) => storage.writesAt(node).flatMap(({ origins }) => origins));
    if (
      writes.some(
        (origin) => origin.kind === "path" && origin.root.kind === "variable" && watched.includes(origin.root.variable),
      )
    )
      continue;
    const takesKey = machine.keys.every((key, position) =>
      entry.parameters.parameters.some(
        (parameter) =>
          parameter.name !== "" &&
          keyNames[position]!.map(plain).includes(plain(parameter.name)) &&
          typeOf(program, parameter).text === typed.typeOfSlot(key).text,
      ),
    );
    if (!takesKey) continue;
    const message = `${signatureOf(entry)} takes the key of ${machine.name} and changes state, but the spec never mentions it`;
    yield warning(
      "unmentioned-function",
      message,
      machine.automaton.name,
      `calls to it are unchecked; add a transition on after(${nameOf(entry)})`,
    );
  }
}

export function adviseOnSpec(typed: TypedSpec): Diagnostic[] {
  const { program } = typed.analysis;
  const unusedDeclarations = typed.declaredVariables
    .filter((variable) => variable.visibility !== "public" && program.referencesTo(variable).length === 0)
    .map((variable) =>
      warning("unused-variable", `nothing uses ${variable.name}`, program.span(variable), "remove it"),
    );
  return [
    ...typed.spec.machines.flatMap((machine) => [
      ...stateAdvice(machine),
      ...machine.hooks.flatMap((hook) => [...shadowing(hook)]),
      ...unusedVariables(typed, machine),
      ...unmentionedFunctions(typed, machine),
    ]),
    ...unusedDeclarations,
  ];
}
