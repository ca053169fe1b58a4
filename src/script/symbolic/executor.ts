import { not } from "../algebra/linear.ts";
import { all, any, atLeast, between, equal, isZero } from "../algebra/operations.ts";
import { bounds, constant, ONE, valueOf, ZERO, type Term } from "../algebra/term.ts";
import type { Instruction } from "../bitcoin/opcodes.ts";
import * as rules from "../bitcoin/rules.ts";
import type { Check, Definition, Step } from "../syntax/program.ts";
import { emptyEvidence, type Evidence } from "./evidence.ts";
import { chooseItem, constantItem, hasAtMost, isEmpty, numberItem, truthOf, type Item } from "./items.ts";
import { executeOperation } from "./opcodes.ts";
import { mergePaths, Path, type Hazard } from "./path.ts";
import { Translator } from "./translate.ts";
import type { World } from "./world.ts";

/** Among the inputs that have not failed or been excluded: those that reach a check, and those that then break it. */
export interface Exposure {
  readonly reached: Term;
  readonly violated: Term;
}

/** The symbolic interpreter. It runs both sides of each IF, and merges them at the ENDIF. */
export class Executor {
  /** In the order in which Bitcoin would meet them. The caller takes them away. */
  readonly hazards: Hazard[] = [];
  readonly evidence: Evidence = emptyEvidence();
  readonly translator: Translator;
  paths: Path[];
  /** For each open IF, the paths that wait for its other branch. */
  #waiting: Path[][] = [];
  readonly #world: World;
  readonly #constants = new Map<Instruction, Item>();
  #opcodes = 0;
  /** The most that the stacks have grown beyond the witness on all inputs. */
  #checkedGrowth = 0;

  constructor(world: World) {
    this.#world = world;
    this.translator = new Translator(world, this.evidence);
    this.paths = [new Path(world, this.hazards)];
  }

  execute(step: Step, index: number): Exposure | undefined {
    let exposure: Exposure | undefined;
    if (step.kind === "instruction") this.#instruction(step.instruction, index);
    else if (step.kind === "accept") for (const path of this.paths) this.#accept(path);
    else if (step.kind === "define") this.#define(step);
    else if (step.kind !== "push") exposure = this.#check(step);
    else {
      for (const path of this.paths) {
        path.stack.push(this.translator.bytes(step.value, path));
        path.require(hasAtMost(path.stack.at(-1)!, rules.MAX_ITEM_BYTES), "PUSH_SIZE");
      }
    }
    for (const path of this.paths) this.#checkLimits(path);
    if (this.hazards.length > 0) this.paths = this.paths.filter(({ dead }) => !dead);
    return exposure;
  }

  /** Once `stack[n] == e` is known, `e` takes the slot: the author's form is the one that later checks build on. */
  adopt({ condition, needs }: Check): void {
    if (condition.kind !== "binary" || condition.operator !== "==") return;
    const { left, right } = condition;
    if (left.kind !== "decode" || left.operand.kind !== "item") return;
    for (const path of this.paths) {
      if (needs.altstack > path.altstack.length) continue;
      const items: Item[] = path[left.operand.area];
      const slot = items.length - 1 - left.operand.index;
      if (items[slot]?.kind === "number") items[slot] = numberItem(this.translator.integer(right, path));
    }
  }

  #instruction(instruction: Instruction, index: number): void {
    const { set } = this.#world;
    if (rules.countsAsOpcode(instruction, set)) this.#opcodes++;
    const failure = this.#opcodes > rules.MAX_OPCODES ? "OP_COUNT" : rules.failureOnSight(instruction, set);
    if (failure !== undefined) {
      this.hazards.push({ failure, condition: ONE });
      this.paths = [];
      this.#waiting = this.#waiting.map(() => []);
    }

