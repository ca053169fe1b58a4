import { expect } from "chai";
import { automatonDot } from "../../src/pictures/dot.ts";
import { drawingOf } from "../../src/pictures/drawing.ts";
import { renderSvg } from "../../src/pictures/graphviz.ts";
import { automatonMermaid } from "../../src/pictures/mermaid.ts";

const GUARD = 'm[k] < 2 && s == "\\n;:&lt;"';

const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"' };
const unescape = (xml) =>
  xml.replace(/&(?:#(\d+)|(\w+));/g, (_, code, name) => ENTITIES[name] ?? String.fromCodePoint(code));

/** Its states are keywords of DOT or Mermaid. */
const automaton = {
  states: [
    { name: "node", tag: "initial" },
    { name: "state" },
    { name: "end", tag: "accept" },
    { name: "start", tag: "bad" },
  ],
  events: ["open", "pay", "close"].map((name) => ({ label: `after ${name}` })),
  transitions: [
    { from: ["node"], to: "state", event: 0 },
    { from: ["state"], to: "state", event: 1, guard: GUARD, action: "n += 1;" },
    { from: ["state"], to: "end", event: 2 },
    { from: ["node", "end"], to: "start", event: 1 },
  ],
};

describe("pictures of an automaton", () => {
  it("give Graphviz every arrow, with its guard as written", async () => {
    const svg = await renderSvg(automatonDot(drawingOf(automaton, { brief: false })));
    const labels = new Map(
      svg.split("<title>").map((part) => {
        const lines = [...part.matchAll(/<text[^>]*>(.*)<\/text>/g)].map(([, text]) => unescape(text).trim());
        return [unescape(part.split("</title>")[0]), lines.join(" ")];
      }),
    );
    const arrows = [...labels.keys()]
      .map((title) => title.split("->"))
      .filter((ends) => ends.length === 2 && labels.has(ends[0]));
    expect(
      arrows.map(([from, to]) => [from, `${from}->${to}`, to].map((title) => labels.get(title))),
    ).to.have.deep.members([
      ["", "", "node"],
      ["node", "after open", "state"],
      ["state", `after pay | ${GUARD} ~> n += 1;`, "state"],
      ["state", "after close", "end"],
      ["node", "after pay", "start"],
      ["end", "after pay", "start"],
    ]);
  });

  it("keep Mermaid's punctuation out of labels", () => {
    const [, label] = /s1 --> s1: (.*)/.exec(automatonMermaid(drawingOf(automaton, { brief: false })));
    expect(label.replace(/#\d+;|<br>/g, "")).not.to.match(/[<>;:"#&[\]]/);
    const decoded = label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code));
    expect(decoded.split("<br>")).to.deep.equal(["after pay", `| ${GUARD}`, "~> n += 1;"]);
  });

  it("mark a restart, a loop and a call that took several steps", () => {
    const moves = [
      { call: 1, from: "end", to: "state" },
      { call: 2, from: "state", to: "state" },
      { call: 4, from: "node", to: "end" },
    ];
    const marked = drawingOf(automaton, { brief: true, moves }).edges.filter(({ calls }) => calls.length > 0);
    expect(marked.map(({ from, to, calls, isShortcut }) => [from, to, calls, isShortcut])).to.deep.equal([
      [0, 1, [1], false],
      [1, 1, [2], false],
      [0, 2, [4], true],
    ]);
  });

  it("drop their labels beyond 150 arrows, and their layout beyond 1,000 states", () => {
    const ring = (size) => {
      const states = Array.from({ length: size }, (_, index) => ({
        name: `S${index}`,
        tag: index ? undefined : "initial",
      }));
      const transitions = states.map(({ name }, index) => ({ from: [name], to: `S${(index + 1) % size}`, event: 0 }));
      return drawingOf({ ...automaton, states, transitions }, { brief: false });
    };
    expect([150, 151].map((size) => automatonDot(ring(size)).includes("after open"))).to.deep.equal([true, false]);
    expect([1000, 1001].map((size) => ring(size).isDrawable)).to.deep.equal([true, false]);
  });
});
