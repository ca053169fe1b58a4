import { unionOf, type Bits } from "../model/bits.ts";
import { secretsOf } from "../model/contract.ts";
import { groupsOf, SecretValues, type Group } from "../values/secret-values.ts";
import type { Plan } from "./plan.ts";
import type { Setting } from "./setting.ts";

export interface ValuePlan {
  readonly values: SecretValues;
  /** Secrets tried over a range that is not known to stand for all naturals. */
  readonly bounded: Bits;
  /** Secrets linked to others by equality, whose exact values a divided coalition might want to signal. */
  readonly linked: Bits;
}

/**
 * Types are exact while values become known in one order, to all that depends on them. Where a value is fixed but
 * hidden, or known to one quantifier and not the next, a range takes their place. With equality alone that is still
 * exact, since k secrets can tell only k values of a class apart, and a divided coalition holds two such views.
 */
export function valuePlanOf({ contract, reductions, budget }: Setting, outermost: Plan): ValuePlan {
  const plans = new Set([outermost]);
  for (const plan of plans) for (const inner of plan.nested) plans.add(inner);
  let hidden = 0n;
  let forgotten = 0n;
  let shared = 0n;
  for (const plan of plans) {
    hidden |= plan.fixed & ~plan.visible;
    if (plan.divided) shared |= secretsOf(contract, plan.members);
    const held = plan === outermost ? plan.fixed : plan.visible;
    forgotten |= unionOf(plan.nested, (inner) => held & ~inner.visible);
  }

  const groups = groupsOf(contract.constraints);
  const ranges = new Map<Group, readonly number[]>();
  let bounded = 0n;
  let linked = 0n;
  for (const group of groups) {
    const { set, secrets, space } = group;
    const touches = (secretSet: Bits): boolean => (set & secretSet) !== 0n;
    const typed =
      !touches(hidden | shared) && (space.symmetric ? reductions.has("valueSymmetry") : !touches(forgotten));
    if (typed) continue;
    const signalled = touches(shared) && secrets.length > 1;
    ranges.set(group, space.range(secrets.length * (signalled && space.symmetric ? 2 : 1)));
    if (!space.symmetric) bounded |= set;
    else if (signalled) linked |= set;
  }
  return { values: new SecretValues(groups, budget, ranges), bounded, linked };
}
