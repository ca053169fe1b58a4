/* Reads a well-formed spec with one monitor. It shares nothing with Weft's parser, and reports no errors. */
import { visit } from "@solidity-parser/parser";
import { parseBlock, parseExpression, parseMembers } from "./declarations.ts";

const TRANSITION = /([\w, ]+?)\s*-\[(.*?)\]->\s*(\w+);/gs;
const list = (text) => (text ?? "").split(",").flatMap((item) => item.trim() || []);
const expressions = (text) => parseExpression(`f(${text})`).arguments;

/** What lies between the bracket that ends `opening` and its partner, and what follows that. */
function enclosed(text, opening) {
  const match = new RegExp(opening).exec(text);
  if (match === null) return {};
  const start = match.index + match[0].length;
  let end = start;
  for (let depth = 1; depth > 0; end++) depth += Number("({".includes(text[end])) - Number(")}".includes(text[end]));
  return { inside: text.slice(start, end - 1), rest: text.slice(end), before: text.slice(0, match.index) };
}

const section = (text, name) => enclosed(text, `\\b${name}\\s*\\{`).inside;

function readEvent(text) {
  const call = /^(before|after)\(/.exec(text);
  if (call) {
    const { inside, rest } = enclosed(text, "\\(");
    const [, name, parameters] = /^(\w+)(?:\((.*)\))?$/.exec(inside);
    const results = enclosed(rest, "^\\s*returns\\s*\\(");
    const event = { id: `${call[1]} ${name}`, name, parameters: list(parameters), results: list(results.inside) };
    return { event, rest: results.rest ?? rest };
  }
  const { before, inside, rest } = enclosed(text, "@\\(");
  const pattern = [...before.matchAll(/(\[)?(\w+)/g)].map(([, isIndex, name]) => ({ isIndex, name }));
  return { event: { id: before.replace(/\[\w+\]/g, "[]"), pattern, condition: parseExpression(inside) }, rest };
}

function readTransition([, from, label, to], position) {
  const [head, actionText] = label.split("~>");
  const { event, rest } = readEvent(head.trim());
  const keys = enclosed(rest, "^\\s*for\\s*\\(");
  const guardText = (keys.rest ?? rest).replace("|", "").trim();
  const guard = guardText ? parseExpression(guardText) : undefined;
  const action = actionText && parseBlock(actionText);
  const olds = [];
  visit([event.condition, guard, action], {
    FunctionCall(node) {
      if (node.expression.name === "old") olds.push(node);
    },
  });
  return { position, from: list(from), to, event, keys: keys.inside && expressions(keys.inside), guard, action, olds };
}

function readAutomaton([header, kind, name, keys], text) {
  const body = enclosed(text.slice(text.indexOf(header)), "\\{").inside;
  const tags = new Map(
    [...section(body, "states").matchAll(/(\w+)(?::\s*(\w+))?;/g)].map(([, state, tag]) => [state, tag]),
  );
  const when = enclosed(body, "monitoring when\\s*\\(").inside;
  return {
    kind,
    name,
    keys: list(keys).map((key) => key.split(" ")[1]),
    policy: kind === "DEA" ? "always" : (/monitoring ([\w-]+)/.exec(body)?.[1] ?? "opt-in"),
    when: when && parseExpression(when),
    parties: expressions(enclosed(body, "waivable by\\s*\\(").inside ?? ""),
    variables: parseMembers(section(body, "variables") ?? "").map(({ variables: [variable] }) => variable),
    tags,
    initial: [...tags.keys()].find((state) => tags.get(state) === "initial"),
    transitions: [...section(body, "transitions").matchAll(TRANSITION)].map(readTransition),
  };
}

export function readSpec(source) {
  const text = source.replace(/\/\/.*/g, "");
  const block = (name) => (section(text, name) === undefined ? undefined : parseBlock(section(text, name)));
  const headers = text.matchAll(/\b(DEA|transaction) (\w+)(?:\((.*?)\))?\s*\{/g);
  return {
    declarations: parseMembers(section(text, "declarations") ?? ""),
    initialisation: block("initialisation"),
    reparation: block("reparation"),
    satisfaction: block("satisfaction"),
    automata: [...headers].map((header) => readAutomaton(header, text)),
  };
}
