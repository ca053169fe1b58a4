import { readFileSync } from "node:fs";

export interface TimedProject {
  readonly files: Readonly<Record<string, string>>;
  /** The source that gets the one-line edit. */
  readonly edited: string;
}

const HEADER = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.20;\n";

function copies(folder: string, ...paths: string[]): Record<string, string> {
  const read = (path: string): string => readFileSync(new URL(`../../${folder}/${path}`, import.meta.url), "utf8");
  return Object.fromEntries(paths.map((path) => [path, read(path)]));
}

function times<Item>(count: number, item: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => item(index));
}

/** The exchange among other files, each a renamed copy of it. */
function exchange(fileCount: number): TimedProject {
  const edited = "contracts/Exchange.sol";
  const files = copies(".", edited, "contracts/IERC20.sol", "monitors/Exchange.dea");
  const others = times(fileCount - 2, (index): [string, string] => [
    `contracts/Exchange${index}.sol`,
    files[edited]!.replace("contract Exchange", `contract Exchange${index}`),
  ]);
  return { files: { ...files, ...Object.fromEntries(others) }, edited };
}

function governor(): TimedProject {
  const edited = "contracts/TokenGovernor.sol";
  return { files: copies("benchmarks", edited, "monitors/TokenGovernor.dea"), edited };
}

/** Every state has a transition on each of ten functions, to a state drawn at random. */
function maze(stateCount: number): TimedProject {
  const steps = times(10, (step) => `function step${step}(uint256 id) external { walks[id].length += ${step + 1}; }`);
  const contract = `${HEADER}contract Maze {
    struct Walk { address walker; uint256 length; }
    mapping(uint256 => Walk) public walks;
    ${steps.join("\n    ")}\n}\n`;
  let seed = 1;
  const anywhere = (): number => 1 + ((seed = (seed * 48271) % 2147483647) % (stateCount - 1));
  const states = times(stateCount, (state) => `S${state}${state === 0 ? ": initial" : state === 1 ? ": accept" : ""};`);
  const transitions = times(stateCount, (state) =>
    times(10, (step) => `S${state} -[after(step${step}(id))]-> S${anywhere()};`),
  );
  const spec = `monitor Maze { transaction Walking(uint256 id) {
    states { ${states.join(" ")} }
    transitions {\n${transitions.flat().join("\n")}\n}\n} }\n`;
  return { files: { "contracts/Maze.sol": contract, "monitors/Maze.dea": spec }, edited: "contracts/Maze.sol" };
}

export const PROJECTS: Readonly<Record<string, () => TimedProject>> = {
  exchange: () => exchange(2),
  governor,
  "300-files": () => exchange(300),
  "3000-files": () => exchange(3000),
  "200-states": () => maze(200),
};
