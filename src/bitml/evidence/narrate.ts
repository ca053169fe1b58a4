import { formatBitcoin } from "../model/amount.ts";
import { bit, has, indicesOf, unionOf, type Bits } from "../model/bits.ts";
import { secretsOf, type Contract, type Node } from "../model/contract.ts";
import type { Move, Play } from "../model/play.ts";
import type { State } from "../model/state.ts";
import { groupsOf } from "../values/secret-values.ts";
import type { Evidence, PlayStep, Rule } from "./evidence.ts";
import type { Instance, Referee } from "./referee.ts";
import { amountIs, lineOf, listed, secretNamesOf, secretWith, takes } from "./words.ts";

function testedSecrets(contract: Contract): Bits {
  return unionOf(groupsOf(contract.constraints), (group) => group.set);
}

type Deed = Exclude<Move, { kind: "wait" }>;

/** What the mover does, without her name. */
function deed(contract: Contract, move: Deed, values: Play["values"], node: Node | undefined): string {
  const shown = (secret: number): string =>
    secretWith(contract, secret, values[secret], has(testedSecrets(contract), secret));
  switch (move.kind) {
    case "commit":
      return `commits to ${listed(indicesOf(secretsOf(contract, bit(move.by))).map(shown))}`;
    case "stipulate":
      return "starts the contract";
    case "done":
      return "waits";
    case "reveal":
      return `reveals ${shown(move.secret)}`;
    case "destroy":
      return `spends ${contract.volatile[move.deposit]!.name} elsewhere`;
    case "authorise":
      return `authorises the branch at line ${lineOf(node!.branches[move.branch]!.span)}`;
    case "fire":
      return takes(contract, node!, node!.branches[move.branch]!);
  }
}

function stepsOf({ contract, play, events }: Referee): PlayStep[] {
  const remarkable = (secret: number): boolean =>
    has(testedSecrets(contract), secret) || play.values[secret] === undefined;
  return events.flatMap(({ block, move, node, branch }): PlayStep[] => {
    if (move.kind === "wait" || move.kind === "done") return [];
    const by = contract.participants[move.by]!;
    const routine =
      move.kind === "commit"
        ? !indicesOf(secretsOf(contract, bit(move.by))).some(remarkable)
        : (move.kind === "stipulate" && block === 0) || node?.certainPayees !== undefined;
    return [
      {
        block,
        by,
        action: move.kind === "fire" ? branch!.action : move.kind,
        ...(branch && { line: lineOf(branch.span) }),
        text: `${by} ${deed(contract, move, play.values, node)}`,
        ...(routine && { routine }),
      },
    ];
  });
}

/** The play that a referee has replayed, as data and in words. */
export function recordOf(referee: Referee): Pick<Evidence, "play" | "secrets" | "totals"> {
  const { contract, play } = referee;
  const totals = contract.participants.map((name, participant) => [name, referee.total(participant)] as const);
  return {
    play: stepsOf(referee),
    secrets: Object.fromEntries(contract.secrets.map(({ name }, secret) => [name, play.values[secret] ?? null])),
    totals: Object.fromEntries(totals.filter(([, total]) => total > 0)),
  };
}

/** Who holds back what the contracts were waiting for, as in "B never reveals b". */
export function omissions(
  referee: Referee,
  nodes: readonly Node[],
  stuck: readonly Instance[],
  excused: Bits,
): string[] {
  const { contract, play, revealed } = referee;
  const wanted = indicesOf(unionOf(nodes, (node) => unionOf(node.branches, (branch) => branch.secrets)));
  const missing = wanted.filter((secret) => !revealed.has(secret));
  const clauses = [...Map.groupBy(missing, (secret) => contract.secrets[secret]!.owner)].flatMap(([owner, secrets]) => {
    const name = contract.participants[owner]!;
    const invalid = unionOf(secrets, (secret) => (play.values[secret] === undefined ? bit(secret) : 0n));
    const withheld = has(excused, owner) ? 0n : unionOf(secrets, bit) & ~invalid;
    return [
      ...(invalid === 0n ? [] : [`${name} commits to an invalid ${secretNamesOf(contract, invalid)}`]),
      ...(withheld === 0n ? [] : [`${name} never reveals ${secretNamesOf(contract, withheld)}`]),
    ];
  });
  const unsigned = unionOf(stuck, ({ node, signatures }) =>
    unionOf([...node.branches.entries()], ([index, { signers }]) =>
      unionOf(indicesOf(signers), (signer) => (signatures.has(`${index}:${signer}`) ? 0n : bit(signer))),
    ),
  );
  const refusals = indicesOf(unsigned & ~excused).map((signer) => `${contract.participants[signer]} never authorises`);
  return [...clauses, ...refusals];
}

