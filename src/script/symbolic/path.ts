import { add, not, offset } from "../algebra/linear.ts";
import { all, any, atLeast, choose } from "../algebra/operations.ts";
import { constant, ONE, termOf, valueOf, ZERO, type Term } from "../algebra/term.ts";
import type { Failure } from "../bitcoin/failures.ts";
import { GaveUp } from "../limits.ts";
import { chooseItem, type Item } from "./items.ts";
import type { World } from "./world.ts";

const MOST_PATHS = 512;

/** Not a failure of the script: on these inputs it reaches further into the witness than we follow. */
export const TOO_DEEP = "TOO_DEEP";

/** A way for the script to fail at the present step, if it has not failed before. */
export interface Hazard {
  readonly failure: Failure | typeof TOO_DEEP;
  readonly condition: Term;
}

/** The states of the script on all the inputs that take the same branches, or branches that have met again. */
export class Path {
  readonly world: World;
  readonly #hazards: Hazard[];
  stack: Item[] = [];
  altstack: Item[] = [];
  /** How many witness items `stack` has taken in from below. */
  drawn = 0;
  /** The path that entered the innermost open IF. */
  parent: Path | undefined;
  /** Which of the parent's inputs are on this path. */
  guard = ONE;
  /** Whether the innermost open IF found a true item. */
  sideIsTrue = true;
  separator = constant(-1);
  /** The keys of each OP_CHECKMULTISIG count as opcodes. */
  multisigKeys = ZERO;
  dead = false;
  #condition: { readonly guard: Term; readonly parent: Path | undefined; readonly term: Term } | undefined;

  constructor(world: World, hazards: Hazard[]) {
    this.world = world;
    this.#hazards = hazards;
  }

  /** The inputs that take this path, among those that have not failed. */
  get condition(): Term {
    const { guard, parent } = this;
    if (this.#condition?.guard !== guard || this.#condition.parent !== parent) {
      this.#condition = { guard, parent, term: all([parent?.condition ?? ONE, guard]) };
    }
    return this.#condition.term;
  }

  /** Of the main stack, with the part of the witness not yet drawn. */
  get depth(): Term {
    return offset(termOf(this.world.witnessSize), BigInt(this.stack.length - this.drawn));
  }

  get size(): Term {
    return add(this.depth, constant(this.altstack.length));
  }

  /** Paths of one shape can be merged. */
  get shape(): string {
    return `${this.stack.length - this.drawn} ${this.altstack.length}`;
  }

  require(condition: Term, failure: Hazard["failure"]): void {
    const known = valueOf(condition);
    if (known === 1n || this.dead) return;
    this.#hazards.push({ failure, condition: all([this.condition, not(condition)]) });
    if (known === 0n) this.dead = true;
  }

  /** Makes the top items addressable, and gives the condition that they exist. */
  reach(count: number): Term {
    if (count <= Math.max(0, this.stack.length - this.drawn)) return ONE;
    const missing = Array.from({ length: count - this.stack.length }, () => this.world.witnessItem(this.drawn++));
    this.stack.unshift(...missing.reverse());
    return atLeast(this.depth, constant(count));
  }

  /** Deepest first. */
  take(count: number): Item[] {
    this.require(this.reach(count), "INVALID_STACK_OPERATION");
    return this.stack.splice(this.stack.length - count, count);
  }

  pop(): Item {
    return this.take(1)[0]!;
  }

  peek(): Item {
    this.stack.push(this.pop());
    return this.stack.at(-1)!;
  }

  /** A copy for the inputs that also meet the condition, unless plainly there are none. */
  fork(condition: Term): Path | undefined {
    if (valueOf(all([this.condition, condition])) === 0n) return undefined;
    const copy = new Path(this.world, this.#hazards);
    const { stack, altstack, drawn, parent, sideIsTrue, separator, multisigKeys, dead } = this;
    const guard = all([this.guard, condition]);
    return Object.assign(copy, {
      stack: [...stack],
      altstack: [...altstack],
      drawn,
      parent,
      guard,
      sideIsTrue,
      separator,
      multisigKeys,
      dead,
    });
  }

  /** Takes in a path of the same shape and parent. */
  absorb(other: Path): void {
    const depth = Math.max(this.stack.length, other.stack.length);
    for (const path of [this, other]) path.reach(depth);
    const { guard } = this;
    for (const area of ["stack", "altstack"] as const) {
      const [own, others] = [this[area], other[area]];
      for (let index = 0; index < own.length; index++) {
        if (own[index] !== others[index]) own[index] = chooseItem(guard, own[index]!, others[index]!);
      }
    }
    this.separator = choose(guard, this.separator, other.separator);
    this.multisigKeys = choose(guard, this.multisigKeys, other.multisigKeys);
    this.guard = any([guard, other.guard]);
  }
}

/** Merges the paths that have the same parent and shape. */
export function mergePaths(paths: readonly Path[]): Path[] {
  const families = new Map<Path | undefined, Map<string, Path>>();
  const merged: Path[] = [];
  for (const path of paths) {
    if (path.dead) continue;
    const family = families.get(path.parent) ?? new Map<string, Path>();
    families.set(path.parent, family);
    const sibling = family.get(path.shape);
    if (sibling !== undefined) sibling.absorb(path);
    else {
      family.set(path.shape, path);
      merged.push(path);
    }
  }
  if (merged.length > MOST_PATHS) throw new GaveUp(`the branches leave more than ${MOST_PATHS} shapes of stack`);
  return merged;
}
