import { expect } from "chai";
import { renderDiagnostic } from "../../src/diagnostics/render.ts";

/** WEFT_FUZZ=100 tries a hundred times as many inputs. */
export const FUZZ_SCALE = Number(process.env.WEFT_FUZZ ?? 1);

const TRIVIA = [" ", " ", " ", "\n", "\r\n", "\r", "\t", " /* ]-> ; } ħ */ ", "/** a * b */", ' // ~> " {\n'];
// Keywords of the spec language are not reserved.
const NAMES = ["a", "S1", "_x", "$", "states", "initial", "monitor", "constructor", "__proto__", "toString", "when"];
const TYPES = ["uint256", "address payable", "Lib . Id", "uint8 [ 2 ] [ ]", "mapping ( uint => bool )"];
const OPERATORS = ["+", "-", "|", "||", ">", ">=", "&&", "==", "> ~"];

/** Writes a random sentence of the grammar, and gives the outline that a parser should find in it. */
export class SpecWriter {
  text = "";

  constructor(random) {
    this.random = random;
  }

  /** Writes the words with anything blank between them, and gives them run together. */
  say(words) {
    const parts = words.match(/"[^"]*"|\S+/g);
    for (const part of parts) this.text += part + this.random.pick(TRIVIA);
    return parts.join("");
  }

  between(opening, write, closing) {
    this.say(opening);
    const inside = write();
    this.say(closing);
    return inside;
  }

  commas(least, write) {
    return this.random.several(least, 3, (index) => (index > 0 && this.say(","), write()));
  }

  list(least, write) {
    return this.between("(", () => this.commas(least, write), ")");
  }

  /** The properties of `write()` half of the time. */
  maybe(write) {
    return this.random.chance(0.5) ? write() : {};
  }

  name() {
    return this.say(this.random.pick(NAMES));
  }

  expressionText(depth = 3) {
    const { random } = this;
    const part = () => this.expressionText(depth - 1);
    if (depth === 0 || random.chance(0.3)) return random.pick(["n", "1e18", "0xff", '"]-> ; ~> }"', "msg . sender"]);
    return random.run([
      () => `${part()} ${random.pick(OPERATORS)} ${part()}`,
      () => `f ( ${part()} , ${part()} )`,
      () => `m [ ${part()} ]`,
      () => `( ${part()} ? ${part()} : ${part()} )`,
      () => `old ( ${part()} )`,
    ]);
  }

  expression() {
    return this.say(this.expressionText());
  }

  statementText() {
    const assignment = `x = ${this.expressionText()} ;`;
    return this.random.pick([assignment, `if ( ${this.expressionText()} ) { ${assignment} } else y -- ;`, "{ }"]);
  }

  block() {
    return this.say(`{ ${this.random.several(0, 2, () => this.statementText()).join(" ")} }`);
  }

  declared() {
    return { type: this.say(this.random.pick(TYPES)), name: this.name() };
  }

  nameOrSkip() {
    return this.random.chance(0.3) ? (this.say("_"), {}) : { name: this.name() };
  }

  binders() {
    return this.list(0, () => ({
      ...this.maybe(() => ({ type: this.say(this.random.pick(TYPES)) })),
      ...this.nameOrSkip(),
    }));
  }

  event() {
    const { random } = this;
    const phase = random.pick(["before", "after"]);
    const parameters = () => this.maybe(() => ({ parameters: this.binders() }));
    const step = () =>
      random.chance(0.5)
        ? { kind: "member", name: (this.say("."), this.name()) }
        : { kind: "index", ...this.between("[", () => this.nameOrSkip(), "]") };
    const event = random.run([
      () => ({
        kind: "call",
        phase,
        ...this.between(`${phase} (`, () => ({ name: this.name(), ...parameters() }), ")"),
        ...this.maybe(() => ({ results: (this.say("returns"), this.binders()) })),
      }),
      () => {
        const kind = random.pick(["transfer", "selfdestruct"]);
        this.say(phase + kind);
        return { kind, phase, ...parameters() };
      },
      () => ({
        kind: "write",
        name: this.name(),
        isAccessor: random.chance(0.2) && Boolean(this.say("( )")),
        steps: random.several(0, 3, step),
        ...this.maybe(() => ({ condition: this.between("@ (", () => this.expression(), ")") })),
      }),
    ]);
    return { ...event, ...this.maybe(() => ({ keys: (this.say("for"), this.list(1, () => this.expression())) })) };
  }

  transition() {
    return {
      from: this.commas(1, () => this.name()),
      event: (this.say("-["), this.event()),
      ...this.maybe(() => (this.say("|"), this.maybe(() => ({ guard: this.expression() })))),
      ...this.maybe(() => (this.say("~>"), this.maybe(() => ({ action: this.say(this.statementText()) })))),
      to: this.between("]->", () => this.name(), ";"),
    };
  }

