import type { Command } from "../io/command.ts";

export const scriptVerify: Command = {
  path: ["script", "verify"],
  description: "Prove assertions about Bitcoin Script",
  operands: { name: "files", description: "Script files, or folders of them" },
  options: [
    { name: "rules", value: "name", description: "tapscript (the default), segwit or legacy" },
    { name: "lock", description: "Treat each script as a locking script, run on any witness" },
    { name: "solver", value: "name", description: "built-in (the default), or z3, cvc5 or bitwuzla from the PATH" },
    { name: "timeout", value: "seconds", description: "The time allowed for each file (default 60)" },
    { name: "debug", description: "Show the stacks step by step, for a counterexample if there is one" },
  ],
  load: () => import("../script/command.ts"),
};
