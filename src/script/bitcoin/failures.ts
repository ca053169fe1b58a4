/** The script's own checks turning an input down, under Bitcoin Core's names. */
const REJECTIONS = {
  VERIFY: "the top item is false",
  EQUALVERIFY: "the items differ",
  NUMEQUALVERIFY: "the numbers differ",
  CHECKSIGVERIFY: "the signature is not valid",
  CHECKMULTISIGVERIFY: "the signatures are not valid",
  SCHNORR_SIG: "the signature is neither valid nor empty",
  UNSATISFIED_LOCKTIME: "the time lock has not expired",
  OP_RETURN: "OP_RETURN is executed",
  EVAL_FALSE: "the script ends without a true item on top",
  CLEANSTACK: "the script does not end with exactly one item",
} as const;

/** Bitcoin's rules stopping the script. */
const ABORTS = {
  INVALID_STACK_OPERATION: "stack underflow",
  INVALID_ALTSTACK_OPERATION: "alt stack underflow",
  SCRIPTNUM: "oversized operand: a number may have 4 bytes, and a lock time 5",
  MINIMALIF: "the condition is neither empty nor 01",
  STACK_SIZE: "the stacks hold more than 1,000 items",
  PUSH_SIZE: "an item has more than 520 bytes",
  SCRIPT_SIZE: "the script has more than 10,000 bytes",
  OP_COUNT: "the script has more than 201 opcodes",
  BAD_OPCODE: "the opcode is not valid under these rules",
  DISABLED_OPCODE: "the opcode is disabled",
  UNBALANCED_CONDITIONAL: "the conditionals are not balanced",
  NEGATIVE_LOCKTIME: "the lock time is negative",
  PUBKEY_COUNT: "the number of keys is not between 0 and 20",
  SIG_COUNT: "the number of signatures is negative or exceeds the number of keys",
  SIG_NULLDUMMY: "the extra item that OP_CHECKMULTISIG takes is not empty",
  TAPSCRIPT_EMPTY_PUBKEY: "the key is empty",
  TAPSCRIPT_CHECKMULTISIG: "Tapscript has no OP_CHECKMULTISIG",
  MINIMALDATA: "the push is longer than it need be",
  DISCOURAGE_UPGRADABLE_NOPS: "the opcode is reserved for upgrades",
  NULLFAIL: "a signature that fails is not empty",
  /** Not Bitcoin's. */
  MISSING_ITEM: "the directive reads an item that is not on the stack",
} as const;

export type Failure = keyof typeof REJECTIONS | keyof typeof ABORTS;

export function isAbort(failure: Failure): boolean {
  return failure in ABORTS;
}

export function explainFailure(failure: Failure): string {
  return { ...REJECTIONS, ...ABORTS }[failure];
}

export class ScriptFailure extends Error {
  override readonly name = "ScriptFailure";
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure);
    this.failure = failure;
  }
}

export function ensure(condition: boolean, failure: Failure): asserts condition {
  if (!condition) throw new ScriptFailure(failure);
}
