import type { Verdict } from "../../io/command.ts";
import type { Run } from "../concrete/run.ts";
import { asGivingUp } from "../limits.ts";
import type { CheckResult, Judgement, Remark, ScriptResult } from "../result.ts";
import { inputRanges, leadingPreconditions } from "../symbolic/preconditions.ts";
import { isCheck, lineOf, type Check } from "../syntax/program.ts";
import { describeRun, traceRun } from "./examples.ts";
import { notesOn } from "./notes.ts";
import { Proof, type Job } from "./proof.ts";
import * as remarks from "./remarks.ts";
import { breaks } from "./runs.ts";
import { findSpends, type Spends } from "./spending.ts";
import { checkVacuity, type Vacuity } from "./vacuity.ts";

/** Showing the stacks at an assertion costs a replay, so later counterexamples give just the inputs. */
const MOST_DETAILED = 20;
/** A longer script is not searched for aborts once all its assertions have failed. */
const LONGEST_HOPELESS = 2000;

interface Study {
  readonly proof?: Proof;
  readonly openChecks?: ReadonlyMap<Check, string>;
  readonly vacuity?: Vacuity;
  readonly spends?: Spends;
  readonly findings: readonly Remark[];
  readonly undecided: readonly Remark[];
}

async function spendsOf(job: Job, proof: Proof): Promise<Spends | undefined> {
  if (job.program.role !== "lock" || proof.stopped !== undefined) return undefined;
  try {
    return await findSpends(job, proof);
  } catch (cause) {
    return { ways: [], complete: false, withoutSecrets: { kind: "unknown", reason: asGivingUp(cause).message } };
  }
}

async function study(job: Job, assertions: readonly Check[]): Promise<Study> {
  const { program, set, runs } = job;
  const fault = remarks.faultBeforeRunning(job);
  if (fault !== undefined) return { findings: [fault], undecided: [] };

  const ranges = inputRanges(program, set, leadingPreconditions(program));
  runs.trySamples(ranges);
  const isHopeless = assertions.length > 0 && assertions.every((check) => runs.broken.has(check));
  if (isHopeless && program.steps.length > LONGEST_HOPELESS) {
    const message = "whether the script can abort: not tried, since every assertion fails";
    return { findings: remarks.abortFindings(job), undecided: [{ code: "abort", message }] };
  }

  const proof = new Proof(job, ranges);
  await proof.run();
  const vacuity = await checkVacuity(job, proof);
  const spends = await spendsOf(job, proof);
  const findings = [
    ...remarks.abortFindings(job),
    ...remarks.vacuityFindings(job, vacuity),
    ...(spends ? remarks.spendingFindings(job, spends) : []),
  ];
  const undecided = remarks.openQuestions(job, proof, vacuity, spends);
  return { proof, openChecks: proof.openChecks(), vacuity, spends, findings, undecided };
}

function judge({ runs }: Job, { proof, openChecks, vacuity }: Study, check: Check): Judgement<Run> {
  const run = runs.broken.get(check);
  if (run !== undefined) return { status: "refuted", counterexample: run };
  if (proof === undefined || vacuity === undefined) return { status: "undecided", reason: "it was not tried" };
  if (!proof.proved.has(check)) return { status: "undecided", reason: openChecks?.get(check) ?? proof.stopped! };
  if (!vacuity.unreached.has(check)) return { status: "proved" };
  const doubt = vacuity.unreached.get(check);
  if (doubt !== undefined)
    return { status: "undecided", reason: `it holds, but perhaps only because no input reaches it: ${doubt}` };
  // An assertion may say that its branch is never taken, but only in a script that is otherwise sound.
  const isDeadBranch = runs.completed !== undefined && vacuity.unsatisfiable.length === 0 && runs.aborts.size === 0;
  return isDeadBranch ? { status: "proved" } : { status: "undecided", reason: "no permitted input reaches it" };
}

function verdictOf({ program }: Job, assertions: readonly CheckResult[], { findings, undecided }: Study): Verdict {
  if (assertions.some(({ status }) => status === "refuted")) return "fails";
  if (assertions.length > 0) return assertions.every(({ status }) => status === "proved") ? "holds" : "undecided";
  if (program.role === "gadget") return "undecided";
  return findings.length > 0 ? "fails" : undecided.length > 0 ? "undecided" : "holds";
}

/** Everything that Weft has to say of one program, but for the time that it took. */
export async function analyse(job: Job, debug: boolean): Promise<Omit<ScriptResult, "seconds">> {
  const { program, set, runs } = job;
  const checks = program.steps.filter(isCheck);
  const asserted = checks.filter(({ kind }) => kind === "assert");
  const studied = await study(job, asserted);
  const { proof, vacuity, spends, findings, undecided } = studied;

  const counterexamples: Run[] = [];
  function report(check: Check): CheckResult {
    const heading = { label: check.label, line: lineOf(check) };
    const judgement = judge(job, studied, check);
    if (judgement.status !== "refuted") return { ...heading, ...judgement };
    const run = runs.shrink(judgement.counterexample, breaks(check));
    const isDetailed = counterexamples.push(run) <= MOST_DETAILED;
    return { ...heading, status: "refuted", counterexample: describeRun(job, run, isDetailed ? check : undefined) };
  }
  const assertions = asserted.map(report);
  const assumptions = checks
    .filter(({ kind, condition }) => kind === "assume" && condition.reads !== "inputs")
    .map(report);

  const deadBranches = [...(vacuity?.unreached.keys() ?? [])].filter(
    (check) => judge(job, studied, check).status === "proved",
  );
  const notes = [
    ...notesOn(job, proof),
    ...deadBranches.map((check) => ({
      code: "unreached",
      message: `no input reaches ${check.label}`,
      line: lineOf(check),
    })),
  ];
  const ways = spends?.ways.map(({ run, ...way }) => ({ ...way, example: describeRun(job, run) }));
  const traced = debug
    ? (counterexamples[0] ?? [...runs.aborts.values()][0] ?? spends?.ways[0]?.run ?? runs.completed ?? runs.first)
    : undefined;
  return {
    file: program.source.path,
    verdict: verdictOf(job, assertions, studied),
    rules: set,
    assertions,
    assumptions,
    findings,
    undecided,
    notes,
    ...(spends && ways && { spending: { ways, complete: spends.complete } }),
    ...(traced && { trace: traceRun(job, traced) }),
    solverQueries: proof?.decider.solverQueries ?? 0,
  };
}
