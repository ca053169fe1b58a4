const FIRST_NAMED = 0x4f;

// prettier-ignore
const NAMES = [
  "1NEGATE", "RESERVED", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16",
  "NOP", "VER", "IF", "NOTIF", "VERIF", "VERNOTIF", "ELSE", "ENDIF", "VERIFY", "RETURN",
  "TOALTSTACK", "FROMALTSTACK", "2DROP", "2DUP", "3DUP", "2OVER", "2ROT", "2SWAP", "IFDUP", "DEPTH",
  "DROP", "DUP", "NIP", "OVER", "PICK", "ROLL", "ROT", "SWAP", "TUCK",
  "CAT", "SUBSTR", "LEFT", "RIGHT", "SIZE", "INVERT", "AND", "OR", "XOR", "EQUAL", "EQUALVERIFY",
  "RESERVED1", "RESERVED2", "1ADD", "1SUB", "2MUL", "2DIV", "NEGATE", "ABS", "NOT", "0NOTEQUAL",
  "ADD", "SUB", "MUL", "DIV", "MOD", "LSHIFT", "RSHIFT", "BOOLAND", "BOOLOR",
  "NUMEQUAL", "NUMEQUALVERIFY", "NUMNOTEQUAL", "LESSTHAN", "GREATERTHAN", "LESSTHANOREQUAL", "GREATERTHANOREQUAL",
  "MIN", "MAX", "WITHIN", "RIPEMD160", "SHA1", "SHA256", "HASH160", "HASH256", "CODESEPARATOR",
  "CHECKSIG", "CHECKSIGVERIFY", "CHECKMULTISIG", "CHECKMULTISIGVERIFY",
  "NOP1", "CHECKLOCKTIMEVERIFY", "CHECKSEQUENCEVERIFY", "NOP4", "NOP5", "NOP6", "NOP7", "NOP8", "NOP9", "NOP10",
  "CHECKSIGADD",
] as const;

/** Without the `OP_`. Every opcode that pushes a constant is a `PUSH`. */
export type Operation = Exclude<(typeof NAMES)[number], `${number}` | "1NEGATE"> | "UNASSIGNED";

export type Instruction =
  | { readonly name: "PUSH"; readonly code: number; readonly data: Uint8Array }
  | { readonly name: Operation; readonly code: number };

export const PUSHDATA = { 1: 0x4c, 2: 0x4d, 4: 0x4e } as const;
export const OP_1NEGATE = FIRST_NAMED;
export const OP_1 = 0x51;
export const OP_16 = 0x60;

/** The instruction for a code that no data follows. */
export function instructionOf(code: number): Instruction {
  if (code === 0) return { name: "PUSH", code, data: new Uint8Array() };
  if (code === OP_1NEGATE) return { name: "PUSH", code, data: Uint8Array.of(0x81) };
  if (code >= OP_1 && code <= OP_16) return { name: "PUSH", code, data: Uint8Array.of(code - OP_1 + 1) };
  return { name: (NAMES[code - FIRST_NAMED] ?? "UNASSIGNED") as Operation, code };
}

const ALIASES = { 0: 0, FALSE: 0, TRUE: OP_1, NOP2: 0xb1, CLTV: 0xb1, NOP3: 0xb2, CSV: 0xb2 };

export const INSTRUCTIONS_BY_NAME: ReadonlyMap<string, Instruction> = new Map([
  ...NAMES.map((name, index) => [name, instructionOf(FIRST_NAMED + index)] as const),
  ...Object.entries(ALIASES).map(([name, code]) => [name, instructionOf(code)] as const),
]);

/** The opcodes that only rearrange: how many items each takes, and which it puts back, deepest first. */
export const SHUFFLES: ReadonlyMap<string, { readonly takes: number; readonly leaves: readonly number[] }> = new Map(
  Object.entries({
    DROP: { takes: 1, leaves: [] },
    DUP: { takes: 1, leaves: [0, 0] },
    NIP: { takes: 2, leaves: [1] },
    OVER: { takes: 2, leaves: [0, 1, 0] },
    ROT: { takes: 3, leaves: [1, 2, 0] },
    SWAP: { takes: 2, leaves: [1, 0] },
    TUCK: { takes: 2, leaves: [1, 0, 1] },
    "2DROP": { takes: 2, leaves: [] },
    "2DUP": { takes: 2, leaves: [0, 1, 0, 1] },
    "3DUP": { takes: 3, leaves: [0, 1, 2, 0, 1, 2] },
    "2OVER": { takes: 4, leaves: [0, 1, 2, 3, 0, 1] },
    "2ROT": { takes: 6, leaves: [2, 3, 4, 5, 0, 1] },
    "2SWAP": { takes: 4, leaves: [2, 3, 0, 1] },
  }),
);

export function isUpgradableNop(name: string): boolean {
  return /^NOP\d/.test(name);
}
