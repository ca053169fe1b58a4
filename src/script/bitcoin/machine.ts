import { minimalPush } from "./bytecode.ts";
import { joinBytes, sameBytes } from "./bytes.ts";
import { ensure, ScriptFailure, type Failure } from "./failures.ts";
import { isHashName, type HashName } from "./hashes.ts";
import { decodeShort, encodeShort, isMinimalNumber, isTrue } from "./numbers.ts";
import { isUpgradableNop, SHUFFLES, type Instruction, type Operation } from "./opcodes.ts";
import * as rules from "./rules.ts";
import { isAfter, isOlder, relativeLock, type Transaction } from "./timelocks.ts";

export interface SignatureCheck {
  readonly signature: Uint8Array;
  readonly key: Uint8Array;
  /** The index of the last OP_CODESEPARATOR executed, or -1. */
  readonly separator: number;
  /** All the signatures that the opcode takes, which legacy rules delete from the signed script. */
  readonly batch: readonly Uint8Array[];
}

/** What a script can learn of the world outside its stacks. */
export interface Environment {
  readonly transaction: Transaction;
  hash(name: HashName, data: Uint8Array): Uint8Array;
  /** Also answers for the encodings of the signature and key, and may throw if they are forbidden. */
  isValidSignature(check: SignatureCheck): boolean;
}

type Arithmetic = (a: number, b: number, c: number) => number | boolean;

/** Each function's parameters are its operands, deepest first. */
const ARITHMETIC: ReadonlyMap<string, Arithmetic> = new Map(
  Object.entries<Arithmetic>({
    "1ADD": (a) => a + 1,
    "1SUB": (a) => a - 1,
    NEGATE: (a) => -a,
    ABS: (a) => Math.abs(a),
    NOT: (a) => a === 0,
    "0NOTEQUAL": (a) => a !== 0,
    ADD: (a, b) => a + b,
    SUB: (a, b) => a - b,
    BOOLAND: (a, b) => a !== 0 && b !== 0,
    BOOLOR: (a, b) => a !== 0 || b !== 0,
    NUMEQUAL: (a, b) => a === b,
    NUMNOTEQUAL: (a, b) => a !== b,
    LESSTHAN: (a, b) => a < b,
    GREATERTHAN: (a, b) => a > b,
    LESSTHANOREQUAL: (a, b) => a <= b,
    GREATERTHANOREQUAL: (a, b) => a >= b,
    MIN: (a, b) => Math.min(a, b),
    MAX: (a, b) => Math.max(a, b),
    WITHIN: (a, b, c) => b <= a && a < c,
  }),
);

/** The concrete interpreter. Its methods throw a `ScriptFailure` where Bitcoin would fail the script. */
export class Machine {
  readonly stack: Uint8Array[];
  readonly altstack: Uint8Array[] = [];
  readonly #rules: rules.Rules;
  readonly #environment: Environment;
  readonly #branches: boolean[] = [];
  #untakenBranches = 0;
  #opcodes = 0;
  #separator = -1;

  constructor(stack: Uint8Array[], inForce: rules.Rules, environment: Environment) {
    this.stack = stack;
    this.#rules = inForce;
    this.#environment = environment;
  }

  get executing(): boolean {
    return this.#untakenBranches === 0;
  }

  step(instruction: Instruction, index: number): void {
    const { set, flags } = this.#rules;
    if (rules.countsAsOpcode(instruction, set)) this.#countOpcodes(1);
    const failure = rules.failureOnSight(instruction, set);
    if (failure !== undefined) throw new ScriptFailure(failure);

    const { name } = instruction;
    if (name === "IF" || name === "NOTIF")
      this.#enterBranch(this.executing && this.#popCondition() === (name === "IF"));
    else if (name === "ELSE") this.#enterBranch(!this.#leaveBranch());
    else if (name === "ENDIF") this.#leaveBranch();
    else if (!this.executing) return;
    else if (name === "CODESEPARATOR") this.#separator = index;
    else if (name !== "PUSH") this.#execute(name);
    else {
      ensure(!flags.has("MINIMALDATA") || minimalPush(instruction.data).code === instruction.code, "MINIMALDATA");
      this.stack.push(instruction.data);
    }
    ensure(this.stack.length + this.altstack.length <= rules.MAX_STACK_ITEMS, "STACK_SIZE");
  }

