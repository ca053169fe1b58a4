import { expect } from "chai";
import * as fc from "fast-check";
import { evaluator } from "../../src/script/algebra/evaluate.ts";
import { floor } from "../../src/script/algebra/floors.ts";
import { add, gate, not, scale, subtract } from "../../src/script/algebra/linear.ts";
import * as ops from "../../src/script/algebra/operations.ts";
import { vanishes } from "../../src/script/algebra/polynomial.ts";
import { rewrite } from "../../src/script/algebra/rewrite.ts";
import { bounds, constant, sameTerm, Store, termOf, ZERO } from "../../src/script/algebra/term.ts";
import { encode } from "../../src/script/prover/encode.ts";
import { search } from "../../src/script/prover/search.ts";
import { runs, solver } from "./support.ts";

const down = (a, b) => (a - (((a % b) + b) % b)) / b;
const bit = (truth) => (truth ? 1n : 0n);
const nonZero = (term) => not(ops.isZero(term));

// Each operation as a term and as plain arithmetic. `k` is a positive constant.
const OPERATIONS = {
  add: [add, (a, b) => a + b],
  subtract: [subtract, (a, b) => a - b],
  offset: [(a, _b, _c, k) => subtract(a, constant(k)), (a, _b, _c, k) => a - k],
  scale: [(a, _b, _c, k) => scale(a, k), (a, _b, _c, k) => a * k],
  digits: [(a, b, _c, k) => add(scale(a, k), b), (a, b, _c, k) => a * k + b],
  floor: [(a, _b, _c, k) => floor(a, k), (a, _b, _c, k) => down(a, k)],
  remainder: [(a, _b, _c, k) => ops.remainder(a, k), (a, _b, _c, k) => a - k * down(a, k)],
  reaches: [(a, _b, _c, k) => ops.atLeast(a, constant(k)), (a, _b, _c, k) => bit(a >= k)],
  is: [(a, _b, _c, k) => ops.equal(a, constant(k - 1n)), (a, _b, _c, k) => bit(a === k - 1n)],
  less: [ops.less, (a, b) => bit(a < b)],
  equal: [ops.equal, (a, b) => bit(a === b)],
  all: [(a, b, c) => ops.all([a, b, c].map(nonZero)), (a, b, c) => bit(a && b && c)],
  any: [(a, b) => ops.any([a, b].map(nonZero)), (a, b) => bit(a || b)],
  choose: [(a, b, c) => ops.choose(nonZero(a), b, c), (a, b, c) => (a ? b : c)],
  gate: [(a, b, c) => add(c, gate(nonZero(a), b)), (a, b, c) => c + (a ? b : 0n)],
  reduce: [
    (a, _b, _c, k) => ops.choose(ops.atLeast(a, constant(k)), subtract(a, constant(k)), a),
    (a, _b, _c, k) => (a >= k ? a - k : a),
  ],
  absolute: [ops.absolute, (a) => (a < 0n ? -a : a)],
  multiply: [ops.multiply, (a, b) => a * b],
  quotient: [ops.quotient, (a, b) => down(a, b < 1n ? 1n : b)],
  shift: [
    (a, b) => ops.shift(a, subtract(ops.remainder(b, 5n), constant(2))),
    (a, b) => a << (b - 5n * down(b, 5n) - 2n),
  ],
};

const SMALL = [
  [0n, 1n],
  [0n, 2n],
  [0n, 3n],
  [0n, 4n],
  [0n, 7n],
  [-3n, 3n],
  [1n, 5n],
  [-8n, -1n],
];
const WIDE = [...SMALL, [0n, 15n], [0n, 255n], [-100n, 100n], [0n, 2n ** 29n - 1n]];

const recipes = (ranges, names, maxLength) =>
  fc.record({
    ranges: fc.array(fc.constantFrom(...ranges), { minLength: 3, maxLength: 3 }),
    steps: fc.array(
      fc.tuple(
        fc.constantFrom(...names),
        fc.array(fc.nat(5), { minLength: 3, maxLength: 3 }),
        fc.constantFrom(1n, 2n, 2n, 3n, 4n, 4n, 5n, 6n, 8n, 16n, 128n, 2n ** 29n),
      ),
      { minLength: 1, maxLength, size: "max" },
    ),
  });

/** Each step takes recent results as operands. Side 0 builds terms, and side 1 computes numbers. */
function follow(steps, start, side) {
  const results = [...start];
  for (const [name, picks, k] of steps) {
    results.push(OPERATIONS[name][side](...picks.map((pick) => results.at(-1 - (pick % results.length))), k));
  }
  return results;
}

function build({ ranges, steps }) {
  const store = new Store();
  const variables = ranges.map(([lo, hi]) => store.variable({ lo, hi }));
  const at = (point) => evaluator((atom) => point[variables.indexOf(atom)]);
  return { store, variables, at, terms: follow(steps, variables.map(termOf), 0) };
}

/** Every point of small ranges, and the edges and middle of wide ones. */
function points(ranges) {
  const axis = ([lo, hi]) =>
    hi - lo < 8n
      ? Array.from({ length: Number(hi - lo) + 1 }, (_, index) => lo + BigInt(index))
      : [lo, lo + 1n, down(lo + hi, 3n), down(lo + hi, 2n), down(lo + hi, 2n) + 1n, hi];
  return ranges.reduce((all, range) => all.flatMap((point) => axis(range).map((value) => [...point, value])), [[]]);
}

