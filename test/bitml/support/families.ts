// Contracts that grow with the number of parties, for tests, the benchmark and the corpus check.

const upTo = (count) => Array.from({ length: count }, (_, index) => index);
const split = (parts) => `(split ${parts.map(([amount, payee]) => `(${amount} -> (withdraw "A${payee}"))`).join(" ")})`;

function file(parties, stake, body, queries, definitions = []) {
  const pre = upTo(parties).map(
    (party) => `(deposit "A${party}" ${stake} "tx${party}@0") (secret "A${party}" a${party} "hash${party}")`,
  );
  const participants = upTo(parties).map((party) => `(participant "A${party}" "key${party}")`);
  return [
    "#lang bitml",
    ...participants,
    ...definitions,
    `(contract (pre ${pre.join("\n")})`,
    body,
    `${queries})`,
  ].join("\n");
}

/** Each party in turn reveals by her deadline, or the others share the pot. Each stakes one coin for every other. */
export function chain(parties, deadlineOf, queries = "") {
  const body = upTo(parties).reduceRight(
    (rest, party) => {
      const penalty = split(upTo(parties).flatMap((other) => (other === party ? [] : [[parties, other]])));
      return `(choice\n(after ${deadlineOf(party)} ${penalty})\n(reveal (a${party}) ${rest}))`;
    },
    split(upTo(parties).map((party) => [parties - 1, party])),
  );
  return file(parties, parties - 1, body, queries);
}

/** One timed commitment for each party, side by side. A party who is late loses her stake to the next. */
export function parallelCommitments(parties, deadlineOf, queries = "") {
  const parts = upTo(parties).map(
    (party) =>
      `(1 -> (choice (reveal (a${party}) (withdraw "A${party}")) (after ${deadlineOf(party)} (withdraw "A${(party + 1) % parties}"))))`,
  );
  return file(parties, 1, `(split ${parts.join("\n")})`, queries);
}

/** Everyone gets her turn to reveal, and those who did share the pot: a tree with 2^parties leaves. */
export function mutualCommitments(parties, queries = "") {
  function turn(party, honest) {
    if (party < parties) {
      return `(choice (reveal (a${party}) ${turn(party + 1, [...honest, party])})\n(after ${10 * (party + 1)} (tau ${turn(party + 1, honest)})))`;
    }
    const payees = honest.length > 0 ? honest : upTo(parties);
    const share = Math.floor((parties * 1e8) / payees.length);
    const amountOf = (index) => (index > 0 ? share : parties * 1e8 - share * (payees.length - 1));
    return split(payees.map((payee, index) => [(amountOf(index) / 1e8).toFixed(8), payee]));
  }
  return file(parties, 1, turn(0, []), queries);
}

/** Everyone bets 0 or 1 under a timed commitment, and the sum of the bets names the winner of the pot. */
export function sumLottery(parties, queries = "") {
  const secrets = upTo(parties).map((party) => `a${party}`);
  const collateral = (party) =>
    `(${(parties - 1) * parties} -> (choice (revealif (a${party}) (pred (between a${party} 0 1)) (withdraw "A${party}"))
      (after 100 ${split(upTo(parties).flatMap((other) => (other === party ? [] : [[parties, other]])))})))`;
  const draws = upTo(parties + 1).map(
    (sum) =>
      `(revealif (${secrets.join(" ")}) (pred (= (+ ${secrets.join(" ")}) ${sum})) (withdraw "A${sum % parties}"))`,
  );
  const refund = `(after 200 ${split(upTo(parties).map((party) => [1, party]))})`;
  const body = `(split ${upTo(parties).map(collateral).join("\n")} (${parties} -> (choice ${draws.join("\n")} ${refund})))`;
  return file(parties, (parties - 1) * parties + 1, body, queries);
}

/** Any two parties can pay the first of them; after a timeout everyone is refunded. */
export function pairwiseCustody(parties, queries = "") {
  const pairs = upTo(parties).flatMap((first) =>
    upTo(first).map((second) => `(auth "A${first}" "A${second}" (withdraw "A${first}"))`),
  );
  return file(
    parties,
    1,
    `(choice ${pairs.join("\n")} (after 1500000 ${split(upTo(parties).map((party) => [1, party]))}))`,
    queries,
  );
}

/** A0 pays A1 in instalments. Either can give one up, and after its deadline A2 decides. */
export function milestones(count, queries = "") {
  const dispute = '(tau (choice (auth "A2" (withdraw "A0")) (auth "A2" (withdraw "A1")) (after 9000 (withdraw "A0"))))';
  const parts = upTo(count).map(
    (step) =>
      `(3 -> (choice (auth "A0" (withdraw "A1")) (auth "A1" (withdraw "A0")) (after ${1000 + step} ${dispute})))`,
  );
  return file(3, count, `(split ${parts.join("\n")})`, queries);
}

/** A payment through many hops, all unlocked by one secret. */
export function hops(parties, queries = "") {
  const parts = upTo(parties).map(
    (party) =>
      `(1 -> (choice (reveal (a0) (withdraw "A${(party + 1) % parties}")) (after ${144 * (parties - party)} (withdraw "A${party}"))))`,
  );
  return file(parties, 1, `(split ${parts.join("\n")})`, queries);
}

/** The strictly highest sealed bid takes the pot. */
export function auction(parties, queries = "") {
  const bids = upTo(parties).map((party) => `a${party}`);
  const wins = bids.map((bid, party) => {
    const highest = bids.flatMap((other) => (other === bid ? [] : `(< ${other} ${bid})`));
    return `(revealif (${bids.join(" ")}) (pred (and ${highest.join(" ")})) (withdraw "A${party}"))`;
  });
  const refund = `(after 1000 ${split(upTo(parties).map((party) => [1, party]))})`;
  return file(parties, 1, `(choice ${wins.join("\n")} ${refund})`, queries);
}
