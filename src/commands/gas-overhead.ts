import type { GasProject } from "../gas/command.ts";
import type { Command } from "../io/command.ts";

export const gasOverhead: Command<() => Promise<GasProject>> = {
  path: ["gas-overhead"],
  description: "Measure what monitoring costs, by playing scenarios on the original and the woven contracts",
  operands: {
    name: "scenarios",
    description: "Scenario files, or folders of them (default scenarios)",
    optional: true,
  },
  options: [
    { name: "reports", value: "folder", description: "Where the HTML, Markdown and JSON reports go (default reports)" },
    { name: "baseline", value: "file", description: "A saved JSON report: exit with 1 if any overhead has grown" },
    { name: "tolerance", value: "percent", description: "How far an overhead may outgrow the baseline's (default 0)" },
  ],
  load: () => import("../gas/command.ts"),
};
