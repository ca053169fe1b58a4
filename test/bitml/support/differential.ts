import { checkBitml, REDUCTIONS } from "../../../src/bitml/index.ts";
import { oracleVerdict } from "./game-oracle.ts";
import { TooLarge } from "./literal-rules.ts";
import { NAMES, printContract, randomContract, randomOf, upTo } from "./random-contract.ts";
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

const LARGER_CASE_SECONDS = 0.3;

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

const randomSemantics = (random) => ({
  knowledge: random.pick(["mutual", "mutual", "pooled", "perfect"]),
  stipulation: random.pick(["immediate", "immediate", "immediate", "eventual", "optional"]),
});

function gameCase(random, mostPositions) {
  const semantics = randomSemantics(random);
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

/** Beyond the oracle, with up to four secrets and arithmetic. The search with hardly a reduction stands in for it. */
function largerCase(random) {
  const participants = 2 + random.below(2);
  const owners = upTo(3 + random.below(2)).map(() => random.below(participants));
  const arithmetic = random.chance(0.3);
  const contract = randomContract(random, { size: 9, participants, owners, arithmetic });
  const payout = `payout(${NAMES[random.below(participants)]})`;
  const formula = random.chance(0.3) ? payout : printFormula(randomFormula(random, contract));
  const [text, options] = [printContract(contract), { ...randomSemantics(random), formulas: [formula] }];
  const withoutReductions = REDUCTIONS.filter((reduction) => !arithmetic || reduction !== "lazySecrets");
  const plain = { ...options, withoutReductions, replays: 1, timeLimit: LARGER_CASE_SECONDS };
  const [result] = checkBitml({ path: "random.rkt", text }, plain).results;
  if (result.bounded !== undefined || result.detail?.includes("time limit")) throw new TooLarge();
  return { text, options, expected: result.verdict === "holds", payout: result.payout };
}

const CASE_KINDS = { game: gameCase, toolchain: toolchainCase, larger: largerCase };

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
    if (result.bounded !== undefined) outcome = withoutReductions.length === 0 ? "bounded" : outcome;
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
