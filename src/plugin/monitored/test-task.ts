import type { TaskOverrideActionFunction } from "hardhat/types/tasks";
import { errorResult } from "hardhat/utils/result";
import { ExitStatus } from "../../io/command.ts";
import { InputError } from "../../diagnostics/diagnostic.ts";

const test: TaskOverrideActionFunction = async (args, hre, runSuper) => {
  if (!hre.globalOptions.monitored) return await runSuper(args);
  const { closeRun, openRun } = await import("./run.ts");
  openRun(hre, "test");
  try {
    const result: unknown = await runSuper(args);
    return closeRun(hre, "test") ? result : errorResult();
  } catch (thrown) {
    // Hardhat would exit with 1, which stands for a failed test.
    if (!(thrown instanceof Error && thrown.cause instanceof InputError)) throw thrown;
    console.error(thrown.message.trim());
    process.exitCode = ExitStatus.badInput;
    return undefined;
  }
};

export default test;