  finish(): void {
    ensure(this.#branches.length === 0, "UNBALANCED_CONDITIONAL");
  }

  /** The test that a locking script must pass at its end. */
  accept(): void {
    ensure(this.#rules.set === "legacy" || this.stack.length === 1, "CLEANSTACK");
    ensure(this.stack.length > 0 && isTrue(this.#peek(0)), "EVAL_FALSE");
  }

  #execute(name: Operation): void {
    const { stack } = this;
    const shuffle = SHUFFLES.get(name);
    if (shuffle !== undefined) {
      const taken = this.#take(shuffle.takes);
      for (const index of shuffle.leaves) stack.push(taken[index]!);
      return;
    }
    const arithmetic = ARITHMETIC.get(name);
    if (arithmetic !== undefined) {
      const operands = this.#take(arithmetic.length).map((item) => this.#operand(item));
      return this.#pushNumber(arithmetic(operands[0]!, operands[1]!, operands[2]!));
    }
    switch (name) {
      case "NOP":
        return;
      case "RETURN":
        throw new ScriptFailure("OP_RETURN");
      case "VERIFY":
        return ensure(isTrue(this.#pop()), name);
      case "TOALTSTACK":
        return void this.altstack.push(this.#pop());
      case "FROMALTSTACK":
        ensure(this.altstack.length > 0, "INVALID_ALTSTACK_OPERATION");
        return void stack.push(this.altstack.pop()!);
      case "IFDUP":
        if (isTrue(this.#peek(0))) stack.push(this.#peek(0));
        return;
      case "DEPTH":
        return this.#pushNumber(stack.length);
      case "SIZE":
        return this.#pushNumber(this.#peek(0).length);
      case "PICK":
      case "ROLL": {
        this.#peek(1);
        const depth = this.#operand(this.#pop());
        const item = this.#peek(depth);
        if (name === "ROLL") stack.splice(-1 - depth, 1);
        return void stack.push(item);
      }
      case "CAT":
        stack.push(joinBytes(...this.#take(2)));
        return ensure(this.#peek(0).length <= rules.MAX_ITEM_BYTES, "PUSH_SIZE");
      case "EQUAL":
        return this.#pushNumber(sameBytes(this.#pop(), this.#pop()));
      case "EQUALVERIFY":
        return this.#thenVerify("EQUAL", name);
      case "NUMEQUALVERIFY":
        return this.#thenVerify("NUMEQUAL", name);
      case "CHECKSIGVERIFY":
        return this.#thenVerify("CHECKSIG", name);
      case "CHECKMULTISIGVERIFY":
        return this.#thenVerify("CHECKMULTISIG", name);
      case "CHECKSIG": {
        const [signature, key] = this.#take(2);
        return this.#pushNumber(this.#checkSignature(signature!, key!));
      }
      case "CHECKSIGADD": {
        ensure(this.#rules.set === "tapscript", "BAD_OPCODE");
        const [signature, count, key] = this.#take(3);
        return this.#pushNumber(this.#operand(count!) + Number(this.#checkSignature(signature!, key!)));
      }
      case "CHECKMULTISIG":
        return this.#pushNumber(this.#checkMultisig());
      case "CHECKLOCKTIMEVERIFY":
      case "CHECKSEQUENCEVERIFY":
        return this.#checkTimelock(name);
      default:
        if (isHashName(name)) return void stack.push(this.#environment.hash(name, this.#pop()));
        ensure(isUpgradableNop(name), "BAD_OPCODE");
        ensure(!this.#rules.flags.has("DISCOURAGE_UPGRADABLE_NOPS"), "DISCOURAGE_UPGRADABLE_NOPS");
    }
  }

  #thenVerify(name: Operation, failure: Failure): void {
    this.#execute(name);
    ensure(isTrue(this.#pop()), failure);
  }

  #checkTimelock(name: "CHECKLOCKTIMEVERIFY" | "CHECKSEQUENCEVERIFY"): void {
    if (!this.#rules.flags.has(name)) return;
    const { transaction } = this.#environment;
    const time = this.#operand(this.#peek(0), rules.LOCKTIME_BYTES);
    ensure(time >= 0, "NEGATIVE_LOCKTIME");
    if (name === "CHECKLOCKTIMEVERIFY") ensure(isAfter(time, transaction), "UNSATISFIED_LOCKTIME");
    else ensure(relativeLock(time).disabled || isOlder(time, transaction), "UNSATISFIED_LOCKTIME");
  }

  #checkSignature(signature: Uint8Array, key: Uint8Array): boolean {
    const check = { signature, key, separator: this.#separator, batch: [signature] };
    if (this.#rules.set !== "tapscript")
      return this.#unlessNullFail(this.#environment.isValidSignature(check), check.batch);
    ensure(key.length > 0, "TAPSCRIPT_EMPTY_PUBKEY");
    if (signature.length === 0) return false;
    // BIP 342 leaves keys of other sizes to future soft forks: until then, any signature will do.
    ensure(key.length !== rules.SCHNORR_KEY_BYTES || this.#environment.isValidSignature(check), "SCHNORR_SIG");
    return true;
  }

  #checkMultisig(): boolean {
    ensure(this.#rules.set !== "tapscript", "TAPSCRIPT_CHECKMULTISIG");
    const keyCount = this.#operand(this.#pop());
    ensure(keyCount >= 0 && keyCount <= rules.MAX_MULTISIG_KEYS, "PUBKEY_COUNT");
    this.#countOpcodes(keyCount);
    const keys = this.#take(keyCount);
    const signatureCount = this.#operand(this.#pop());
    ensure(signatureCount >= 0 && signatureCount <= keyCount, "SIG_COUNT");
    const batch = this.#take(signatureCount);
    const extra = this.#pop();

    let unmatched = signatureCount;
    while (unmatched > 0 && unmatched <= keys.length) {
      const check = { signature: batch[unmatched - 1]!, key: keys.pop()!, separator: this.#separator, batch };
      if (this.#environment.isValidSignature(check)) unmatched--;
    }
    const valid = this.#unlessNullFail(unmatched === 0, batch);
    ensure(extra.length === 0 || !this.#rules.flags.has("NULLDUMMY"), "SIG_NULLDUMMY");
    return valid;
  }

  #unlessNullFail(valid: boolean, signatures: readonly Uint8Array[]): boolean {
    ensure(valid || !this.#rules.flags.has("NULLFAIL") || signatures.every(({ length }) => length === 0), "NULLFAIL");
    return valid;
  }

  #popCondition(): boolean {
    const { set, flags } = this.#rules;
    const item = this.#pop();
    if (set === "tapscript" || (set === "segwit" && flags.has("MINIMALIF"))) {
      ensure(item.length === 0 || (item.length === 1 && item[0] === 1), "MINIMALIF");
    }
    return isTrue(item);
  }

  #enterBranch(taken: boolean): void {
    this.#branches.push(taken);
    if (!taken) this.#untakenBranches++;
  }

  #leaveBranch(): boolean {
    const taken = this.#branches.pop();
    ensure(taken !== undefined, "UNBALANCED_CONDITIONAL");
    if (!taken) this.#untakenBranches--;
    return taken;
  }

  #countOpcodes(count: number): void {
    this.#opcodes += count;
    ensure(this.#opcodes <= rules.MAX_OPCODES, "OP_COUNT");
  }

  #operand(item: Uint8Array, mostBytes = rules.OPERAND_BYTES): number {
    ensure(item.length <= mostBytes && (!this.#rules.flags.has("MINIMALDATA") || isMinimalNumber(item)), "SCRIPTNUM");
    return decodeShort(item);
  }

  #pushNumber(value: number | boolean): void {
    this.stack.push(encodeShort(Number(value)));
  }

  #peek(depth: number): Uint8Array {
    ensure(depth >= 0 && depth < this.stack.length, "INVALID_STACK_OPERATION");
    return this.stack[this.stack.length - 1 - depth]!;
  }

  #pop(): Uint8Array {
    ensure(this.stack.length > 0, "INVALID_STACK_OPERATION");
    return this.stack.pop()!;
  }

  /** Deepest first. */
  #take(count: number): Uint8Array[] {
    ensure(count <= this.stack.length, "INVALID_STACK_OPERATION");
    return this.stack.splice(this.stack.length - count, count);
  }
}
