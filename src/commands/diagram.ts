import type { Workspace } from "../project/project.ts";
import type { Command } from "../io/command.ts";

export const diagram: Command<() => Promise<Workspace>> = {
  path: ["diagram"],
  description: "Draw each automaton as SVG, DOT and Mermaid",
  operands: { name: "names", description: "Draw only these: Contract, or Contract.Automaton", optional: true },
  options: [
    { name: "pictures", value: "folder", description: "Where the pictures go (default reports/diagrams)" },
    { name: "brief", description: "Leave out guards and actions" },
  ],
  load: () => import("../pictures/command.ts"),
};
