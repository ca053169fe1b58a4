import type { Failure } from "./failures.ts";
import { OP_16, type Instruction } from "./opcodes.ts";

export const RULE_SETS = ["tapscript", "segwit", "legacy"] as const;
export type RuleSet = (typeof RULE_SETS)[number];

export const MAX_STACK_ITEMS = 1000;
export const MAX_ITEM_BYTES = 520;
export const MAX_SCRIPT_BYTES = 10_000;
export const MAX_OPCODES = 201;
export const MAX_MULTISIG_KEYS = 20;
export const OPERAND_BYTES = 4;
export const LOCKTIME_BYTES = 5;
export const SCHNORR_KEY_BYTES = 32;

export interface Rules {
  readonly set: RuleSet;
  /** Bitcoin Core's names for the soft forks and relay policies in force. */
  readonly flags: ReadonlySet<string>;
}

/** What a miner must obey. Relay policy is left out, because it does not bind a thief who mines. */
export function consensusRules(set: RuleSet): Rules {
  return { set, flags: new Set(["CHECKLOCKTIMEVERIFY", "CHECKSEQUENCEVERIFY", "NULLDUMMY"]) };
}

// prettier-ignore
const DISABLED: ReadonlySet<string> = new Set([
  "CAT", "SUBSTR", "LEFT", "RIGHT", "INVERT", "AND", "OR", "XOR", "2MUL", "2DIV", "MUL", "DIV", "MOD", "LSHIFT", "RSHIFT",
]);

/** BIP 342's OP_SUCCESS, less OP_CAT, which runs as BIP 347 proposes. */
export function isOpSuccess({ name, code }: Instruction): boolean {
  if (name === "UNASSIGNED") return code !== 0xff;
  return name !== "CAT" && (DISABLED.has(name) || name === "VER" || name.startsWith("RESERVED"));
}

export function countsAsOpcode({ code }: Instruction, set: RuleSet): boolean {
  return set !== "tapscript" && code > OP_16;
}

/** How an instruction fails the script even in a branch that is not taken. */
export function failureOnSight(instruction: Instruction, set: RuleSet): Failure | undefined {
  const { name } = instruction;
  if (name === "PUSH") return instruction.data.length > MAX_ITEM_BYTES ? "PUSH_SIZE" : undefined;
  if (name === "VERIF" || name === "VERNOTIF") return "BAD_OPCODE";
  return set !== "tapscript" && DISABLED.has(name) ? "DISABLED_OPCODE" : undefined;
}
