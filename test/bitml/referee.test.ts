import { expect } from "chai";
import { Referee, ReplayFailure } from "../../src/bitml/evidence/referee.ts";
import { loadBitml } from "../../src/bitml/syntax/load.ts";
import { BTC, contractOf } from "./support/ask.ts";

describe("the BitML referee", () => {
  const text = contractOf(
    '(secret "A" a "1") (vol-deposit "B" x 1 "tx")',
    '(auth "B" (after 5 (putrevealif (x) (a) (pred (= a 3)) (withdraw "A"))))',
  );
  const [{ contract }] = loadBitml({ path: "test.rkt", text }).contracts;
  const legal = [
    { kind: "commit", by: 0 },
    { kind: "stipulate", by: 1 },
    { kind: "reveal", by: 0, secret: 0 },
    { kind: "authorise", by: 1, serial: 0, branch: 0 },
    { kind: "wait", until: 5 },
    { kind: "fire", by: 2, serial: 0, branch: 0 },
    { kind: "fire", by: 2, serial: 1, branch: 0 },
  ];

  function replay(moves, values = [3]) {
    const referee = new Referee(contract, { values, moves }, "immediate");
    for (const move of moves) referee.apply(move);
    return referee;
  }

  it("accepts a legal play, and counts the money", () => {
    expect([0, 1].map((participant) => replay(legal).total(participant))).to.deep.equal([3 * BTC, 0]);
  });

  it("refuses the play with any step but the last left out", () => {
    for (const at of legal.slice(0, -1).keys()) expect(() => replay(legal.toSpliced(at, 1))).to.throw(ReplayFailure);
  });

  const cheats = {
    "a value that fails the predicate": () => replay(legal, [4]),
    "the reveal of an invalid commitment": () => replay(legal.slice(0, 3), [undefined]),
    "a reveal by another": () => replay(legal.with(2, { kind: "reveal", by: 1, secret: 0 })),
    "an authorisation by another": () => replay(legal.with(3, { ...legal[3], by: 0 })),
    "a branch taken a block early": () => replay(legal.with(4, { kind: "wait", until: 4 })),
    "a move after the turn has ended": () => replay(legal.toSpliced(2, 0, { kind: "done", by: 0 })),
    "a deposit spent twice": () => replay(legal.toSpliced(2, 0, { kind: "destroy", by: 1, deposit: 0 })),
  };
  for (const [name, cheat] of Object.entries(cheats))
    it(`refuses ${name}`, () => expect(cheat).to.throw(ReplayFailure));
});