/** Values and spent deposits that shut branches of the stuck contracts. */
export function obstacles({ contract, play, spent }: Referee, stuck: readonly Instance[]): string[] {
  const branches = stuck.flatMap(({ node }) => node.branches);
  const tested = indicesOf(unionOf(branches, ({ predicate, secrets }) => (predicate ? secrets : 0n)));
  const gone = indicesOf(unionOf(branches, ({ deposits }) => deposits)).filter((deposit) => spent.has(deposit));
  return [
    ...tested.flatMap((secret) =>
      play.values[secret] === undefined ? [] : secretWith(contract, secret, play.values[secret], true),
    ),
    ...gone.map((deposit) => `${contract.volatile[deposit]!.name} is spent`),
  ];
}

export function lockedIn(referee: Referee, stuck: readonly Instance[], verb: string): string {
  const amount = stuck.reduce((sum, { node }) => sum + node.balance, 0);
  const lines = [...new Set(stuck.map(({ node }) => String(lineOf(node.span))))];
  const place = `the ${stuck.length > 1 ? "contracts" : "contract"} at ${lines.length > 1 ? "lines" : "line"}`;
  const since = referee.height > 0 ? `after block ${referee.height}, ` : "";
  return `${since}${amountIs(amount)} ${verb} in ${place} ${listed(lines)}`;
}

/** One sentence on how a play ends for the `watched` participants, or for all who are paid. */
export function storyOf(referee: Referee, watched: Bits, remark: string | undefined): string {
  const { contract, events } = referee;
  if (!referee.started) return sentence([remark ?? "the contract is never stipulated"]);
  const left = [...referee.live.values()];
  const passed = events.flatMap(({ move, node }) => (move.kind === "fire" ? node! : []));
  const shown =
    watched === 0n ? [...contract.participants.keys()].filter((each) => referee.total(each) > 0) : indicesOf(watched);
  const totals = shown.map((each) => `${contract.participants[each]} has ${formatBitcoin(referee.total(each))}`);
  return sentence([
    listed(omissions(referee, [...passed, ...left.map(({ node }) => node)], left, 0n)),
    remark ?? (left.length > 0 ? lockedIn(referee, left, "left") : ""),
    remark === undefined && totals.length > 0 ? `in the end ${listed(totals)}` : "",
  ]);
}

export function sentence(clauses: readonly string[]): string {
  const text = clauses.filter((clause) => clause !== "").join("; ");
  return `${text || "nothing is left and nobody is paid"}.`.replace(
    /^(?:after|the|in|nothing|at|with)\b/,
    (word) => word[0]!.toUpperCase() + word.slice(1),
  );
}

/** A decision of the coalition in words, unless it is to wait. */
export function ruleOf(
  contract: Contract,
  state: State,
  moves: readonly Move[],
  values: Play["values"],
): Rule | undefined {
  const nodeOf = (move: Move): Node | undefined =>
    "serial" in move ? state.live.find(({ serial }) => serial === move.serial)?.node : undefined;
  const deeds = moves.filter((move): move is Deed => move.kind !== "wait" && move.kind !== "done");
  // Payments that follow of themselves are left out.
  const told = deeds.filter((move, at) => at === 0 || move.kind !== "fire");
  if (told.length === 0) return undefined;
  const acts = told.map((move) => `${contract.participants[move.by]} ${deed(contract, move, values, nodeOf(move))}`);
  const play = listed(acts);
  if (!state.started) return { when: "before the start", play };
  const first = nodeOf(told[0]!);
  if (first?.certainPayees !== undefined) return { when: "whenever possible", play };

  const open = state.live.map(({ node }) => node).filter((node) => node.certainPayees === undefined);
  const lines = [...new Set(open.map((node) => lineOf(node.span)))].sort((left, right) => left - right);
  const since = Math.max(0, ...open.map(({ timeouts }) => timeouts.findLast((height) => height <= state.height) ?? 0));
  const known = indicesOf(state.revealed & unionOf(open, (node) => node.secrets)).map((secret) =>
    secretWith(contract, secret, values[secret], has(testedSecrets(contract), secret)),
  );
  const when = [
    lines.length > 0 ? `at ${lines.length > 1 ? "lines" : "line"} ${listed(lines.map(String))}` : "at the end",
    ...(since > 0 ? [`from block ${since}`] : []),
    ...(known.length > 0 ? [`with ${listed(known)} revealed`] : []),
  ];
  return { when: when.join(", "), play };
}
