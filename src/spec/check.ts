import { error, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { placeOf } from "../diagnostics/source.ts";
import { suggest } from "../diagnostics/suggest.ts";
import type { Automaton, Event, Monitor, Name } from "./ast.ts";
import { LIMITS } from "./limits.ts";

/** Each hint compares the name with every state. */
const MOST_HINTS = 100;

function* repeated(names: readonly Name[], what: string): Generator<Diagnostic> {
  const seen = new Map<string, Name>();
  for (const name of names) {
    const first = seen.get(name.text);
    if (first === undefined) seen.set(name.text, name);
    else
      yield error("duplicate-name", `${what} ${name.text} is repeated`, name, `it first stands at ${placeOf(first)}`);
  }
}

function namesBoundBy(event: Event): Name[] {
  if (event.kind === "write") return event.steps.flatMap((step) => (step.kind === "index" && step.name) || []);
  const results = event.kind === "call" ? (event.results ?? []) : [];
  return [...(event.parameters ?? []), ...results].flatMap(({ name }) => name ?? []);
}

function* checkLimits({ name, states, transitions, parties }: Automaton): Generator<Diagnostic> {
  const counts = {
    states: states.length,
    transitions: transitions.reduce((sum, { from }) => sum + from.length, 0),
    parties: parties.length,
  };
  for (const what of ["states", "transitions", "parties"] as const) {
    if (counts[what] <= LIMITS[what]) continue;
    yield error("too-large", `${name.text} has ${counts[what]} ${what}, and the limit is ${LIMITS[what]}`, name);
  }
}

function* checkStates({ name, states, transitions }: Automaton): Generator<Diagnostic> {
  const names = states.map((state) => state.name);
  yield* repeated(names, "the state");
  const initial = states.filter(({ tag }) => tag === "initial");
  if (initial.length !== 1) {
    const message = `${name.text} has ${initial.length} initial states`;
    yield error("initial-state", message, initial[1]?.name ?? name, "mark exactly one, as in Start: initial;");
  }
  const known = new Set(names.map(({ text }) => text));
  const unknown = transitions.flatMap(({ from, to }) => [...from, to]).filter(({ text }) => !known.has(text));
  for (const [index, state] of unknown.entries()) {
    const hint = index < MOST_HINTS ? suggest(state.text, known) : undefined;
    yield error("unknown-state", `${name.text} has no state ${state.text}`, state, hint);
  }
}

function* checkEvents({ name, keys, variables, transitions }: Automaton): Generator<Diagnostic> {
  for (const { event } of transitions) {
    const bound = namesBoundBy(event);
    yield* repeated([...variables.map((variable) => variable.name), ...bound], "the name");
    if (event.kind === "call" && event.phase === "before" && event.results !== undefined) {
      yield error("early-result", "a before event has no results yet", event.span, "use an after event");
    }
    const missing = keys.filter((key) => !bound.some(({ text }) => text === key.name.text));
    if (event.keys === undefined && missing.length > 0) {
      const key = missing.map((part) => part.name.text).join(", ");
      const hint = `name an argument, result or index ${key}, or add for (...)`;
      yield error("missing-key", `this event does not say which ${name.text} it belongs to`, event.span, hint);
    } else if (event.keys !== undefined && event.keys.length !== keys.length) {
      const message = `${name.text} has ${keys.length} key(s), and for (...) gives ${event.keys.length}`;
      yield error("key-count", message, event.keys[0] ?? event.span, "give one expression for each key, in order");
    }
  }
}

/** The faults that show without the contract. `monitors` are all those of one contract. */
export function checkMonitors(monitors: readonly Monitor[]): Diagnostic[] {
  const automata = monitors.flatMap((monitor) => monitor.automata);
  const names = automata.map(({ name }) => name);
  return [
    ...repeated(names, "the automaton"),
    ...automata.flatMap((automaton) => [
      ...checkLimits(automaton),
      ...repeated(
        [...automaton.keys, ...automaton.variables].map(({ name }) => name),
        "the name",
      ),
      ...checkStates(automaton),
      ...checkEvents(automaton),
    ]),
  ];
}