describe("the normal form", () => {
  const names = Object.keys(OPERATIONS);
  const tame = names.filter((name) => !["multiply", "quotient", "shift"].includes(name));

  function keepsValuesAndBounds(recipe) {
    const { at, terms } = build(recipe);
    for (const point of points(recipe.ranges)) {
      const evaluate = at(point);
      follow(recipe.steps, point, 1).forEach((value, index) => {
        const { lo, hi } = bounds(terms[index]);
        if (evaluate(terms[index]) !== value || value < lo || value > hi)
          throw new Error(`result ${index} at ${point}`);
      });
    }
  }

  for (const name of names) {
    it(`keeps the value and bounds of ${name}`, async () => {
      const mix = [name, name, "add", "digits", "gate", "remainder"];
      await fc.assert(fc.property(recipes(WIDE, mix, 6), keepsValuesAndBounds), runs(25));
    });
  }

  it("keeps values and bounds through long mixtures", async () => {
    await fc.assert(fc.property(recipes(WIDE, [...tame, ...tame, ...names], 14), keepsValuesAndBounds), runs(250));
  });

  it("rewrites a condition to one that agrees with it under the assumption", async () => {
    const property = fc.property(recipes(SMALL, names, 8), fc.nat(), (recipe, pick) => {
      const { at, terms } = build(recipe);
      const [goal, assumed] = [nonZero(terms.at(-1)), ops.atLeast(terms[pick % terms.length], constant(1))];
      const rewritten = rewrite(goal, new Map(), assumed);
      return points(recipe.ranges)
        .map(at)
        .every((evaluate) => !evaluate(assumed) || evaluate(goal) === evaluate(rewritten));
    });
    await fc.assert(property, runs(200));
  });

  it("calls a goal impossible, or a difference zero, only if it is", async () => {
    let impossible = 0;
    const property = fc.property(recipes(SMALL, names, 9), (recipe) => {
      const { store, terms } = build(recipe);
      const rows = points(recipe.ranges).map((point) => follow(recipe.steps, point, 1));
      if (vanishes(subtract(terms.at(-1), terms.at(-2))))
        expect(rows.every((row) => row.at(-1) === row.at(-2))).to.equal(true);
      const goal = ops.all([ops.equal(terms.at(-1), terms.at(-2)), ops.less(terms.at(-3), terms.at(-4))]);
      if (search(store, goal, () => undefined).kind !== "impossible") return true;
      impossible++;
      return !rows.some((row) => row.at(-1) === row.at(-2) && row.at(-3) < row.at(-4));
    });
    await fc.assert(property, runs(300));
    expect(impossible).to.be.above(30);
  });

  it("calls a system of comparisons impossible only if it is", async () => {
    let impossible = 0;
    const comparison = fc.tuple(fc.nat(4), fc.nat(4), fc.bigInt(-2n, 2n));
    const system = fc.array(comparison, { minLength: 2, maxLength: 4 });
    const property = fc.property(recipes(SMALL, ["add", "subtract", "less"], 4), system, (recipe, comparisons) => {
      const { store, terms } = build(recipe);
      const at = (results, pick) => results.at(-1 - (pick % results.length));
      const goal = ops.all(comparisons.map(([a, b, k]) => ops.atLeast(at(terms, a), add(at(terms, b), constant(k)))));
      if (search(store, goal, () => undefined).kind !== "impossible") return true;
      impossible++;
      const rows = points(recipe.ranges).map((point) => follow(recipe.steps, point, 1));
      return !rows.some((row) => comparisons.every(([a, b, k]) => at(row, a) >= at(row, b) + k));
    });
    await fc.assert(property, runs(300));
    expect(impossible).to.be.above(30);
  });

  for (const theory of ["integers", "bit-vectors"] as const) {
    it(`gives a solver the same question in ${theory}`, async () => {
      const property = fc.property(recipes(SMALL, names, 6), async (recipe) => {
        const { terms } = build(recipe);
        const { text } = encode([ops.equal(terms.at(-1), add(terms.at(-2), constant(1)))], theory);
        const { status } = await solver.check({ text, variables: [], timeoutMs: 60_000 });
        const rows = points(recipe.ranges).map((point) => follow(recipe.steps, point, 1));
        return status === (rows.some((row) => row.at(-1) === row.at(-2) + 1n) ? "sat" : "unsat");
      });
      await fc.assert(property, runs(30));
    });
  }

  it("spells a carry chain and the remainder of a sum alike", () => {
    const store = new Store();
    const [a0, a1, b0, b1] = [0, 1, 2, 3].map(() => termOf(store.variable({ lo: 0n, hi: 255n })));
    let [carry, digits] = [ZERO, ZERO];
    for (const [a, b, weight] of [
      [a0, b0, 1n],
      [a1, b1, 256n],
    ] as const) {
      const sum = add(add(a, b), carry);
      carry = ops.atLeast(sum, constant(256));
      digits = add(digits, scale(ops.choose(carry, subtract(sum, constant(256)), sum), weight));
    }
    const whole = add(add(a0, b0), scale(add(a1, b1), 256n));
    expect(sameTerm(digits, ops.remainder(whole, 65536n))).to.equal(true);
  });
});
