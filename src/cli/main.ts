#!/usr/bin/env node
import { Command as Program, Option as ProgramOption } from "commander";
import { bitmlCheck } from "../commands/bitml-check.ts";
import { dashed, ExitStatus, JSON_OPTION, type Command, type Option } from "../commands/command.ts";
import { runCommand } from "../commands/run-command.ts";
import { scriptVerify } from "../commands/script-verify.ts";

function programOption({ name, description, value, repeatable }: Option): ProgramOption {
  const option = new ProgramOption(`--${dashed(name)}${value === undefined ? "" : ` <${value}>`}`, description);
  if (repeatable) return option.argParser((next, earlier: string[]) => [...earlier, next]).default([], "none");
  return value === undefined ? option.default(false) : option;
}

function register(root: Program, command: Command): void {
  let program = root;
  for (const word of command.path) program = program.command(word).description(command.description);
  const { operands } = command;
  if (operands) {
    program.argument(operands.optional ? `[${operands.name}...]` : `<${operands.name}...>`, operands.description);
  }
  for (const option of [...command.options, JSON_OPTION]) program.addOption(programOption(option));
  program.action(async () => {
    await runCommand(command, program.args, program.opts(), undefined);
  });
}

const weft = new Program("weft")
  .description("Runtime monitors for Solidity, and checkers for BitML and Bitcoin Script")
  .addHelpText("afterAll", "\nExit status: 0 all holds, 1 a finding, 2 bad input, 3 undecided.")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? ExitStatus.ok : ExitStatus.badInput));
for (const command of [bitmlCheck, scriptVerify]) register(weft, command);
await weft.parseAsync();
