import { cone } from "../algebra/evaluate.ts";
import { any } from "../algebra/operations.ts";
import { bounds, keyOf, sameTerm, soleAtom, valueOf, type Term } from "../algebra/term.ts";
import { toHex } from "../bitcoin/bytes.ts";
import { FIRST_TIMESTAMP, relativeLock, SECONDS_PER_SEQUENCE_UNIT } from "../bitcoin/timelocks.ts";
import type { Need } from "../result.ts";
import { alternatives, wasSeen, type Sighting, type Timelock } from "../symbolic/evidence.ts";
import { asBytes, constantItem, knownBytes, numberValue, termsOf, type Item } from "../symbolic/items.ts";
import type { Program } from "../syntax/program.ts";
import type { Proof } from "./proof.ts";

/** Something that a spender may have to show, and the condition that a spend does show it. */
export interface Requirement {
  readonly isSecret: boolean;
  readonly condition: Term;
  readonly describe: (evaluate: (term: Term) => bigint) => Need;
}

/** A key or digest that the script met, and the items that it may stand for. */
interface Match extends Sighting {
  readonly ids: readonly string[];
}

const SHORTEST_DIGEST = 20;

function idOf(item: Item): string {
  return termsOf(item).map(keyOf).join();
}

/** The keys and digests that the author of the lock chose, with their names. */
function fixedItems(program: Program, { world, executor }: Proof): Map<string, { item: Item; name: string }> {
  const fixed = new Map<string, { item: Item; name: string }>();
  const consider = (item: Item, name: string | undefined): void => {
    if (fixed.has(idOf(item)) || bounds(asBytes(item).length).hi < SHORTEST_DIGEST || world.dependsOnWitness(item))
      return;
    const bytes = knownBytes(item);
    fixed.set(idOf(item), { item, name: name ?? (bytes ? `<${toHex(bytes)}>` : "a key that the script computes") });
  };
  program.inputs.forEach(({ name }, index) => consider(world.input(index), name));
  for (const step of program.steps) {
    if (step.kind === "push" && step.value.reads === "inputs") {
      consider(executor.translator.bytes(step.value), step.source.text.slice(step.start + 1, step.end - 1));
    } else if (step.kind === "instruction" && step.instruction.name === "PUSH") {
      consider(constantItem(step.instruction.data), undefined);
    }
  }
  for (const { item } of executor.evidence.signers) consider(item, undefined);
  return fixed;
}

function describeTime(kind: Timelock["kind"], time: number): string {
  if (kind === "after") {
    return time < FIRST_TIMESTAMP ? `block height ${time} passed` : `${new Date(1000 * time).toISOString()} passed`;
  }
  const { inSeconds, value } = relativeLock(time);
  return `coins ${inSeconds ? `${value * SECONDS_PER_SEQUENCE_UNIT} seconds` : `${value} block${value === 1 ? "" : "s"}`} old`;
}

function timeRequirements(program: Program, { world, executor }: Proof): Requirement[] {
  const groups = Map.groupBy(executor.evidence.timelocks, ({ kind, time }) => kind + keyOf(time));
  return [...groups.values()].map((group) => {
    const { kind, time } = group[0]!;
    const named = (_: unknown, index: number): boolean =>
      program.inputs[index]!.type === "integer" && sameTerm(numberValue(world.input(index)), time);
    const name = valueOf(time) === undefined ? program.inputs.find(named)?.name : undefined;
    return {
      isSecret: false,
      condition: any(group.map(({ condition }) => condition)),
      describe(evaluate) {
        if (name !== undefined)
          return {
            kind,
            subject: name,
            description: kind === "after" ? `lock time ${name} passed` : `coins ${name} old`,
          };
        return { kind, subject: `${evaluate(time)}`, description: describeTime(kind, Number(evaluate(time))) };
      },
    };
  });
}

/** For each digest of witness data, the ids of the items that it is compared with. */
function openings({ world, executor: { evidence } }: Proof): Match[] {
  const sides = evidence.comparisons
    .flatMap(
      ([a, b]) =>
        [
          [a, b],
          [b, a],
        ] as const,
    )
    .map(([one, other]) => ({
      atoms: new Set(cone(termsOf(one), ({ kind }) => kind === "apply")),
      ids: alternatives(other).map(({ item }) => idOf(item)),
    }));
  return evidence.digests
    .filter(({ item }) => world.dependsOnWitness(item))
    .map((sighting) => {
      const digest = soleAtom(asBytes(sighting.item).content)!;
      return { ...sighting, ids: sides.filter(({ atoms }) => atoms.has(digest)).flatMap(({ ids }) => ids) };
    });
}

/** A key that the spender supplies protects nothing by itself, but the spender must still sign with it. */
function witnessKeyRequirements({ world, executor }: Proof): Requirement[] {
  const supplied = executor.evidence.passedKeys.filter(({ item }) => world.dependsOnWitness(item));
  const groups = Map.groupBy(supplied, ({ item }) => world.witness.findIndex((unknown) => unknown.item === item));
  return [...groups].map(([index, group]) => {
    const subject = index < 0 ? "the witness" : `witness[${index}]`;
    const description =
      index < 0 ? "a signature by a key that the witness selects" : `a signature by the key in ${subject}`;
    return {
      isSecret: false,
      condition: any(group.map(({ condition }) => condition)),
      describe: () => ({ kind: "signature", subject, description }),
    };
  });
}

export function requirementsOf(program: Program, proof: Proof): Requirement[] {
  const fixed = fixedItems(program, proof);
  const signers = proof.executor.evidence.signers.map((sighting) => ({ ...sighting, ids: [idOf(sighting.item)] }));
  const secrets = (kind: "signature" | "preimage", sightings: readonly Match[]): Requirement[] =>
    [...fixed].map(([id, { item, name }]) => {
      // One fixed item is not taken for another, even if both are parameters that could be given the same value.
      const relevant = sightings.filter(({ ids }) => ids.some((other) => other === id || !fixed.has(other)));
      const description = kind === "signature" ? `a signature by ${name}` : `the preimage of ${name}`;
      return {
        isSecret: true,
        condition: wasSeen(relevant, item),
        describe: () => ({ kind, subject: name, description }),
      };
    });
  const requirements = [
    ...secrets("preimage", openings(proof)),
    ...secrets("signature", signers),
    ...witnessKeyRequirements(proof),
    ...timeRequirements(program, proof),
  ];
  return requirements.filter(({ condition }) => valueOf(condition) !== 0n);
}
