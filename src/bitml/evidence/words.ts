import { positionAt, type Span } from "../../diagnostics/source.ts";
import { formatBitcoin, type Satoshi } from "../model/amount.ts";
import { bit, has, indicesOf, type Bits } from "../model/bits.ts";
import { secretsOf, writtenBranch, type Branch, type Contract, type Node } from "../model/contract.ts";
import type { Move, Play } from "../model/play.ts";
import { cached, sortedSet } from "../model/tables.ts";
import { groupsOf } from "../values/secret-values.ts";

const MOST_LISTED = 6;

export function lineOf(span: Span): number {
  return positionAt(span.source, span.start).line;
}

/** "A", "A and B", "A, B and C", with a long list cut short. */
export function listed(items: readonly string[]): string {
  const long = items.length > MOST_LISTED;
  const shown = long ? [...items.slice(0, MOST_LISTED - 1), `${items.length - MOST_LISTED + 1} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

export function namesOf(contract: Contract, participants: Bits): string {
  return listed(indicesOf(participants).map((participant) => contract.participants[participant]!));
}

export function actorOf(contract: Contract, coalition: Bits): string {
  return indicesOf(coalition).length === 1 ? namesOf(contract, coalition) : "the coalition";
}

export function secretNamesOf(contract: Contract, secrets: Bits): string {
  return listed(indicesOf(secrets).map((secret) => contract.secrets[secret]!.name));
}

/** Whether some predicate looks at the secret's value. */
export function isTested(contract: Contract, secret: number): boolean {
  return groupsOf(contract.constraints).some(({ set }) => has(set, secret));
}

/** With their values where those matter, as in "a = 0 and b". */
export function secretsWith(contract: Contract, secrets: Bits, values: Play["values"]): string {
  const shown = indicesOf(secrets).map((secret) => {
    const { name } = contract.secrets[secret]!;
    if (values[secret] === undefined) return `an invalid ${name}`;
    return isTested(contract, secret) ? `${name} = ${values[secret]}` : name;
  });
  return listed(shown);
}

export function depositNamesOf(contract: Contract, deposits: Bits): string {
  return listed(indicesOf(deposits).map((deposit) => contract.volatile[deposit]!.name));
}

/** "line 4", "lines 4 and 9". */
export function linesOf(nodes: readonly Node[]): string {
  const lines = sortedSet(nodes.map((node) => lineOf(node.span)));
  return `${lines.length > 1 ? "lines" : "line"} ${listed(lines.map(String))}`;
}

/** Capitalises an opening word of ours, but never a participant's name. */
export function sentence(text: string): string {
  return `${text.replace(/^(?:after|at|in|nothing|the) /, (word) => word[0]!.toUpperCase() + word.slice(1))}.`;
}

/** "1 BTC is", "2 BTC are". */
export function amountIs(amount: Satoshi): string {
  const text = formatBitcoin(amount);
  return `${text} ${text === "1 BTC" ? "is" : "are"}`;
}

const placesByNode = new WeakMap<Node, ReadonlyMap<Branch, string>>();

/** "line 4", or "line 4, alternative 2" if the choice has other branches on that line, as macros make it. */
function placeOf(node: Node, branch: Branch): string {
  const written = node.written ?? node;
  const places = cached(placesByNode, written, () => {
    const byLine = Map.groupBy(written.branches, ({ span }) => lineOf(span));
    return new Map(
      written.branches.map((each, index) => {
        const line = lineOf(each.span);
        return [each, byLine.get(line)!.length > 1 ? `line ${line}, alternative ${index + 1}` : `line ${line}`];
      }),
    );
  });
  return places.get(branch)!;
}

/** `branch` is as written. */
export function takes(contract: Contract, node: Node, branch: Branch): string {
  const place = placeOf(node, branch);
  const balance = formatBitcoin(node.balance);
  if (branch.payee !== undefined) return `releases ${balance} to ${contract.participants[branch.payee]} (${place})`;
  if (branch.action === "split") return `splits ${balance} (${place})`;
  if (branch.deposits === 0n) return `takes the branch at ${place}`;
  return `puts ${depositNamesOf(contract, branch.deposits)} into the contract (${place})`;
}

/** What the mover does, without her name. `node` is the contract that the move is about, if any. */
export function does(
  contract: Contract,
  move: Exclude<Move, { kind: "wait" }>,
  values: Play["values"],
  node?: Node,
): string {
  switch (move.kind) {
    case "commit":
      return `commits to ${secretsWith(contract, secretsOf(contract, bit(move.by)), values)}`;
    case "stipulate":
      return "starts the contract";
    case "done":
      return "waits";
    case "reveal":
      return `reveals ${secretsWith(contract, bit(move.secret), values)}`;
    case "destroy":
      return `spends ${depositNamesOf(contract, bit(move.deposit))} elsewhere`;
    case "authorise":
      return `authorises the branch at ${placeOf(node!, writtenBranch(node!, move.branch))}`;
    case "fire":
      return takes(contract, node!, writtenBranch(node!, move.branch));
  }
}
