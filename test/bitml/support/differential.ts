import { checkBitml, REDUCTIONS } from "../../../src/bitml/index.ts";
import { oracleVerdict } from "./game-oracle.ts";
import { TooLarge } from "./literal-rules.ts";
import { NAMES, printContract, randomContract, randomOf } from "./random-contract.ts";
import {
  alternatingFormula,
  can,
  printFormula,
  randomFormula,
  signallingFormula,
  total,
  unary,
} from "./random-formula.ts";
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
  const semantics = {
    knowledge: random.pick(["mutual", "mutual", "pooled", "perfect"]),
    stipulation: random.pick(["immediate", "immediate", "immediate", "eventual", "optional"]),
  };
  const style = random.below(20);
  let contract;
  let formula;
  if (style < 3) {
    const owners = random.pick([[0], [1], [0, 1]]);
    const heights = [1 + random.below(2)];
    contract = randomContract(random, {
      size: 2,
      guarded: true,
      owners,
      heights,
      volatile: [],
      participants: random.pick([2, 2, 3]),
    });
    formula = signallingFormula(random, contract);
  } else if (style < 6) {
    const heights = [2 + random.below(3)];
    contract = randomContract(random, { size: 3, guarded: true, owners: [], heights, volatile: [], participants: 2 });
    formula = alternatingFormula(random, contract);
  } else {
    contract = randomContract(random);
    if (style < 18) formula = randomFormula(random, contract);
  }
  const text = printContract(contract);
  if (formula === undefined) {
    const participant = random.below(contract.participants);
    const payout = oraclePayout(contract, participant, semantics, mostPositions) * 1e8;
    return { text, options: { ...semantics, formulas: [`payout(${NAMES[participant]})`] }, expected: true, payout };
  }
  const expected = oracleVerdict(contract, formula, semantics, mostPositions);
  return { text, options: { ...semantics, formulas: [printFormula(formula)] }, expected };
}

function toolchainCase(random, mostPositions) {
  const contract = randomContract(random, { size: 7 });
  const query = randomFileQuery(random, contract);
  return {
    text: printContract(contract, query.text),
    options: {},
    expected: toolchainVerdict(contract, query, mostPositions),
  };
}

const CASE_KINDS = { game: gameCase, toolchain: toolchainCase };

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
