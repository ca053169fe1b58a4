import { expect } from "chai";
import { ask, BTC, contractOf, example, resultsOf, verdictOf, verdictsOf } from "./support/ask.ts";
import { chain, milestones, mutualCommitments, parallelCommitments } from "./support/families.ts";

/** Liquidity as a verdict and payouts in bitcoin, by query. */
const summaryOf = (text, options = {}) =>
  Object.fromEntries(
    resultsOf(text, { ...options, summary: true }).map(({ query, verdict, payout }) => [
      query,
      payout === undefined ? verdict : payout / BTC,
    ]),
  );

describe("the BitML examples", () => {
  describe("timed commitment", () => {
    const text = example("bitml/timed-commitment");

    it("passes its own queries", () => expect(verdictsOf(text)).to.deep.equal(["holds", "holds", "holds"]));

    it("gives Bob the secret or the money", () => {
      expect(verdictOf(text, "<<Bob>> F (revealed(a) | total(Bob) >= 1)")).to.equal("holds");
      expect(verdictOf(text, "<<Bob>> F revealed(a)")).to.equal("fails");
    });

    it("counts deposits before the start only under eventual stipulation", () => {
      const verdicts = ["immediate", "eventual", "optional"].map((stipulation) =>
        verdictOf(text, "total(Alice) = 1", { stipulation }),
      );
      expect(verdicts).to.deep.equal(["fails", "holds", "fails"]);
    });
  });

  describe("mutual timed commitment", () => {
    const text = example("bitml/mutual-timed-commitment");

    it("is liquid and returns each stake", () => {
      expect(summaryOf(text)).to.deep.equal({
        "liquid(Alice)": "holds",
        "payout(Alice)": 1,
        "liquid(Bob)": "holds",
        "payout(Bob)": 1,
      });
      expect(
        ["guarantees(Bob, 1)", "guarantees(Bob, 1.00000001)"].map((query) => verdictOf(text, query)),
      ).to.deep.equal(["holds", "fails"]);
    });

    it("guarantees Alice nothing if Bob can put off the start", () => {
      const payouts = ["immediate", "eventual", "optional"].map(
        (stipulation) => ask(text, "payout(Alice)", { stipulation }).payout,
      );
      expect(payouts).to.deep.equal([BTC, 0, 0]);
    });

    it("lets Bob count on both stakes after Alice's invalid commitment only if he can see it", () => {
      const formula = "<<>> G (invalid(a) -> <<Bob>> F total(Bob) = 2)";
      expect(verdictOf(text, formula)).to.equal("fails");
      expect(verdictOf(text, formula, { knowledge: "perfect" })).to.equal("holds");
    });
  });

  describe("escrow", () => {
    const text = example("bitml/escrow");

    it("is liquid only for a pair that includes the mediator", () => {
      const coalitions = ["Buyer", "Mediator", "Buyer, Seller", "Buyer, Mediator", "Seller, Mediator"];
      expect(coalitions.map((each) => verdictOf(text, `liquid(${each})`))).to.deep.equal([
        "fails",
        "fails",
        "fails",
        "holds",
        "holds",
      ]);
    });

    it("can still be ended by buyer and seller if they follow a strategy", () => {
      expect(verdictOf(text, "can-liquidate(Buyer, Seller)")).to.equal("holds");
    });

    it("explains a payout of nothing by a counter-play", () => {
      const { evidence } = ask(text, "payout(Seller)");
      expect([evidence.kind, evidence.totals.Seller]).to.deep.equal(["counter-play", undefined]);
    });

    it("pays the seller with the mediator's help", () => {
      expect(["payout(Seller)", "payout(Seller with Mediator)"].map((query) => ask(text, query).payout)).to.deep.equal([
        0,
        BTC,
      ]);
    });
  });

  describe("lottery", () => {
    const flawed = example("bitml/lottery-flawed");

    it("is liquid, and risks only the bet, in the fair version", () => {
      const summary = summaryOf(example("bitml/lottery"));
      expect(summary).to.deep.equal({
        "liquid(Alice)": "holds",
        "payout(Alice)": 2,
        "liquid(Bob)": "holds",
        "payout(Bob)": 2,
      });
    });

    it("lets Bob always win the flawed version, by committing to neither 0 nor 1", () => {
      const { payout, evidence } = ask(flawed, "payout(Bob)");
      expect([payout, evidence.kind, evidence.replayed.complete]).to.deep.equal([4 * BTC, "strategy", true]);
      expect(evidence.strategy[0]).to.deep.equal({ when: "before the start", play: "Bob commits to b = 2" });
    });

    it("says who freezes the flawed version's pot, and where", () => {
      const { verdict, evidence } = ask(flawed, "liquid(Alice)");
      expect([verdict, evidence.summary]).to.deep.equal([
        "fails",
        "Bob never reveals b; 2 BTC are frozen in the contract at line 25.",
      ]);
      expect(verdictOf(flawed, "liquid(Alice assuming valid(a) & revealed(b))")).to.equal("holds");
    });
  });

  describe("atomic swap", () => {
    const refund = "<<Bob>> F (revealed(s) | total(Bob) >= 1)";

    it("is liquid, pays Alice, and leaves Bob the secret or his refund", () => {
      const text = example("atomic-swap/swap");
      expect(verdictsOf(text)).to.deep.equal(["holds", "holds", "holds", "holds"]);
      expect(summaryOf(text)).to.include({ "liquid(Alice)": "holds", "liquid(Bob)": "holds", "payout(Alice)": 1 });
      expect(verdictOf(text, refund)).to.equal("holds");
    });

    it("freezes Bob's bitcoin when the refund needs Alice", () => {
      const text = example("atomic-swap/swap-flawed");
      expect(verdictsOf(text)).to.deep.equal(["fails", "holds", "fails", "fails"]);
      expect(verdictOf(text, refund)).to.equal("fails");
      expect(ask(text, "liquid(Bob)").evidence.summary).to.match(
        /Alice never authorises; after block 900000, 1 BTC is frozen/,
      );
    });
  });
});

