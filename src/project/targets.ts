import { posix } from "node:path";
import { tooLarge } from "../io/read-source.ts";
import { error, hasErrors, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { placeOf, type Source, type Span } from "../diagnostics/source.ts";
import { suggest } from "../diagnostics/suggest.ts";
import type { Monitor, Name } from "../spec/ast.ts";
import { checkMonitors } from "../spec/check.ts";
import { LIMITS } from "../spec/limits.ts";
import { parseSpec } from "../spec/parse.ts";
import type { Compilation } from "../weave/compile-steps.ts";
import { wovenName } from "../weave/names.ts";
import { isRelative } from "./linker.ts";
import { declarationOf, outlineOf } from "./outline.ts";
import type { Project, SoliditySource } from "./project.ts";

/** A contract, with every block that monitors it. */
export interface Target {
  readonly name: string;
  readonly monitors: readonly Monitor[];
  readonly file: SoliditySource;
  readonly compilation: Compilation;
  /** What is wrong with the blocks, as far as it shows without the contract. */
  readonly faults: readonly Diagnostic[];
}

/** Adds the findings of bad input to `diagnostics`, so that one run can report them all. */
export async function collecting<Result>(
  diagnostics: Diagnostic[],
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    diagnostics.push(...cause.diagnostics);
    return undefined;
  }
}

function declaredIn(files: readonly Source[]): string[] {
  return files.flatMap((file) => outlineOf(file).declarations.map(({ name }) => name.text));
}

/** Looks contracts up by name: among the project's sources, and then in all that they import. */
export class ContractFinder {
  readonly #project: Project;
  readonly #sources: readonly Source[];
  #dependencies: Promise<SoliditySource[]> | undefined;

  constructor(project: Project, sources: readonly Source[]) {
    this.#project = project;
    this.#sources = sources;
  }

  async byName(name: string, where?: Span): Promise<SoliditySource> {
    let found: SoliditySource[] = this.#sources.filter((source) => declarationOf(source, name));
    if (found.length === 0) {
      this.#dependencies ??= this.#project.dependencies(this.#sources);
      found = (await this.#dependencies).filter((source) => declarationOf(source, name));
    }
    if (found.length === 1) return found[0]!;
    if (found.length > 1) {
      const paths = found.map(({ path, importPath }) => importPath ?? path);
      const hint = `say which, as in monitor ${name} from ${JSON.stringify(paths[0])}`;
      throw new InputError(
        error("ambiguous-contract", `${name} is declared in ${paths.join(" and in ")}`, where, hint),
      );
    }
    const near = suggest(name, declaredIn([...this.#sources, ...((await this.#dependencies) ?? [])]));
    const inPackage = `for one in a package, write monitor ${name} from "package/File.sol"`;
    const hint = near === undefined ? inPackage : `${near} (${inPackage})`;
    throw new InputError(
      error("unknown-contract", `the project declares and imports no contract ${name}`, where, hint),
    );
  }

  async inFile(name: string, path: string, where?: Span): Promise<SoliditySource> {
    const file = await this.#project.locate(path, where);
    if (declarationOf(file, name)) return file;
    const message = `${path} declares no contract ${name}`;
    throw new InputError(error("unknown-contract", message, where, suggest(name, declaredIn([file]))));
  }
}

async function fileOf(finder: ContractFinder, monitors: readonly Monitor[]): Promise<SoliditySource> {
  const { contract } = monitors[0]!;
  let first: { file: SoliditySource; from: Name } | undefined;
  for (const from of monitors.flatMap((monitor) => monitor.from ?? [])) {
    const path = isRelative(from.text) ? posix.join(from.source.path, "..", from.text) : from.text;
    const file = await finder.inFile(contract.text, path, from);
    first ??= { file, from };
    if (file.path === first.file.path) continue;
    const message = `${placeOf(first.from)} monitors another ${contract.text}, and both would become ${wovenName(contract.text)}`;
    throw new InputError(error("ambiguous-contract", message, from, "rename one of the two contracts"));
  }
  return first?.file ?? finder.byName(contract.text, contract);
}

/** Two contracts of one name make every look-up of an artifact by that name fail. */
function refuseNamesake(name: string, sources: readonly Source[], outputDirectory: string): void {
  const namesake = sources.map((source) => declarationOf(source, wovenName(name))).find(Boolean)?.name;
  if (namesake === undefined) return;
  const hint = `rename it; if it is earlier output, move its whole folder to ${outputDirectory}, manifest included`;
  throw new InputError(error("name-taken", `the woven ${name} needs the name ${namesake.text}`, namesake, hint));
}

function parseWithinLimit(spec: Source): ReturnType<typeof parseSpec> {
  const size = Buffer.byteLength(spec.text);
  if (size <= LIMITS.specBytes) return parseSpec(spec);
  return { monitors: [], diagnostics: [tooLarge(spec.path, size, LIMITS.specBytes)] };
}

export interface Survey {
  /** By name. A contract that could not be found or linked is left out, with an error. */
  readonly targets: readonly Target[];
  readonly sources: readonly Source[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Reads the specs and finds their contracts, without solc. */
export async function findTargets(project: Project): Promise<Survey> {
  const parsed = (await project.specs()).map(parseWithinLimit);
  const diagnostics = parsed.flatMap((spec) => spec.diagnostics);
  const blocks = Map.groupBy(
    parsed.flatMap((spec) => spec.monitors.map((monitor) => ({ monitor, isBroken: hasErrors(spec.diagnostics) }))),
    ({ monitor }) => monitor.contract.text,
  );
  const sources = blocks.size === 0 ? [] : await project.sources();
  const finder = new ContractFinder(project, sources);
  const targets: Target[] = [];
  for (const name of [...blocks.keys()].sort()) {
    const monitors = blocks.get(name)!.map(({ monitor }) => monitor);
    const faults = checkMonitors(monitors);
    diagnostics.push(...faults);
    await collecting(diagnostics, async () => {
      const file = await fileOf(finder, monitors);
      refuseNamesake(name, sources, project.outputDirectory);
      const compilation = await project.open(file, `${project.outputDirectory}/${wovenName(name)}.sol`);
      // A spec with a syntax error lacks some transitions, so whatever else were said about it could be untrue.
      if (!blocks.get(name)!.some(({ isBroken }) => isBroken))
        targets.push({ name, monitors, file, compilation, faults });
    });
  }
  return { targets, sources, diagnostics };
}
