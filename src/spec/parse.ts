import { InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Source } from "../diagnostics/source.ts";
import type { Automaton, Declared, Initialisation, Monitor, Name, Policy, State, Transition } from "./ast.ts";
import { Cursor } from "./cursor.ts";
import { parseExpressions, parseTransition, parseTypedName } from "./parse-transition.ts";

type Draft<T> = { -readonly [Key in keyof T]: T[Key] };

const MOST_SYNTAX_ERRORS = 50;

function parseDeclared(cursor: Cursor): Declared {
  const { type, name } = parseTypedName(cursor, "a type and a name");
  if (type === undefined) {
    cursor.position--;
    cursor.fail(`${name.text} needs a type`, `write, for example, uint256 ${name.text}`);
  }
  return { type, name };
}

function parseVariable(cursor: Cursor): Declared {
  const variable = parseDeclared(cursor);
  cursor.expect(";", cursor.at("=") ? "variables are zero at each start; set them in an action" : undefined);
  return variable;
}

function parseState(cursor: Cursor): State {
  const name = cursor.name("a state name");
  const tag = cursor.accept(":") ? cursor.oneOf(["initial", "accept", "bad"]) : undefined;
  cursor.expect(";");
  return { name, tag };
}

function parseCondition(cursor: Cursor): Automaton["parties"][number] {
  cursor.expect("(");
  const condition = cursor.expression() ?? cursor.expected("an expression");
  cursor.expect(")");
  return condition;
}

function parsePolicy(cursor: Cursor): Policy {
  const kind = cursor.oneOf(["opt-in", "opt-out", "always", "when"]);
  return kind === "when" ? { kind, condition: parseCondition(cursor) } : { kind };
}

function parseBraced<Item>(cursor: Cursor, item: (cursor: Cursor) => Item): Item[] {
  cursor.expect("{");
  const items: Item[] = [];
  while (!cursor.accept("}")) items.push(item(cursor));
  return items;
}

/** Goes on after a broken transition, so that one run reports them all. */
function parseTransitions(cursor: Cursor, diagnostics: Diagnostic[]): Transition[] {
  return parseBraced(cursor, () => {
    const first = cursor.position;
    try {
      return [parseTransition(cursor)];
    } catch (cause) {
      if (!(cause instanceof InputError) || diagnostics.length >= MOST_SYNTAX_ERRORS) throw cause;
      cursor.position = first;
      while (!cursor.atEnd && !cursor.accept("->")) cursor.position++;
      if (cursor.peek()?.kind !== "word") throw cause;
      cursor.position++;
      cursor.accept(";");
      diagnostics.push(...cause.diagnostics);
      return [];
    }
  }).flat();
}

/** Reads `{ section... }`, where only the `repeatable` sections may come twice. */
function parseSections(cursor: Cursor, sections: Record<string, () => unknown>, repeatable: string[] = []): void {
  const seen = new Set<unknown>();
  parseBraced(cursor, () => {
    const word = cursor.oneOf(Object.keys(sections));
    const parse = sections[word]!;
    if (seen.has(parse) && !repeatable.includes(word)) {
      cursor.position--;
      cursor.fail(`there is already a ${word} section`, "merge the two");
    }
    seen.add(parse);
    parse();
  });
}

function parseAutomaton(cursor: Cursor, kind: Automaton["kind"], diagnostics: Diagnostic[]): Automaton {
  const isTransaction = kind === "transaction";
  const automaton: Draft<Automaton> = {
    kind,
    name: cursor.name(`a name for the ${kind}`),
    keys: isTransaction && cursor.at("(") ? cursor.list(() => parseDeclared(cursor)) : [],
    policy: { kind: isTransaction ? "opt-in" : "always" },
    variables: [],
    parties: [],
    states: [],
    transitions: [],
  };
  parseSections(cursor, {
    states: () => (automaton.states = parseBraced(cursor, parseState)),
    transitions: () => (automaton.transitions = parseTransitions(cursor, diagnostics)),
    ...(isTransaction && {
      variables: () => (automaton.variables = parseBraced(cursor, parseVariable)),
      monitoring() {
        automaton.policy = parsePolicy(cursor);
        if (cursor.accept("as")) automaton.suffix = cursor.name("a suffix for the added entry points");
        cursor.expect(";");
      },
      waivable() {
        cursor.expect("by");
        if (cursor.at("()")) cursor.fail("nobody is listed to waive monitoring");
        automaton.parties = parseExpressions(cursor);
        cursor.expect(";");
      },
    }),
  });
  return automaton;
}

function parseInitialisation(cursor: Cursor): Initialisation {
  const deferred = cursor.accept("deferred");
  const by = deferred && cursor.accept("by") ? parseCondition(cursor) : undefined;
  return { deferred, by, body: cursor.block() };
}

function parsePath(cursor: Cursor): Name {
  const quoted = cursor.token("string", "a quoted path");
  return { ...quoted, text: quoted.text.slice(1, -1) };
}

function parseMonitor(cursor: Cursor, diagnostics: Diagnostic[]): Monitor {
  const first = cursor.position;
  cursor.oneOf(["monitor"]);
  const contract = cursor.name("a contract name");
  const from = cursor.accept("from") ? parsePath(cursor) : undefined;
  const automata: Automaton[] = [];
  const monitor: Draft<Omit<Monitor, "span">> = { contract, from, automata, receiveNeedsGas: false };
  const initialisation = (): unknown => (monitor.initialisation = parseInitialisation(cursor));
  const sections = {
    transaction: () => automata.push(parseAutomaton(cursor, "transaction", diagnostics)),
    DEA: () => automata.push(parseAutomaton(cursor, "DEA", diagnostics)),
    declarations() {
      cursor.expect("{");
      monitor.declarations = cursor.code();
      cursor.expect("}");
    },
    initialisation,
    initialization: initialisation,
    reparation: () => (monitor.reparation = cursor.block()),
    satisfaction: () => (monitor.satisfaction = cursor.block()),
    storage() {
      monitor.storage = cursor.oneOf(["own", "padding"]);
      cursor.expect(";");
    },
    receive() {
      for (const word of ["needs", "gas", ";"]) cursor.expect(word, "the line reads: receive needs gas;");
      monitor.receiveNeedsGas = true;
    },
  };
  parseSections(cursor, sections, ["transaction", "DEA"]);
  return { ...monitor, span: cursor.spanFrom(first) };
}

/** Reads the structure of a spec. The Solidity inside it is checked later, against the contract. */
export function parseSpec(source: Source): { monitors: Monitor[]; diagnostics: Diagnostic[] } {
  const monitors: Monitor[] = [];
  const diagnostics: Diagnostic[] = [];
  try {
    const cursor = new Cursor(source);
    while (!cursor.atEnd) monitors.push(parseMonitor(cursor, diagnostics));
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    diagnostics.push(...cause.diagnostics);
  }
  return { monitors, diagnostics };
}