describe("BitML contracts with many parties", () => {
  const deadlineOf = (party) => 1_500_000 + party;

  it("gives each of 50 parties in a chain her stake back", () => {
    expect(Object.values(summaryOf(chain(50, deadlineOf)))).to.deep.equal(
      Array.from({ length: 50 }, () => ["holds", 49]).flat(),
    );
  });

  it("decides nested formulas on 30 commitments side by side", () => {
    const text = parallelCommitments(30, deadlineOf);
    const keeps = (premise) => verdictOf(text, `<<>> G (${premise} -> <<A7>> F total(A7) >= 1)`);
    expect([keeps("valid(a7) & !expired(1500006)"), keeps("valid(a7) & !expired(1500007)")]).to.deep.equal([
      "holds",
      "fails",
    ]);
  });

  it("decides the paper's formulas on 40 milestones, which can end in 2^40 ways", () => {
    const verdicts = {
      "guarantees(A1, 0.1)": "fails",
      "<<A1, A2>> F (liquidated & total(A1) >= 120)": "holds",
      "<<A1>> F (liquidated & total(A1) > 0)": "fails",
      "<<>> G total(A1) <= 120": "holds",
      "<<>> G total(A1) < 120": "fails",
    };
    const results = resultsOf(milestones(40), { formulas: Object.keys(verdicts) });
    expect(Object.fromEntries(results.map(({ query, verdict }) => [query, verdict]))).to.deep.equal(verdicts);
  });

  it("chooses a value for each of 30 separate games", () => {
    const games = Array.from({ length: 30 }, (_, game) => game + 1);
    const parts = games.map(
      (game) =>
        `(1 -> (choice (revealif (a${game}) (pred (= a${game} ${game})) (withdraw "A")) (after 9 (withdraw "B"))))`,
    );
    const pre = games.map((game) => `(secret "A" a${game} "${game}")`).join(" ");
    const text = contractOf(`(deposit "B" 28 "tx") ${pre}`, `(split ${parts.join("\n")})`);
    const { payout, evidence } = ask(text, "payout(A)");
    expect([payout, Object.values(evidence.secrets)]).to.deep.equal([30 * BTC, games]);
  });

  it("gives the same answers without the evidence", () => {
    const text = example("bitml/lottery-flawed");
    expect(summaryOf(text, { brief: true })).to.deep.equal(summaryOf(text));
  });

  it("answers file queries on a tree of 256 outcomes", () => {
    const queries =
      '(check-liquid) (check "A3" has-at-least 1 (strategy "A3" (do-reveal a3))) (check "A3" has-at-least 1)';
    expect(verdictsOf(mutualCommitments(8, queries))).to.deep.equal(["holds", "holds", "fails"]);
  });
});

describe("a BitML strategy in words", () => {
  it("tells apart branches that a macro puts on one line", () => {
    const text = `${contractOf("", '(choice (ref (Pay "B")) (ref (Pay "A")))')}
      (define (Pay who) (auth "A" (tau (withdraw who))))`;
    const { strategy, outline } = ask(text, "payout(A)").evidence;
    expect(strategy.map(({ play }) => play)).to.include("A authorises and takes the branch at line 5, alternative 2");
    expect(outline).to.equal(undefined);
  });

  it("is marked as an outline when the right move depends on what its rules leave out", () => {
    const choice = '(choice (auth "A" (withdraw "A"))\n(auth "A" (withdraw "C")))';
    const text = contractOf('(secret "B" b "1")', choice);
    const formula = "<<A>> ((F valid(b) -> F total(A) = 2) & (F invalid(b) -> F total(C) = 2))";
    expect(ask(text, formula, { knowledge: "perfect" }).evidence).to.include({ kind: "strategy", outline: true });
  });
});

describe("queries in a BitML file", () => {
  const gate = (queries) => contractOf('(secret "A" a "1")', `(revealif (a) (pred (< a 2)) (withdraw "A")) ${queries}`);
  const reveals = '(strategy "A" (do-reveal a))';

  it("take every secret to be 1, as the toolchain does, and say when another value fails", () => {
    const [{ verdict, detail }] = resultsOf(gate(`(check-liquid ${reveals})`));
    expect(verdict).to.equal("holds");
    expect(detail).to.contain("It fails for a = 2");
  });

  it("try the listed values, or all", () => {
    const lists = ["((a 0)) ((a 1))", "((a 0)) ((a 7))"].map((list) => `(check-liquid ${reveals} (secrets ${list}))`);
    expect(verdictsOf(gate(lists.join(" ")))).to.deep.equal(["holds", "fails"]);
    expect(verdictsOf(gate(`(auto-generate-secrets) (check-liquid ${reveals})`))).to.deep.equal(["fails"]);
  });

  it("read => as always implying, and -> as implying now", () => {
    const queries = ["->", "=>"].map((arrow) => `(check-query "a revealed ${arrow} <> B has-deposit> 0 satoshi")`);
    expect(verdictsOf(gate(queries.join(" ")))).to.deep.equal(["holds", "fails"]);
  });
});
