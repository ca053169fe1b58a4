import { spawnSync } from "node:child_process";
import { expect } from "chai";

import { createSolver } from "../../src/smt/solver.ts";

const timeoutMs = 60_000;
const integers = "(set-logic ALL) (declare-const x Int) (declare-const y Int) (declare-const b Bool)";

// More pigeons than holes: no resolution proof is short.
function pigeonhole() {
  const pigeons = [...Array(14).keys()];
  const holes = pigeons.slice(1);
  return [
    "(set-logic ALL)",
    ...pigeons.flatMap((p) => holes.map((h) => `(declare-const p${p}h${h} Bool)`)),
    ...pigeons.map((p) => `(assert (or ${holes.map((h) => `p${p}h${h}`).join(" ")}))`),
    ...holes.flatMap((h) =>
      pigeons.flatMap((p) => pigeons.slice(0, p).map((q) => `(assert (not (and p${p}h${h} p${q}h${h})))`)),
    ),
  ].join("\n");
}

for (const name of ["built-in", "z3", "cvc5"] as const) {
  describe(`the ${name} solver`, () => {
    const solver = createSolver(name);
    before(function () {
      if (name !== "built-in" && spawnSync(name, ["--version"]).error) this.skip();
    });
    after(() => solver.close());

    it("answers queries asked at once, each on its own", async () => {
      const [sat, unsat] = await Promise.all([
        solver.check({
          text: `${integers} (declare-const w (_ BitVec 8))
            (assert (and (= (+ x y) 1) (= (- y x) 36893488147419103233) b (= w #xfe)))`,
          variables: ["x", "y", "b", "w"],
          timeoutMs,
        }),
        solver.check({ text: `${integers} (assert (= (* 2 x) (+ 1 (* 2 y))))`, variables: ["x"], timeoutMs }),
      ]);
      const model = new Map(Object.entries({ x: -(2n ** 64n), y: 2n ** 64n + 1n, b: 1n, w: 254n }));
      expect(sat).to.deep.equal({ status: "sat", model });
      expect(unsat).to.deep.equal({ status: "unsat" });
    });

    it("stops at the time limit", async () => {
      const answer = await solver.check({ text: pigeonhole(), variables: [], timeoutMs: 100 });
      expect(answer).to.deep.equal({ status: "unknown", reason: "timeout" });
    });

    it("gives no answer to a malformed query", async () => {
      const query = { text: `${integers} (assert (= z 1))`, variables: [], timeoutMs };
      expect(await solver.check(query).catch((cause) => cause)).to.be.instanceOf(Error);
    });
  });
}