  state() {
    const tag = () => ({ tag: (this.say(":"), this.say(this.random.pick(["initial", "accept", "bad"]))) });
    const state = { name: this.name(), ...this.maybe(tag) };
    this.say(";");
    return state;
  }

  policy() {
    const kind = this.say(this.random.pick(["opt-in", "opt-out", "always", "when"]));
    const condition = kind === "when" && { condition: this.between("(", () => this.expression(), ")") };
    return { policy: { kind, ...condition }, ...this.maybe(() => ({ suffix: (this.say("as"), this.name()) })) };
  }

  /** Some of the sections, in any order. */
  sections(writers) {
    const write = () => this.random.shuffled(writers).map((writer) => (this.random.chance(0.7) ? writer() : {}));
    return Object.assign({}, ...this.between("{", write, "}"));
  }

  automaton() {
    const { random } = this;
    const kind = this.say(random.pick(["DEA", "transaction"]));
    const isDea = kind === "DEA";
    const braced = (word, write) => () => ({
      [word]: this.between(`${word} {`, () => random.several(0, 3, write), "}"),
    });
    return {
      kind,
      name: this.name(),
      keys: !isDea && random.chance(0.7) ? this.list(0, () => this.declared()) : [],
      policy: { kind: isDea ? "always" : "opt-in" },
      variables: [],
      parties: [],
      states: [],
      transitions: [],
      ...this.sections([
        braced("states", () => this.state()),
        braced("transitions", () => this.transition()),
        ...(isDea
          ? []
          : [
              braced("variables", () => [this.declared(), this.say(";")][0]),
              () => this.between("monitoring", () => this.policy(), ";"),
              () => ({ parties: this.between("waivable by", () => this.list(1, () => this.expression()), ";") }),
            ]),
      ]),
    };
  }

  initialisation() {
    this.say(this.random.pick(["initialisation", "initialization"]));
    const by = () => ({ by: this.between("by (", () => this.expression(), ")") });
    const deferral = this.maybe(() => ({ deferred: Boolean(this.say("deferred")), ...this.maybe(by) }));
    return { initialisation: { deferred: false, ...deferral, body: this.block() } };
  }

  monitor() {
    const automata = [];
    const automaton = () => void automata.push(this.automaton());
    const member = "uint [ ] x ; function f ( ) private { x . pop ( ) ; }";
    return {
      contract: (this.say("monitor"), this.name()),
      ...this.maybe(() => ({ from: (this.say('from "my contracts/Ħ.sol"'), "my contracts/Ħ.sol") })),
      automata,
      receiveNeedsGas: false,
      ...this.sections([
        automaton,
        automaton,
        () => this.initialisation(),
        () => ({ declarations: this.between("declarations {", () => this.say(member), "}") }),
        () => ({ reparation: (this.say("reparation"), this.block()) }),
        () => ({ satisfaction: (this.say("satisfaction"), this.block()) }),
        () => ({ storage: this.between("storage", () => this.say(this.random.pick(["own", "padding"])), ";") }),
        () => ({ receiveNeedsGas: Boolean(this.say("receive needs gas ;")) }),
      ]),
    };
  }
}

const STRAYS = [
  ...Array.from("(){}[];,|@.:\"'\\_=\0“→😀\u00a0\ud800"),
  "-[",
  "]->",
  "~>",
  "/*",
  "//",
  "for",
  "old(",
  "returns",
  "0x",
];

/** A few slips of the hand: a token or a line is lost, doubled, moved or replaced, or the file is cut short. */
export function mutate(random, text) {
  const pieces = text.match(random.chance(0.2) ? /.*\n?/g : /\w+\s*|\S\s*/g);
  for (let slips = random.pick([1, 1, 1, 2, 4]); slips > 0; slips--) {
    const at = random.below(pieces.length + 1);
    const words = pieces.filter((piece) => /^\w/.test(piece));
    const word = pieces.indexOf(random.pick(words), at);
    random.run([
      () => pieces.splice(at, 1),
      () => pieces.splice(at, 0, random.pick(pieces)),
      () => pieces.splice(at, 0, ...pieces.splice(at + 1, 1)),
      () => pieces.splice(at, random.below(2), random.pick(STRAYS)),
      word >= 0 && (() => pieces.splice(word, 1, `${random.pick(words)} `)),
      word >= 0 && (() => pieces.splice(word, 1, `${random.pick(words)} `)),
      random.chance(0.3) && (() => pieces.splice(at)),
    ]);
  }
  return pieces.join("");
}

/** The diagnostic points at a place that exists in `text`, and prints. */
export function expectLocated(diagnostic, path, text) {
  const context = `${diagnostic.message}, in:\n${text}\n`;
  expect(diagnostic.file, context).to.equal(path);
  const line = text.split(/\r\n?|\n/)[diagnostic.line - 1];
  expect(diagnostic.lineText, context).to.be.a("string").and.equal(line);
  expect(diagnostic.column, context).to.be.within(1, line.length + 1);
  expect(renderDiagnostic(diagnostic), context).to.include(`${path}:${diagnostic.line}:`);
}
