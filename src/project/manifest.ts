import stringify from "json-stringify-pretty-compact";
import { error, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { ContractDescription } from "../weave/description.ts";
import type { ContractLayout } from "../weave/place/layout.ts";
import type { Project } from "./project.ts";

export const MANIFEST_FILE = "weft-manifest.json";
export const FORMAT_VERSION = 1;

export interface ContractRecord extends ContractDescription {
  /** A hash of what the output depends on besides files, such as compiler settings and Weft's version. */
  readonly recipe: string;
  /** Hashes of specs and Solidity, by path. */
  readonly inputs: Readonly<Record<string, string>>;
  /** Hashes by path within the output folder. These are the only files that Weft may replace or delete. */
  readonly outputs: Readonly<Record<string, string>>;
  /** Kept so that a run which weaves nothing still shows them. */
  readonly warnings: readonly Diagnostic[];
}

/** Both tables go by the original contract's name. */
export interface Manifest {
  readonly formatVersion: typeof FORMAT_VERSION;
  readonly contracts: Readonly<Record<string, ContractRecord>>;
  /** An upgradeable contract's layout outlives its spec, because a proxy's storage does. */
  readonly layouts: Readonly<Record<string, ContractLayout>>;
}

export const EMPTY_MANIFEST: Manifest = { formatVersion: FORMAT_VERSION, contracts: {}, layouts: {} };

export async function parseManifest(text: string, file: string): Promise<Manifest> {
  const refuse = (message: string, hint: string): never => {
    throw new InputError(error("manifest", message, { file }, hint));
  };
  const restore = "restore it from version control: it records where deployed monitors keep their state";
  let data: { formatVersion?: unknown } | null = null;
  try {
    data = JSON.parse(text) as typeof data;
  } catch (cause) {
    refuse(`the manifest is not JSON: ${(cause as Error).message}`, restore);
  }
  const version = (data as { formatVersion?: unknown } | null)?.formatVersion;
  if (typeof version === "number" && version > FORMAT_VERSION) {
    refuse(`the manifest has format ${version}, and this Weft reads up to ${FORMAT_VERSION}`, "upgrade hardhat-weft");
  }
  const { manifestSchema } = await import("./manifest-schema.ts");
  const issue = manifestSchema.safeParse(data).error?.issues[0];
  return issue
    ? refuse(`the manifest is damaged at ${issue.path.join(".")}: ${issue.message}`, restore)
    : (data as unknown as Manifest);
}

export function formatManifest(manifest: Manifest): string {
  return `${stringify(manifest, { maxLength: 160 })}\n`;
}

export function manifestPath(outputDirectory: string): string {
  return `${outputDirectory}/${MANIFEST_FILE}`;
}

/** Empty if nothing has been woven. */
export async function readManifest(project: Pick<Project, "outputDirectory" | "read">): Promise<Manifest> {
  const path = manifestPath(project.outputDirectory);
  const text = project.read(path);
  return text === undefined ? EMPTY_MANIFEST : parseManifest(text, path);
}

export function outputPathsOf({ outputs }: ContractRecord, outputDirectory: string): string[] {
  return Object.keys(outputs).map((file) => `${outputDirectory}/${file}`);
}
