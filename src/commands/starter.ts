import type { Workspace } from "../project/project.ts";
import type { Command } from "../io/command.ts";

export const starter: Command<() => Promise<Workspace>> = {
  path: ["starter"],
  description: "Write a commented first spec and gas scenario for a contract",
  operands: { name: "contracts", description: "Contract names, or path/File.sol:Name, which may lie in a package" },
  options: [],
  load: () => import("../starter/command.ts"),
};
