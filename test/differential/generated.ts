/* A program is a generated contract with a generated spec. A case is one call sequence on one program. */
import { PIPELINES } from "../support/weaving.ts";
import { Random } from "./random.ts";
import { edgesOf, Trial } from "./trial.ts";

const CALLS_IN_A_CASE = 30;
const SETTINGS = { ...PIPELINES, unoptimised: {} };
const IDS = [0n, 0n, 1n, 1n, 1n, 2n, 3n];

function callChooser(random, trial, { functions, collection, shrinks }) {
  const edges = edgesOf(trial.layout);
  const amount = () => (random.chance(0.25) ? random.pick(edges) : BigInt(random.below(8)));
  const sender = () => trial.accounts[random.pick([0, 0, 0, 1, 1, 2])];
  const callable = [
    ...functions.filter(({ visibility }) => visibility !== "internal"),
    ...(collection === "dynamic" ? [{ name: "grow", allocates: true }] : []),
    ...(shrinks ? [{ name: "shrink", allocates: true }] : []),
  ];

  function message() {
    const { name, allocates } = random.pick(callable);
    const args = allocates ? [amount()] : [random.pick(IDS), amount()];
    return { name, args, entry: random.pick(["", ...trial.entriesOf(name).flatMap((entry) => [entry, entry])]) };
  }
  function vote() {
    const instances = [...trial.monitor.seen.values()].filter(({ automaton }) => automaton.parties.length > 0);
    const { automaton, key } = random.pick(instances) ?? {};
    return automaton && { name: `waive${automaton.name}`, args: trial.argumentsFor(automaton, key), from: sender() };
  }

  // Most calls at random revert or move no monitor, so several are tried on the interpreter first.
  return () => {
    const waiver = random.chance(0.12) && vote();
    if (waiver) return waiver;
    const candidates = random.several(4, 8, () => {
      const call = { ...message(), from: sender(), nested: random.chance(0.4) ? message() : undefined };
      const outcome = trial.predict(call, { dryRun: true });
      return { call: outcome.counts.reentry ? call : { ...call, nested: undefined }, ...outcome };
    });
    const isWanted = random.pick([
      ({ reason, counts }) => !reason && counts.step > 0 && !counts.violation,
      ({ reason, counts }) => !reason && counts.step > 0,
      ({ reason, counts }) => !reason && counts.step > 1,
      ({ reason }) => !reason,
      ({ counts }) => counts.violation > 0,
      () => true,
    ]);
    return (candidates.find(isWanted) ?? candidates.find(({ reason }) => !reason) ?? candidates[0]).call;
  };
}

/** Adds to `tally` what the cases exercised. Throws on a difference, and if the weaver refuses the program. */
export async function runProgram({ seed, shape, sources, spec, pipeline, storage }, cases, tally) {
  const count = (what, times = 1) => (tally[what] = (tally[what] ?? 0) + times);
  const trial = await Trial.start({ name: "Subject", sources, spec, storage, settings: SETTINGS[pipeline] });
  try {
    await trial.deploy("Subject", [trial.echoes.woven.address, trial.accounts[1]]);
    const cells = Object.values(trial.layout.automata).flatMap(({ cells }) => cells);
    for (const kind of new Set(cells.map(({ kind }) => kind))) count(`program with ${kind} cells`);
    count(`${pipeline} program`);
    const keys = [...new Set(IDS), ...trial.accounts.slice(0, 3), trial.echoes.woven.address, trial.subject.address];
    for (let index = 0; index < cases; index++) {
      const nextCall = callChooser(new Random("calls", seed, index), trial, shape);
      for (const { counts, reason } of await trial.explore(CALLS_IN_A_CASE, nextCall, keys)) {
        count(reason ? "reverted call" : "successful call");
        for (const [what, times] of Object.entries(counts)) count(what, times);
      }
      count("case");
    }
  } finally {
    await trial.close();
  }
}
