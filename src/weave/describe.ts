import type { AutomatonDescription } from "../automaton/description.ts";
import { placeOf, textOf } from "../diagnostics/source.ts";
import { transitionsInOrder } from "./emit/branches.ts";
import { automatonId } from "./emit/instance.ts";
import { addedFunctions } from "./emit/interface.ts";
import type { Fragment } from "./model.ts";
import type { Placement } from "./place/place.ts";

function written(fragments: readonly (Fragment | undefined)[]): string | undefined {
  const texts = fragments.flatMap((fragment) => (fragment ? [textOf(fragment.code).replace(/\s+/g, " ")] : []));
  return texts.length > 1 ? texts.map((text) => `(${text})`).join(" && ") : texts[0];
}

export function describeAutomaton({ typed, machine, layout }: Placement): AutomatonDescription {
  const { automaton, name, hooks } = machine;
  return {
    name,
    kind: automaton.kind,
    id: automatonId(typed.analysis.contract.definition.name, name),
    place: placeOf(automaton.name),
    policy: automaton.policy.kind,
    keys: machine.keys.map((key) => ({ name: key.specName, type: typed.typeOfSlot(key).text })),
    functions: addedFunctions(machine),
    states: automaton.states.map(({ name: { text }, tag }) => ({
      name: text,
      code: layout.states[text]!,
      ...(tag && { tag }),
    })),
    events: hooks.map(({ label, trigger, isStart }) => ({
      label,
      ...(trigger.kind === "call" && { function: trigger.signature.replace(/\(.*/, "") }),
      isStart,
    })),
    transitions: transitionsInOrder(hooks).map(({ hook, rule }) => {
      const [guard, action] = [written([rule.condition, rule.guard]), written([rule.action])];
      return {
        from: rule.from,
        to: rule.to,
        event: hook.number,
        place: placeOf(rule.transition.span),
        ...(guard && { guard }),
        ...(action && { action }),
      };
    }),
  };
}
