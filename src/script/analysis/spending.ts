import { not } from "../algebra/linear.ts";
import { all } from "../algebra/operations.ts";
import type { Term } from "../algebra/term.ts";
import type { Run } from "../concrete/run.ts";
import type { Decision } from "../prover/decider.ts";
import { evaluatorIn } from "../prover/realise.ts";
import type { Need } from "../result.ts";
import { requirementsOf, type Requirement } from "./needs.ts";
import type { Job, Proof } from "./proof.ts";
import { completes } from "./runs.ts";

export interface Spend {
  readonly needs: readonly Need[];
  readonly anyoneCanSpend: boolean;
  readonly run: Run;
}

export interface Spends {
  readonly ways: readonly Spend[];
  readonly complete: boolean;
  /** Whether there is a spend that shows no secret. */
  readonly withoutSecrets: Decision;
}

/** A threshold of keys has too many subsets to list. */
const MOST_WAYS = 24;

/** Finds each least set of requirements with which the script succeeds. */
export async function findSpends({ program, progress }: Job, proof: Proof): Promise<Spends> {
  const requirements = requirementsOf(program, proof);
  const conditions = (some: readonly Requirement[]): Term[] => some.map(({ condition }) => condition);

  function shownBy({ scenario }: Run): Requirement[] {
    const evaluate = evaluatorIn(proof.world, scenario);
    return requirements.filter(({ condition }) => evaluate(condition) === 1n);
  }

  /** A spend that shows nothing but the allowed requirements, and all of none of the given sets. */
  function findSpend(allowed: readonly Requirement[], avoided: readonly (readonly Requirement[])[]): Promise<Decision> {
    const forbidden = requirements.filter((requirement) => !allowed.includes(requirement));
    const goal = all([...conditions(forbidden), ...avoided.map((some) => all(conditions(some)))].map(not));
    return proof.decide(goal, (run) => {
      const shown = completes(run) ? shownBy(run) : undefined;
      return (
        shown?.every((one) => allowed.includes(one)) === true &&
        !avoided.some((some) => some.every((one) => shown.includes(one)))
      );
    });
  }

  const withoutSecrets = await findSpend(
    requirements.filter(({ isSecret }) => !isSecret),
    [],
  );
  const ways: Spend[] = [];
  const sets: Requirement[][] = [];
  let next = withoutSecrets.kind === "found" ? withoutSecrets : await findSpend(requirements, sets);
  while (next.kind === "found" && ways.length < MOST_WAYS) {
    progress(`way to spend ${ways.length + 1}`);
    let { run } = next;
    for (let fewer: Decision = next; fewer.kind === "found"; fewer = await findSpend(shownBy(run), [shownBy(run)]))
      run = fewer.run;
    const shown = shownBy(run);
    const evaluate = evaluatorIn(proof.world, run.scenario);
    const needs = shown.map(({ describe }) => describe(evaluate));
    ways.push({ needs, anyoneCanSpend: !shown.some(({ isSecret }) => isSecret), run });
    sets.push(shown);
    next = await findSpend(requirements, sets);
  }
  return { ways, complete: next.kind === "impossible", withoutSecrets };
}
