import type { Command } from "./command.ts";

export const scriptVerify: Command = {
  path: ["script", "verify"],
  description: "Prove assertions about Bitcoin Script",
  operands: { name: "files", description: "Script files, or folders of them" },
  options: [],
  load: () => import("../script/command.ts"),
};
