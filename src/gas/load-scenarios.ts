import { realpathSync } from "node:fs";
import { parse } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { filesIn } from "../io/files-in.ts";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import { projectPath } from "../project/disk.ts";
import { locatorOf, scenarioError, type LoadedScenario } from "./loaded-scenario.ts";
import type { Scenario } from "./scenario.ts";

const SCENARIO_FILES = ["**/*.{ts,mts,js,mjs}", "!**/_*", "!**/_*/**", "!**/*.d.ts"];

const limit = z.number().finite().optional();
const limits = z.object({ percent: limit, gasPerCall: limit }).strict().optional();
const scenarioSchema = z
  .object({
    contract: z.string(),
    name: z
      .string()
      .regex(/^\P{Cc}+$/u, "must be one line of text")
      .optional(),
    setup: z.function(),
    transaction: z.function(),
    repeat: z.boolean().optional(),
    budget: z.object({ unmonitored: limits, monitored: limits, codeSize: limit }).strict().optional(),
  })
  .strict();

async function loadScenario(root: string, path: string): Promise<LoadedScenario> {
  const file = projectPath(root, path);
  const locate = locatorOf(realpathSync(root), realpathSync(path));
  const module = (await import(pathToFileURL(path).href).catch((cause: unknown) => {
    throw scenarioError(cause, locate);
  })) as { default?: Scenario };
  const scenario = module.default;
  if (scenario === undefined) {
    const hint = "write export default defineScenario({ ... }); a file of helpers has a name that starts with _";
    throw new InputError(error("scenario", "the file exports no scenario", { file }, hint));
  }
  const issues = scenarioSchema.safeParse(scenario).error?.issues;
  if (issues) {
    throw new InputError(
      issues.map(({ path, message }) =>
        error("scenario", [path.join("."), message].filter(Boolean).join(": "), { file }),
      ),
    );
  }
  return { scenario, name: scenario.name ?? parse(path).name, file, locate };
}

/** `paths` are absolute, and name files or folders. */
export async function loadScenarios(root: string, paths: readonly string[]): Promise<LoadedScenario[]> {
  const byName = new Map<string, LoadedScenario>();
  const hint = "a scenario is a TypeScript file whose default export is defineScenario({ ... })";
  for (const path of await filesIn(root, paths, SCENARIO_FILES, "scenarios", hint)) {
    const loaded = await loadScenario(root, path);
    const namesake = byName.get(loaded.name);
    if (namesake) {
      const message = `${namesake.file} has a scenario named ${loaded.name} too`;
      throw new InputError(error("scenario", message, { file: loaded.file }, "give one of them a name"));
    }
    byName.set(loaded.name, loaded);
  }
  return [...byName.values()];
}
