import type { HookContext } from "hardhat/types/hooks";
import { clearJournal, readJournal } from "./journal.ts";
import { formatReport, marksInWords } from "./report.ts";

/* `hardhat test` starts several runners. Whichever opens the run, the task or a runner, reports on it. */
let opener: string | undefined;

export function openRun({ config }: HookContext, name: string): void {
  if (opener !== undefined) return;
  opener = name;
  clearJournal(config);
}

/** False if the run ends here and had a violation, whether or not a test was failed for it. */
export function closeRun({ config }: HookContext, name: string): boolean {
  if (opener !== name) return true;
  opener = undefined;
  const marks = readJournal(config);
  const violations = marksInWords(config, marks);
  console.log(formatReport(config, marks, violations));
  return violations.length === 0;
}
