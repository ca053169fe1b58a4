/** Booleans are 0 and 1, and bit-vectors are unsigned. */
export type Model = ReadonlyMap<string, bigint>;

const BINDING = /\(\s*(\|[^|]*\||[^\s()]+)\s+(true|false|\d+|#b[01]+|#x[\da-f]+|\(\s*-\s+\d+\s*\))\s*\)/gi;

function parseValue(text: string): bigint {
  if (text === "true" || text === "false") return BigInt(text === "true");
  if (text.startsWith("(")) return -BigInt(text.replace(/\D/g, ""));
  return BigInt(text.replace("#", "0"));
}

/** Reads the reply to `get-value`. */
export function parseModel(reply: string): Model {
  if (reply.trimStart().startsWith("(error")) throw new Error(`the solver gave no model: ${reply}`);
  return new Map([...reply.matchAll(BINDING)].map(([, name, value]) => [name!, parseValue(value!)]));
}
