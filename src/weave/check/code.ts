import { error, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import { placeOf } from "../../diagnostics/source.ts";
import { is, type Node } from "../../solidity/ast.ts";
import { callsOut } from "../../solidity/effects.ts";
import { containsMapping, typeOf } from "../../solidity/types.ts";
import { fragmentsOf, keyFragments, ruleFragments, type Fragment, type Hook, type Machine } from "../model.ts";
import type { TypedSpec } from "../typed-spec.ts";

const KEY_TYPE = /^(?!function |struct |mapping\()[^[]*$/;

function* checkKeysAndVariables(typed: TypedSpec, machine: Machine): Generator<Diagnostic> {
  const { program } = typed.analysis;
  for (const key of machine.keys) {
    if (KEY_TYPE.test(typed.typeOfSlot(key).text)) continue;
    yield error("key-type", "a key must be a value type, string or bytes", key.type, "use several keys, or a hash");
  }
  const own = [...machine.hooks.flatMap((hook) => [...ruleFragments(hook)]), ...machine.parties].filter((one) =>
    typed.has(one),
  );
  const allowed = new Set<Node>(own.map((fragment) => typed.probeOf(fragment)));
  for (const variable of machine.variables) {
    for (const use of program.referencesTo(typed.standInOf(variable))) {
      if (allowed.has(program.memberOf(use))) continue;
      const message = `${variable.specName} belongs to one running ${machine.name}, so only its guards, actions and parties can use it`;
      yield error("variable-scope", message, program.span(use), "to share a value, put it in declarations");
    }
  }
}

function* checkOlds(typed: TypedSpec, hook: Hook): Generator<Diagnostic> {
  const { program, graph } = typed.analysis;
  const variables = new Set<Node | undefined>(hook.machine.variables.map((variable) => typed.standInOf(variable)));
  const results = hook.inputs.filter(({ role }) => role === "result").map(({ name }) => name);
  const lateKeys = hook.machine.keys
    .filter((_, position) => !isKnownAtEntry(typed, hook, position))
    .map(({ name }) => name);
  for (const fragment of fragmentsOf(hook).filter((one) => typed.has(one))) {
    const late = keyFragments(hook).includes(fragment) ? results : [...results, ...lateKeys];
    for (const old of typed.oldsOf(fragment)) {
      const nodes = graph.nodesOf(old);
      const tooLate = [...typed.parametersUsedBy(nodes)].find((name) => late.includes(name));
      const isLocal = (node: Node): boolean =>
        is(program.parentOf(program.declarationOf(node) ?? node), "VariableDeclarationStatement") &&
        is(node, "Identifier");
      if (tooLate !== undefined || nodes.some(isLocal)) {
        yield error(
          "old-too-early",
          `${tooLate ?? "a local variable"} has no value yet when the call is entered`,
          program.span(old),
          "move it out of old(...)",
        );
      } else if (nodes.some((node) => variables.has(program.declarationOf(node)))) {
        yield error(
          "old-variable",
          "a monitor's own variables change only at events",
          program.span(old),
          "leave out old(...)",
        );
      } else if (
        old.components.length !== 1 ||
        containsMapping(program, typeOf(program, old)) ||
        typeOf(program, old).text.startsWith("tuple")
      ) {
        yield error(
          "old-type",
          "old(...) takes one value that can be copied, and a mapping cannot be",
          program.span(old),
          "name an entry, as in old(m[k])",
        );
      }
    }
  }
}

/** Whether a part of the key has, when the call is entered, the value that it has at the event. */
export function isKnownAtEntry(typed: TypedSpec, hook: Hook, position: number): boolean {
  const key = hook.keys[position];
  if (key === undefined || key.kind === "input") return key?.input.role !== "result";
  return typed.has(key.fragment) && isFixedAtEntry(typed, hook, key.fragment);
}

function isFixedAtEntry(typed: TypedSpec, hook: Hook, fragment: Fragment): boolean {
  const expression = typed.expressionOf(fragment);
  const used = typed.parametersUsedBy(typed.analysis.graph.nodesOf(expression));
  const usesResult = hook.inputs.some(({ role, name }) => role === "result" && used.has(name));
  return !usesResult && typed.oldsOf(fragment).length === 0 && typed.analysis.isStable(expression);
}

function* checkEffects(typed: TypedSpec, fragment: Fragment): Generator<Diagnostic> {
  const { program, graph, storage } = typed.analysis;
  const evaluatedEarly = fragment.type === undefined ? typed.oldsOf(fragment) : [typed.expressionOf(fragment)];
  for (const expression of evaluatedEarly) {
    const changesState = (node: Node): boolean =>
      storage.writesAt(node).length > 0 ||
      callsOut(program, node) ||
      is(node, "EmitStatement") ||
      storage.raw.some((raw) => raw.node === node && raw.kind !== "read");
    const effect =
      graph.nodesReachedFrom(expression).find(changesState) ??
      graph.nodesOf(expression).find((node) => is(node, "Assignment"));
    if (effect === undefined) continue;
    const message = `this expression changes state, at ${placeOf(program.span(effect))}`;
    yield error(
      "effect-in-expression",
      message,
      program.span(expression),
      "compare with ==, and make changes in an action",
    );
  }
}

function* checkHook(typed: TypedSpec, hook: Hook): Generator<Diagnostic> {
  const { program, graph } = typed.analysis;
  yield* checkOlds(typed, hook);
  if (hook.trigger.kind === "write" && typed.pathOf(hook.trigger) === undefined) {
    yield error(
      "not-an-accessor",
      `${hook.trigger.root}() does not return one fixed place in storage`,
      hook.span,
      "watch a state variable",
    );
  }
  const variables = new Set<Node | undefined>(hook.machine.variables.map((variable) => typed.standInOf(variable)));
  for (const { condition, action } of hook.rules) {
    const early = hook.isStart && condition && typed.has(condition) ? graph.nodesOf(typed.codeOf(condition)) : [];
    for (const use of early.filter((node) => variables.has(program.declarationOf(node)))) {
      yield error(
        "variable-scope",
        "the condition of a start event is tested before the instance exists",
        program.span(use),
        "move this test to the guard",
      );
    }
    const exit =
      action && typed.has(action) ? graph.nodesOf(typed.codeOf(action)).find((node) => is(node, "Return")) : undefined;
    if (exit) yield error("return-in-action", "an action cannot return", program.span(exit), "use if and else");
  }
}

/** What type-checks as Solidity but has no meaning in a monitor. */
export function checkCode(typed: TypedSpec): Diagnostic[] {
  const { machines, fragments } = typed.spec;
  const { program } = typed.analysis;
  return [
    ...machines.flatMap((machine) => [...checkKeysAndVariables(typed, machine)]),
    ...typed.hooks.flatMap((hook) => [...checkHook(typed, hook)]),
    ...fragments.filter((fragment) => typed.has(fragment)).flatMap((fragment) => [...checkEffects(typed, fragment)]),
    ...typed.declarations
      .filter((member) => is(member, "FunctionDefinition") && member.kind !== "function")
      .map((member) =>
        error(
          "special-declaration",
          "declarations cannot hold a constructor, receive or fallback",
          program.span(member),
          "use initialisation for set-up code",
        ),
      ),
  ];
}
