import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { lock } from "proper-lockfile";
import { error, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Source } from "../diagnostics/source.ts";
import { hashOf } from "./freshness.ts";
import { formatManifest, MANIFEST_FILE, readManifest, type Manifest } from "./manifest.ts";
import type { Workspace } from "./project.ts";
import type { WovenProject } from "./weave-project.ts";

/*
 * New files are staged, and then renamed into place in one synchronous run, the manifest last. Signals wait for that
 * run. If the process is killed outright, the staged manifest tells the next run which files were Weft's.
 */
const STAGING = ".weft-staging";
const LOCK = ".weft-lock";

/** The lock is held for milliseconds, so an older one was left by a process that died. */
const LOCKING = { stale: 5000, retries: { retries: 200, minTimeout: 20, maxTimeout: 100 } };

export interface Changes {
  readonly written: readonly string[];
  readonly removed: readonly string[];
}

function recordedFiles({ contracts }: Manifest, directory: string): { path: string; hash: string }[] {
  return Object.values(contracts).flatMap(({ outputs }) =>
    Object.entries(outputs).map(([file, hash]) => ({ path: `${directory}/${file}`, hash })),
  );
}

function conflict(file: string, isRecorded: boolean, verb: string): Diagnostic {
  return isRecorded
    ? error(
        "edited-output",
        `this file was edited after Weft wrote it, and weaving would ${verb} it`,
        { file },
        "make the change in the source or the spec, and pass --force to discard the edit",
      )
    : error(
        "foreign-file",
        "the manifest does not list this file, and weaving would overwrite it",
        { file },
        "move it away, or restore the manifest, or pass --force",
      );
}

function removeEmptyFolders(directory: string, top: string): void {
  if (directory === top || !fs.existsSync(directory) || fs.readdirSync(directory).length > 0) return;
  fs.rmdirSync(directory);
  removeEmptyFolders(dirname(directory), top);
}

function replace(
  { root, outputDirectory }: Workspace,
  files: readonly Source[],
  removed: readonly string[],
  manifest: string,
): void {
  const output = resolve(root, outputDirectory);
  const staging = join(output, STAGING);
  const stage = (name: string, text: string): void => fs.writeFileSync(join(staging, name), text, { flush: true });
  fs.mkdirSync(staging, { recursive: true });
  for (const [index, { path, text }] of files.entries()) {
    stage(`${index}`, text);
    fs.mkdirSync(dirname(resolve(root, path)), { recursive: true });
  }
  stage("manifest", manifest);
  fs.renameSync(join(staging, "manifest"), join(staging, MANIFEST_FILE));

  // First, because where the file system ignores case, an old name and a new one can be the same file.
  for (const path of removed) fs.rmSync(resolve(root, path));
  for (const [index, { path }] of files.entries()) fs.renameSync(join(staging, `${index}`), resolve(root, path));
  fs.renameSync(join(staging, MANIFEST_FILE), join(output, MANIFEST_FILE));
  fs.rmSync(staging, { recursive: true });
  for (const path of removed) removeEmptyFolders(dirname(resolve(root, path)), output);
}

async function writeLocked(
  workspace: Workspace,
  previous: Manifest,
  woven: WovenProject,
  force: boolean,
): Promise<Changes | undefined> {
  const { outputDirectory, read } = workspace;
  if (formatManifest(await readManifest(workspace)) !== formatManifest(previous)) return undefined;
  const interrupted = await readManifest({ outputDirectory: `${outputDirectory}/${STAGING}`, read });
  const recorded = Map.groupBy(
    [previous, interrupted].flatMap((manifest) => recordedFiles(manifest, outputDirectory)),
    ({ path }) => path,
  );
  const changed = woven.files.filter(({ path, text }) => read(path) !== text);
  const written = changed.map(({ path }) => path);
  const wanted = new Set(woven.files.map(({ path }) => path));
  const removed = [...recorded.keys()].filter((path) => !wanted.has(path) && read(path) !== undefined);

  const conflicts = [...written, ...removed].flatMap((path) => {
    const text = read(path);
    if (force || text === undefined || recorded.get(path)?.some(({ hash }) => hash === hashOf(text))) return [];
    return conflict(path, recorded.has(path), wanted.has(path) ? "overwrite" : "delete");
  });
  if (conflicts.length > 0) throw new InputError(conflicts);
  replace(workspace, changed, removed, formatManifest(woven.manifest));
  return { written, removed };
}

/** Undefined, with nothing written, if another run has replaced `previous` in the meantime. */
export async function writeOutput(
  workspace: Workspace,
  previous: Manifest,
  woven: WovenProject,
  force: boolean,
): Promise<Changes | undefined> {
  const output = resolve(workspace.root, workspace.outputDirectory);
  try {
    fs.mkdirSync(output, { recursive: true });
    const release = await lock(output, { ...LOCKING, lockfilePath: join(output, LOCK) });
    return await writeLocked(workspace, previous, woven, force).finally(release);
  } catch (cause) {
    if (!(cause instanceof Error && "code" in cause)) throw cause;
    throw new InputError(
      error("unwritable", `cannot write the output: ${cause.message}`, { file: workspace.outputDirectory }),
    );
  }
}
