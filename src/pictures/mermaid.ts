import type { Drawing } from "./drawing.ts";

/** Mermaid reads keywords, Markdown, HTML and its own punctuation in labels, but leaves character codes alone. */
function escape(text: string): string {
  return text.replace(
    /[^\p{L}\p{N} .,()+=/!?'|-]|(?<=-)-|(?<=direction) /giu,
    (character) => `#${character.codePointAt(0)};`,
  );
}

export function automatonMermaid({ states, edges, isCrowded }: Drawing): string {
  const statements = [
    ...states.map(({ name }, position) => `state "${escape(name)}" as s${position}`),
    `[*] --> s${states.findIndex(({ tag }) => tag === "initial")}`,
    ...edges.map(
      ({ from, to, lines }) => `s${from} --> s${to}${isCrowded ? "" : `: ${lines.map(escape).join("<br>")}`}`,
    ),
    ...states.flatMap(({ tag }, position) =>
      tag === "accept" ? `s${position} --> [*]` : tag === "bad" ? `class s${position} bad` : [],
    ),
    ...(states.some(({ tag }) => tag === "bad") ? ["classDef bad fill:#fee2e2,stroke:#b91c1c"] : []),
  ];
  return `stateDiagram-v2\n${statements.map((statement) => `  ${statement}\n`).join("")}`;
}
