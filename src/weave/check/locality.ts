import { error, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import { placeOf } from "../../diagnostics/source.ts";
import type { Node } from "../../solidity/ast.ts";
import { callsOut } from "../../solidity/effects.ts";
import { isOptional } from "../../spec/ast.ts";
import { fragmentsOf, type Fragment, type Machine } from "../model.ts";
import type { TypedSpec } from "../typed-spec.ts";
import { VariableUse } from "../variable-use.ts";

const HINT = "a rule across transactions goes in a DEA, which is always on";

function reachedFrom(typed: TypedSpec, fragment: Fragment | undefined): Node[] {
  return fragment && typed.has(fragment) ? typed.analysis.graph.nodesReachedFrom(typed.codeOf(fragment)) : [];
}

/** The node if it is in the fragment itself, and otherwise the fragment, whose call leads to it. */
function blame(typed: TypedSpec, fragment: Fragment, node: Node): Fragment["code"] {
  const { program } = typed.analysis;
  return program.memberOf(node) === typed.probeOf(fragment) ? program.span(node) : fragment.code;
}

function* foreignWrites(typed: TypedSpec, machine: Machine): Generator<Diagnostic> {
  const { program, storage } = typed.analysis;
  const use = new VariableUse(typed, machine);
  const isForeign = (node: Node): boolean =>
    callsOut(program, node) ||
    storage.raw.some((raw) => raw.node === node && raw.kind !== "read") ||
    storage.writesAt(node).some((write) => use.ownTarget(write) === undefined);
  for (const action of new Set(machine.hooks.flatMap(({ rules }) => rules.flatMap((rule) => rule.action ?? [])))) {
    const write = reachedFrom(typed, action).find(isForeign);
    if (write === undefined) continue;
    const message = `${machine.name} is optional, so its actions may write only its own variables, and ${placeOf(program.span(write))} changes other state`;
    yield error("locality", message, blame(typed, action, write), HINT);
  }
}

/** Leaving one transaction unmonitored must not change the verdict on another. */
export function checkLocality(typed: TypedSpec): Diagnostic[] {
  const { program, storage } = typed.analysis;
  const optional = typed.spec.machines.filter(({ automaton }) => isOptional(automaton));
  // Whether these blocks run depends on who chose to be monitored.
  const optionalWrites = [...new Set(optional.map(({ monitor }) => monitor))]
    .flatMap(({ reparation, satisfaction }) => [...reachedFrom(typed, reparation), ...reachedFrom(typed, satisfaction)])
    .flatMap((node) => storage.writesAt(node));
  const writers = new Map<Node | undefined, Node>(
    optionalWrites.flatMap(({ node, origins }) =>
      origins.flatMap((origin): [Node, Node][] =>
        origin.kind === "path" && origin.root.kind === "variable" && typed.isFromSpec(origin.root.variable)
          ? [[origin.root.variable, node]]
          : [],
      ),
    ),
  );
  return optional.flatMap((machine) => [
    ...foreignWrites(typed, machine),
    ...[...machine.hooks.flatMap(fragmentsOf), ...machine.parties].flatMap((fragment) => {
      const read = reachedFrom(typed, fragment).find((node) => writers.has(program.declarationOf(node)));
      if (read === undefined) return [];
      const writer = placeOf(program.span(writers.get(program.declarationOf(read))!));
      const message = `${machine.name} is optional, and reads ${program.text(read)}, which optional code writes at ${writer}`;
      return [error("locality", message, blame(typed, fragment, read), HINT)];
    }),
  ]);
}
