import { expect } from "chai";
import { weave } from "../../src/api.ts";
import { build, PIPELINES, resolvePackage, Twins, warningsIn } from "../support/weaving.ts";

const HEADER = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.20;\n";
export const MONITORED = { entry: "Monitored" };

/** `code` is the file of the contract `C`, and `spec` the inside of its monitor. */
export function inputOf({ code, spec, files = {}, specs = {}, settings = PIPELINES.legacy }) {
  const sources = Object.entries({ "contracts/C.sol": code, ...files }).map(([path, text]) => [
    path,
    HEADER + text.replace(/^ +/gm, ""),
  ]);
  return {
    sources: Object.fromEntries(sources),
    specs: { "monitors/C.dea": `monitor C {\n${spec}\n}`, ...specs },
    settings,
  };
}

/** A transaction that `open` starts and `close` ends, with more transitions in between. */
export function during(transitions, { keys = "(uint256 id)", head = "", open = "open(id)", close = "close(id)" } = {}) {
  return `transaction T${keys} { ${head}
    states { Start: initial; Open; Done: accept; }
    transitions { Start -[after(${open})]-> Open; Open -[after(${close})]-> Done; ${transitions} } }`;
}

export const OPEN_AND_CLOSE = `
  uint256 public calls;
  function open(uint256) external { calls++; }
  function close(uint256) external { calls++; }`;

/** Deploys `C` beside its woven twin. The woven code must draw no kind of warning that the original does not. */
export async function deployed(example, args = []) {
  const input = inputOf(example);
  const built = await build(input);
  const all = { ...input.sources, ...built.files };
  const warnings = await warningsIn(Object.keys(all), all);
  const isWoven = ({ sourceLocation }) => sourceLocation.file in built.files;
  const known = warnings.filter((warning) => !isWoven(warning)).map(({ errorCode }) => errorCode);
  const added = warnings.filter((warning) => isWoven(warning) && !known.includes(warning.errorCode));
  expect(added.map(({ formattedMessage }) => formattedMessage)).to.deep.equal([]);
  const twins = await Twins.start(built);
  return Object.assign(await twins.deploy("C", args), { twins, built });
}

/** Each call goes through on both contracts alike. */
export async function passes(twin, ...calls) {
  for (const [name, args, options] of calls) {
    expect((await twin.both(name, args, options)).reverted, `${name}(${args}) reverts`).to.equal(false);
  }
}

/** The original would allow each call, and the monitor stops it. */
export async function objects(twin, ...calls) {
  for (const [name, args, { entry = "", ...options } = {}] of calls) {
    const original = await twin.original.send(name, args, { ...options, dryRun: true });
    expect(original.reverted, `${name}(${args}) reverts in the original`).to.equal(false);
    const { violation } = await twin.woven.send(name.replace(/(?=\(|$)/, entry), args, { ...options, dryRun: true });
    expect(violation, `the violation at ${name}(${args})`).to.not.equal(undefined);
  }
}

/** The errors of a weave, each as `code at the line that it names`. */
export async function refusals(example) {
  const { diagnostics } = await weave({ resolve: resolvePackage, ...inputOf(example) });
  return diagnostics
    .filter(({ severity }) => severity === "error")
    .map(({ code, lineText }) => `${code} at ${lineText?.trim()}`);
}
