import {
  is,
  isExternallyCallable,
  isReadOnly,
  nameOf,
  type Callable,
  type FunctionDefinition,
  type Node,
} from "../../solidity/ast.ts";
import { strongest, type Mutability } from "../../solidity/effects.ts";
import type { Hook } from "../model.ts";
import type { Weaving } from "../weaving.ts";
import type { Observed } from "./observed.ts";

/* A monitor that reads or stores state needs more than a pure or view function may do, and so do that one's callers. */

function usersOf({ program, contract }: Weaving, callable: Callable): Callable[] {
  const uses = contract.chainOf(callable).flatMap((member): readonly Node[] => program.referencesTo(member));
  return uses
    .filter(
      (use) =>
        contract.ownerOf(use) &&
        !(is(use, "MemberAccess") && use.typeDescriptions.typeIdentifier?.startsWith("t_function_external")),
    )
    .map((use) => program.memberOf(use))
    .filter((member) => is(member, "FunctionDefinition", "ModifierDefinition"));
}

function relax(weaving: Weaving, start: FunctionDefinition, needed: Mutability, hook: Hook): void {
  const { contract, relaxed } = weaving;
  const pending = new Set<Callable>([start]);
  for (const callable of pending) {
    if (is(callable, "FunctionDefinition")) {
      const allowed = strongest([weaving.declaredMutability(callable)]);
      if (strongest([allowed, needed]) === allowed) continue;
      const isPromised =
        needed === "nonpayable"
          ? isExternallyCallable(callable)
          : contract.ownerOf(callable)!.contractKind === "interface";
      if (isPromised) {
        const need = needed === "view" ? "read" : "change";
        const message = `on ${hook.label}, ${hook.machine.name} has to ${need} state, and callers rely on ${nameOf(callable)} being ${callable.stateMutability}`;
        const hint =
          "a static call cannot record anything: on this event, only stay in the same state or go to a bad one";
        weaving.refuse("view-event", message, hook.span, hint);
        continue;
      }
      relaxed.set(callable, needed);
      for (const member of contract.chainOf(callable)) pending.add(member);
    }
    for (const user of usersOf(weaving, callable)) pending.add(user);
  }
}

export function planMutability(weaving: Weaving, functions: readonly Observed[]): void {
  const readers = functions.filter(({ definition }) => isReadOnly(definition));
  // A guard may call a function that an earlier round relaxed.
  for (let before = "?"; before !== [...weaving.relaxed.values()].join();) {
    before = [...weaving.relaxed.values()].join();
    for (const { definition, firings } of readers) {
      for (const { mutability, hook } of firings) relax(weaving, definition, mutability, hook);
    }
  }
  for (const [node, mutability] of weaving.relaxed) {
    const definition = node as FunctionDefinition;
    const keyword = weaving.program.keyword(definition, definition.stateMutability);
    weaving.edit(definition, mutability === "view" ? "view" : `/* was ${definition.stateMutability} */`, keyword);
  }
}
