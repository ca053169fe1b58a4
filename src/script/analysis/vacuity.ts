import { not } from "../algebra/linear.ts";
import { all } from "../algebra/operations.ts";
import { ONE } from "../algebra/term.ts";
import type { Check } from "../syntax/program.ts";
import type { Fact, Job, Proof } from "./proof.ts";
import { completes } from "./runs.ts";

/** Everything is true of a script that no input gets through, so a proof counts only once some input does. */
export interface Vacuity {
  /** The assumption or opcode that stops the last inputs, if none reach the end. */
  readonly blocker?: Fact;
  /** Why it is not known whether any input reaches the end. */
  readonly doubt?: string;
  /** Assumptions in branches that are reached, but never met. */
  readonly unsatisfiable: readonly Check[];
  /** The assertions that no run has reached: with a reason if one still might. */
  readonly unreached: ReadonlyMap<Check, string | undefined>;
}

async function findBlocker(proof: Proof): Promise<Fact | undefined> {
  let [possible, impossible] = [0, proof.facts.length];
  while (impossible - possible > 1) {
    const middle = (possible + impossible) >> 1;
    if ((await proof.decide(ONE, () => true, middle)).kind === "impossible") impossible = middle;
    else possible = middle;
  }
  return proof.facts[impossible - 1];
}

export async function checkVacuity({ runs }: Job, proof: Proof): Promise<Vacuity> {
  const completion = runs.completed || proof.stopped !== undefined ? undefined : await proof.decide(ONE, completes);
  const blocker = completion?.kind === "impossible" ? await findBlocker(proof) : undefined;

  const unsatisfiable: Check[] = [];
  const unreached = new Map<Check, string | undefined>();
  for (const [check, { reached, violated, facts }] of proof.visits) {
    if (runs.satisfied.has(check) || (check.kind === "assume" ? check.unconditional : !proof.proved.has(check)))
      continue;
    const isBlocked = blocker !== undefined && proof.facts.indexOf(blocker) < facts;
    const met = isBlocked
      ? undefined
      : await proof.decide(all([reached, not(violated)]), ({ checks }) => checks.get(check) === true, facts);
    if (met?.kind === "found") continue;
    if (check.kind === "assert") unreached.set(check, met?.kind === "unknown" ? met.reason : undefined);
    else if (
      met?.kind === "impossible" &&
      (await proof.decide(reached, ({ checks }) => checks.has(check), facts)).kind === "found"
    ) {
      unsatisfiable.push(check);
    }
  }
  return { blocker, doubt: completion?.kind === "unknown" ? completion.reason : undefined, unsatisfiable, unreached };
}
