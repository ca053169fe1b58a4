import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { ExitStatus, type Invocation, type Outcome } from "../io/command.ts";
import { writeOutput } from "../io/write-output.ts";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import type { Source } from "../diagnostics/source.ts";
import { declarationOf } from "../project/outline.ts";
import type { Workspace } from "../project/project.ts";
import { ContractFinder } from "../project/targets.ts";
import { parseSpec } from "../spec/parse.ts";
import { analyseOriginal } from "../weave/compile-steps.ts";
import { guessTransaction } from "./guess.ts";
import { starterScenario } from "./scenario.ts";
import { starterSpec } from "./spec.ts";

/** `reference` is `Name` or `path/File.sol:Name`. */
async function draftsFor(workspace: Workspace, reference: string): Promise<Source[]> {
  const finder = new ContractFinder(workspace, await workspace.sources());
  const colon = reference.lastIndexOf(":");
  const name = reference.slice(colon + 1);
  const file = await (colon < 0 ? finder.byName(name) : finder.inFile(name, reference.slice(0, colon)));
  const declared = declarationOf(file, name)!.name;
  const guess = guessTransaction(await analyseOriginal(await workspace.open(file), declared));
  if (guess === undefined) {
    const hint = "a monitor watches calls that change state";
    throw new InputError(error("nothing-to-monitor", `no external function of ${name} changes state`, declared, hint));
  }

  const from = colon < 0 ? undefined : (file.importPath ?? file.path);
  const monitoring = (await workspace.specs()).find((spec) =>
    parseSpec(spec).monitors.some(({ contract }) => contract.text === name),
  );
  return [
    monitoring ?? { path: posix.join(workspace.specDirectory, `${name}.dea`), text: starterSpec(guess, from) },
    { path: `scenarios/${name}.ts`, text: await starterScenario(guess, from === undefined ? name : `${from}:${name}`) },
  ];
}

/** It never overwrites a file, and writes nothing unless every contract is found. */
export async function run({ operands, progress }: Invocation, open: () => Promise<Workspace>): Promise<Outcome> {
  const workspace = await open();
  const drafts: Source[] = [];
  for (const reference of new Set(operands)) {
    progress(`Reading ${reference}`);
    drafts.push(...(await draftsFor(workspace, reference)));
  }
  const files = drafts.map(({ path, text }) => {
    const isNew = !existsSync(join(workspace.root, path));
    if (isNew) writeOutput(join(workspace.root, path), text, path);
    return { path, state: isNew ? "written" : "kept" };
  });
  const text = files.map(({ path, state }) => `${path}: ${state}`).join("\n");
  return { status: ExitStatus.ok, diagnostics: [], json: { files }, text };
}
