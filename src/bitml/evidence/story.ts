import { canShow, type Observations } from "../logic/observations.ts";
import { formatBitcoin } from "../model/amount.ts";
import { bit, bitsOf, has, indicesOf, unionOf, type Bits } from "../model/bits.ts";
import type { Node } from "../model/contract.ts";
import type { Instance, Referee } from "./referee.ts";
import { amountIs, depositNamesOf, linesOf, listed, secretNamesOf, secretsWith } from "./words.ts";

// How a replayed play goes, in one sentence without its capital and full stop.

/** Who keeps back secrets that the contracts were waiting for, as in "B never reveals b". */
function withheldSecrets({ contract, play, revealed }: Referee, nodes: readonly Node[], excused: Bits): string[] {
  const wanted = indicesOf(unionOf(nodes, (node) => unionOf(node.branches, (branch) => branch.secrets)));
  const missing = wanted.filter((secret) => !revealed.has(secret));
  return [...Map.groupBy(missing, (secret) => contract.secrets[secret]!.owner)].flatMap(([owner, secrets]) => {
    const name = contract.participants[owner]!;
    const invalid = bitsOf(secrets.filter((secret) => play.values[secret] === undefined));
    const withheld = has(excused, owner) ? 0n : bitsOf(secrets) & ~invalid;
    return [
      ...(invalid === 0n ? [] : [`${name} commits to an invalid ${secretNamesOf(contract, invalid)}`]),
      ...(withheld === 0n ? [] : [`${name} never reveals ${secretNamesOf(contract, withheld)}`]),
    ];
  });
}

function withheldSignatures({ contract }: Referee, stuck: readonly Instance[], excused: Bits): string[] {
  let missing = 0n;
  for (const { node, signatures } of stuck) {
    for (const [index, { signers }] of node.branches.entries()) {
      missing |= bitsOf(indicesOf(signers).filter((signer) => !signatures.has(`${index}:${signer}`)));
    }
  }
  return indicesOf(missing & ~excused).map((signer) => `${contract.participants[signer]} never authorises`);
}

/** Values and spent deposits that shut branches for which the `coalition` lacks nothing else. */
function obstacles(
  { contract, play, spent, revealed }: Referee,
  stuck: readonly Instance[],
  coalition: Bits,
): string[] {
  const isKnown = (secret: number): boolean =>
    revealed.has(secret) || (has(coalition, contract.secrets[secret]!.owner) && play.values[secret] !== undefined);
  const branches = stuck.flatMap(({ node }) => node.branches);
  const tested = unionOf(branches, ({ predicate, secrets }) =>
    predicate && indicesOf(secrets).every(isKnown) ? secrets : 0n,
  );
  const gone = indicesOf(unionOf(branches, ({ deposits }) => deposits)).filter((deposit) => spent.has(deposit));
  return [
    ...(tested === 0n ? [] : [`no branch is open for ${secretsWith(contract, tested, play.values)}`]),
    ...gone.map((deposit) => `${depositNamesOf(contract, bit(deposit))} is already spent`),
  ];
}

function lockedIn({ height }: Referee, stuck: readonly Instance[], verb: string): string {
  const nodes = stuck.map(({ node }) => node);
  const amount = amountIs(nodes.reduce((sum, { balance }) => sum + balance, 0));
  const place = `the ${nodes.length > 1 ? "contracts" : "contract"} at ${linesOf(nodes)}`;
  return `${height > 0 ? `after block ${height}, ` : ""}${amount} ${verb} in ${place}`;
}

function joined(clauses: readonly string[]): string {
  return clauses.filter((clause) => clause !== "").join("; ");
}

/** Why the `coalition` cannot move the `frozen` contracts. */
export function freezeStory(referee: Referee, frozen: readonly Instance[], coalition: Bits): string {
  const nodes = frozen.map(({ node }) => node);
  const causes = [
    ...withheldSecrets(referee, nodes, coalition),
    ...withheldSignatures(referee, frozen, coalition),
    ...obstacles(referee, frozen, coalition),
  ];
  return joined([listed(causes), lockedIn(referee, frozen, "frozen")]);
}

/** Tells only of what the formula sees. A `remark` takes the place of how the play ends. */
export function playStory(referee: Referee, seen: Observations, remark: string | undefined): string {
  const { contract, events } = referee;
  if (!referee.started) return remark ?? "the contract has not been stipulated";
  const left = [...referee.live.values()].filter(({ node }) => canShow(seen, node));
  const passed = events.flatMap(({ move, node }) => (move.kind === "fire" && canShow(seen, node!) ? node! : []));
  const waiting = [...passed, ...left.map(({ node }) => node)];
  const causes = listed([...withheldSecrets(referee, waiting, 0n), ...withheldSignatures(referee, left, 0n)]);
  if (remark !== undefined) return joined([causes, remark]);
  const paid = (): number[] => [...contract.participants.keys()].filter((each) => referee.total(each) > 0);
  const totals = (seen.totals === 0n ? paid() : indicesOf(seen.totals)).map(
    (each, at) => `${contract.participants[each]} ${at === 0 ? "ends " : ""}with ${formatBitcoin(referee.total(each))}`,
  );
  const ending = listed(totals) || "nothing is paid";
  return joined([causes, left.length > 0 ? lockedIn(referee, left, "left") : "", ending]);
}
