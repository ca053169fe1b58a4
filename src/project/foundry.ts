import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import gte from "semver/functions/gte.js";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import { diskWorkspace, readIfPresent, type Choices } from "./disk.ts";
import { installedSolcs, solcAt, type Solc } from "./installed-solc.ts";
import { DEFAULT_SPEC_DIRECTORY, OUTPUT_FOLDER, type Workspace } from "./project.ts";
import { solcImports } from "./solc-imports.ts";

const FOUNDRY_CONFIG = "foundry.toml";

interface ForgeConfig {
  readonly src: string;
  readonly remappings: readonly string[];
  /** A version or a path. */
  readonly solc: string | null;
  readonly evm_version: string;
  readonly optimizer: boolean;
  readonly optimizer_runs: number;
  readonly optimizer_details: object | null;
  readonly via_ir: boolean;
}

/** Only forge knows all its defaults and the remappings that it infers from lib/. */
function forgeConfig(root: string): ForgeConfig {
  // The output must not depend on the shell's profile, or `--check` would fail in CI.
  const env = { ...process.env, FOUNDRY_PROFILE: "default" };
  const {
    stdout,
    stderr,
    error: failure,
  } = spawnSync("forge", ["config", "--json"], { cwd: root, env, encoding: "utf8" });
  // The forge on npm exits with 0 even when it fails.
  if (failure === undefined && stdout.startsWith("{")) return JSON.parse(stdout) as ForgeConfig;
  const message = `cannot get the settings from forge: ${failure?.message ?? stripVTControlCharacters(stderr).trim()}`;
  throw new InputError(error("foundry", message, { file: FOUNDRY_CONFIG }, failure && "put forge on the PATH"));
}

/** Newest first, each with the first solc that knows it. */
const EVM_VERSIONS = Object.entries({
  osaka: "0.8.29",
  prague: "0.8.27",
  cancun: "0.8.24",
  shanghai: "0.8.20",
  paris: "0.8.18",
  london: "0.8.7",
  berlin: "0.8.5",
  istanbul: "0.5.14",
});

/** forge falls back to the newest EVM that the compiler knows. */
function evmVersionFor(solc: Solc, wanted: string): string {
  const index = EVM_VERSIONS.findIndex(([name]) => name === wanted);
  return (index >= 0 && EVM_VERSIONS.slice(index).find(([, first]) => gte(solc.version, first))?.[0]) || wanted;
}

const SOLC_HINT = "run forge build once to fetch the compiler, or pass --solc with a soljson.js or a solc executable";

async function solcsOf(root: string, setting: string | null): Promise<Solc[]> {
  if (setting === null) return installedSolcs();
  if (!/^\d+\.\d+\.\d+$/.test(setting)) return [await solcAt(resolve(root, setting))];
  const pinned = (await installedSolcs()).filter(({ version }) => version === setting);
  if (pinned.length > 0) return pinned;
  throw new InputError(
    error("compiler-version", `solc ${setting} is not installed`, { file: FOUNDRY_CONFIG }, SOLC_HINT),
  );
}

export function foundryWorkspace(root: string, choices: Choices): Workspace {
  const config = forgeConfig(root);
  const { specs = DEFAULT_SPEC_DIRECTORY, output = join(config.src, OUTPUT_FOLDER) } = choices;
  const settings = {
    remappings: config.remappings,
    optimizer: {
      enabled: config.optimizer,
      runs: config.optimizer_runs,
      details: config.optimizer_details ?? undefined,
    },
    viaIR: choices.viaIr || config.via_ir,
  };
  let solcs: Promise<Solc[]> | undefined;
  return diskWorkspace(
    { root, specs, output, sources: [config.src] },
    {
      ...solcImports(config.remappings, (path) => {
        const text = readIfPresent(root, path);
        return text === undefined ? undefined : { path, text };
      }),
      async profiles() {
        solcs ??= solcsOf(root, choices.solc ?? config.solc);
        const candidates = (await solcs).map((solc) => ({
          ...solc,
          settings: { ...settings, evmVersion: evmVersionFor(solc, config.evm_version) },
        }));
        return [{ name: "default", candidates, hint: SOLC_HINT }];
      },
    },
  );
}
