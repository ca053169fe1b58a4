import type { Budget } from "../budget.ts";
import { bit, bitsKey, bitsOf, connected, has, indicesOf, unionOf, type Bits } from "../model/bits.ts";
import type { Constraint } from "../model/predicate.ts";
import { cached, distinct } from "../model/tables.ts";
import { ArithmeticSpace } from "./arithmetic-space.ts";
import { EqualitySpace, isSymmetric } from "./equality-space.ts";
import type { Space } from "./space.ts";
import { OPEN, type World } from "./world.ts";

/** Secrets that predicates link to each other. */
export interface Group {
  readonly secrets: readonly number[];
  readonly set: Bits;
  readonly space: Space;
}

const groupsByConstraints = new WeakMap<readonly Constraint[], readonly Group[]>();

/** Kept between queries, since a space remembers the types it has worked out. */
export function groupsOf(constraints: readonly Constraint[]): readonly Group[] {
  const secretsOf = (constraint: Constraint): Bits => bitsOf([...constraint.coefficients.keys()]);
  return cached(groupsByConstraints, constraints, () => {
    const varying = distinct(
      constraints.filter((constraint) => constraint.coefficients.size > 0),
      ({ kind, constant, coefficients }) => `${kind} ${constant} ${[...coefficients].join(" ")}`,
    );
    return connected(varying, secretsOf).map((linked) => {
      const set = unionOf(linked, secretsOf);
      const secrets = indicesOf(set);
      const symmetric = linked.every(isSymmetric);
      const space = symmetric ? new EqualitySpace(secrets.length, linked) : new ArithmeticSpace(secrets, linked);
      return { secrets, set, space };
    });
  });
}

/** Chooses values for secrets: one of each type, or every value of a fixed range for the groups that have one. */
export class SecretValues {
  readonly #groups: readonly Group[];
  readonly #ranges: ReadonlyMap<Group, readonly number[]>;
  readonly #budget: Budget;
  readonly #mentioned: Bits;
  readonly #choices = new Map<string, readonly number[]>();

  constructor(groups: readonly Group[], budget: Budget, ranges: ReadonlyMap<Group, readonly number[]> = new Map()) {
    this.#groups = groups;
    this.#ranges = ranges;
    this.#budget = budget;
    this.#mentioned = unionOf(groups, (group) => group.set);
  }

  /** The ways to give the open ones among `secrets` values. Only `relevant` secrets bear on what is distinct. */
  assign(world: World, secrets: Bits, relevant: Bits): World[] {
    let worlds = [world];
    let merges = false;
    for (const secret of indicesOf(secrets & this.#mentioned)) {
      if (world.values[secret] !== OPEN) continue;
      worlds = worlds.flatMap(({ invalid, values }) => {
        const choices = this.#choicesFor(values, secret, relevant | secrets);
        this.#budget.spend(choices.length);
        return choices.map((value) => ({ invalid, values: values.with(secret, value) }));
      });
      // Different types can grow into the same one, and the last step leaves only what the predicates tell apart.
      if (merges) worlds = distinct(worlds, (each) => this.keyOf(each, relevant | secrets));
      merges = worlds.length > 1;
    }
    return worlds;
  }

  /** One of the ways that `assign` gives, at the cost of one. */
  assignAny(world: World, secrets: Bits): World {
    return indicesOf(secrets).reduce((partial, secret) => this.assign(partial, bit(secret), -1n)[0]!, world);
  }

  /** Equal for worlds that play alike, as far as the `relevant` secrets go. */
  keyOf(world: World, relevant: Bits): string {
    return this.#keyOf(world, relevant, (group) => this.#ranges.has(group));
  }

  /** Like `keyOf`, but equal for worlds that differ by a renaming of values even where a range is in use. */
  patternOf(world: World, relevant: Bits): string {
    return this.#keyOf(world, relevant, (group) => !group.space.symmetric && this.#ranges.has(group));
  }

  #keyOf(world: World, relevant: Bits, byValue: (group: Group) => boolean): string {
    let key = bitsKey(world.invalid & relevant);
    if ((relevant & this.#mentioned) === 0n) return key;
    for (const group of this.#groups) {
      key += "/";
      if ((group.set & relevant) === 0n) continue;
      const valuation = valuationOf(group, world.values, relevant);
      if (valuation.every((value) => value === OPEN)) continue;
      key += byValue(group) ? valuation.join() : group.space.typeOf(valuation, this.#budget);
    }
    return key;
  }

  #choicesFor(values: readonly number[], secret: number, relevant: Bits): readonly number[] {
    const group = this.#groups.find(({ set }) => has(set, secret))!;
    const range = this.#ranges.get(group);
    if (range !== undefined) return range;
    const valuation = valuationOf(group, values, relevant);
    return cached(this.#choices, `${secret} ${valuation.join()}`, () => {
      const index = group.secrets.indexOf(secret);
      const candidates = group.space.candidates(valuation, index, this.#budget);
      return distinct(candidates, (value) => group.space.typeOf(valuation.with(index, value), this.#budget));
    });
  }
}

function valuationOf(group: Group, values: readonly number[], relevant: Bits): number[] {
  return group.secrets.map((secret) => (has(relevant, secret) ? values[secret]! : OPEN));
}
