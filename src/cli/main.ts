#!/usr/bin/env node
import { Command as Program, Option as ProgramOption } from "commander";
import { bitmlCheck } from "../commands/bitml-check.ts";
import { dashed, ExitStatus, JSON_OPTION, type Command, type Option, type OptionValues } from "../io/command.ts";
import { diagram } from "../commands/diagram.ts";
import { instrument } from "../commands/instrument.ts";
import { runCommand } from "../io/run-command.ts";
import { scriptVerify } from "../commands/script-verify.ts";
import { starter } from "../commands/starter.ts";
import type { Workspace } from "../project/project.ts";

/** A Hardhat project has these in its configuration. */
const WORKSPACE_OPTIONS: readonly Option[] = [
  { name: "specs", value: "folder", description: "Where the specs are (default monitors)" },
  { name: "output", value: "folder", description: "Where woven contracts go (default monitored, among the sources)" },
  { name: "solc", value: "path", description: "A soljson.js or a solc executable to compile with" },
  { name: "viaIr", description: "Compile through the IR pipeline" },
];

function programOption({ name, description, value, repeatable }: Option): ProgramOption {
  const option = new ProgramOption(`--${dashed(name)}${value === undefined ? "" : ` <${value}>`}`, description);
  if (repeatable) return option.argParser((next, earlier: string[]) => [...earlier, next]).default([], "none");
  return value === undefined ? option.default(false) : option;
}

function register<Context>(
  root: Program,
  command: Command<Context>,
  contextOf: (options: OptionValues) => Context,
): void {
  let program = root;
  for (const word of command.path) program = program.command(word).description(command.description);
  const { operands } = command;
  if (operands) {
    program.argument(operands.optional ? `[${operands.name}...]` : `<${operands.name}...>`, operands.description);
  }
  for (const option of [...command.options, JSON_OPTION]) program.addOption(programOption(option));
  program.action(async () => {
    await runCommand(command, program.args, program.opts(), contextOf(program.opts()));
  });
}

function workspaceOf(options: OptionValues): () => Promise<Workspace> {
  return async () => (await import("./find-workspace.ts")).findWorkspace(options);
}

const weft = new Program("weft")
  .description("Runtime monitors for Solidity, and checkers for BitML and Bitcoin Script")
  .addHelpText("afterAll", "\nExit status: 0 all holds, 1 a finding, 2 bad input, 3 undecided.")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? ExitStatus.ok : ExitStatus.badInput));
for (const command of [starter, instrument, diagram]) {
  register(weft, { ...command, options: [...command.options, ...WORKSPACE_OPTIONS] }, workspaceOf);
}
for (const command of [bitmlCheck, scriptVerify]) register(weft, command, () => undefined);
await weft.parseAsync();
