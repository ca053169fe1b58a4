import { build, Twins } from "../support/weaving.ts";

const HEADER = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.20;\n";

/**
 * Weaves once for the enclosing `describe`. Each test finds in the result a fresh deployment: `twin`, its `woven` side,
 * and the `accounts`. `argsOf(accounts)` are the constructor's arguments.
 */
export function stage(name, source, specs, { argsOf = (_accounts) => [], value = 0 } = {}) {
  const staged = {};
  before(async () => {
    const files = Object.fromEntries([specs].flat().map((spec, index) => [`monitors/${index}.dea`, spec]));
    const built = await build({ sources: { [`contracts/${name}.sol`]: HEADER + source }, specs: files, settings: {} });
    staged.twins = await Twins.start(built);
    staged.accounts = staged.twins.accounts;
    staged.twin = await staged.twins.deploy(name, argsOf(staged.accounts), { value });
    staged.woven = staged.twin.woven;
  });
  beforeEach(() => staged.twins.rewind());
  after(() => staged.twins?.close());

  /** Calls the woven contract, and gives its logs as words, or why it reverted. */
  staged.say = async (...call) => {
    const { reverted, violation, output, logs } = await staged.woven.send(...call);
    if (violation) return `violation: ${violation.event} in ${violation.state}`;
    if (reverted) return `reverted: ${output === "0x" ? "" : staged.woven.abi.parseError(output).args.join()}`;
    return logs.map((log) => staged.woven.abi.parseLog(log).args.join(" ")).join(", ");
  };
  staged.stateOf = async (automaton, ...key) => {
    const { functions, states } = staged.woven.description.automata.find(({ name }) => name === automaton);
    const code = Number(await staged.woven.read(functions.state, ...key));
    return states.find((state) => state.code === code).name;
  };
  return staged;
}
