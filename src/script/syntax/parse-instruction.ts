import type { Span } from "../../diagnostics/source.ts";
import { suggest } from "../../diagnostics/suggest.ts";
import { decodeScript, minimalPush } from "../bitcoin/bytecode.ts";
import { fromHex, isHex } from "../bitcoin/bytes.ts";
import { encodeNumber } from "../bitcoin/numbers.ts";
import { INSTRUCTIONS_BY_NAME, PUSHDATA, type Instruction } from "../bitcoin/opcodes.ts";
import { LIMITS } from "../limits.ts";
import { bytesLiteral, smallNumber } from "./literals.ts";
import type { Step } from "./program.ts";
import { WORD, type Scanner } from "./scanner.ts";

/** Bitcoin Core prints pushes of up to four bytes in decimal, and longer ones in hex. */
const DECIMAL = /^-?(?:0|[1-9]\d{0,9})$/;

const ADVICE = new Map([
  ["OP_SOLVE", "to get an input that makes the top item true, write ASSERT { stack[0] == 0 }"],
  ["PRINT_SMT", "--debug shows the stacks"],
]);

export const OPCODE_WORDS: ReadonlyMap<string, Instruction> = new Map(
  [...INSTRUCTIONS_BY_NAME].flatMap(([name, instruction]) => [
    [`OP_${name}`, instruction],
    [name, instruction],
  ]),
);

function hexOperand(scanner: Scanner, opcode: string): Uint8Array {
  const digits = scanner.next(WORD).replace(/^0x/, "");
  if (digits === "" || !isHex(digits)) scanner.fail("syntax", `${opcode} needs bytes in hex, found ${scanner.found}`);
  return fromHex(digits);
}

function sizedPush(scanner: Scanner, word: string): Instruction | undefined {
  const [, size, width] = /^OP_(?:PUSHBYTES_(\d+)|PUSHDATA([124]))$/.exec(word) ?? [];
  if (width !== undefined) {
    const data = hexOperand(scanner, word);
    if (data.length >= 256 ** Number(width)) scanner.fail("out-of-range", `${word} cannot push ${data.length} bytes`);
    return { name: "PUSH", code: PUSHDATA[Number(width) as keyof typeof PUSHDATA], data };
  }
  if (size === undefined) return undefined;
  const code = smallNumber(scanner, "the size of the push", 0, PUSHDATA[1] - 1, size);
  const data = code === 0 ? new Uint8Array() : hexOperand(scanner, word);
  if (data.length !== code) scanner.fail("syntax", `${word} needs ${2 * code} hex digits, found ${2 * data.length}`);
  return { name: "PUSH", code, data };
}

function pushedData(scanner: Scanner, word: string): Uint8Array | undefined {
  const number = word.replace(/^OP_PUSHNUM_(NEG)?/, (_, negative?: string) => (negative ? "-" : ""));
  if (DECIMAL.test(number) || (number !== word && /^-?\d{1,1000}$/.test(number))) return encodeNumber(BigInt(number));
  if (/^0\d{1,7}$|^[1-9]\d{10,18}$/.test(word)) {
    scanner.fail("ambiguous-push", `${word} could be decimal or hex`, `write OP_PUSHNUM_${BigInt(word)} or <${word}>`);
  }
  return bytesLiteral(scanner.token) ?? (isHex(word) ? fromHex(word) : undefined);
}

/** Parses the current word as ASM, with its operand if it takes one. */
export function parseInstruction(scanner: Scanner, otherWords: readonly string[]): Instruction {
  const word = scanner.token.toUpperCase();
  const instruction = OPCODE_WORDS.get(word) ?? sizedPush(scanner, word);
  if (instruction !== undefined) return instruction;
  const data = pushedData(scanner, word);
  if (data !== undefined) return minimalPush(data);
  if (/^(?:0X|<)?[\dA-F]+>?$/.test(word))
    scanner.fail("syntax", `${scanner.found} is not a whole number of bytes in hex`);
  const known = [...OPCODE_WORDS.keys()].filter((name) => name.startsWith("OP_"));
  const prefixed = word.startsWith("OP_") || otherWords.some((other) => other[0] === word[0] && word.includes("_"));
  const hint = ADVICE.get(word) ?? suggest(prefixed ? word : `OP_${word}`.slice(0, 40), [...otherWords, ...known]);
  return scanner.fail("unknown-word", `${scanner.found} is not an opcode, a push or a directive`, hint);
}

/** Decodes the current word as a serialised script. With `toTheEnd`, the script runs on through the other words. */
export function parseHexScript(scanner: Scanner, toTheEnd: boolean): Step[] {
  const { source } = scanner;
  const words: { readonly digits: string; readonly start: number }[] = [];
  do {
    const digits = scanner.token.replace(/^0x/, "");
    if (digits === "" || !isHex(digits)) scanner.fail("syntax", `expected a script in hex, found ${scanner.found}`);
    words.push({ digits, start: scanner.end - digits.length });
  } while (toTheEnd && scanner.next(WORD) !== "");

  const script = fromHex(words.map(({ digits }) => digits).join(""));
  const { instructions, offsets, truncated } = decodeScript(script, LIMITS.steps + 1);
  let [word, digitsBefore] = [0, 0];
  /** Of each instruction in turn, as far as it lies in one word. */
  function spanOf(index: number): Span {
    const [from, to] = [2 * offsets[index]!, 2 * (offsets[index + 1] ?? script.length)];
    while (from >= digitsBefore + words[word]!.digits.length) digitsBefore += words[word++]!.digits.length;
    const { digits, start } = words[word]!;
    return { source, start: start + from - digitsBefore, end: start + Math.min(to - digitsBefore, digits.length) };
  }
  if (truncated) {
    scanner.fail("truncated-push", "this push runs past the end of the script", undefined, spanOf(instructions.length));
  }
  return instructions.map((instruction, index) => ({ kind: "instruction", ...spanOf(index), instruction }));
}
