import { error, hasErrors, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { readManifest, type Manifest } from "./manifest.ts";
import { isInside, type Workspace } from "./project.ts";
import { weaveProject, type WeaveOptions } from "./weave-project.ts";
import type { Changes } from "./write-output.ts";

export interface InstrumentOptions extends Pick<WeaveOptions, "relayout" | "progress"> {
  /** Only find out what is stale. */
  readonly check?: boolean;
  /** Weave everything again, over files that were edited or that Weft did not write. */
  readonly force?: boolean;
}

export interface Instrumented extends Changes {
  /** As it now stands on disk. */
  readonly manifest: Manifest;
  /** Why output was out of date, by the original contract's name. */
  readonly stale: ReadonlyMap<string, string>;
  /** The woven names of the contracts that this run wove. */
  readonly woven: readonly string[];
  readonly warnings: readonly Diagnostic[];
}

/** A mistyped folder of specs would otherwise delete all output, and the layouts with it. */
function overlookedSpecs({ specDirectory, read }: Workspace, previous: Manifest, next: Manifest): Diagnostic[] {
  const dropped = Object.entries(previous.contracts).filter(([name]) => !Object.hasOwn(next.contracts, name));
  return dropped.flatMap(([, { wovenName, inputs }]) =>
    Object.keys(inputs)
      .filter((file) => file.endsWith(".dea") && !isInside(specDirectory, file) && read(file) !== undefined)
      .map((file) => {
        const message = `${wovenName} comes from this spec, which is not in ${specDirectory}`;
        return error("overlooked-spec", message, { file }, `choose its folder, or pass --force to delete ${wovenName}`);
      }),
  );
}

/** Brings the output on disk up to date. Bad input throws an `InputError`, and leaves the output as it was. */
export async function instrument(workspace: Workspace, options: InstrumentOptions = {}): Promise<Instrumented> {
  const { check = false, force = false, relayout, progress } = options;
  const previous = await readManifest(workspace);
  const weave = check ? "none" : force ? "all" : "stale";
  const result = await weaveProject(workspace, { previous, weave, relayout, progress });
  if (hasErrors(result.diagnostics)) throw new InputError(result.diagnostics);

  const findings = { stale: result.stale, woven: Object.keys(result.artifacts), warnings: result.diagnostics };
  if (check || result.stale.size + findings.woven.length === 0) {
    return { ...findings, manifest: previous, written: [], removed: [] };
  }
  const overlooked = force ? [] : overlookedSpecs(workspace, previous, result.manifest);
  if (overlooked.length > 0) throw new InputError(overlooked);
  const { writeOutput } = await import("./write-output.ts");
  const changes = await writeOutput(workspace, previous, result, force);
  return changes ? { ...findings, ...changes, manifest: result.manifest } : instrument(workspace, options);
}
