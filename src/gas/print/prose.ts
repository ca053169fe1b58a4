import { MODES, type GasReport, type ScenarioReport } from "../report.ts";
import { MODE_TITLES } from "./tables.ts";

export const TITLE = "Gas overhead of monitoring";

export const SUMMARY_NOTE =
  "Each percentage is the higher of the first and the repeat transaction's; the gas is the first's.";

export const SAVING_NOTE =
  "A call can cost less than on the original: a slot in which the monitor has left bits is cheaper to write than an " +
  "empty one, and the compiler may lay out the woven code better.";

export const METHOD: readonly string[] = [
  "Each scenario is played on the original contract. The chain is then put back, and the same transactions are sent to " +
    "the woven contract, at the same address, from the same accounts and with the same timestamps: once choosing not " +
    "to be monitored, and once choosing to be. Where the spec leaves no choice, there is only the monitored run.",
  "Every call must give the same result or revert data, the same logs and the same contract balance as on the " +
    "original. A scenario in which one does not has no figures.",
  "Gas is the receipt's gasUsed, so it includes the 21,000 of each transaction, calldata and refunds. The set-up is " +
    "not counted. The repeat transaction follows the first on the same deployment, and can differ from it because " +
    "some storage slots are no longer zero.",
  "The figures hold for these calls, this compiler and this hardfork. They do not show that the spec is the right " +
    "one, or what calls outside the scenarios would do.",
];

export function settingOf({ network, profile }: GasReport): string {
  return `Network: ${network}. Build profile: ${profile}.`;
}

export function factsOf(report: ScenarioReport): [term: string, text: string][] {
  const { contract, source, wovenName, output, file, compiler, entryPoints, compared } = report;
  return [
    ["Original", `${contract}, in ${source}`],
    ["Woven", `${wovenName}, in ${output}`],
    ["Scenario", file],
    ["Compiler", compiler],
    ...MODES.filter((mode) => entryPoints[mode].length > 0).map((mode): [string, string] => [
      `${MODE_TITLES[mode]} start`,
      entryPoints[mode].join(", "),
    ]),
    ["Behaviour", `alike on all ${compared} deployments, calls and reads`],
  ];
}
