import { ExitStatus, type Invocation, type Outcome } from "../io/command.ts";
import { error, InputError, warning, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { suggest } from "../diagnostics/suggest.ts";
import { wovenName } from "../weave/names.ts";
import { instrument, type Instrumented } from "./instrument.ts";
import type { ContractRecord } from "./manifest.ts";
import type { Workspace } from "./project.ts";
import { findTargets } from "./targets.ts";

export function staleOutput({ stale }: Instrumented, hint: string): Diagnostic[] {
  return [...stale].map(([name, reason]) => error("stale", `${wovenName(name)} is stale: ${reason}`, undefined, hint));
}

async function checkArguments({ operands, options }: Invocation, workspace: Workspace): Promise<void> {
  const refuse = (message: string, hint?: string): never => {
    throw new InputError(error("bad-option", message, undefined, hint));
  };
  if (options.check && (options.force || options.relayout)) {
    refuse("--check writes nothing, so it takes neither --force nor --relayout");
  }
  if (operands.length === 0) return;
  if (!options.relayout && !options.explain) refuse("contracts are named only for --relayout and --explain");
  const { targets, diagnostics } = await findTargets(workspace);
  const known = targets.map(({ name }) => name);
  const unknown = operands.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  if (diagnostics.length > 0) throw new InputError(diagnostics);
  refuse(`no spec monitors ${unknown}`, suggest(unknown, known));
}

export async function run(invocation: Invocation, openWorkspace: () => Promise<Workspace>): Promise<Outcome> {
  const { operands, options, progress } = invocation;
  const workspace = await openWorkspace();
  await checkArguments(invocation, workspace);
  const check = options.check === true;
  const relayout = options.relayout === true && (operands.length === 0 || operands);
  const result = await instrument(workspace, { check, force: options.force === true, relayout, progress });
  const { manifest, stale, woven, written, removed } = result;

  const stateOf = (name: string, record: ContractRecord): string =>
    woven.includes(record.wovenName) ? "woven" : stale.has(name) ? "stale" : "up to date";
  const contracts = Object.entries(manifest.contracts).map(([name, record]) => {
    const { wovenName, source, output, entryPoints, explanation } = record;
    return { name, wovenName, state: stateOf(name, record), source, output, entryPoints, explanation };
  });
  const lines = contracts.flatMap(({ name, state, output, explanation }) => {
    const isExplained = options.explain && state !== "stale" && (operands.length === 0 || operands.includes(name));
    return [`${output}: ${state}`, ...(isExplained ? explanation.map((line) => `  ${line}`) : [])];
  });

  const diagnostics = [...result.warnings, ...(check ? staleOutput(result, "run instrument without --check") : [])];
  if (contracts.length + stale.size === 0) {
    const hint = "write a .dea file there, or let the starter command write one";
    diagnostics.push(warning("no-specs", "no spec here monitors a contract", { file: workspace.specDirectory }, hint));
  }
  return {
    status: check && stale.size > 0 ? ExitStatus.finding : ExitStatus.ok,
    diagnostics,
    json: { contracts, written, removed },
    text: [...lines, ...removed.map((path) => `${path}: removed`)].join("\n"),
  };
}
