import { readFile } from "node:fs/promises";
import type { BuildInfo } from "hardhat/types/artifacts";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import { suggest } from "../diagnostics/suggest.ts";
import type { Artifact } from "../gas/artifact.ts";
import type { GasProject, Network } from "../gas/command.ts";
import { ScenarioFault } from "../gas/loaded-scenario.ts";
import { requireHardhatNode, requireLoopback } from "../gas/local-node.ts";
import { instrument } from "../project/instrument.ts";
import { hardhatWorkspace } from "./workspace.ts";

/** Timestamps get into calldata, whose price depends on its zero bytes. */
const START_DATE = "2026-01-01";

async function connect(hre: HardhatRuntimeEnvironment): Promise<Network> {
  const name = hre.globalOptions.network ?? "default";
  const { networks } = hre.config;
  if (!Object.hasOwn(networks, name)) {
    const hint = suggest(name, Object.keys(networks));
    throw new InputError(error("bad-option", `no network is called ${name}`, undefined, hint));
  }
  const config = networks[name]!;
  if (config.type === "edr-simulated") {
    const override = {
      mining: { auto: true, interval: 0 },
      throwOnCallFailures: true,
      ...(config.forking?.enabled ? {} : { initialDate: START_DATE }),
    };
    const connection = await hre.network.create({ network: name, override });
    const description = `${name}, in process, hardfork ${config.hardfork}`;
    return { description, provider: connection.provider, close: () => connection.close() };
  }
  requireLoopback(name, await config.url.get());
  const connection = await hre.network.create(name);
  await requireHardhatNode(name, connection.provider);
  return { description: `${name}, a Hardhat node`, provider: connection.provider, close: () => connection.close() };
}

async function compile(hre: HardhatRuntimeEnvironment, defaultBuildProfile: string, files: string[]): Promise<void> {
  await hre.tasks.getTask("build").run({ files, defaultBuildProfile, quiet: true, noTests: true });
  await hre.artifacts.clearCache();
}

/** A package's contract has no artifact until it is built in its own right. */
async function artifactOf(hre: HardhatRuntimeEnvironment, profile: string, name: string): Promise<Artifact> {
  const path = name.slice(0, Math.max(0, name.lastIndexOf(":")));
  if (path !== "" && hardhatWorkspace(hre).read(path) === undefined) {
    await compile(hre, profile, [`npm:${path}`]).catch((cause: Error) => {
      throw new ScenarioFault(`${path} is no file of the project, and does not build as a package's`, cause.message);
    });
  }
  const known = [...(await hre.artifacts.getAllFullyQualifiedNames())];
  const matches = known.filter((full) => full === name || full.endsWith(`:${name}`));
  if (matches.length === 1) return hre.artifacts.readArtifact(matches[0]!);
  if (matches.length > 1)
    throw new ScenarioFault(`several contracts are called ${name}`, `write ${matches.join(" or ")}`);
  const names = known.map((full) => (path === "" ? full.slice(full.lastIndexOf(":") + 1) : full));
  const inPackage = "a package's contract goes by its import path, as in pkg/File.sol:Name";
  throw new ScenarioFault(`the project has no contract ${name}`, `${suggest(name, names)} (${inPackage})`);
}

async function compilerOf({ artifacts }: HardhatRuntimeEnvironment, artifact: Artifact): Promise<string> {
  const id = await artifacts.getBuildInfoId(`${artifact.sourceName}:${artifact.contractName}`);
  const { solcVersion, input } = JSON.parse(
    await readFile((await artifacts.getBuildInfoPath(id!))!, "utf8"),
  ) as BuildInfo;
  const { optimizer, viaIR, evmVersion } = input.settings;
  const optimisation = optimizer?.enabled ? `optimizer at ${optimizer.runs ?? 200} runs` : "no optimizer";
  return `solc ${solcVersion}, ${optimisation}, ${viaIR ? "via-IR" : "legacy"} pipeline, EVM ${evmVersion ?? "default"}`;
}

export function gasProject(hre: HardhatRuntimeEnvironment): GasProject {
  // What is deployed is what matters, and Ignition deploys the production profile.
  const profile = hre.globalOptions.buildProfile ?? "production";
  if (hre.globalOptions.coverage) {
    throw new InputError(error("bad-option", "--coverage changes the contracts, and so their gas"));
  }
  return {
    root: hre.config.paths.root,
    profile,
    connect: () => connect(hre),
    async build(progress) {
      const { manifest, woven, warnings } = await instrument(hardhatWorkspace(hre), { progress });
      progress("Compiling");
      await compile(hre, profile, []).catch((cause: Error) => {
        throw new InputError(error("build", cause.message));
      });
      const artifacts = new Map<string, Promise<Artifact>>();
      return {
        contracts: manifest.contracts,
        warnings: woven.length > 0 ? warnings : [],
        artifactOf(name) {
          if (!artifacts.has(name)) artifacts.set(name, artifactOf(hre, profile, name));
          return artifacts.get(name)!;
        },
        compilerOf: (artifact) => compilerOf(hre, artifact),
      };
    },
  };
}
