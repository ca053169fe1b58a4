import type { Workspace } from "../project/project.ts";
import type { Command } from "../io/command.ts";

export const instrument: Command<() => Promise<Workspace>> = {
  path: ["instrument"],
  description: "Weave the project's specs into its contracts",
  operands: { name: "contracts", description: "Limit --relayout and --explain to these contracts", optional: true },
  options: [
    { name: "check", description: "Write nothing, and exit with status 1 if the output is stale" },
    { name: "explain", description: "Say where each monitor keeps its state, and what each call pays for it" },
    { name: "relayout", description: "Let monitor state move; never for a contract behind a deployed proxy" },
    { name: "force", description: "Weave everything again, even over files that were edited by hand" },
  ],
  load: () => import("../project/command.ts"),
};
