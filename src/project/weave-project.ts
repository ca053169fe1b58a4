import { posix } from "node:path";
import { summarise, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Source } from "../diagnostics/source.ts";
import { compile, type Compiler } from "../solidity/compiler.ts";
import type { Artifact } from "../weave/weave.ts";
import { inWeavingOrder, precedes, unwovenFactories, type Needs } from "./relations.ts";
import { fingerprintOf, hashesOf, stalenessOf } from "./freshness.ts";
import { FORMAT_VERSION, outputPathsOf, type ContractRecord, type Manifest } from "./manifest.ts";
import type { Project } from "./project.ts";
import { collecting, findTargets, type Target } from "./targets.ts";

export interface WeaveOptions {
  /** The manifest of the last weave. */
  readonly previous: Manifest;
  /** `stale` keeps output that is up to date, and `none` only finds out which is. */
  readonly weave: "all" | "stale" | "none";
  /** The contracts whose recorded layout may be given up, or true for all. */
  readonly relayout?: boolean | readonly string[];
  readonly storage?: "own";
  readonly progress?: (message: string) => void;
}

/** Only the diagnostics mean anything if there is an error among them. */
export interface WovenProject {
  readonly manifest: Manifest;
  /** All output, woven now or kept. */
  readonly files: readonly Source[];
  /** Why output could not be kept, by the original contract's name. */
  readonly stale: ReadonlyMap<string, string>;
  /** Of the contracts woven now, by woven name. */
  readonly artifacts: Readonly<Record<string, Artifact>>;
  readonly diagnostics: readonly Diagnostic[];
}

interface Output {
  readonly record: ContractRecord;
  readonly layout: Manifest["layouts"][string];
  readonly files: readonly Source[];
  readonly artifact?: Artifact;
}

function dropsLayout({ relayout = false }: WeaveOptions, name: string): boolean {
  return typeof relayout === "boolean" ? relayout : relayout.includes(name);
}

/** With those of this run, so that two versions of a contract agree whether they are woven together or in turn. */
function layoutsFor(target: Target, outputs: ReadonlyMap<Target, Output>, options: WeaveOptions): Manifest["layouts"] {
  const lasting = Object.entries(options.previous.layouts).filter(([name]) => !dropsLayout(options, name));
  const all = [...lasting, ...[...outputs].map(([other, { layout }]) => [other.name, layout] as const)];
  // Giving up its own layout does not free a contract from those of the versions that it may succeed.
  const binds = (name: string): boolean =>
    !dropsLayout(options, target.name) || dropsLayout(options, name) || precedes(name, target);
  return Object.fromEntries(all.filter(([name]) => binds(name)));
}

function kept(project: Project, { contracts, layouts }: Manifest, name: string): Output {
  const record = contracts[name]!;
  const files = outputPathsOf(record, project.outputDirectory).map((path) => ({ path, text: project.read(path)! }));
  return { record, layout: layouts[name]!, files };
}

let weaver: Promise<typeof import("../weave/weave.ts")> | undefined;

/** An empty job makes solc load meanwhile. If it cannot, the first real job says so. */
function loadWeaver(compiler: Compiler): NonNullable<typeof weaver> {
  if (weaver === undefined) compile(compiler, [], {}).catch(() => {});
  return (weaver ??= import("../weave/weave.ts"));
}

async function woven(
  { outputDirectory }: Project,
  target: Target,
  { created }: Needs,
  earlier: ReadonlyMap<Target, Output>,
  options: WeaveOptions,
): Promise<Omit<Output, "record"> & { record: Omit<ContractRecord, "recipe" | "inputs"> }> {
  const { name, compilation, monitors } = target;
  const { storage, progress } = options;
  progress?.(`Weaving ${name}`);
  const { weaveContract } = await loadWeaver(compilation.compilers[0]);
  const others = new Map(
    [...earlier]
      .filter(([other]) => created.has(other))
      .map(([other, { record, files }]) => [
        other.name,
        { path: record.output, compilation: other.compilation, files },
      ]),
  );
  const { files, description, layout, diagnostics, artifact } = await weaveContract(compilation, monitors, {
    outputDirectory,
    layouts: layoutsFor(target, earlier, options),
    storage,
    progress,
    others,
  });
  const outputs = hashesOf(files.map(({ path, text }) => ({ path: posix.relative(outputDirectory, path), text })));
  return { record: { ...description, outputs, warnings: diagnostics }, layout, files, artifact };
}

function manifestOf(outputs: ReadonlyMap<Target, Output>, previous: Manifest): Manifest {
  const sorted = <Value>(entries: [string, Value][]): Record<string, Value> =>
    Object.fromEntries(entries.toSorted(([one], [other]) => Number(one > other) - Number(one < other)));
  const lasting = Object.entries(previous.layouts).filter(([, { upgradeable }]) => upgradeable);
  return {
    formatVersion: FORMAT_VERSION,
    contracts: sorted([...outputs].map(([{ name }, { record }]) => [name, record])),
    layouts: sorted([
      ...lasting,
      ...[...outputs].map(([{ name }, { layout }]): [string, typeof layout] => [name, layout]),
    ]),
  };
}

/** Weaves every monitored contract of a project, and writes nothing. Bad input is reported, not thrown. */
export async function weaveProject(project: Project, options: WeaveOptions): Promise<WovenProject> {
  const { previous } = options;
  const records = new Map(Object.entries(previous.contracts));
  const survey = await findTargets(project);
  const diagnostics = [...survey.diagnostics];
  const stale = new Map<string, string>();
  const outputs = new Map<Target, Output>();

  for (const [target, needs] of inWeavingOrder(survey.targets)) {
    const { name, faults } = target;
    if (faults.some(({ code }) => code === "too-large")) continue;
    const fingerprint = fingerprintOf(target, project.outputDirectory, [
      needs.predecessors.map((earlier) => outputs.get(earlier)?.layout),
      [...needs.created].map((other) => outputs.get(other)?.record.outputs),
    ]);
    const reason = stalenessOf(project, records.get(name), fingerprint);
    if (reason !== undefined) stale.set(name, reason);
    if (reason === undefined && options.weave !== "all" && !dropsLayout(options, name)) {
      outputs.set(target, kept(project, previous, name));
    } else if (options.weave !== "none") {
      const output = await collecting(diagnostics, () => woven(project, target, needs, outputs, options));
      if (output) outputs.set(target, { ...output, record: { ...output.record, ...fingerprint } });
    }
  }
  for (const name of records.keys()) {
    if (!survey.targets.some((target) => target.name === name)) stale.set(name, "no spec monitors it any more");
  }

  const all = [...outputs.values()];
  diagnostics.push(
    ...all.flatMap(({ record }) => record.warnings),
    ...unwovenFactories(survey.sources, survey.targets),
  );
  return {
    manifest: manifestOf(outputs, previous),
    files: all.flatMap(({ files }) => files),
    stale,
    artifacts: Object.fromEntries(
      all.flatMap(({ record, artifact }) => (artifact ? [[record.wovenName, artifact]] : [])),
    ),
    // A fault in a file that two contracts share is found twice.
    diagnostics: [...new Map(diagnostics.map((diagnostic) => [summarise(diagnostic), diagnostic])).values()],
  };
}
