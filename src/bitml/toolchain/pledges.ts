import { bit, has, unionOf, type Bits } from "../model/bits.ts";
import type { Branch } from "../model/contract.ts";
import type { Action, Strategy } from "./query.ts";

/** What the strategies of a query oblige and forbid. Whatever they leave open may go either way. */
export class Pledges {
  readonly withheld: Bits;
  readonly kept: Bits;
  readonly destroyed: Bits;
  /** The actions that strategies wait for. A run records which have happened, by position in this list. */
  readonly triggers: readonly Action[];
  readonly #strategies: readonly Strategy[];

  constructor(strategies: readonly Strategy[]) {
    const targets = (kind: Action["kind"]): Bits =>
      unionOf(strategies, ({ action }) => {
        if (action.kind !== kind || action.kind === "do-auth") return 0n;
        return bit("secret" in action ? action.secret : action.deposit);
      });
    this.withheld = targets("not-reveal");
    this.kept = targets("not-destroy");
    this.destroyed = targets("do-destroy") & ~this.kept;
    this.triggers = strategies.flatMap(({ condition }) => condition ?? []);
    this.#strategies = strategies;
  }

  /** Whether the deed must happen now, must not happen yet, or is up to its doer. */
  stanceOn(deed: Deed, happened: Bits): "obliged" | "held-back" | "free" {
    if ("secret" in deed && has(this.withheld, deed.secret)) return "held-back";
    const pledged = this.#strategies.filter(({ action }) => covers(action, deed));
    if (pledged.length === 0) return "free";
    const due = pledged.some(({ condition }) => !condition || has(happened, this.triggers.indexOf(condition)));
    return due ? "obliged" : "held-back";
  }

  /** Whether it matters when the deed happens, because it waits for another or another waits for it. */
  isTimed(deed: Deed): boolean {
    return this.#strategies.some(
      ({ action, condition }) => condition && (covers(action, deed) || covers(condition, deed)),
    );
  }

  triggeredBy(deed: Deed): Bits {
    return unionOf([...this.triggers.entries()], ([index, trigger]) => (covers(trigger, deed) ? bit(index) : 0n));
  }
}

/** A reveal, or an authorisation of a branch as written. */
export type Deed = { readonly secret: number } | { readonly signer: number; readonly branch: Branch };

function covers(action: Action, deed: Deed): boolean {
  if ("secret" in deed) return action.kind === "do-reveal" && action.secret === deed.secret;
  return action.kind === "do-auth" && action.signer === deed.signer && action.branches.has(deed.branch);
}
