import { error, InputError } from "../diagnostics/diagnostic.ts";
import { suggest } from "../diagnostics/suggest.ts";
import { dashed, type OptionValues } from "./command.ts";

export function choiceOf<Choice extends string>(
  options: OptionValues,
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const given = options[name];
  if (typeof given !== "string") return undefined;
  const choice = choices.find((each) => each === given);
  if (choice !== undefined) return choice;
  throw new InputError(error("bad-option", `--${dashed(name)} cannot be ${given}`, undefined, suggest(given, choices)));
}

export function positiveNumberOf(options: OptionValues, name: string): number | undefined {
  const given = options[name];
  if (typeof given !== "string") return undefined;
  if (Number(given) > 0) return Number(given);
  throw new InputError(error("bad-option", `--${dashed(name)} takes a number above 0, not ${given}`));
}
