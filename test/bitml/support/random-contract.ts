// Small random contracts as plain data. The checker reads their text; the oracles read the data.

export const NAMES = ["A", "B", "C"];
export const SECRETS = ["a", "b", "c", "d"];
export const DEPOSITS = ["x", "y"];

/** Mulberry32, so that a case is known by its seed. */
export function randomOf(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(next() * count);
  const chance = (odds) => next() < odds;
  return {
    below,
    chance,
    pick: (items) => items[below(items.length)],
    subset: (count, odds) => upTo(count).filter(() => chance(odds)),
  };
}

export const upTo = (count) => Array.from({ length: count }, (_, index) => index);

/** `values` is how many naturals it takes to tell every case apart. */
function randomPredicate(random, secrets, arithmetic) {
  const one = random.pick(secrets);
  const other = random.pick(secrets.filter((secret) => secret !== one));
  const [name, second] = [SECRETS[one], SECRETS[other]];
  const single = [
    { text: `(= ${name} 0)`, test: (values) => values[one] === 0, values: 2 },
    { text: `(!= ${name} 0)`, test: (values) => values[one] !== 0, values: 2 },
    { text: `(< 0 ${name})`, test: (values) => values[one] > 0, values: 2 },
    { text: `(between ${name} 0 1)`, test: (values) => values[one] <= 1, values: 3 },
  ];
  const linked = [
    { text: `(= ${name} ${second})`, test: (values) => values[one] === values[other], linked: true, values: 1 },
    { text: `(!= ${name} ${second})`, test: (values) => values[one] !== values[other], linked: true, values: 1 },
    {
      text: `(or (= ${name} ${second}) (= ${second} 0))`,
      test: (values) => values[one] === values[other] || values[other] === 0,
      linked: true,
      values: 2,
    },
    // No range is enough for these, so the oracles never get them.
    ...(arithmetic ? [{ text: `(< ${name} ${second})` }, { text: `(= (+ ${name} ${second}) 1)` }] : []),
  ];
  return random.pick(secrets.length > 1 && random.chance(0.7) ? linked : single);
}

/** `given` fixes some of what is otherwise random. */
export function randomContract(random, given = {}) {
  const { size = 5, guarded = false, participants = random.pick([1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3]) } = given;
  const owners = given.owners ?? upTo(random.pick([0, 1, 1, 2, 2])).map(() => random.below(participants));
  const volatile = given.volatile ?? upTo(random.pick([0, 0, 0, 1, 1, 2])).map(() => random.below(participants));
  const stakes = upTo(participants).map((participant) => (participant === 0 ? 1 : 0) + random.below(2));
  const heights = given.heights ?? random.pick([[], [1], [1], [2], [1, 2], [3], [1, 3], [4], [2, 4]]);
  const predicates = [];
  const nodes = [];
  let room = 1 + random.below(size);

  function branch(balance) {
    const guards = {
      signers: random.chance(0.35) ? random.subset(participants, 0.55) : [],
      after: heights.length > 0 && random.chance(0.4) ? random.pick(heights) : 0,
      secrets: [],
      deposits: [],
      next: [],
    };
    // A branch that anyone can take at once leaves little to play for.
    if (guarded && random.chance(0.7)) Object.assign(guards, { signers: [random.below(participants)], after: 0 });
    else if (guarded) guards.after = random.pick(heights);
    if (room-- <= 0 || random.chance(0.3)) return { ...guards, payee: random.below(participants) };
    if (balance > 1 && random.chance(0.35)) {
      const share = 1 + random.below(balance - 1);
      return { ...guards, next: [node(share), node(balance - share)] };
    }
    const secrets = random.subset(owners.length, owners.length > 2 ? 0.35 : 0.7);
    const deposits = random.subset(volatile.length, 0.5);
    const predicate =
      secrets.length > 0 && random.chance(0.5) ? randomPredicate(random, secrets, given.arithmetic) : undefined;
    if (predicate) predicates.push(predicate);
    return { ...guards, secrets, deposits, predicate, next: [node(balance + deposits.length)] };
  }

  function node(balance) {
    const made = { id: nodes.length, balance, branches: [] };
    nodes.push(made);
    made.branches = upTo(guarded && made.id === 0 ? 3 : random.pick(room > 0 ? [1, 2, 2, 2, 3] : [1, 1, 2])).map(() =>
      branch(balance),
    );
    return made;
  }

  function sideBySide(balance) {
    const parts = { signers: [], after: 0, secrets: [], deposits: [], next: [node(1), node(balance - 1)] };
    return { id: -1, balance, branches: [parts] };
  }

  const balance = stakes.reduce((sum, stake) => sum + stake);
  const root = !guarded && balance > 1 && random.chance(0.15) ? sideBySide(balance) : node(balance);
  const values = Math.max(1, ...predicates.map((each) => each.values)) + Number(predicates.some((each) => each.linked));
  const timeouts = nodes.flatMap(({ branches }) => branches.map(({ after }) => after)).filter((after) => after > 0);
  return { participants, owners, volatile, stakes, root, nodes, values, timeouts };
}

export function printBranch({ signers, after, secrets, deposits, predicate, payee, next }) {
  const list = (indices, names) => `(${indices.map((index) => names[index]).join(" ")})`;
  const condition = predicate ? ` (pred ${predicate.text})` : "";
  let text = `(withdraw "${NAMES[payee]}")`;
  if (next.length === 2) text = `(split ${next.map((part) => `(${part.balance} -> ${printNode(part)})`).join(" ")})`;
  if (next.length === 1) {
    text = `(putrevealif ${list(deposits, DEPOSITS)} ${list(secrets, SECRETS)}${condition} ${printNode(next[0])})`;
  }
  if (after > 0) text = `(after ${after} ${text})`;
  return signers.length > 0 ? `(auth ${signers.map((signer) => `"${NAMES[signer]}"`).join(" ")} ${text})` : text;
}

const printNode = ({ branches }) => `(choice ${branches.map(printBranch).join("\n  ")})`;

export function printContract({ participants, owners, volatile, stakes, root }, queries = "") {
  const pre = [
    ...stakes.map((stake, owner) => `(deposit "${NAMES[owner]}" ${stake} "tx")`),
    ...owners.map((owner, secret) => `(secret "${NAMES[owner]}" ${SECRETS[secret]} "hash${secret}")`),
    ...volatile.map((owner, deposit) => `(vol-deposit "${NAMES[owner]}" ${DEPOSITS[deposit]} 1 "tx")`),
  ];
  const declarations = upTo(participants).map((participant) => `(participant "${NAMES[participant]}" "key")`);
  return `#lang bitml\n${declarations.join(" ")}\n(contract (pre ${pre.join(" ")})\n ${printNode(root)}\n ${queries})`;
}
