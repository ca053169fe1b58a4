import { has, type Bits } from "../model/bits.ts";
import type { Contract } from "../model/contract.ts";
import type { Play } from "../model/play.ts";

/** The value of a secret that nothing has depended on so far. It is chosen when something does. */
export const OPEN = -1;

/** What the secrets are committed to. */
export interface World {
  readonly invalid: Bits;
  /** By secret. One that no predicate mentions stays open for good. */
  readonly values: readonly number[];
}

export function openWorld(contract: Contract): World {
  return { invalid: 0n, values: contract.secrets.map(() => OPEN) };
}

/** The world with the secrets valid and open again. */
export function withoutSecrets({ invalid, values }: World, secrets: Bits): World {
  return {
    invalid: invalid & ~secrets,
    values: values.map((value, secret) => (value === OPEN || has(secrets, secret) ? OPEN : value)),
  };
}

/** The commitments of a finished play. Any value will do for a secret that is still open. */
export function commitmentsOf({ invalid, values }: World): Play["values"] {
  return values.map((value, secret) => (has(invalid, secret) ? undefined : Math.max(value, 0)));
}