    const { name } = instruction;
    if (name === "IF" || name === "NOTIF") this.#branch(name === "IF");
    else if (name === "ELSE") this.paths = this.#waiting.splice(-1, 1, this.paths)[0]!;
    else if (name === "ENDIF") this.#rejoin();
    else if (name === "CODESEPARATOR") for (const path of this.paths) path.separator = constant(index);
    else if (name === "PUSH") {
      const item = this.#constants.get(instruction) ?? constantItem(instruction.data);
      if (instruction.data.length <= 1) this.#constants.set(instruction, item);
      for (const path of this.paths) path.stack.push(item);
    } else {
      const forks = this.paths.map((path) => executeOperation(path, name, this.evidence, this.#opcodes));
      if (forks.some(Boolean)) this.paths = mergePaths(this.paths.flatMap((path, at) => forks[at] ?? [path]));
    }
  }

  #branch(takenIfTrue: boolean): void {
    const taken: Path[] = [];
    const waiting: Path[] = [];
    for (const path of this.paths) {
      const truth = this.#popCondition(path);
      if (path.dead) continue;
      const sides = [truth, not(truth)].map((guard) => ({ guard, fork: path.fork(guard) }));
      const bothPossible = sides.every(({ fork }) => fork !== undefined);
      sides.forEach(({ guard, fork }, side) => {
        if (fork === undefined) return;
        fork.parent = path;
        fork.sideIsTrue = side === 0;
        fork.guard = bothPossible ? guard : ONE;
        ((side === 0) === takenIfTrue ? taken : waiting).push(fork);
      });
    }
    this.paths = taken;
    this.#waiting.push(waiting);
  }

  #popCondition(path: Path): Term {
    const item = path.pop();
    if (this.#world.set !== "tapscript") return truthOf(item);
    const isMinimal =
      item.kind === "number"
        ? between(item.value, 0, 1)
        : any([isZero(item.length), all([equal(item.length, ONE), equal(item.content, ONE)])]);
    path.require(isMinimal, "MINIMALIF");
    return not(isEmpty(item));
  }

  #rejoin(): void {
    const paths = [...this.#waiting.pop()!, ...this.paths];
    // Merging on the condition itself, rather than its negation, gives the terms that specifications tend to have.
    const siblings = mergePaths(paths.sort((a, b) => Number(b.sideIsTrue) - Number(a.sideIsTrue)));
    for (const path of siblings) {
      const { guard, parent, sideIsTrue } = path.parent!;
      path.guard = all([guard, path.guard]);
      path.parent = parent;
      path.sideIsTrue = sideIsTrue;
    }
    this.paths = siblings.length > 1 ? mergePaths(siblings) : siblings;
  }

  #checkLimits(path: Path): void {
    const growth = path.stack.length - path.drawn + path.altstack.length;
    const room = rules.MAX_STACK_ITEMS - Number(this.#world.witnessSize.alone.hi);
    if (growth > Math.max(room, this.#checkedGrowth)) {
      path.require(atLeast(constant(rules.MAX_STACK_ITEMS), path.size), "STACK_SIZE");
      if (valueOf(path.condition) === 1n) this.#checkedGrowth = growth;
    }
    if (path.multisigKeys !== ZERO && bounds(path.multisigKeys).hi + BigInt(this.#opcodes) > rules.MAX_OPCODES) {
      path.require(atLeast(constant(rules.MAX_OPCODES - this.#opcodes), path.multisigKeys), "OP_COUNT");
    }
  }

  #accept(path: Path): void {
    if (this.#world.set !== "legacy") path.require(equal(path.depth, ONE), "CLEANSTACK");
    path.require(all([path.reach(1), truthOf(path.stack.at(-1)!)]), "EVAL_FALSE");
  }

  #readable(path: Path, { needs }: Check | Definition): Term {
    return needs.altstack > path.altstack.length ? ZERO : path.reach(needs.stack);
  }

  #define(step: Definition): void {
    let value: Item | undefined;
    for (const path of this.paths) {
      path.require(this.#readable(path, step), "MISSING_ITEM");
      if (path.dead) continue;
      const own = this.translator.value(step.value, path);
      value = value === undefined ? own : chooseItem(path.condition, own, value);
    }
    this.translator.definitions[step.slot] = value ?? numberItem(ZERO);
  }

  #check(step: Check): Exposure {
    const violations = this.paths.map((path) => {
      const readable = this.#readable(path, step);
      if (step.kind === "assume") path.require(readable, "MISSING_ITEM");
      const holds = valueOf(readable) === 0n ? ZERO : all([readable, this.translator.integer(step.condition, path)]);
      return all([path.condition, not(holds)]);
    });
    return { reached: any(this.paths.map(({ condition }) => condition)), violated: any(violations) };
  }
}
