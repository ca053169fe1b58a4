import { min } from "../algebra/integers.ts";
import { add, not } from "../algebra/linear.ts";
import { all, any, atLeast, equal, less } from "../algebra/operations.ts";
import { bounds, constant, valueOf, ZERO } from "../algebra/term.ts";
import { isHashName } from "../bitcoin/hashes.ts";
import { isUpgradableNop, SHUFFLES, type Operation } from "../bitcoin/opcodes.ts";
import { LOCKTIME_BYTES, MAX_ITEM_BYTES } from "../bitcoin/rules.ts";

import type { Evidence } from "./evidence.ts";
import {
  asBytes,
  chooseItem,
  chooseItemAmong,
  equalItems,
  hasAtMost,
  joinItems,
  numberItem,
  truthOf,
} from "./items.ts";
import { ARITHMETIC, operand } from "./number-opcodes.ts";
import { TOO_DEEP, type Path } from "./path.ts";
import { checkMultisig, checkSignature } from "./signature-opcodes.ts";
import { isAfter, isDisabledDelay, isOlder } from "./timelocks.ts";

/** How many witness items an index that is not constant may draw. */
const MOST_DRAWN = 32;

const CHECK_THEN_VERIFY = {
  EQUALVERIFY: "EQUAL",
  NUMEQUALVERIFY: "NUMEQUAL",
  CHECKSIGVERIFY: "CHECKSIG",
  CHECKMULTISIGVERIFY: "CHECKMULTISIG",
} as const;

function pickOrRoll(path: Path, roll: boolean): void {
  path.require(path.reach(2), "INVALID_STACK_OPERATION");
  const index = operand(path, path.pop());
  path.require(all([atLeast(index, ZERO), less(index, path.depth)]), "INVALID_STACK_OPERATION");
  if (path.dead) return;
  const { lo, hi } = bounds(index);
  const nearest = Math.max(Number(lo), 0);
  let farthest = Number(min(hi, bounds(path.depth).hi - 1n));
  if (farthest > Math.max(nearest, path.stack.length) + MOST_DRAWN) {
    farthest = Math.max(nearest, path.stack.length) + MOST_DRAWN;
    path.require(atLeast(constant(farthest), index), TOO_DEEP);
  }
  path.reach(farthest + 1);
  const { stack } = path;
  const top = stack.length - 1;
  const depths = Array.from({ length: farthest - nearest }, (_, at) => nearest + 1 + at);
  const cases = depths.map((depth) => [equal(index, constant(depth)), stack[top - depth]!] as const);
  const item = chooseItemAmong(cases, stack[top - nearest]!);
  if (roll) {
    for (let depth = farthest; depth > nearest; depth--) {
      stack[top - depth] = chooseItem(atLeast(index, constant(depth)), stack[top - depth + 1]!, stack[top - depth]!);
    }
    stack.splice(top - nearest, 1);
  }
  stack.push(item);
}

function checkTimelock(path: Path, evidence: Evidence, kind: "after" | "older"): void {
  const time = operand(path, path.peek(), LOCKTIME_BYTES);
  const { transaction } = path.world;
  path.require(atLeast(time, ZERO), "NEGATIVE_LOCKTIME");
  const disabled = kind === "after" ? ZERO : isDisabledDelay(time);
  path.require(any([disabled, (kind === "after" ? isAfter : isOlder)(time, transaction)]), "UNSATISFIED_LOCKTIME");
  evidence.timelocks.push({ kind, condition: all([path.condition, not(disabled)]), time });
}

/** Executes an opcode that leaves the path in one piece. */
function executeInPlace(path: Path, name: Operation, evidence: Evidence): void {
  const { stack, world } = path;
  const shuffle = SHUFFLES.get(name);
  if (shuffle !== undefined) {
    const taken = path.take(shuffle.takes);
    for (const index of shuffle.leaves) stack.push(taken[index]!);
    return;
  }
  const arithmetic = ARITHMETIC.get(name);
  if (arithmetic !== undefined) {
    const [a, b, c] = path.take(arithmetic.length).map((item) => operand(path, item));
    return void stack.push(numberItem(arithmetic(a!, b!, c!)));
  }
  switch (name) {
    case "RETURN":
      return path.require(ZERO, "OP_RETURN");
    case "VERIFY":
      return path.require(truthOf(path.pop()), name);
    case "TOALTSTACK":
      return void path.altstack.push(path.pop());
    case "FROMALTSTACK":
      if (path.altstack.length === 0) return path.require(ZERO, "INVALID_ALTSTACK_OPERATION");
      return void stack.push(path.altstack.pop()!);
    case "DEPTH":
      return void stack.push(numberItem(path.depth));
    case "SIZE":
      return void stack.push(numberItem(asBytes(path.peek()).length));
    case "PICK":
    case "ROLL":
      return pickOrRoll(path, name === "ROLL");
    case "CAT":
    case "EQUAL":
    case "CHECKSIG": {
      const [a, b] = path.take(2);
      if (name === "EQUAL" && evidence.digests.length > 0) evidence.comparisons.push([a!, b!]);
      if (name === "EQUAL") return void stack.push(numberItem(equalItems(a!, b!)));
      if (name === "CHECKSIG") return void stack.push(numberItem(checkSignature(path, evidence, a!, b!)));
      stack.push(joinItems(a!, b!));
      return path.require(hasAtMost(stack.at(-1)!, MAX_ITEM_BYTES), "PUSH_SIZE");
    }
    case "CHECKSIGADD": {
      if (world.set !== "tapscript") return path.require(ZERO, "BAD_OPCODE");
      const [signature, count, key] = path.take(3);
      return void stack.push(numberItem(add(operand(path, count!), checkSignature(path, evidence, signature!, key!))));
    }
    case "CHECKLOCKTIMEVERIFY":
      return checkTimelock(path, evidence, "after");
    case "CHECKSEQUENCEVERIFY":
      return checkTimelock(path, evidence, "older");
    default:
      if (isHashName(name)) {
        stack.push(world.hash(name, path.pop()));
        evidence.digests.push({ condition: path.condition, item: stack.at(-1)! });
      } else if (name !== "NOP" && !isUpgradableNop(name)) path.require(ZERO, "BAD_OPCODE");
  }
}

/** Executes an opcode other than a push or a conditional. Gives the paths that it splits into, if it does. */
export function executeOperation(path: Path, name: Operation, evidence: Evidence, opcodes: number): Path[] | undefined {
  switch (name) {
    case "EQUALVERIFY":
    case "NUMEQUALVERIFY":
    case "CHECKSIGVERIFY":
    case "CHECKMULTISIGVERIFY": {
      const forks = executeOperation(path, CHECK_THEN_VERIFY[name], evidence, opcodes);
      for (const fork of forks ?? [path]) fork.require(truthOf(fork.pop()), name);
      return forks;
    }
    case "CHECKMULTISIG":
      return checkMultisig(path, evidence, opcodes);
    case "IFDUP": {
      const item = path.peek();
      const truth = truthOf(item);
      const [copied, kept] = valueOf(truth) === 1n ? [path] : [path.fork(truth), path.fork(not(truth))];
      copied?.stack.push(item);
      return [copied, kept].filter((fork) => fork !== undefined);
    }
    default:
      executeInPlace(path, name, evidence);
      return undefined;
  }
}
