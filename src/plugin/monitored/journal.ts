import { appendFileSync, readFileSync } from "node:fs";
import type { HardhatConfig } from "hardhat/types/config";
import { writeOutput } from "../../io/write-output.ts";
import { VIOLATION_SELECTOR } from "../../violations/facts.ts";
import { monitoredPaths } from "./folder.ts";

/* The marks of one run, one to a line. It is a file because workers and Solidity tests write to it too. */

const unclaimedViolations = new Set<string>();

export function clearJournal(config: HardhatConfig): void {
  writeOutput(monitoredPaths(config).journal, "");
}

export function record(config: HardhatConfig, digits: readonly string[]): void {
  const marks = digits.map((mark) => `0x${mark}`);
  if (marks.length > 0) appendFileSync(monitoredPaths(config).journal, `${marks.join("\n")}\n`);
  for (const mark of marks) if (mark.startsWith(VIOLATION_SELECTOR)) unclaimedViolations.add(mark);
}

/** The violations that this process has recorded since it was last asked. */
export function claimViolations(): string[] {
  const marks = [...unclaimedViolations];
  unclaimedViolations.clear();
  return marks;
}

export function readJournal(config: HardhatConfig): Set<string> {
  // Test suites run in threads, and one may write between another's mark and its line end.
  return new Set(readFileSync(monitoredPaths(config).journal, "utf8").match(/0x(?:[\da-f]{2})+/g));
}
