import { cone, evaluator } from "../algebra/evaluate.ts";
import { clamp } from "../algebra/integers.ts";
import { termOf, type Atom, type Term } from "../algebra/term.ts";
import { EMPTY, fromUnsigned, toUnsigned } from "../bitcoin/bytes.ts";
import { DIGEST_BYTES, isAlgorithm, type Algorithm } from "../bitcoin/hashes.ts";
import { noise } from "../concrete/samples.ts";
import { digesterOf, preimageId, signatureId, type Scenario } from "../concrete/scenario.ts";
import { SIGNATURE, type Unknown, type World } from "../symbolic/world.ts";
import { evaluatorOf, idleValue, realValue, type Candidate } from "./candidate.ts";

/** A shorter preimage could be found by trying them all, so we may not suppose that one exists. */
const SHORTEST_STAND_IN = 16n;
const USUAL_STAND_IN = 32n;

function bytesAt(operands: readonly bigint[], index: number): Uint8Array {
  return fromUnsigned(operands[index + 1]!, Number(operands[index]));
}

function idOfSignature(operands: readonly bigint[]): string {
  return signatureId({ signature: bytesAt(operands, 0), key: bytesAt(operands, 2), separator: Number(operands[4]) });
}

/** Gives a scenario's values to the world's atoms. */
export function evaluatorIn(world: World, scenario: Scenario): (term: Term) => bigint {
  const values = new Map<Atom, bigint>([[world.witnessSize, BigInt(scenario.witness.length)]]);
  const assign = ({ length, content }: Unknown, bytes: Uint8Array): void => {
    values.set(length, BigInt(bytes.length)).set(content, toUnsigned(bytes));
  };
  world.witness.forEach((unknown, index) => assign(unknown, scenario.witness[index] ?? EMPTY));
  world.inputs.forEach((input, index) => {
    if ("item" in input) assign(input, scenario.inputs[index] as Uint8Array);
    else values.set(input, scenario.inputs[index] as bigint);
  });
  const digest = digesterOf(scenario);
  return evaluator((atom, operands) => {
    if (isAlgorithm(atom.label)) return toUnsigned(digest(atom.label, bytesAt(operands, 0)));
    return atom.label === SIGNATURE ? BigInt(scenario.signatures.has(idOfSignature(operands))) : values.get(atom)!;
  });
}

/**
 * Turns a candidate into a scenario. A candidate may claim any value for a hash. Where it claims the value of some
 * input, that input becomes the real digest. Where it claims one of `literals`, the preimage becomes a stand-in.
 */
export function realise(world: World, formula: Term, candidate: Candidate, literals: ReadonlySet<bigint>): Scenario {
  const applications = cone([formula]).filter(
    ({ kind, label }) => kind === "apply" && (label === SIGNATURE || isAlgorithm(label)),
  );
  const asClaimed = evaluatorOf(candidate);
  const claimed = new Map(applications.map((atom) => [atom, asClaimed(termOf(atom))]));
  const values = new Map(candidate.variables);
  const valueOf = (atom: Atom): bigint => clamp(values.get(atom) ?? idleValue(atom), atom.alone);
  const bytesOf = ({ length, content }: Unknown): Uint8Array => fromUnsigned(valueOf(content), Number(valueOf(length)));
  const preimages = new Map<string, Uint8Array>();
  const supposed = new Set<string>();
  const filled = new Set<Unknown>();

  function operandsOf(application: Atom): bigint[] {
    const evaluate = evaluator((atom, operands) => {
      if (atom.kind === "variable")
        return world.unknowns.has(atom) ? toUnsigned(bytesOf(world.unknowns.get(atom)!)) : valueOf(atom);
      if (!isAlgorithm(atom.label)) return claimed.get(atom)!;
      const standIn = preimages.get(preimageId(atom.label, bytesAt(operands, 0)));
      return standIn === undefined ? realValue(atom, operands) : toUnsigned(standIn);
    });
    return application.operands.map(evaluate);
  }

  function suppose(atom: Atom, algorithm: Algorithm, digest: bigint, sources: readonly Unknown[]): void {
    const long = sources.filter(({ length }) => valueOf(length) >= SHORTEST_STAND_IN);
    const carriers = long.length > 0 ? long : sources.filter(({ length }) => length.alone.hi >= SHORTEST_STAND_IN);
    carriers.forEach((carrier, index) => {
      if (filled.has(carrier)) return;
      if (long.length === 0) values.set(carrier.length, USUAL_STAND_IN);
      values.set(carrier.content, toUnsigned(noise(`${digest} ${index}`, Number(valueOf(carrier.length)))));
      filled.add(carrier);
    });
    // A second preimage would be a collision.
    if (carriers.length === 0 || supposed.has(`${algorithm} ${digest}`)) return;
    supposed.add(`${algorithm} ${digest}`);
    preimages.set(preimageId(algorithm, bytesAt(operandsOf(atom), 0)), fromUnsigned(digest, DIGEST_BYTES[algorithm]));
  }

  const digests = applications.flatMap((atom) => {
    if (!isAlgorithm(atom.label)) return [];
    const sources = cone(atom.operands).flatMap((variable) => world.unknowns.get(variable) ?? []);
    return [{ atom, algorithm: atom.label, sources, digest: claimed.get(atom)! }];
  });
  for (const { atom, algorithm, sources, digest } of digests) {
    if (literals.has(digest) && digest !== realValue(atom, operandsOf(atom))) suppose(atom, algorithm, digest, sources);
  }
  for (const { atom, sources, digest } of digests.filter(({ digest: value }) => !literals.has(value))) {
    for (const unknown of world.unknowns.values()) {
      if (
        candidate.variables.get(unknown.content) !== digest ||
        sources.includes(unknown) ||
        valueOf(unknown.length) < 20n
      )
        continue;
      values.set(unknown.content, realValue(atom, operandsOf(atom)));
    }
  }

  const valid = applications.filter((atom) => atom.label === SIGNATURE && claimed.get(atom) === 1n);
  return {
    inputs: world.inputs.map((input) => ("item" in input ? bytesOf(input) : valueOf(input))),
    witness: Array.from({ length: Number(valueOf(world.witnessSize)) }, (_, index) =>
      index < world.witness.length ? bytesOf(world.witness[index]!) : EMPTY,
    ),
    signatures: new Set(valid.map((atom) => idOfSignature(operandsOf(atom)))),
    preimages,
  };
}
