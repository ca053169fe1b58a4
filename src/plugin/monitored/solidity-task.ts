import type { HookContext } from "hardhat/types/hooks";
import type { TaskOverrideActionFunction } from "hardhat/types/tasks";
import type { TestSummary } from "hardhat/types/test";
import type { Result } from "hardhat/types/utils";
import { errorResult } from "hardhat/utils/result";
import { VIOLATION_GROUP } from "./tracer.ts";

/* What Hardhat's Solidity test task returns, as far as it is read here. */
interface TestResult {
  readonly name: string;
  readonly status: "Success" | "Failure" | "Skipped";
  readonly reason?: string;
  readonly valueSnapshotGroups?: readonly { name: string; entries: readonly { name: string }[] }[];
}
interface Run {
  readonly summary: TestSummary;
  readonly suiteResults: readonly { id: { name: string }; testResults: readonly TestResult[] }[];
}

/** As the runner prints it in the reason for a failure. */
const PRINTED_VIOLATION = /MonitorViolation\((0x\w{8})0*, (\d+), (\d+), (0x\w{64})\)/;

async function violationsOf(context: HookContext, test: TestResult): Promise<string[]> {
  const marks = test.valueSnapshotGroups?.find(({ name }) => name === VIOLATION_GROUP)?.entries.map(({ name }) => name);
  if (marks && context.globalOptions.monitored)
    return (await import("./report.ts")).marksInWords(context.config, marks);
  const [, automaton, state, trigger, key] = PRINTED_VIOLATION.exec(test.reason ?? "") ?? [];
  if (automaton === undefined) return [];
  const { explainRevert } = await import("./explain.ts");
  const words = await explainRevert(context, {
    automaton,
    state: BigInt(state!),
    trigger: BigInt(trigger!),
    key: key!,
  });
  return words === undefined ? [] : [words];
}

/** Puts each test's violations into words, and fails the tests that passed in spite of one. */
const testSolidity: TaskOverrideActionFunction = async (args, hre, runSuper) => {
  const result = (await runSuper(args)) as Result<Run, Run>;
  const run = result.success ? result.value : result.error;
  let text = "";
  let swallowed = 0;
  for (const { id, testResults } of run.suiteResults) {
    for (const test of testResults) {
      const violations = await violationsOf(hre, test);
      if (violations.length === 0) continue;
      const passed = test.status === "Success";
      if (passed) swallowed++;
      text += `\n  ${id.name}#${test.name} ${passed ? "fails: its assertions hold, but it breaks" : "breaks"} a monitor\n`;
      text += violations.map((words) => `    ${words}\n`).join("");
    }
  }
  if (text === "") return result;
  // Run by itself, the task has printed its failures already. Under `hardhat test` it hands them up.
  if (args.testSummaryIndex === 0) console.log(text);
  const { passed, failed, failureOutput = "" } = run.summary;
  const summary = {
    ...run.summary,
    passed: passed - swallowed,
    failed: failed + swallowed,
    failureOutput: failureOutput + text,
  };
  return errorResult({ ...run, summary });
};

export default testSolidity;
