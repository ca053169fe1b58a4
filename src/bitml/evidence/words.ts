import { positionAt, type Span } from "../../diagnostics/source.ts";
import { formatBitcoin, type Satoshi } from "../model/amount.ts";
import { indicesOf, type Bits } from "../model/bits.ts";
import type { Branch, Contract, Node } from "../model/contract.ts";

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

export function secretNamesOf(contract: Contract, secrets: Bits): string {
  return listed(indicesOf(secrets).map((secret) => contract.secrets[secret]!.name));
}

/** With the value only where a predicate looks at it. */
export function secretWith(contract: Contract, secret: number, value: number | undefined, tested: boolean): string {
  const { name } = contract.secrets[secret]!;
  if (value === undefined) return `an invalid ${name}`;
  return tested ? `${name} = ${value}` : name;
}

/** "1 BTC is", "2 BTC are". */
export function amountIs(amount: Satoshi): string {
  const text = formatBitcoin(amount);
  return `${text} ${text === "1 BTC" ? "is" : "are"}`;
}

export function takes(contract: Contract, node: Node, branch: Branch): string {
  const place = `line ${lineOf(branch.span)}`;
  const balance = formatBitcoin(node.balance);
  if (branch.payee !== undefined) return `pays ${balance} to ${contract.participants[branch.payee]} (${place})`;
  if (branch.action === "split") return `splits ${balance} (${place})`;
  const deposits = indicesOf(branch.deposits).map((deposit) => contract.volatile[deposit]!.name);
  return deposits.length > 0 ? `puts ${listed(deposits)} into the contract (${place})` : `takes the branch at ${place}`;
}
