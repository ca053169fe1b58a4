import { upTo } from "./random-contract.ts";

// The calculus and linear time, written as plainly as possible, for both oracles. Sets are bit masks.

export const INVALID = -1;
export const holds = (mask, index) => ((mask >> index) & 1) === 1;

export class TooLarge extends Error {}

export const emptyState = ({ participants }) => ({
  time: 0,
  started: false,
  committed: 0,
  done: 0,
  revealed: 0,
  spent: 0,
  live: [],
  paid: upTo(participants).map(() => 0),
});

export const signature = (branch, signer) => 1 << (3 * branch + signer);
export const instanceOf = (node) => ({ node, signed: 0, refused: 0 });

export function stateKey({ time, started, committed, done, revealed, spent, live, paid }) {
  const contracts = live.map(({ node, signed, refused }) => `${node.id}.${signed}.${refused}`).sort();
  return `${time} ${started} ${committed} ${done} ${revealed} ${spent} ${contracts.join()} ${paid.join()}`;
}

/** The states that taking one enabled branch leads to. */
export function firings(state, values) {
  return state.live.flatMap(({ node, signed }, at) =>
    node.branches.flatMap(({ signers, after, secrets, deposits, predicate, payee, next }, index) => {
      const enabled =
        after <= state.time &&
        signers.every((signer) => signed & signature(index, signer)) &&
        secrets.every((secret) => holds(state.revealed, secret)) &&
        deposits.every((deposit) => !holds(state.spent, deposit)) &&
        (predicate?.test(values) ?? true);
      if (!enabled) return [];
      return {
        ...state,
        live: [...state.live.toSpliced(at, 1), ...next.map(instanceOf)],
        spent: deposits.reduce((spent, deposit) => spent | (1 << deposit), state.spent),
        paid: state.paid.map((amount, participant) => amount + (participant === payee ? node.balance : 0)),
      };
    }),
  );
}

/** Every authorisation that is neither given nor refused, with the states after giving and refusing it. */
export function openSignatures(state) {
  return state.live.flatMap((instance, at) =>
    instance.node.branches.flatMap((branch, index) =>
      branch.signers.flatMap((signer) => {
        const mark = signature(index, signer);
        if ((instance.signed | instance.refused) & mark) return [];
        const marked = (field) => ({
          ...state,
          live: state.live.with(at, { ...instance, [field]: instance[field] | mark }),
        });
        return { signer, branch, given: marked("signed"), refused: marked("refused") };
      }),
    ),
  );
}

export function atomHolds(contract, stipulation, atom, state, values) {
  const { op, secret, participant, amount } = atom;
  if (op === "initialized" || op === "committed") return state.started;
  if (op === "liquidated") return state.started && state.live.length === 0;
  if (op === "valid" || op === "invalid") return state.started && (values[secret] === INVALID) === (op === "invalid");
  if (op === "revealed") return holds(state.revealed, secret);
  if (op === "revealed-size") return holds(state.revealed, secret) && values[secret] === atom.size;
  if (op === "expired") return state.time >= atom.height;
  if (op === "done") return holds(state.done, participant);
  const kept = contract.volatile.filter((owner, deposit) => owner === participant && !holds(state.spent, deposit));
  const stake = stipulation === "eventual" && !state.started ? contract.stakes[participant] : 0;
  const sum = state.paid[participant] + kept.length + stake;
  return { ">=": sum >= amount, ">": sum > amount, "=": sum === amount, "<": sum < amount, "<=": sum <= amount }[
    atom.sign
  ];
}

const isLeaf = (formula) => formula.op === "can" || formula.operands === undefined;
export const leavesOf = (formula) => (isLeaf(formula) ? [formula] : formula.operands.flatMap(leavesOf));
const usesNext = (formula) => !isLeaf(formula) && (formula.op === "X" || formula.operands.some(usesNext));

/** Whole histories of the truth of a path formula's leaves. Moments that repeat the one before are left out. */
export class Histories {
  #all = new Map();

  constructor(path) {
    this.path = path;
    this.leaves = leavesOf(path);
    this.counts = usesNext(path);
  }

  extend(history, isTrue, step) {
    const letter = this.leaves.map((leaf) => Number(isTrue(leaf))).join("");
    const counted = step && this.counts;
    if (history?.letter === letter && !counted) return history;
    const key = `${history?.id} ${letter} ${counted}`;
    if (!this.#all.has(key)) this.#all.set(key, { id: this.#all.size, before: history, letter, counted });
    return this.#all.get(key);
  }

  /** On the run that repeats the last moment for ever. */
  satisfies(history) {
    const moments = [];
    for (let moment = history; moment; moment = moment.before) moments.unshift(moment);
    const at = (formula, now) => {
      if (isLeaf(formula)) return moments[now].letter[this.leaves.indexOf(formula)] === "1";
      const [left, right] = formula.operands;
      const future = upTo(moments.length).slice(now);
      return {
        "!": () => !at(left, now),
        "&": () => at(left, now) && at(right, now),
        "|": () => at(left, now) || at(right, now),
        "->": () => !at(left, now) || at(right, now),
        X: () => at(left, future.find((later) => later > now && moments[later].counted) ?? moments.length - 1),
        F: () => future.some((later) => at(left, later)),
        G: () => future.every((later) => at(left, later)),
        U: () => future.some((end) => at(right, end) && future.every((before) => before >= end || at(left, before))),
      }[formula.op]();
    };
    return (history.verdict ??= at(this.path, 0));
  }
}
