import { textOf } from "../../src/diagnostics/source.ts";
import { checkMonitors } from "../../src/spec/check.ts";
import { parseSpec } from "../../src/spec/parse.ts";

export const PATH = "monitors/my spec.dea";

/** A syntax tree as plain data, with text in the place of spans, less its comments and white space. */
export function outline(node) {
  if (Array.isArray(node)) return node.map(outline);
  if (typeof node !== "object") return node;
  if ("source" in node) return node.text ?? textOf(node).replace(/("[^"]*")|\/\/[^\r\n]*|\/\*[^]*?\*\/|\s/g, "$1");
  const entries = Object.entries(node).filter(([name, value]) => name !== "span" && value !== undefined);
  return Object.fromEntries(entries.map(([name, value]) => [name, outline(value)]));
}

export const parse = (text) => parseSpec({ path: PATH, text });

/** All that is found without a contract. */
export function diagnose(text) {
  const { monitors, diagnostics } = parse(text);
  return diagnostics.length > 0 ? diagnostics : checkMonitors(monitors);
}
