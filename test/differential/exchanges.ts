/* Random interleavings on the project's three exchanges, as they are and with bugs put in. */
import { readFileSync } from "node:fs";
import { MaxUint256 } from "ethers";
import { PIPELINES } from "../support/weaving.ts";
import { Random } from "./random.ts";
import { edgesOf, Trial } from "./trial.ts";

const CALLS_IN_A_CASE = 40;
const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

/** Each bug turns off the checks that fail with this message. */
const BUGS = {
  SimpleExchange: ["not fully delivered", "not accepted", "already collected", "exchange in progress"],
  BatchExchange: ["not fully delivered", "not accepted", "not proposed", "exchange in progress"],
  Exchange: ["not fully delivered", "not accepted", "not proposed", "bad amount"],
};

export const VARIANTS = Object.keys(BUGS).flatMap((name) =>
  [false, true].flatMap((isBuggy) =>
    Object.keys(PIPELINES).flatMap((pipeline) =>
      [undefined, "own"].map((storage) => ({ name, isBuggy, pipeline, storage })),
    ),
  ),
);

export function describeVariant({ name, isBuggy, pipeline, storage = "default" }) {
  return `${name}, ${isBuggy ? "with bugs" : "correct"}, ${pipeline}, ${storage} placement`;
}

/** `setBug` chooses among the bugs, so that one compilation serves them all. */
function withBugs(name, source) {
  const switched = source.replace(/require\((.*), "(.*)"\);/g, (check, condition, message) => {
    const bug = BUGS[name].indexOf(message) + 1;
    return bug === 0 ? check : `require(bug == ${bug} || (${condition}), "${message}");`;
  });
  return switched.replace(/\}\s*$/, "uint256 bug; function setBug(uint256 chosen) external { bug = chosen; } }\n");
}

function callChooser(random, trial, tokens, name) {
  const [alice, bob] = trial.accounts;
  const isKeyed = name === "Exchange";
  const edges = edgesOf(trial.layout).filter((edge) => edge < 1n << 200n);
  const scale = random.pick([1n, 1n, 10n ** 18n, random.pick(edges)]);
  const amount = () => scale * BigInt(random.pick([1, 1, 2, 3]));
  let proposals = 0;
  let objected;

  function propose() {
    const args = [bob, tokens[0], amount(), tokens[1], amount()];
    const entry = proposals === 0 || random.chance(0.5) ? "Monitored" : "";
    return { name: "proposeExchange", args, from: alice, entry };
  }
  function step() {
    const called = random.pick(["acceptExchange", "deliverA", "deliverB", "collectA", "collectB"]);
    const id = isKeyed ? [BigInt(Math.max(0, proposals - random.below(3)))] : [];
    const part = called === "acceptExchange" || name === "SimpleExchange" ? [] : [amount()];
    return { name: called, args: [...id, ...part], from: called.endsWith("A") === random.chance(0.97) ? alice : bob };
  }
  return () => {
    const candidates = random.chance(0.08) ? [] : Array.from({ length: random.chance(0.15) ? 1 : 40 }, step);
    const isLive = (call) => trial.predict(call, { dryRun: true }).reason === undefined;
    const isObjected = (call) => trial.predict(call, { dryRun: true }).isObjection;
    // An objection changes nothing, so the call after one tries to move on.
    objected = objected ? undefined : candidates.find(isObjected);
    const found = objected ?? candidates.find(isLive);
    const call = candidates.length === 1 ? candidates[0] : (found ?? propose());
    if (call.name === "proposeExchange") proposals++;
    return call;
  };
}

/** Plays `cases` sequences for each bug, and gives for each bug the number of violations and of finished exchanges. */
export async function runVariant({ name, isBuggy, pipeline, storage }, cases) {
  const sources = Object.fromEntries(
    [name, "IERC20", "Token"].map((file) => [`contracts/${file}.sol`, read(`contracts/${file}.sol`)]),
  );
  if (isBuggy) sources[`contracts/${name}.sol`] = withBugs(name, sources[`contracts/${name}.sol`]);
  const spec = read(`monitors/${name}.dea`);
  const trial = await Trial.start({ name, sources, spec, storage, settings: PIPELINES[pipeline] });
  try {
    const exchange = await trial.deploy(name, []);
    const tokens = [];
    for (const symbol of ["T", "U"]) tokens.push(await trial.deploy("Token", [symbol, symbol, MaxUint256]));
    const [alice, bob] = trial.accounts;
    const funding = tokens.flatMap((to) => [
      { to, name: "transfer", args: [bob, 1n << 250n], from: alice },
      // Others' deposits, for a buggy exchange to pay out of.
      { to, name: "transfer", args: [exchange, 1n << 250n], from: alice },
    ]);
    const approvals = [alice, bob].map((from, at) => ({
      to: tokens[at],
      name: "approve",
      args: [exchange, MaxUint256],
      from,
    }));

    const tallies = {};
    for (const [index, bug] of (isBuggy ? BUGS[name] : ["none"]).entries()) {
      const tally = (tallies[bug] = { violations: 0, finished: 0 });
      for (let seed = 0; seed < cases; seed++) {
        const setUp = [...funding, ...approvals];
        if (isBuggy) setUp.push({ name: "setBug", args: [index + 1], from: alice });
        const nextCall = callChooser(new Random(name, bug, pipeline, storage, seed), trial, tokens, name);
        const ids = Array.from({ length: 8 }, (_, id) => id);
        for (const { counts } of await trial.explore(CALLS_IN_A_CASE, () => setUp.shift() ?? nextCall(), ids)) {
          tally.violations += counts.violation ?? 0;
          tally.finished += counts.finish ?? 0;
        }
      }
    }
    return tallies;
  } finally {
    await trial.close();
  }
}
