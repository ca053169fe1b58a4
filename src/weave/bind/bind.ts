import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { typeOf } from "../../solidity/types.ts";
import { initialState, type Automaton, type Code, type Monitor } from "../../spec/ast.ts";
import {
  FACTS,
  type BoundMonitor,
  type BoundSpec,
  type Fragment,
  type Hook,
  type Machine,
  type Parameter,
} from "../model.ts";
import { builtInMonitors, gateOf } from "./built-ins.ts";
import { Fragments, NO_CONTEXT } from "./fragments.ts";
import { bindHooks, machineContext, type Binding } from "./hooks.ts";
import type { RootScope } from "./root-scope.ts";

function bindMonitor({ scope, fragments }: Binding, spec: Monitor, isBuiltIn: boolean, index: number): BoundMonitor {
  const { program, ownConstructor } = scope.contract;
  const block = (
    owner: string,
    code: Code | undefined,
    parameters: readonly Parameter[],
    type?: string,
  ): Fragment | undefined => code && fragments.of(`${owner} ${index}`, code, type, { ...NO_CONTEXT, parameters });
  const constructorParameters = spec.initialisation?.deferred
    ? []
    : (ownConstructor?.parameters.parameters ?? [])
        .filter(({ name }) => name !== "")
        .map((parameter) => ({ name: parameter.name, type: scope.spell(typeOf(program, parameter)) }));
  return {
    spec,
    isBuiltIn,
    initialisation: block("initialisation", spec.initialisation?.body, constructorParameters),
    initialiser: block("initialiser", spec.initialisation?.by, [], "address"),
    reparation: block("reparation", spec.reparation, FACTS),
    satisfaction: block("satisfaction", spec.satisfaction, FACTS),
  };
}

function bindMachine(binding: Binding, monitor: BoundMonitor, automaton: Automaton): Machine {
  const { scope, fragments } = binding;
  const name = automaton.name.text;
  const variables = automaton.variables.map(({ name: { text }, type }) => {
    const local = scope.visible.fresh(text);
    return { specName: text, name: local, standIn: local, type };
  });
  const keyNames = scope.visible.child();
  const keys = automaton.keys.map(({ name: { text }, type }) => {
    return { specName: text, name: keyNames.fresh(text), standIn: scope.spoken.fresh("_weftKey"), type };
  });
  const hooks: Hook[] = [];
  const parties: Fragment[] = [];
  const machine: Machine = {
    automaton,
    monitor,
    name,
    constant: scope.visible.fresh(`LARVA_${name}`),
    initial: initialState(automaton) ?? "",
    stateConstants: new Map(
      automaton.states.map(({ name: { text } }) => [text, scope.visible.fresh(`LARVA_${name}_${text}`)]),
    ),
    keys,
    variables,
    parties,
    hooks,
  };
  hooks.push(...bindHooks(binding, machine));
  parties.push(...automaton.parties.map((party) => fragments.of(name, party, "address", machineContext(machine))));
  return machine;
}

/** Finds what each event refers to, and names everything. Faulty transitions are reported and left out. */
export function bindSpec(scope: RootScope, specs: readonly Monitor[], diagnostics: Diagnostic[]): BoundSpec {
  const binding = { scope, fragments: new Fragments(scope), diagnostics };
  const builtIn = builtInMonitors(scope, specs);
  const monitors = [...builtIn, ...specs].map((spec, index) =>
    bindMonitor(binding, spec, index < builtIn.length, index),
  );
  const machines = monitors.flatMap((monitor) =>
    monitor.spec.automata.map((automaton) => bindMachine(binding, monitor, automaton)),
  );
  return { monitors, machines, fragments: binding.fragments.all, gate: gateOf(specs) };
}
