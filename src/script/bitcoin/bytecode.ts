import { fromUnsigned, joinBytes, toUnsigned } from "./bytes.ts";
import { instructionOf, OP_1, OP_1NEGATE, PUSHDATA, type Instruction } from "./opcodes.ts";

export interface Decoded {
  readonly instructions: readonly Instruction[];
  /** Where each instruction starts, and then where the last one ends. */
  readonly offsets: readonly number[];
  /** Whether a push after these instructions runs past the end of the script. */
  readonly truncated: boolean;
}

/** How many bytes after a push opcode give the length of its data. */
function lengthBytes(code: number): number {
  return code < PUSHDATA[1] ? 0 : 2 ** (code - PUSHDATA[1]);
}

function carriesData(code: number): boolean {
  return code > 0 && code <= PUSHDATA[4];
}

export function decodeScript(script: Uint8Array, mostInstructions = Infinity): Decoded {
  const instructions: Instruction[] = [];
  const offsets = [0];
  for (let offset = 0; offset < script.length && instructions.length < mostInstructions; offsets.push(offset)) {
    const code = script[offset++]!;
    if (!carriesData(code)) {
      instructions.push(instructionOf(code));
      continue;
    }
    const start = offset + lengthBytes(code);
    offset = start + (start === offset ? code : Number(toUnsigned(script.subarray(offset, start))));
    if (offset > script.length) return { instructions, offsets, truncated: true };
    instructions.push({ name: "PUSH", code, data: script.slice(start, offset) });
  }
  return { instructions, offsets, truncated: false };
}

export function encodeInstruction(instruction: Instruction): Uint8Array {
  const { code } = instruction;
  if (instruction.name !== "PUSH" || !carriesData(code)) return Uint8Array.of(code);
  return joinBytes(
    Uint8Array.of(code),
    fromUnsigned(BigInt(instruction.data.length), lengthBytes(code)),
    instruction.data,
  );
}

/** The shortest instruction that pushes the data, as BIP 62 has it. */
export function minimalPush(data: Uint8Array): Instruction {
  const { length } = data;
  if (length === 1 && data[0]! >= 1 && data[0]! <= 16) return instructionOf(OP_1 + data[0]! - 1);
  if (length === 1 && data[0] === 0x81) return instructionOf(OP_1NEGATE);
  const code = length < PUSHDATA[1] ? length : PUSHDATA[length <= 0xff ? 1 : length <= 0xffff ? 2 : 4];
  return { name: "PUSH", code, data };
}
