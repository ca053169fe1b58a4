import { task } from "hardhat/config";
import { ArgumentType } from "hardhat/types/arguments";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { NewTaskDefinition, TaskArguments } from "hardhat/types/tasks";
import { JSON_OPTION, type Command, type OptionValues, type Outcome } from "../io/command.ts";

/** Hardhat refuses an option that comes twice, so a repeatable one takes all its values at once. */
const SEPARATOR = ";";

function optionValues({ options }: Pick<Command, "options">, args: TaskArguments): OptionValues {
  const lists = options
    .filter(({ repeatable }) => repeatable)
    .map(({ name }) => {
      const values = ((args[name] ?? "") as string).split(SEPARATOR).map((value) => value.trim());
      return [name, values.filter((value) => value !== "")];
    });
  return { ...args, ...Object.fromEntries(lists) } as OptionValues;
}

type ContextOf<Context> = (hre: HardhatRuntimeEnvironment) => Context;

/**
 * The Hardhat task for a command, whose context is the runtime environment unless `contextOf` says otherwise. The task
 * returns the outcome, and not Hardhat's error result, which would turn every exit status into 1.
 */
export function taskOf(command: Command | Command<HardhatRuntimeEnvironment>): NewTaskDefinition;
export function taskOf<Context>(command: Command<Context>, contextOf: ContextOf<Context>): NewTaskDefinition;
export function taskOf(command: Command<never>, contextOf: ContextOf<unknown> = (hre) => hre): NewTaskDefinition {
  const { path, operands } = command;
  const builder = task([...path], command.description);
  if (operands) {
    const { name, description, optional } = operands;
    builder.addVariadicArgument({ name, description, ...(optional && { defaultValue: [] }) });
  }
  for (const { name, description, value, repeatable } of [...command.options, JSON_OPTION]) {
    if (value === undefined) {
      builder.addFlag({ name, description });
    } else {
      const described = repeatable ? `${description} (separate several with "${SEPARATOR}")` : description;
      builder.addOption({
        name,
        description: described,
        type: ArgumentType.STRING_WITHOUT_DEFAULT,
        defaultValue: undefined,
      });
    }
  }
  async function action(args: TaskArguments, hre: HardhatRuntimeEnvironment): Promise<Outcome> {
    const { runCommand } = await import("../io/run-command.ts");
    const given = operands ? (args[operands.name] as string[]) : [];
    return runCommand(command, given, optionValues(command, args), contextOf(hre) as never);
  }
  return builder.setAction(async () => ({ default: action })).build();
}
