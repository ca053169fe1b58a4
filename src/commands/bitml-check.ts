import type { Command } from "./command.ts";

export const bitmlCheck: Command = {
  path: ["bitml", "check"],
  description: "Decide strategic properties of BitML contracts",
  operands: { name: "files", description: "#lang bitml files" },
  options: [],
  load: () => import("../bitml/command.ts"),
};
