import { expect } from "chai";
import { createSolver } from "../../src/smt/solver.ts";
import { ask, BTC, contractOf, verdictOf } from "./support/ask.ts";
import { sumLottery } from "./support/families.ts";
import { randomOf, upTo } from "./support/random-contract.ts";

const TWO_SECRETS = '(secret "A" a "1") (secret "B" b "2")';
/** B takes the pot if the predicate holds, and A takes it at block 10 otherwise. */
const challenge = (predicate) =>
  contractOf(
    TWO_SECRETS,
    `(choice (revealif (a b) (pred ${predicate}) (withdraw "B"))
             (reveal (a) (choice (revealif (a b) (pred ${predicate}) (withdraw "B"))
                                 (after 10 (revealif (a) (pred true) (auth "A" (withdraw "A")))))))`,
  );

describe("BitML predicates over the naturals", () => {
  it("finds no value that nobody can exceed, though every finite range has one", () => {
    expect(ask(challenge("(< a b)"), "payout(A)").payout).to.equal(0);
    expect(ask(challenge("(< b a)"), "payout(A)").payout).to.equal(2 * BTC);
  });

  it("finds a winning value far from every constant", () => {
    const { payout, evidence } = ask(
      challenge("(or (= a (+ b b)) (or (< (+ a a) 1000001) (< 1500006 (+ a (+ a a)))))"),
      "payout(A)",
    );
    expect([payout, evidence.secrets.a]).to.deep.equal([2 * BTC, 500_001]);
  });

  it("subtracts over the integers, as Bitcoin Script does", () => {
    const text = contractOf(TWO_SECRETS, '(revealif (a b) (pred (< (- a b) 0)) (withdraw "A"))');
    expect(verdictOf(text, "E F liquidated")).to.equal("holds");
  });

  it("decides a lottery on the sum of three secrets", () => {
    expect(ask(sumLottery(3), "payout(A0)").payout).to.equal(6 * BTC);
  });

  it("stays exact under a nested quantifier that knows what the outer one has fixed", () => {
    const formula = "<<>> G (valid(a) & !expired(1) & !done(A) & !liquidated -> <<A>> F total(A) >= 2)";
    expect(verdictOf(challenge("(< (+ a b) 0)"), formula)).to.equal("holds");
    expect(verdictOf(challenge("(< (+ b 1000) a)"), formula)).to.equal("fails");
  });

  it("is undecided, with the bounded result, when nested quantifiers know different parts of a sum", () => {
    const result = ask(challenge("(< a b)"), "<<B>> F <<A>> F total(A) >= 2");
    expect(result).to.include({ verdict: "undecided", bounded: "holds" });
    expect(result.detail).to.match(/only a few values of a and b were tried/);
  });

  it("agrees with Z3 on random sentences of the form 'for some a and c, and every b'", async () => {
    const solver = createSolver();
    const counts = { holds: 0, fails: 0 };
    for (const seed of upTo(60)) {
      const random = randomOf(seed);
      const names = ["a", "b", "c"].slice(0, 2 + random.below(2));
      const term = (size) =>
        size > 0
          ? `(${random.pick("++-")} ${term(size - 1)} ${term(0)})`
          : random.chance(0.75)
            ? random.pick(names)
            : random.below(9);
      const predicate = (size) =>
        size > 0
          ? `(${random.pick(["and", "or", "or"])} ${predicate(size - 1)} ${random.chance(0.3) ? `(not ${predicate(0)})` : predicate(0)})`
          : `(${random.pick(["=", "=", "<", "<="])} ${term(random.below(2))} ${term(random.below(3))})`;
      const test = predicate(random.below(3));
      const pre = names.map((name) => `(secret "${name === "b" ? "B" : "A"}" ${name} "${name}")`).join(" ");
      const own = names.filter((name) => name !== "b");
      const text = contractOf(pre, `(revealif (${names.join(" ")}) (pred ${test}) (withdraw "B"))`);
      const verdict = verdictOf(
        text,
        `<<A>> (${own.map((name) => `F revealed(${name})`).join(" & ")} & G !liquidated)`,
      );

      const declarations = own.map((name) => `(declare-const ${name} Int) (assert (>= ${name} 0))`).join(" ");
      const sentence = `(set-logic LIA) ${declarations} (assert (forall ((b Int)) (=> (>= b 0) (not ${test}))))`;
      const { status } = await solver.check({ text: sentence, variables: [], timeoutMs: 60_000 });
      expect(verdict, test).to.equal({ sat: "holds", unsat: "fails" }[status]);
      counts[verdict]++;
    }
    solver.close();
    expect(Math.min(counts.holds, counts.fails)).to.be.above(10);
  });
});
