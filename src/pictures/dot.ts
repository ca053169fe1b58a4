import type { Drawing, Edge } from "./drawing.ts";
import { quoteDot } from "./graphviz.ts";

const TAKEN = 'color="#1d4ed8", penwidth=2.2';
const FILLS = { initial: "#eef0f3", accept: "#dcfce7", bad: "#fee2e2" };

function edgeStatement({ from, to, lines, calls, isShortcut }: Edge, isCrowded: boolean): string {
  const numbers = calls.length > 0 ? [`${calls.length > 1 ? "calls" : "call"} ${calls.join(", ")}`] : [];
  // Graphviz sets a label hard against its edge.
  const label = [...(isCrowded ? [] : lines), ...numbers].map((line) => `  ${line}  `).join("\n");
  const attributes = [
    `label=${quoteDot(label)}`,
    ...(calls.length > 0 ? [TAKEN, 'fontcolor="#1d4ed8"'] : []),
    ...(isShortcut ? ["style=dashed"] : []),
  ];
  return `s${from} -> s${to} [${attributes.join(", ")}]`;
}

export function automatonDot({ states, edges, isCrowded }: Drawing, title = ""): string {
  const visited = new Set(edges.flatMap(({ from, to, calls }) => (calls.length > 0 ? [from, to] : [])));
  const layout = isCrowded ? "layout=neato, overlap=scale, outputorder=edgesfirst" : "ranksep=0.3, nodesep=0.3";
  const statements = [
    `graph [label=${quoteDot(title)}, labelloc=t, fontname=Helvetica, fontsize=14, pad=0.15, ${layout}]`,
    'node [shape=box, style="rounded,filled", fillcolor=white, color="#4b5563", height=0.4, fontname=Helvetica, fontsize=12]',
    'edge [color="#8a93a3", fontcolor="#374151", arrowsize=0.7, fontname=Helvetica, fontsize=10]',
    'start [shape=point, width=0.12, fillcolor="#4b5563"]',
    `start -> s${states.findIndex(({ tag }) => tag === "initial")}`,
    ...states.map(({ name, tag }, position) => {
      const attributes = [
        `label=${quoteDot(name)}`,
        ...(tag ? [`fillcolor="${FILLS[tag]}"`] : []),
        ...(tag === "accept" ? ["peripheries=2"] : tag === "bad" ? ["shape=octagon", "style=filled"] : []),
        ...(visited.has(position) ? [TAKEN] : []),
      ];
      return `s${position} [${attributes.join(", ")}]`;
    }),
    ...edges.map((edge) => edgeStatement(edge, isCrowded)),
  ];
  return `digraph automaton {\n${statements.map((statement) => `  ${statement}\n`).join("")}}\n`;
}
