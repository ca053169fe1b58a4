import { tokenize } from "../solidity/tokens.ts";
import type { Binder, Code, Event, Name, PathStep, Phase, Transition } from "./ast.ts";
import type { Cursor } from "./cursor.ts";

const ETHER_EVENT = /^(before|after)(transfer|selfdestruct)$/;
const SHAPE = "a transition reads: From -[event | guard ~> action]-> To;";

function unlessSkipped(name: Name): Name | undefined {
  return name.text === "_" ? undefined : name;
}

/** `name` or `type name`, read as one stretch because a type has no fixed length. */
export function parseTypedName(cursor: Cursor, what: string): { type?: Code; name: Name } {
  const code = cursor.code(",", ";", "=") ?? cursor.expected(what);
  const tokens = tokenize(code.source.text, code.start, code.end);
  cursor.position--;
  const name = cursor.name(what);
  return tokens.length === 1 ? { name } : { name, type: { ...code, end: tokens.at(-2)!.end } };
}

function parseBinders(cursor: Cursor): Binder[] {
  return cursor.list(() => {
    const { type, name } = parseTypedName(cursor, "a name or _");
    return { type, name: unlessSkipped(name) };
  });
}

export function parseExpressions(cursor: Cursor): Code[] {
  return cursor.list(() => cursor.expression(",") ?? cursor.expected("an expression"));
}

function parseSteps(cursor: Cursor): PathStep[] {
  const steps: PathStep[] = [];
  for (;;) {
    if (cursor.accept(".")) {
      steps.push({ kind: "member", name: cursor.name("a field name") });
    } else if (cursor.accept("[")) {
      steps.push({ kind: "index", name: unlessSkipped(cursor.name("a name for the index, or _")) });
      cursor.expect("]");
    } else {
      return steps;
    }
  }
}

function parseEvent(cursor: Cursor): Event {
  const first = cursor.position;
  const word = cursor.name("an event");
  const optionalBinders = (): Binder[] | undefined => (cursor.at("(") ? parseBinders(cursor) : undefined);
  const ending = (): Pick<Event, "span" | "keys"> => ({
    span: cursor.spanFrom(first),
    keys: cursor.accept("for") ? parseExpressions(cursor) : undefined,
  });

  if ((word.text === "before" || word.text === "after") && cursor.accept("(")) {
    const name = cursor.name("a function name");
    const parameters = optionalBinders();
    cursor.expect(")");
    const results = cursor.accept("returns") ? parseBinders(cursor) : undefined;
    return { kind: "call", phase: word.text, name, parameters, results, ...ending() };
  }
  const ether = ETHER_EVENT.exec(word.text);
  if (ether) {
    const kind = ether[2] as "transfer" | "selfdestruct";
    return { kind, phase: ether[1] as Phase, parameters: optionalBinders(), ...ending() };
  }
  const isInLibrary = cursor.peek(2)?.text === "(" && cursor.accept(".");
  const library = isInLibrary ? word : undefined;
  const name = isInLibrary ? cursor.name("a function name") : word;
  const isAccessor = cursor.accept("()");
  const steps = parseSteps(cursor);
  let condition: Code | undefined;
  if (cursor.accept("@")) {
    cursor.expect("(");
    condition = cursor.expression();
    cursor.expect(")");
  } else if (cursor.at("(")) {
    cursor.position = first;
    cursor.expected("an event", "write before(f), after(f) or x@(condition)");
  }
  return { kind: "write", name, isAccessor, library, steps, condition, ...ending() };
}

export function parseTransition(cursor: Cursor): Transition {
  const first = cursor.position;
  const from: Name[] = [];
  do from.push(cursor.name("a state name"));
  while (cursor.accept(","));
  cursor.expect("-[", SHAPE);
  const event = parseEvent(cursor);
  const guard = cursor.accept("|") ? cursor.expression("~>") : undefined;
  const action = cursor.accept("~>") ? cursor.code() : undefined;
  cursor.expect("]->", SHAPE);
  const to = cursor.name("a state name");
  cursor.expect(";");
  return { span: cursor.spanFrom(first), from, to, event, guard, action };
}
