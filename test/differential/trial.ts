/*
 * Plays calls on three things at once: the reference interpreter, the woven contract and the original. The woven
 * contract must do just what the interpreter does, and what the original does unless the monitor objects.
 *
 * A call is `{ to, name, args, from, entry, nested }`. `entry` is the suffix of an added entry point, and `nested` is
 * a call that Echo makes if the contract calls out to it.
 */
import { isDeepStrictEqual, inspect } from "node:util";
import { dataLength, dataSlice, toBeHex } from "ethers";
import { Declarations } from "../oracle/declarations.ts";
import { readSpec } from "../oracle/read-spec.ts";
import { World } from "../oracle/world.ts";
import { build, compile, declaredStorage, Twins } from "../support/weaving.ts";

const ECHO = `// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
contract Echo {
    bytes private armed;
    function arm(bytes calldata data) external { armed = data; }
    function poke() external {
        bytes memory data = armed;
        if (data.length == 0) return;
        delete armed;
        (bool ok, bytes memory output) = msg.sender.call(data);
        if (!ok) assembly { revert(add(output, 32), mload(output)) }
    }
}`;
let echoArtifact;

export class Difference extends Error {}

const show = (value) => inspect(value, { depth: 5, breakLength: 200 });

function expectEqual(what, woven, expected, authority) {
  if (isDeepStrictEqual(woven, expected)) return;
  throw new Difference(`${what}\n  woven: ${show(woven)}\n  ${authority}: ${show(expected)}`);
}

/** Values on both sides of the point at which a packed variable spills. */
export function edgesOf(layout) {
  const fields = Object.values(layout.automata).flatMap(({ variables }) => Object.values(variables));
  const widths = fields.flatMap(({ field }) => (field ? [field.width - 1, field.width] : []));
  const powers = [...widths, ...widths, 64, 128, 255, 256].map((bits) => 1n << BigInt(bits));
  return powers.flatMap((power) => [power - 1n, power]).filter((value) => value < 1n << 256n);
}

function describeCall({ name, entry = "", args, from, nested }) {
  const call = `${name}${entry}(${args.join(", ")})${from ? ` from ${from.slice(0, 6)}` : ""}`;
  return nested ? `${call}, reentering with ${describeCall(nested)}` : call;
}

export class Trial {
  deployments = [];

  /** `name` is the contract that `spec` monitors. The other options are those of `weave`. */
  static async start({ name, spec, ...input }) {
    const built = await build({ ...input, specs: { [`monitors/${name}.dea`]: spec } });
    const twins = await Twins.start(built);
    echoArtifact ??= (await compile({ "Echo.sol": ECHO })).Echo;
    return Object.assign(new Trial(), {
      name,
      twins,
      accounts: twins.accounts,
      echoes: { original: await twins.original.deploy(echoArtifact), woven: await twins.woven.deploy(echoArtifact) },
      spec: readSpec(spec),
      declarations: new Declarations(Object.values(input.sources)),
      description: built.manifest.contracts[name],
      layout: built.manifest.layouts[name],
    });
  }

  async deploy(name, args) {
    const twin = await this.twins.deploy(name, args);
    this.deployments.push({ name, args, twin });
    if (name === this.name) this.subject = twin;
    return twin.address;
  }

  /** Goes back to just after the deployments. */
  async restart() {
    await this.twins.rewind();
    this.world = new World(this.declarations);
    this.echo = this.world.deployEcho(this.echoes.woven.address);
    for (const { name, args, twin } of this.deployments) {
      const monitoring = name === this.name ? [this.spec, (...facts) => this.codesOf(...facts)] : [];
      const contract = this.world.deploy(name, twin.address, args, this.accounts[0], ...monitoring);
      if (name === this.name) this.monitor = contract.monitor;
    }
  }

  described(automaton) {
    return this.description.automata.find(({ name }) => name === automaton.name);
  }

  argumentsFor(automaton, key) {
    const { keys } = this.described(automaton);
    return key.map((word, index) => (keys[index].type === "address" ? toBeHex(word, 20) : word));
  }

  codesOf(automaton, state, { event }) {
    const { id, states, events } = this.described(automaton);
    const label = event.pattern ? `write to ${event.id.replaceAll("[]", "[_]")}` : event.id;
    const codes = [id, states.find(({ name }) => name === state).code, events.findIndex((one) => one.label === label)];
    return codes.map(BigInt);
  }

  /** The suffixes of the entry points that were added for a function. */
  entriesOf(name) {
    const added = this.description.entryPoints.filter(({ original }) => original.startsWith(`${name}(`));
    return added.map(({ signature }) => signature.slice(name.length, signature.indexOf("(")));
  }

  /** What the interpreter makes of a call. See `World.transact`. */
  predict(call, options?) {
    this.echo.armed = call.nested;
    return this.world.transact(call.to ?? this.subject.address, call, options);
  }

  async send(side, { to = this.subject.address, name, args, from, entry = "", nested }) {
    const contract = this.deployments.find(({ twin }) => twin.address === to).twin[side];
    const nameOn = (name, entry = "") => (side === "woven" ? name + entry : name);
    const arm = (data) => this.echoes[side].send("arm", [data]);
    if (nested) await arm(contract.abi.encodeFunctionData(nameOn(nested.name, nested.entry), nested.args));
    const { reverted, output, logs } = await contract.send(nameOn(name, entry), args, { from });
    if (nested) await arm("0x");
    return { reverted, output, logs };
  }

