import * as rules from "./literal-rules.ts";
import { holds, INVALID } from "./literal-rules.ts";
import { upTo } from "./random-contract.ts";

// The paper's game, taken literally: one move at a time, idle steps, every block, a turn flag for everyone (also after
// the last timeout), every value in a small range, whole histories, and every map from what a member knows to a move.

const MOST_MAPS = 5000;

const product = (lists) =>
  lists.reduce((tuples, list) => tuples.flatMap((tuple) => list.map((item) => [...tuple, item])), [[]]);
const heightsOf = (formula) => [formula.height ?? 0, ...(formula.operands?.flatMap(heightsOf) ?? [])];
const split = (items, keyOf) => [...Map.groupBy(items, keyOf).values()];

/** Throws `TooLarge` beyond `mostPositions`. */
export function oracleVerdict(contract, formula, { knowledge, stipulation }, mostPositions = Infinity) {
  if (formula.op === "!")
    return !oracleVerdict(contract, formula.operands[0], { knowledge, stipulation }, mostPositions);
  const { owners } = contract;
  const everyone = upTo(contract.participants);
  const deadlines = [...contract.timeouts, ...heightsOf(formula)];
  const horizon = Math.max(...deadlines);
  const range = [...upTo(contract.values), INVALID];
  const games = new Map();
  let positions = 0;

  const commitments = (values, by) => product(owners.map((owner, secret) => (owner === by ? range : [values[secret]])));
  const owes = (state, participant) => owners.includes(participant) && !holds(state.committed, participant);

  /** A participant's moves in one world. `name` is what everybody sees of the move. */
  function movesOf(state, values, by) {
    const moves = [];
    const add = (name, next, after = values) => moves.push({ name, state: next, values: after });
    if (state.started || stipulation !== "immediate") add("done", { ...state, done: state.done | (1 << by) });
    if (!state.started) {
      const committed = { ...state, committed: state.committed | (1 << by) };
      if (owes(state, by)) for (const chosen of commitments(values, by)) add("commit", committed, chosen);
      if (!everyone.some((each) => owes(state, each)))
        add("start", { ...state, started: true, live: [rules.instanceOf(contract.root)] });
      return moves;
    }
    for (const [secret, owner] of owners.entries()) {
      if (owner !== by || holds(state.revealed, secret) || values[secret] === INVALID) continue;
      add(`reveal ${secret} ${values[secret]}`, { ...state, revealed: state.revealed | (1 << secret) });
    }
    for (const [index, { signer, given }] of rules.openSignatures(state).entries())
      if (signer === by) add(`sign ${index}`, given);
    for (const [index, next] of rules.firings(state, values).entries()) add(`fire ${index}`, next);
    return moves;
  }

  function isTrue(leaf, given, values) {
    const state = given.time === horizon ? { ...given, done: 0 } : given;
    if (leaf.op !== "can") return rules.atomHolds(contract, stipulation, leaf, state, values);
    if (!games.has(leaf)) games.set(leaf, gameOf(leaf));
    return games.get(leaf)(state, values);
  }

  function gameOf({ members, operands: [path] }) {
    const histories = new rules.Histories(path);
    const opponents = everyone.filter((participant) => !members.includes(participant));
    const omniscient = knowledge === "perfect" || members.length === 0;
    const viewOf = (values, viewers) =>
      values.filter((_, secret) => omniscient || viewers.includes(owners[secret])).join();
    const together = omniscient || knowledge === "pooled" || members.length === 1;
    const known = new Map();
    const labelled = new Map();

    const extended = ({ values, history }, state, step) => ({
      values,
      history: histories.extend(history, (leaf) => isTrue(leaf, state, values), step),
    });

    /** Each outcome is a world's history and the move made in it. Those with the same public move stay together. */
    const allWin = (outcomes) =>
      split(outcomes, ({ move }) => move.name).every((same) => {
        const { name, state } = same[0].move;
        if (name === "idle")
          return wins(
            state,
            same.map(({ world }) => world),
            false,
          );
        const belief = same.map(({ world, move }) =>
          extended({ ...world, values: move.values }, state, name !== "done"),
        );
        const parts = together ? split(belief, ({ values }) => viewOf(values, members)) : [belief];
        return parts.every((part) =>
          wins(state, part, name === "done" && same[0].quiet && part.length === same[0].size),
        );
      });

    /** Whether the coalition wins if nothing more ever happens. It must not itself be the cause of an unfair run. */
    function winsStandingStill(state, belief) {
      if (state.started || stipulation === "optional")
        return belief.every(({ history }) => histories.satisfies(history));
      return opponents.length > 0 && !members.some((member) => owes(state, member));
    }

    /** `quiet`: this round began after the last timeout and has seen nothing but turns ending, so it closes a cycle. */
    function wins(state, belief, quiet) {
      const worlds = new Set(belief.map(({ values, history }) => `${values.join()}:${history.id}`));
      const key = `${rules.stateKey(state)} ${quiet} ${[...worlds].map(String).sort().join(" ")}`;
      if (!known.has(key)) {
        if (++positions > mostPositions) throw new rules.TooLarge();
        known.set(key, solve(state, belief, quiet));
      }
      return known.get(key);
    }

    function solve(state, belief, quiet) {
      const isActive = (participant) => !holds(state.done, participant);
      if (!everyone.some(isActive)) {
        if (quiet) return winsStandingStill(state, belief);
        const next = { ...state, done: 0, time: Math.min(state.time + 1, horizon) };
        const counted = next.time > state.time && deadlines.includes(next.time);
        return wins(
          next,
          belief.map((world) => extended(world, next, counted)),
          next.time === horizon,
        );
      }
      const outcome = (world, move) => ({ world, move, quiet, size: belief.length });
      for (const by of opponents.filter(isActive)) {
        if (!allWin(belief.flatMap((world) => movesOf(state, world.values, by).map((move) => outcome(world, move)))))
          return false;
      }
      const active = members.filter(isActive);
      if (active.length === 0) return true;
      // Without a turn to end, the members may idle for ever.
      if (!state.started && stipulation === "immediate" && winsStandingStill(state, belief)) return true;

      // Idling in every world changes nothing, so some member must at last do something else in some world.
      return active.some((by) => {
        const types = split(belief, ({ values }) => viewOf(values, together ? members : [by]));
        const options = types.map((type) => {
          const moves = type.map((world) => [...movesOf(state, world.values, by), { name: "idle", state }]);
          return moves[0].map((_, index) => type.map((world, at) => outcome(world, moves[at][index])));
        });
        if (options.reduce((count, { length }) => count * length, 1) > MOST_MAPS) throw new rules.TooLarge();
        return product(options).some((map) => map.some(([{ move }]) => move.name !== "idle") && allWin(map.flat()));
      });
    }

    return (state, actual) => {
      const key = `${rules.stateKey(state)} ${actual.join()}`;
      if (!labelled.has(key)) {
        const hidden = (secret) => holds(state.committed, owners[secret]) && !holds(state.revealed, secret);
        const views = together ? [members] : members.map((member) => [member]);
        const possible = product(actual.map((value, secret) => (hidden(secret) ? range : [value]))).filter((values) =>
          views.some((viewers) => viewOf(values, viewers) === viewOf(actual, viewers)),
        );
        labelled.set(
          key,
          wins(
            state,
            possible.map((values) => extended({ values }, state, false)),
            false,
          ),
        );
      }
      return labelled.get(key);
    };
  }

  return isTrue(
    formula,
    rules.emptyState(contract),
    owners.map(() => undefined),
  );
}
