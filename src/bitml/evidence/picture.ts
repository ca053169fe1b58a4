import { quoteDot } from "../../pictures/graphviz.ts";
import { formatBitcoin } from "../model/amount.ts";
import type { Branch, Contract, Node } from "../model/contract.ts";
import type { Referee } from "./referee.ts";
import { depositNamesOf, lineOf, namesOf, secretNamesOf } from "./words.ts";

/** Beyond this many boxes Graphviz gets slow and the picture unreadable. The play is drawn first. */
const MOST_BOXES = 120;
const MOST_PAYMENTS = 8;
const CAPTION_LINE = /\S.{0,89}(?=\s|$)|\S+/g;
const PLAYED = 'color="#1d4ed8", fontcolor="#1d4ed8", penwidth=2.2';
const FROZEN = 'color="#b91c1c", fillcolor="#fee2e2", penwidth=2.2';

function guardOf(contract: Contract, { after, signers, secrets, deposits, condition }: Branch): string[] {
  return [
    after > 0 ? `after ${after}` : "",
    signers === 0n ? "" : `auth ${namesOf(contract, signers)}`,
    deposits === 0n ? "" : `put ${depositNamesOf(contract, deposits)}`,
    secrets === 0n ? "" : `reveal ${secretNamesOf(contract, secrets)}`,
    condition === undefined ? "" : `if ${condition}`,
  ].filter((part) => part !== "");
}

/** What a branch pays, if all that follows it is withdrawals. */
function paymentsOf(contract: Contract, node: Node, branch: Branch): string[] | undefined {
  const pays = ({ balance }: Node, payee: number): string =>
    `${formatBitcoin(balance)} to ${contract.participants[payee]}`;
  if (branch.payee !== undefined) return [pays(node, branch.payee)];
  const isWithdrawal = (child: Node): boolean => child.certain && child.branches[0]!.payee !== undefined;
  if (!branch.next.every(isWithdrawal)) return undefined;
  const all = branch.next.map((child) => pays(child, child.branches[0]!.payee!));
  return all.length > MOST_PAYMENTS
    ? [...all.slice(0, MOST_PAYMENTS - 1), `and ${all.length - MOST_PAYMENTS + 1} more`]
    : all;
}

/** The contract in Graphviz's DOT language, with the branches of the play numbered and what is left of it in red. */
export function drawContract(contract: Contract, caption: string, referee?: Referee, frozen?: Node): string {
  const marks = new Map<Branch, string>();
  const played = new Set<Node>();
  let order = 0;
  for (const { move, node, branch, block } of referee?.events ?? []) {
    if (move.kind !== "fire") continue;
    played.add(node!);
    marks.set(branch!, node!.certain ? "" : `${++order}. ${contract.participants[move.by]}, block ${block}`);
  }
  const left = new Set(frozen ? [frozen] : [...(referee?.live.values() ?? [])].map(({ node }) => node));

  const shown = new Set([contract.root, ...left, ...played].slice(0, MOST_BOXES));
  for (const node of shown) {
    for (const branch of node.branches) {
      if (paymentsOf(contract, node, branch) !== undefined) continue;
      for (const child of branch.next) if (shown.size < MOST_BOXES) shown.add(child);
    }
  }
  const names = new Map([...shown].map((node, index) => [node, `n${index}`]));
  const label = (lines: readonly string[]): string =>
    `label=${quoteDot(lines.flatMap((line) => (line === "" ? [] : ` ${line} `)).join("\n"))}`;
  const statements: string[] = [];
  // Only what can be reached is drawn: withdrawals that are part of a payment box have no box of their own.
  const reached = new Set([contract.root]);
  for (const node of reached) {
    const name = names.get(node)!;
    const stuck = left.has(node) && !node.certain;
    const style = stuck ? FROZEN : played.has(node) ? PLAYED : "";
    statements.push(
      `${name} [${label([formatBitcoin(node.balance), `line ${lineOf(node.span)}`, stuck ? (frozen ? "frozen" : "left here") : ""])}, ${style}]`,
    );
    for (const [index, branch] of node.branches.slice(0, MOST_BOXES).entries()) {
      const marked = marks.has(branch) ? PLAYED : "";
      const end = `${name}_${index}`;
      const edge = (target: string): number =>
        statements.push(
          `${name} -> ${target} [${label([marks.get(branch) ?? "", ...guardOf(contract, branch)])}, ${marked}]`,
        );
      const payments = paymentsOf(contract, node, branch);
      const drawn = branch.next.filter((child) => shown.has(child));
      if (payments !== undefined) {
        statements.push(`${end} [${label(payments)}, shape=note, style=filled, fillcolor="#f3f4f6", ${marked}]`);
        edge(end);
        continue;
      }
      if (branch.action === "put" && drawn.length === 1) edge(names.get(drawn[0]!)!);
      else {
        const hidden = branch.next.length - drawn.length;
        const text = [branch.action === "split" ? "split" : "", hidden > 0 ? `${hidden} not drawn` : ""];
        statements.push(`${end} [${label(text)}, shape=ellipse, ${marked}]`);
        edge(end);
        for (const child of drawn) statements.push(`${end} -> ${names.get(child)} [${marked}]`);
      }
      for (const child of drawn) reached.add(child);
    }
  }
  return [
    "digraph contract {",
    `  graph [${label(caption.match(CAPTION_LINE) ?? [])}, labelloc=t, fontname=Helvetica, fontsize=12]`,
    '  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica, fontsize=11]',
    '  edge [color="#6b7280", fontname=Helvetica, fontsize=10]',
    ...statements.map((statement) => `  ${statement}`),
    "}",
  ].join("\n");
}