  /** An outcome on chain, in the interpreter's terms. */
  decode({ reverted, output, logs }) {
    const abis = new Map(this.deployments.map(({ twin }) => [twin.address.toLowerCase(), twin.woven.abi]));
    const plain = ({ name, args }) => [name, ...args.map((value) => (name === "Error" ? value : BigInt(value)))];
    if (reverted) {
      const error = output === "0x" ? null : this.subject.woven.abi.parseError(output);
      return { reason: error ? plain(error) : [output] };
    }
    return {
      results: Array.from({ length: dataLength(output) / 32 }, (_, at) =>
        BigInt(dataSlice(output, 32 * at, 32 * at + 32)),
      ),
      logs: logs.map((log) => [BigInt(log.address), ...plain(abis.get(log.address).parseLog(log))]),
    };
  }

  /** Throws a `Difference`, or gives the interpreter's outcome. */
  async play(call) {
    const what = describeCall(call);
    const predicted = this.predict(call);
    const { reason, results, logs, isObjection, choices = [] } = predicted;
    const woven = await this.send("woven", call);
    if (this.spec.automata.some(({ name }) => call.name === `waive${name}`)) {
      expectEqual(`whether ${what} reverts`, woven.reverted, reason !== undefined, "interpreter");
      return predicted;
    }
    // docs/guarantees.md: an instance that begins during a call has no entry values, if computing them could revert.
    if (
      predicted.counts["old of a late instance"] &&
      isDeepStrictEqual(this.decode(woven), { reason: ["Panic", 1n] })
    ) {
      this.world.journal.rollBack(0);
      return { reason: ["Panic", 1n], counts: { "call stopped by the documented limit on old": 1 } };
    }
    expectEqual(what, this.decode(woven), reason ? { reason } : { results, logs }, "interpreter");
    const missing = [...choices].filter((suffix) => !this.entriesOf(call.name).includes(suffix));
    if (missing.length > 0) throw new Difference(`${what} starts a transaction, and has no ${missing[0]} entry point`);
    if (isObjection) return predicted;

    const isOfSpec = (log) =>
      log.address === this.subject.address.toLowerCase() && !this.subject.original.abi.parseLog(log);
    const visible = { ...woven, logs: woven.logs.filter((log) => !isOfSpec(log)) };
    expectEqual(what, visible, await this.send("original", call), "original");
    return predicted;
  }

  /** Compares the views with the interpreter, and declared storage, with mappings read at `keys`, with the original. */
  async compareState(keys) {
    for (const { automaton, key } of this.monitor.seen.values()) {
      const { functions, states } = this.described(automaton);
      const args = this.argumentsFor(automaton, key);
      const read = (view) => this.subject.woven.read(view, ...args);
      const code = Number(await read(functions.state));
      const state = states.find((one) => one.code === code)?.name;
      expectEqual(`${functions.state}(${args})`, state, this.monitor.stateOf(automaton, key), "interpreter");
      if (functions.isMonitored === undefined) continue;
      const isMonitored = await read(functions.isMonitored);
      expectEqual(
        `${functions.isMonitored}(${args})`,
        isMonitored,
        this.monitor.isMonitored(automaton, key),
        "interpreter",
      );
    }
    const { woven, original, storageLayout } = this.subject;
    const expected = await declaredStorage(original, storageLayout, keys);
    for (const [path, value] of Object.entries(await declaredStorage(woven, storageLayout, keys))) {
      expectEqual(`the value of ${path}`, value, expected[path], "original");
    }
  }

  /** The first difference on these calls from a fresh deployment, if there is one. */
  async differenceOn(calls, keys) {
    await this.restart();
    try {
      for (const call of calls) await this.play(call);
      await this.compareState(keys);
      return undefined;
    } catch (cause) {
      if (cause instanceof Difference) return cause;
      throw cause;
    }
  }

  /**
   * Plays `length` calls from `nextCall`, which may look at the interpreter to choose, and gives their outcomes.
   * A difference is thrown with no more calls than it takes.
   */
  async explore(length, nextCall, keys) {
    await this.restart();
    const [calls, outcomes] = [[], []];
    try {
      while (calls.length < length) {
        calls.push(nextCall());
        outcomes.push(await this.play(calls.at(-1)));
      }
      await this.compareState(keys);
      return outcomes;
    } catch (cause) {
      throw cause instanceof Difference ? await this.shrink(calls, cause, keys) : cause;
    }
  }

  async shrink(calls, difference, keys) {
    for (let index = calls.length - 1; index >= 0; index--) {
      const fewer = calls.toSpliced(index, 1);
      const found = await this.differenceOn(fewer, keys);
      if (found) [calls, difference] = [fewer, found];
    }
    const listing = calls.map((call) => `  ${describeCall(call)}`).join("\n");
    return new Difference(`${difference.message}\nafter these calls:\n${listing}`);
  }

  close() {
    return this.twins.close();
  }
}
