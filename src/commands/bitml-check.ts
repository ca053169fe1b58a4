import type { Command } from "../io/command.ts";

export const bitmlCheck: Command = {
  path: ["bitml", "check"],
  description: "Decide strategic properties of BitML contracts",
  operands: { name: "files", description: "#lang bitml files" },
  options: [
    {
      name: "formula",
      value: "formula",
      repeatable: true,
      description: "An ATL* formula, or a named query such as liquid(A) or payout(A), instead of the file's queries",
    },
    { name: "summary", description: "Report each participant's liquidity and guaranteed payout" },
    { name: "knowledge", value: "kind", description: "What a coalition knows: mutual (default), pooled or perfect" },
    {
      name: "stipulation",
      value: "kind",
      description: "When the contract starts: immediate (default), eventual or optional",
    },
    { name: "explain", description: "Print the strategy for everything that holds, as for a formula" },
    { name: "pictures", value: "folder", description: "Draw each result's play on the contract, as SVG" },
    { name: "timeLimit", value: "seconds", description: "Give up on a query after this long (default 60)" },
    { name: "memoryLimit", value: "megabytes", description: "Give up on a query that needs more (default 2048)" },
    { name: "replays", value: "count", description: "The most plays of one strategy to replay and list rules for" },
  ],
  load: () => import("../bitml/command.ts"),
};
