import { hasErrors, type Diagnostic } from "./diagnostics/diagnostic.ts";
import { EMPTY_MANIFEST, type Manifest } from "./project/manifest.ts";
import { memoryProject, type MemoryInput } from "./project/memory.ts";
import { weaveProject, type WeaveOptions } from "./project/weave-project.ts";
import type { Artifact } from "./weave/weave.ts";

export type { Artifact, Diagnostic, Manifest };

export interface WeaveInput extends MemoryInput, Pick<WeaveOptions, "relayout" | "storage"> {
  /** From an earlier weave, so that monitor state stays where a deployed contract has it. */
  readonly manifest?: Manifest;
}

/** After an error there are no files or artifacts, and the manifest is the one given. */
export interface WeaveResult {
  /** Woven Solidity, by path. */
  readonly files: Readonly<Record<string, string>>;
  readonly manifest: Manifest;
  /** By woven name. */
  readonly artifacts: Readonly<Record<string, Artifact>>;
  readonly diagnostics: readonly Diagnostic[];
}

/** Weaves in memory. Bad input is reported in `diagnostics`, not thrown. */
export async function weave(input: WeaveInput): Promise<WeaveResult> {
  const { manifest: previous = EMPTY_MANIFEST, relayout, storage } = input;
  const options = { previous, weave: "all", relayout, storage } as const;
  const { files, manifest, artifacts, diagnostics } = await weaveProject(memoryProject(input), options);
  if (hasErrors(diagnostics)) return { files: {}, manifest: previous, artifacts: {}, diagnostics };
  return { files: Object.fromEntries(files.map(({ path, text }) => [path, text])), manifest, artifacts, diagnostics };
}
