import { InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Source } from "../diagnostics/source.ts";
import type { Monitor } from "../spec/ast.ts";
import type { Compilation } from "./compile-steps.ts";
import { describeAutomaton } from "./describe.ts";
import type { ContractDescription, EntryPointDescription } from "./description.ts";
import { wovenName } from "./names.ts";
import { planCopies, planCreations } from "./output/copies.ts";
import { copiedFiles, editedUnits, outputPath } from "./output/files.ts";
import { loadPrettier } from "./output/format.ts";
import { Imports } from "./output/imports.ts";
import { tryCompiling, type Artifact, type Trial } from "./output/trial.ts";
import { explain } from "./place/explain.ts";
import type { ContractLayout } from "./place/layout.ts";
import { planWeaving } from "./plan.ts";
import { failOnErrors, prepare, type Prepared } from "./prepare.ts";
import { Weaving, type Tracer } from "./weaving.ts";

export type { Artifact, Tracer };

/** A contract that is woven already. */
export interface WovenOther {
  readonly path: string;
  readonly compilation: Compilation;
  readonly files: readonly Source[];
}

export interface WeaveOptions {
  readonly outputDirectory: string;
  /** The layouts in the manifest that must be kept, by contract. */
  readonly layouts?: Readonly<Record<string, ContractLayout>>;
  /** Keeps monitor state out of the contract's padding, whatever the spec says. */
  readonly storage?: "own";
  readonly progress?: (message: string) => void;
  /** By the originals' names. Where the contract creates one of them, it creates the woven one instead. */
  readonly others?: ReadonlyMap<string, WovenOther>;
}

export interface WovenContract {
  readonly files: Source[];
  readonly description: ContractDescription;
  readonly layout: ContractLayout;
  readonly diagnostics: readonly Diagnostic[];
  readonly artifact: Artifact;
}

function describe(
  compilation: Compilation,
  { typed, placements }: Prepared,
  output: string,
  entryPoints: readonly EntryPointDescription[],
): ContractDescription {
  const own = placements.filter(({ machine }) => !machine.monitor.isBuiltIn);
  return {
    wovenName: wovenName(typed.analysis.contract.definition.name),
    source: compilation.files.get(compilation.root)!.path,
    ...(compilation.rootImportPath && { importPath: compilation.rootImportPath }),
    output,
    entryPoints,
    automata: own.map(describeAutomaton),
    explanation: own.flatMap(explain),
  };
}

async function attempt(
  compilation: Compilation,
  prepared: Prepared,
  options: WeaveOptions,
  isCramped: boolean,
): Promise<Trial & { files: Source[]; entryPoints: EntryPointDescription[] }> {
  const { typed, scope, placements, warnings } = prepared;
  const { outputDirectory, others = new Map<string, WovenOther>() } = options;
  const contract = typed.spec.monitors.at(-1)!.spec.contract;
  const oldest = compilation.compilers.toSorted((a, b) =>
    a.version.localeCompare(b.version, "en", { numeric: true }),
  )[0]!;
  const weaving = new Weaving(typed, scope, { compiler: oldest, isCramped });
  const entryPoints = planWeaving(weaving, placements);
  const created = planCreations(weaving, new Set(others.keys()));
  failOnErrors([...warnings, ...weaving.diagnostics]);
  planCopies(weaving);
  const imports = new Imports(weaving, compilation);
  const createdFiles = new Map(created.map((name) => [wovenName(name), outputPath(outputDirectory, name)]));
  const files = await copiedFiles(weaving, imports, outputDirectory, createdFiles);
  failOnErrors([...warnings, ...weaving.diagnostics]);

  options.progress?.(`Compiling ${wovenName(contract.text)} on trial`);
  const alongside = created.length > 0 ? [...others.values()] : [];
  const woven = [...alongside.flatMap((other) => other.files), ...files].map(
    (file) => [compilation.unitOf(file.path), file] as const,
  );
  const sources = new Map([
    ...alongside.flatMap((other) => [...other.compilation.files]),
    ...compilation.files,
    ...woven,
  ]);
  const context = compilation.unitOf(outputDirectory);
  const remappings = [...imports.indirect].map(([path, unit]) => `${context}:${path}=${unit}`);
  const unit = compilation.unitOf(outputPath(outputDirectory, contract.text));
  return { ...(await tryCompiling(compilation, { contract, unit, sources, remappings })), files, entryPoints };
}

/** Weaves all the monitors of one contract into a copy of it. Throws an `InputError` if it cannot. */
export async function weaveContract(
  compilation: Compilation,
  monitors: readonly Monitor[],
  options: WeaveOptions,
): Promise<WovenContract> {
  const name = monitors[0]!.contract.text;
  options.progress?.(`Analysing ${name}`);
  const [prepared] = await Promise.all([
    prepare(compilation, monitors, { layouts: options.layouts ?? {}, ownStorageOnly: options.storage === "own" }),
    loadPrettier(),
  ]);
  const roomy = await attempt(compilation, prepared, options, false);
  const { artifact, files, entryPoints, ...trial } = roomy.isStackTooDeep
    ? await attempt(compilation, prepared, options, true)
    : roomy;
  const diagnostics = [...prepared.warnings, ...trial.diagnostics];
  if (artifact === undefined) throw new InputError(diagnostics);
  const description = describe(compilation, prepared, outputPath(options.outputDirectory, name), entryPoints);
  return { files, description, layout: prepared.layout, diagnostics, artifact };
}

/** Weaves with the same names and files, and every monitor forced on. Gives the texts that change, by solc's units. */
export async function weaveInPlace(
  compilation: Compilation,
  monitors: readonly Monitor[],
  tracer: Tracer,
  layouts: Readonly<Record<string, ContractLayout>>,
): Promise<Pick<WovenContract, "description" | "layout" | "diagnostics"> & { texts: Map<string, string> }> {
  // Test harnesses inherit from the contract, and their code could clear its padding.
  const prepared = await prepare(compilation, monitors, { layouts, ownStorageOnly: true });
  const weaving = new Weaving(prepared.typed, prepared.scope, {
    compiler: compilation.compilers[0],
    isCramped: true,
    tracer,
  });
  planWeaving(weaving, prepared.placements);
  const texts = editedUnits(weaving, new Imports(weaving, compilation));
  failOnErrors(weaving.diagnostics);
  const description = describe(compilation, prepared, compilation.files.get(compilation.root)!.path, []);
  return { texts, description, layout: prepared.layout, diagnostics: prepared.warnings };
}
