import { error, InputError, warning, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { suggest } from "../diagnostics/suggest.ts";
import type { ContractDescription } from "../weave/description.ts";
import { codeSize, type Artifact } from "./artifact.ts";
import type { Chain } from "./chain.ts";
import { Decoder } from "./decode.ts";
import { Follower } from "./follow.ts";
import type { LoadedScenario } from "./loaded-scenario.ts";
import { record } from "./record.ts";
import { difference, entryPointOf, isOnSubject, wovenAction, type Subject } from "./replay.ts";
import {
  MODES,
  MOST_FOLLOWED_CALLS,
  overhead,
  type Gas,
  type Mode,
  type RoundReport,
  type ScenarioReport,
} from "./report.ts";
import type { Step } from "./step.ts";

/** The compiled project. */
export interface Build {
  /** The manifest's records, by the original's name. */
  readonly contracts: Readonly<Record<string, ContractDescription>>;
  /** By name, or by `path:Name`. */
  readonly artifactOf: (name: string) => Promise<Artifact>;
  /** The version and settings that built an artifact, in words. */
  readonly compilerOf: (artifact: Artifact) => Promise<string>;
}

/** A scenario whose runs behave differently has no report, as their gas cannot be compared. */
export interface Measurement {
  readonly report?: ScenarioReport;
  readonly diagnostics: readonly Diagnostic[];
}

interface Run {
  readonly gas: Map<Step, number>;
  readonly followers: readonly Follower[];
  readonly difference?: Diagnostic;
}

function counted(steps: readonly Step[], phase: Step["phase"]): Step[] {
  return steps.filter((step) => step.phase === phase && step.action.kind === "send");
}

export async function subjectOf({ scenario: { contract }, file }: LoadedScenario, build: Build): Promise<Subject> {
  if (!Object.hasOwn(build.contracts, contract)) {
    const hint = suggest(contract, Object.keys(build.contracts)) ?? "write a spec for it first";
    throw new InputError(error("unmonitored-contract", `no spec monitors ${contract}`, { file }, hint));
  }
  const description = build.contracts[contract]!;
  const original = await build.artifactOf(`${description.importPath ?? description.source}:${contract}`);
  return { description, original, woven: await build.artifactOf(`${description.output}:${description.wovenName}`) };
}

async function replay(chain: Chain, steps: readonly Step[], subject: Subject, mode: Mode): Promise<Run> {
  const decoder = new Decoder([subject.woven, ...steps.flatMap(({ artifact }) => artifact ?? [])], {
    [subject.original.contractName]: subject.description,
  });
  const firstCalls = counted(steps, "first").slice(0, MOST_FOLLOWED_CALLS);
  const known = [...firstCalls, ...steps.filter(({ phase, action }) => phase === "setup" || action.kind === "read")];
  // Only a `when` policy can monitor what the unmonitored run starts.
  const followers = subject.description.automata
    .filter(({ policy }) => mode === "monitored" || policy === "when")
    .map((automaton) => new Follower(chain, subject, automaton, known, decoder));
  const gas = new Map<Step, number>();
  for (const step of steps) {
    const call = firstCalls.indexOf(step) + 1;
    if (call === 1) for (const follower of followers) await follower.begin();
    const effect = await chain.perform(wovenAction(step, subject, mode));
    const departure = difference(step, effect, decoder);
    if (departure !== undefined) {
      const when = step.phase === "setup" ? "the set-up" : `the ${step.phase} transaction`;
      const message = `in ${when} of the ${mode} run, ${step.label} ${departure}`;
      const hint = step.creation
        ? `${subject.description.wovenName} has ${codeSize(subject.woven)} bytes of code: check the size limit and the spec's initialisation`
        : "gas is compared only on calls that violate nothing: check the spec against the contract";
      return { gas, followers, difference: error("behaviour-differs", message, step.where, hint) };
    }
    gas.set(step, effect.gas);
    if (call > 0) for (const follower of followers) await follower.after(step, call);
  }
  return { gas, followers };
}

function checkSteps(steps: readonly Step[], subject: Subject, { file, scenario }: LoadedScenario): Step {
  const refuse = (message: string, hint: string): never => {
    throw new InputError(error("scenario", message, { file }, hint));
  };
  if (counted(steps, "first").length === 0) refuse("transaction sends nothing", "make the calls to be measured in it");
  if (scenario.repeat !== false && counted(steps, "repeat").length === 0) {
    refuse("the repeat transaction sends nothing", "set repeat: false");
  }
  return (
    steps.find((step) => step.creation && !step.effect.reverted && isOnSubject(step, subject)) ??
    refuse(`the scenario never deploys ${scenario.contract}`, `call deploy("${scenario.contract}") in setup`)
  );
}

/** Says where a column does not show what its heading suggests. */
function* remarks(
  steps: readonly Step[],
  subject: Subject,
  unmonitored: Run | undefined,
  file: string,
): Generator<Diagnostic> {
  const { automata, entryPoints } = subject.description;
  const chosen = steps.flatMap((step) => MODES.flatMap((mode) => entryPointOf(step, subject, mode)?.automata ?? []));
  for (const { name, policy } of automata) {
    if (policy === "always" || chosen.includes(name)) continue;
    const starts = entryPoints.filter((entry) => entry.automata.includes(name)).map(({ original }) => original);
    const message = `the scenario calls no function that starts ${name}, so it cannot choose whether to monitor it`;
    const diagnostic = warning("never-started", message, { file }, `call ${starts.join(" or ")}`);
    if (chosen.length === 0 && automata.every((other) => other.policy === "opt-in")) {
      throw new InputError({ ...diagnostic, severity: "error" });
    }
    yield diagnostic;
  }
  for (const { automaton, sawMonitored } of unmonitored?.followers ?? []) {
    if (!sawMonitored) continue;
    const message = `the when condition of ${automaton.name} holds, so the unmonitored run is monitored too`;
    yield warning("monitored-anyway", message, { file }, "use arguments for which the condition is false");
  }
}

function roundsOf(steps: readonly Step[], monitored: Run, unmonitored: Run | undefined): RoundReport[] {
  const gasOf = (some: readonly Step[]): Gas => {
    const original = some.reduce((sum, { effect }) => sum + effect.gas, 0);
    const of = ({ gas }: Run) =>
      overhead(
        original,
        some.reduce((sum, step) => sum + gas.get(step)!, 0),
      );
    return { original, unmonitored: unmonitored && of(unmonitored), monitored: of(monitored) };
  };
  return (["first", "repeat"] as const).flatMap((round) => {
    const some = counted(steps, round);
    const calls = some.map((step) => ({ label: step.label, reverted: step.effect.reverted, ...gasOf([step]) }));
    return calls.length === 0 ? [] : { round, calls, total: gasOf(some) };
  });
}

/** Plays a scenario on the original, and then the same transactions on the woven contract, each from one state. */
export async function measure(loaded: LoadedScenario, build: Build, chain: Chain): Promise<Measurement> {
  const { name, file, scenario } = loaded;
  const subject = await subjectOf(loaded, build);
  const { description, original, woven } = subject;
  const steps = await record(chain, loaded, original, build.artifactOf);
  const deployment = checkSteps(steps, subject, loaded);

  const used = (mode: Mode): string[] => [
    ...new Set(steps.flatMap((step) => entryPointOf(step, subject, mode)?.signature ?? [])),
  ];
  const entryPoints = { unmonitored: used("unmonitored"), monitored: used("monitored") };
  const run = (mode: Mode): Promise<Run> => chain.isolated(() => replay(chain, steps, subject, mode));
  const unmonitored = MODES.some((mode) => entryPoints[mode].length > 0) ? await run("unmonitored") : undefined;
  const monitored = await run("monitored");
  const differences = [unmonitored, monitored].flatMap((one) => one?.difference ?? []);
  if (differences.length > 0) return { diagnostics: differences };

  const report: ScenarioReport = {
    name,
    file,
    contract: scenario.contract,
    source: original.sourceName,
    wovenName: description.wovenName,
    output: description.output,
    compiler: [...new Set([await build.compilerOf(original), await build.compilerOf(woven)])].join("; woven: "),
    entryPoints,
    compared: steps.filter(({ action }) => action.kind !== "mine").length,
    rounds: roundsOf(steps, monitored, unmonitored),
    deployment: {
      original: deployment.effect.gas,
      woven: overhead(deployment.effect.gas, monitored.gas.get(deployment)!),
    },
    codeSize: { original: codeSize(original), woven: overhead(codeSize(original), codeSize(woven)) },
    automata: monitored.followers.map(({ automaton, moves }) => ({ ...automaton, moves })),
    placement: description.explanation,
  };
  return { report, diagnostics: [...remarks(steps, subject, unmonitored, file)] };
}
