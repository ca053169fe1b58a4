import { checkBitml, REDUCTIONS } from "../../../src/bitml/index.ts";
import { oracleVerdict } from "./game-oracle.ts";
import { TooLarge } from "./literal-rules.ts";
import { NAMES, printContract, randomContract, randomOf } from "./random-contract.ts";
import { can, printFormula, randomFormula, total, unary } from "./random-formula.ts";
import { randomFileQuery, toolchainVerdict } from "./toolchain-oracle.ts";

/** The greatest whole amount that the oracle lets the participant end with. */
function oraclePayout(contract, participant, semantics, mostPositions) {
  const secures = (amount) =>
    oracleVerdict(
      contract,
      can([participant], unary("F", unary("G", total(participant, ">=", amount)))),
      semantics,
      mostPositions,
    );
  let amount = 0;
  while (secures(amount + 1)) amount++;
  return amount;
}

function gameCase(random, mostPositions) {
  const contract = randomContract(random);
  const semantics = {
    knowledge: random.pick(["mutual", "mutual", "pooled", "perfect"]),
    stipulation: random.pick(["immediate", "immediate", "immediate", "eventual", "optional"]),
  };
  const text = printContract(contract);
  if (random.chance(0.1)) {
    const participant = random.below(contract.participants);
    const payout = oraclePayout(contract, participant, semantics, mostPositions) * 1e8;
    return { text, options: { ...semantics, formulas: [`payout(${NAMES[participant]})`] }, expected: true, payout };
  }
  const formula = randomFormula(random, contract);
  const expected = oracleVerdict(contract, formula, semantics, mostPositions);
  return { text, options: { ...semantics, formulas: [printFormula(formula)] }, expected };
}

function toolchainCase(random, mostPositions) {
  const contract = randomContract(random, 7);
  const query = randomFileQuery(random, contract);
  return {
    text: printContract(contract, query.text),
    options: {},
    expected: toolchainVerdict(contract, query, mostPositions),
  };
}

export const CASE_KINDS = { game: gameCase, toolchain: toolchainCase };

/**
 * Compares the checker with an oracle on one random case: with every reduction on, with every one off, and with a
 * random half. Returns the common verdict, "skipped" if the oracle gave up, or "bounded"; throws on a difference.
 */
export function compareWithOracle(kind, seed, mostPositions) {
  const random = randomOf(seed);
  let made;
  try {
    made = CASE_KINDS[kind](random, mostPositions);
  } catch (cause) {
    if (cause instanceof TooLarge) return "skipped";
    throw cause;
  }
  const { text, options, expected, payout } = made;
  const verdict = expected ? "holds" : "fails";
  let outcome = verdict;
  for (const withoutReductions of [[], REDUCTIONS, REDUCTIONS.filter(() => random.chance(0.5))]) {
    const [result] = checkBitml({ path: "random.rkt", text }, { ...options, withoutReductions, replays: 4 }).results;
    if (result.bounded !== undefined) outcome = "bounded";
    else if (result.verdict !== verdict || result.payout !== payout) {
      const found = `${result.verdict} ${result.payout ?? ""} ${result.detail ?? ""}`;
      const settings = JSON.stringify({ ...options, withoutReductions });
      throw new Error(
        `${kind} case ${seed}: the oracle says ${verdict} ${payout ?? ""}, the checker ${found}\n${settings}\n${text}`,
      );
    }
  }
  return outcome;
}
