import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { dashed, type OptionValues } from "../io/command.ts";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import { readIfPresent, type Choices } from "../project/disk.ts";
import { DEFAULT_SPEC_DIRECTORY, type Workspace } from "../project/project.ts";

const HARDHAT_CONFIGS = ["hardhat.config.ts", "hardhat.config.js"];
const FOUNDRY_CONFIG = "foundry.toml";

function nearestRoot(directory: string, marks: readonly string[]): string | undefined {
  if (marks.some((mark) => existsSync(join(directory, mark)))) return directory;
  return dirname(directory) === directory ? undefined : nearestRoot(dirname(directory), marks);
}

async function hardhatProject(configPath: string, choices: Choices): Promise<Workspace> {
  const [chosen] = Object.entries(choices).find(([, value]) => value) ?? [];
  if (chosen !== undefined) {
    const message = `--${dashed(chosen)} is for projects without Hardhat`;
    throw new InputError(error("bad-option", message, undefined, "set it in the Hardhat configuration"));
  }
  const plugin = await import("../plugin/load-project.ts").catch((cause: Error) => {
    const hint = "install hardhat-weft beside Hardhat 3.18 or later, and run npx weft";
    throw new InputError(error("hardhat-config", `cannot load Hardhat: ${cause.message}`, { file: configPath }, hint));
  });
  return plugin.loadHardhatProject(configPath);
}

/** The project that the current folder belongs to. */
export async function findWorkspace(options: OptionValues): Promise<Workspace> {
  const path = (name: string): string | undefined => (options[name] ? resolve(options[name] as string) : undefined);
  const choices = { specs: path("specs"), output: path("output"), solc: path("solc"), viaIr: options.viaIr === true };
  const marks = [...HARDHAT_CONFIGS, FOUNDRY_CONFIG, ...(choices.specs === undefined ? [DEFAULT_SPEC_DIRECTORY] : [])];
  const root = nearestRoot(process.cwd(), marks) ?? process.cwd();
  const isFoundry = existsSync(join(root, FOUNDRY_CONFIG));
  const config = HARDHAT_CONFIGS.find((file) => existsSync(join(root, file)));
  // Many Foundry projects keep a Hardhat configuration on the side, often for Hardhat 2.
  if (config !== undefined && (!isFoundry || readIfPresent(root, config)?.includes("hardhat-weft"))) {
    return hardhatProject(join(root, config), choices);
  }
  return isFoundry
    ? (await import("../project/foundry.ts")).foundryWorkspace(root, choices)
    : (await import("../project/plain-folder.ts")).plainWorkspace(root, choices);
}
