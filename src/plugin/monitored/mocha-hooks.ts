import type { HardhatConfig } from "hardhat/types/config";
import { claimViolations } from "./journal.ts";
import { marksInWords } from "./report.ts";

/* The parts of Mocha that are used here. It is not a dependency: a project may have another runner, or none. */
type Done = (failure?: Error) => void;
interface Test {
  run(done: Done): void;
}
interface MochaOptions {
  parallel?: boolean;
  require?: string[];
  rootHooks?: { beforeEach?: unknown };
}

let config: HardhatConfig | undefined;

function verdict(failure: Error | undefined): Error | undefined {
  const marks = claimViolations();
  if (marks.length === 0) return failure;
  const unsaid = marksInWords(config!, marks).filter((words) => !String(failure?.message).includes(words));
  if (unsaid.length === 0) return failure;
  const violation = new Error(unsaid.join("\n"), failure && { cause: failure });
  violation.name = "MonitorViolation";
  violation.stack = `${violation.name}: ${violation.message}`;
  return violation;
}

// Throwing from an afterEach hook would abandon all the tests that remain.
function beforeEach(this: { currentTest: Test }): void {
  const test = this.currentTest;
  const run = test.run.bind(test);
  test.run = (done) => run((failure) => done(verdict(failure)));
}

/** Mocha looks for this name in a module that a parallel worker requires. */
export const mochaHooks = { beforeEach };

/** Makes a violation fail the test in which it happens, even a test that catches the revert or expects one. */
export function watchMochaTests(watched: HardhatConfig): void {
  config = watched;
  const { mocha } = watched.test as { mocha?: MochaOptions };
  if (mocha === undefined) return;
  if (mocha.parallel) mocha.require = [...(mocha.require ?? []), import.meta.url];
  else
    mocha.rootHooks = {
      ...mocha.rootHooks,
      beforeEach: [beforeEach, mocha.rootHooks?.beforeEach ?? []].flat(),
    };
}
