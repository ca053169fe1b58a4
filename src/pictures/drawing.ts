import type { AutomatonDescription } from "../automaton/description.ts";

/** How a call moved an instance. `call` counts from 1. */
export interface Move {
  readonly call: number;
  readonly from: string;
  readonly to: string;
}

/** All the transitions from one state to another, which go by their positions. */
export interface Edge {
  readonly from: number;
  readonly to: number;
  readonly lines: string[];
  /** The calls that went this way. */
  readonly calls: number[];
  /** No one transition leads this way: a call took several, or reparation moved the instance. */
  readonly isShortcut: boolean;
}

/** What the DOT and the Mermaid form of an automaton both show. */
export interface Drawing {
  readonly states: AutomatonDescription["states"];
  readonly edges: readonly Edge[];
  /** Too large for labels, or for a layered layout. */
  readonly isCrowded: boolean;
  /** Small enough for Graphviz to lay out in seconds. */
  readonly isDrawable: boolean;
}

export interface DrawingOptions {
  /** Leaves out guards and actions. */
  readonly brief: boolean;
  readonly moves?: readonly Move[];
}

/** A layered layout takes about a second at this size, and grows much faster than the automaton. */
export const MOST_LABELLED_EDGES = 150;
export const MOST_DRAWN = { states: 1000, edges: 10_000 } as const;
const MOST_LINES = 24;
const LONGEST_CODE = 240;
const WRAPPED_LINE = /\S.{0,47}(?=\s|$)|\S{1,48}/gu;

function wrapped(prefix: string, code: string | undefined): string[] {
  if (code === undefined) return [];
  const text = code.replace(/\s+/g, " ").trim();
  const shown = text.length > LONGEST_CODE ? `${text.slice(0, LONGEST_CODE).toWellFormed()}…` : text;
  return `${prefix} ${shown}`.match(WRAPPED_LINE)!;
}

export function drawingOf(automaton: AutomatonDescription, { brief, moves = [] }: DrawingOptions): Drawing {
  const { states, events, transitions } = automaton;
  const positions = new Map(states.map(({ name }, position) => [name, position]));
  const routeOf = (from: string, to: string): string => `${from} ${to}`;
  const edgeOf = (from: string, to: string, lines: string[]): Edge => ({
    from: positions.get(from)!,
    to: positions.get(to)!,
    lines: lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES), "…"] : lines,
    calls: [],
    isShortcut: lines.length === 0,
  });
  const arrows = transitions.flatMap((transition) => transition.from.map((from) => ({ ...transition, from })));
  const routes = Map.groupBy(arrows, ({ from, to }) => routeOf(from, to));
  const edges = new Map<string, Edge>();
  for (const [route, parallel] of routes) {
    const labels = parallel.map(({ event, guard, action }) =>
      [events[event]!.label, ...(brief ? [] : [...wrapped("|", guard), ...wrapped("~>", action)])].join("\n"),
    );
    edges.set(route, edgeOf(parallel[0]!.from, parallel[0]!.to, [...new Set(labels)].join("\n").split("\n")));
  }

  const initial = states.find(({ tag }) => tag === "initial")!.name;
  for (const { call, from: left, to } of moves) {
    const restarts = states[positions.get(left)!]!.tag === "accept" && left !== to && !routes.has(routeOf(left, to));
    const from = restarts ? initial : left;
    const route = routeOf(from, to);
    if (!edges.has(route)) edges.set(route, edgeOf(from, to, []));
    edges.get(route)!.calls.push(call);
  }
  return {
    states,
    edges: [...edges.values()],
    isCrowded: routes.size > MOST_LABELLED_EDGES,
    isDrawable: states.length <= MOST_DRAWN.states && routes.size <= MOST_DRAWN.edges,
  };
}
