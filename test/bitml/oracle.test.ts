import { expect } from "chai";
import { verdictOf } from "./support/ask.ts";
import { compareWithOracle } from "./support/differential.ts";
import { oracleVerdict } from "./support/game-oracle.ts";
import { printContract, randomContract, randomOf, upTo } from "./support/random-contract.ts";
import { binary, can, printFormula, randomFormula, total, unary } from "./support/random-formula.ts";

const [A, B, C] = [0, 1, 2];
const SEMANTICS = { knowledge: "mutual", stipulation: "immediate" };

/** The oracle's form of a contract in which A stakes 1 BTC. A branch's `rest` lists the branches that follow it. */
function contractWith({ participants, owners = [], timeout }, branches) {
  let count = 0;
  const branchOf = ({ rest, ...given }) => ({
    signers: [],
    after: 0,
    secrets: [],
    deposits: [],
    next: rest ? [nodeOf(rest)] : [],
    ...given,
  });
  const nodeOf = (choice) => ({ id: count++, balance: 1, branches: choice.map(branchOf) });
  const stakes = upTo(participants).map((each) => Number(each === A));
  return { participants, owners, volatile: [], stakes, root: nodeOf(branches), values: 1, timeouts: [timeout] };
}

/** The checker's verdict, after checking that it is the oracle's. */
function agreed(contract, formula, semantics = SEMANTICS) {
  const verdict = verdictOf(printContract(contract), printFormula(formula), semantics);
  expect(verdict).to.equal(oracleVerdict(contract, formula, semantics) ? "holds" : "fails");
  return verdict;
}

describe("BitML against the literal game", () => {
  for (const [kind, cases] of [
    ["game", 700],
    ["toolchain", 600],
  ]) {
    it(`agrees on random ${kind} cases, with reductions on, off and mixed`, () => {
      const outcomes = Object.groupBy(upTo(cases), (seed) => compareWithOracle(kind, seed, 1000));
      expect(outcomes.holds.length).to.be.above(cases / 4);
      expect(outcomes.fails.length).to.be.above(cases / 4);
    });
  }

  describe("when quantifiers alternate", () => {
    const race = (timeout) =>
      contractWith({ participants: 2, timeout }, [
        { signers: [A], payee: A },
        { signers: [B], payee: A },
        { after: timeout, payee: B },
      ]);
    const alternating = (depth) =>
      upTo(depth - 1).reduce(
        (inner, level) => can([level % 2 === 0 ? A : B], unary("G", inner)),
        can([B], unary("F", total(A, ">=", 1))),
      );

    for (const depth of [2, 3, 4, 5]) {
      it(`needs ${depth} blocks before the timeout at depth ${depth}`, () => {
        expect(agreed(race(depth - 1), alternating(depth))).to.equal("fails");
        expect(agreed(race(depth), alternating(depth))).to.equal("holds");
        expect(verdictOf(printContract(race(1_500_000)), printFormula(alternating(depth)))).to.equal("holds");
      });
    }
  });

  describe("when members know different things", () => {
    // B must steer the coin by whether A's secret is valid, and A may not tell him by revealing it.
    const started = { op: "initialized" };
    const steers = (op, payee) => binary("->", { op, secret: 0 }, unary("F", total(payee, ">=", 1)));
    const goal = binary(
      "&",
      binary("&", steers("valid", A), steers("invalid", B)),
      unary("G", unary("!", { op: "revealed", secret: 0 })),
    );
    const formula = can([], binary("U", unary("!", started), binary("&", started, can([A, B], goal))));
    const steering = (timeout, leadsTo) =>
      contractWith({ participants: 3, owners: [A], timeout }, [
        ...[A, B].map((payee) => ({ signers: [B], ...leadsTo(payee) })),
        { after: timeout, payee: C },
      ]);

    it("lets a member signal by when she ends her turn", () => {
      expect(
        agreed(
          steering(1, (payee) => ({ payee })),
          formula,
        ),
      ).to.equal("holds");
    });

    it("needs a second block if she must act after signalling, unless they pool what they know", () => {
      const confirmed = (timeout) =>
        steering(timeout, (payee) => ({
          rest: [
            { signers: [A], payee },
            { after: timeout, payee: C },
          ],
        }));
      expect([1, 2].map((timeout) => agreed(confirmed(timeout), formula))).to.deep.equal(["fails", "holds"]);
      expect(agreed(confirmed(1), formula, { ...SEMANTICS, knowledge: "pooled" })).to.equal("holds");
    });
  });

  it("never lets a coalition enforce false, nor two disjoint ones opposite goals", () => {
    for (const seed of upTo(150)) {
      const random = randomOf(seed);
      const contract = randomContract(random, { participants: 3, size: 8 });
      const text = printContract(contract);
      const options = { stipulation: random.pick(["immediate", "eventual", "optional"]) };
      const members = random.subset(3, 0.5);
      const others = upTo(3).filter((each) => !members.includes(each));
      const [path] = randomFormula(random, contract).operands;
      const opposed = binary("&", can(members, path), can(others, unary("!", path)));
      expect(verdictOf(text, printFormula(can(members, unary("F", { op: "false" }))), options), text).to.equal("fails");
      expect(verdictOf(text, printFormula(opposed), options), text).to.equal("fails");
    }
  });
});
