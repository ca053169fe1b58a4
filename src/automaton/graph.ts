import { initialState, statesTagged, type Automaton } from "../spec/ast.ts";

function closure(seeds: readonly string[], edges: readonly (readonly [string, string])[]): Set<string> {
  const successors = Map.groupBy(edges, ([from]) => from);
  const reached = new Set(seeds);
  for (const state of reached) for (const [, to] of successors.get(state) ?? []) reached.add(to);
  return reached;
}

function edgesOf({ transitions }: Automaton): [string, string][] {
  return transitions.flatMap(({ from, to }) => from.map(({ text }): [string, string] => [text, to.text]));
}

/** Taking every guard to be satisfiable. */
export function reachableStates(automaton: Automaton): Set<string> {
  return closure([initialState(automaton) ?? ""], edgesOf(automaton));
}

/** The states from which some path leads to an accepting state. */
export function statesThatCanFinish(automaton: Automaton): Set<string> {
  const backwards = edgesOf(automaton).map(([from, to]) => [to, from] as const);
  return closure(statesTagged(automaton, "accept"), backwards);
}
