import { expect } from "chai";
import { checkBitml, LIMITS } from "../../src/bitml/index.ts";
import { ask, BTC, contractOf, errorsOf, example, resultsOf, verdictOf } from "./support/ask.ts";

const WITHDRAW = '(withdraw "A")';
const withMacros = (definitions, body) => `${contractOf("", body)}\n${definitions}`;
const warningsOf = (text) => checkBitml({ path: "test.rkt", text }).warnings.map(({ code }) => code);

describe("reading BitML", () => {
  it("gives the same results however the file was saved", () => {
    const text = example("bitml/lottery-flawed");
    const variants = [
      text.replaceAll("\n", "\r\n"),
      text.replaceAll("\n", "\r"),
      `\uFEFF${text}`,
      text.replaceAll(" ", "\t"),
      text.trimEnd(),
      text.replace(";;", ";; Жребий, 抽選, 🎲"),
      text.replace(/\((2 -> \(ref .*)\)$/m, "[$1]"),
      text.replace("(pre", '#| outer #| inner |# ) |# #;(ignored "(" datum) #;#;two data (pre'),
    ];
    for (const variant of variants) expect(resultsOf(variant)).to.deep.equal(resultsOf(text));
  });

  it("keeps amounts exact", () => {
    const text = contractOf(
      '(deposit "A" 0.1 "tx") (deposit "A" 0.2 "tx")',
      `(split (2.29999999 -> ${WITHDRAW}) (.00000001 -> (withdraw "B")))`,
    );
    expect([ask(text, "payout(A)").payout, ask(text, "payout(B)").payout]).to.deep.equal([229_999_999, 1]);
    expect(verdictOf(text, "<<B>> F (total(B) = 1 sat & total(A) = 2.29999999 BTC)")).to.equal("holds");
  });

  it("passes names, contracts and other macros to macros, which may be defined later", () => {
    const definitions = `(define (Either who Next fallback) (choice (auth who (tau (ref (Next)))) (after 5 fallback)))
      (define (Again) (ref (Either "A" Last (withdraw "B")))) (define (Last) ${WITHDRAW})`;
    expect(ask(withMacros(definitions, '(ref (Either "A" Again (withdraw "B")))'), "payout(A)").payout).to.equal(
      2 * BTC,
    );
  });

  it("shares equal calls, so 2^60 paths load at once", () => {
    const levels = Array.from({ length: 60 }, (_, level) => {
      const next = `(tau (ref (L${level + 1} who)))`;
      return `(define (L${level} who) (choice (auth "B" ${next}) (after ${level + 1} ${next})))`;
    });
    const text = withMacros(`${levels.join("\n")} (define (L60 who) (withdraw who))`, '(ref (L0 "A"))');
    expect([ask(text, "payout(A)").payout, verdictOf(text, "liquid(A)")]).to.deep.equal([2 * BTC, "holds"]);
  });

  it("checks every contract of a file", () => {
    const text = `${contractOf("", WITHDRAW)}\n(contract (pre (deposit "A" 3 "tx")) (withdraw "B"))`;
    const payouts = resultsOf(text, { formulas: ["payout(B)"] }).map(({ contract, payout }) => [contract, payout]);
    expect(payouts).to.deep.equal([
      [1, 0],
      [2, 3 * BTC],
    ]);
  });

  it("warns of irregularities, and reads through them", () => {
    const text = contractOf(
      '(secret "A" a "same") (secret "D" d "same") (deposit "A" 0 "tx")',
      '(split (2 -> (withdraw " A")) (0 -> (withdraw "B")))',
    );
    const expected = [
      "undeclared-participant",
      "repeated-hash",
      "zero-deposit",
      "empty-part",
      "stray-space",
      "no-deposit",
      "unused-participant",
    ];
    expect(warningsOf(text)).to.deep.equal(expected);
    expect(ask(text, "payout(A)").payout).to.equal(2 * BTC);
  });

  it("warns that the game takes volatile deposits to stay unspent, which the file's own queries do not", () => {
    const text = (query) => contractOf('(vol-deposit "C" x 1 "tx") (fee "C" 1 "tx")', `(put (x) ${WITHDRAW}) ${query}`);
    expect([warningsOf(text("")), verdictOf(text(""), "liquid(A)")]).to.deep.equal([["volatile-deposit"], "holds"]);
    expect([warningsOf(text("(check-liquid)")), resultsOf(text("(check-liquid)"))[0].verdict]).to.deep.equal([
      [],
      "fails",
    ]);
  });

  const mistakes = [
    ["syntax", "is never closed", `(choice ${WITHDRAW}`],
    ["syntax", "closes nothing", `${WITHDRAW})`],
    ["syntax", "string is never closed", '(withdraw "A)'],
    ["bad-form", "expected a contract, found (withdrw", '(withdrw "A")'],
    ["bad-form", 'expected a participant, such as "A"', "(withdraw A)"],
    ["bad-form", "expected (choice branch ...)", "(choice)"],
    ["bad-form", "expected a single branch", `(after 1 (choice ${WITHDRAW} (withdraw "B")))`],
    ["bad-form", "expected a block height", `(after 1.5 ${WITHDRAW})`],
    ["bad-form", "at most 8 decimals", `(split (0.000000001 -> ${WITHDRAW}))`],
    ["unknown-name", "there is no secret c", `(reveal (c) ${WITHDRAW})`],
    ["unknown-name", "Missing is not defined", "(ref (Missing))"],
    ["unrevealed-secret", "uses b", `(revealif (a) (pred (= a b)) ${WITHDRAW})`],
    ["unbalanced-split", "add up to 1.5 BTC, but the contract holds 2 BTC", `(split (1.5 -> ${WITHDRAW}))`],
    ["unsupported", "renegotiation", '(rngt "X")'],
    ["wrong-owner", "b belongs to B", `${WITHDRAW} (check-liquid (strategy "A" (do-reveal b)))`],
    ["bad-form", "gives b no value", `${WITHDRAW} (check-liquid (secrets ((a 1))))`],
    ["bad-formula", "expected revealed", `${WITHDRAW} (check-query "<> a hidden")`],
  ];
  for (const [code, message, body] of mistakes) {
    it(`locates the mistake in ${body}`, () => {
      const [found, ...more] = errorsOf(contractOf('(secret "A" a "1") (secret "B" b "2")', body));
      expect([found.code, found.line, more]).to.deep.equal([code, body.startsWith("(choice (") ? 3 : 4, []]);
      expect(found.message).to.contain(message);
    });
  }

  it("reports all the mistakes of a contract together", () => {
    const found = errorsOf(contractOf("", `(choice (reveal (a) ${WITHDRAW})\n(put (x) ${WITHDRAW}))`));
    expect(found.map(({ line, column }) => [line, column])).to.deep.equal([
      [4, 18],
      [5, 7],
    ]);
  });

  it("refuses a macro that refers to itself, and a file with no contract", () => {
    expect(errorsOf(withMacros("(define (Loop) (tau (ref (Loop))))", "(ref (Loop))"))[0].code).to.equal(
      "recursive-macro",
    );
    expect(errorsOf("#lang bitml\n")[0].code).to.equal("no-contract");
  });

  describe("at its limits", () => {
    const nested = (depth) => contractOf("", '(auth "A" (tau '.repeat(depth / 2) + WITHDRAW + ")".repeat(depth));

    it("decides a contract nested nearly as deep as is allowed", () => {
      const text = nested(LIMITS.nesting - 10);
      expect([verdictOf(text, "liquid(A)"), ask(text, "payout(A)").payout]).to.deep.equal(["holds", 2 * BTC]);
    });

    it("refuses deeper nesting, written out or built by macros", () => {
      expect(errorsOf(nested(100_000))[0].code).to.equal("too-deep");
      expect(
        errorsOf(withMacros("(define (Grow c) (ref (Grow (tau c))))", `(ref (Grow ${WITHDRAW}))`))[0].code,
      ).to.equal("too-deep");
    });

    it("refuses macro calls nested too deep in each other's arguments", () => {
      const calls = (count) => `${"(ref (Wrap ".repeat(count)}${WITHDRAW}${"))".repeat(count)}`;
      const definition = "(define (Wrap c) (tau (tau (tau c))))";
      expect(errorsOf(withMacros(definition, calls(1200)))[0].code).to.equal("too-deep");
      expect(verdictOf(withMacros(definition, calls(500)), "liquid(A)")).to.equal("holds");
    });

    it("refuses splits that macros double, and too many alternatives or timeouts", () => {
      const halves = (level) => `(0 -> (ref (L${level + 1})))`.repeat(2);
      const levels = Array.from({ length: 40 }, (_, level) => `(define (L${level}) (split ${halves(level)}))`);
      const choiceOf = (length, branch) => `(choice ${Array.from({ length }, (_, at) => branch(at + 1)).join(" ")})`;
      const texts = {
        "branches in one play": withMacros(
          `${levels.join("\n")} (define (L40) ${WITHDRAW})`,
          `(split (2 -> ${WITHDRAW}) (0 -> (ref (L0))))`,
        ),
        "branches in one choice": contractOf(
          "",
          choiceOf(LIMITS.alternatives + 1, () => WITHDRAW),
        ),
        "different timeouts": contractOf(
          "",
          choiceOf(LIMITS.timeouts + 1, (height) => `(after ${height} ${WITHDRAW})`),
        ),
      };
      for (const [things, text] of Object.entries(texts)) expect(errorsOf(text)[0].message).to.contain(things);
    });

    it("reads any number of comments, and stops after so many errors", () => {
      expect(verdictOf(contractOf("", ";\n".repeat(3_000_000) + WITHDRAW), "liquid(A)")).to.equal("holds");
      expect(errorsOf(contractOf("", `(choice ${"()\n".repeat(5000)})`))).to.have.length(200);
    });

    it("refuses a predicate that macros blow up", () => {
      const doubled = `${"(ref (Twice ".repeat(40)}true${"))".repeat(40)}`;
      const text = withMacros("(define (Twice p) (and p p))", `(revealif () (pred ${doubled}) ${WITHDRAW})`);
      expect(errorsOf(text)[0].code).to.equal("too-large");
    });

    it("refuses too many participants, and too long a formula", () => {
      const crowd = Array.from({ length: LIMITS.names }, (_, index) => `(participant "P${index}" "key")`).join("\n");
      expect(errorsOf(withMacros(crowd, WITHDRAW))[0].code).to.equal("too-large");
      expect(errorsOf(contractOf("", WITHDRAW), { formulas: [`${"!".repeat(100_000)}true`] })[0].code).to.equal(
        "too-large",
      );
    });
  });
});

describe("reading ATL*", () => {
  const text = contractOf('(secret "A" a "1")', `(choice (reveal (a) ${WITHDRAW}) (after 5 (withdraw "B")))`);

  const verdicts = {
    "⟨⟨A⟩⟩ ◇ (total(A) ≥ 2 ∧ ¬expired(5))": "holds",
    "⟪∅⟫ □ (liquidated → total(A) ≠ 0 ∨ expired(5))": "holds",
    "EF liquidated & !AF liquidated": "holds",
    "<<A>> !liquidated U revealed(a)": "holds",
    "<<B>> !liquidated U revealed(a)": "fails",
    "<<B>> F liquidated & liquidated": "fails",
    "false -> false -> false": "holds",
    "true | true & false": "holds",
    // Commit, stipulate, reveal: X counts moves, not turns or idle steps.
    "<<A>> X X X revealed(a)": "holds",
    "E X X revealed(a)": "fails",
  };
  for (const [formula, verdict] of Object.entries(verdicts)) {
    it(`finds that ${formula} ${verdict}`, () => expect(verdictOf(text, formula)).to.equal(verdict));
  }

  const mistakes = [
    ["<<D>> F liquidated", 3, "no participant D"],
    ["<<A>> F liquidatd", 9, "not an atom"],
    ["<<A>> F (liquidated", 20, "expected ), found the end"],
    ["<<A>> F total(A)", 17, "expected a comparison"],
    ["F liquidated", 1, "need a quantifier"],
    ["!payout(A)", 2, "must stand alone"],
  ];
  for (const [formula, column, message] of mistakes) {
    it(`locates the mistake in ${formula}`, () => {
      const [found] = errorsOf(text, { formulas: [formula] });
      expect(found.column).to.equal(column);
      expect(found.message).to.contain(message);
    });
  }
});
