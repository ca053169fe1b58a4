/*
 * Runs a contract and its woven version side by side:
 *
 *   const twins = await Twins.start(await build({ sources, specs }));
 *   const shop = await twins.deploy("Shop");
 *   await shop.both("open", [1], { entry: "Monitored" }); // results, reverts and logs must agree
 *   const { violation } = await shop.woven.send("close", [1]); // { automaton, state, event, key }
 *   await twins.expectSameStorage();
 */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect } from "chai";
import { AbiCoder, concat, dataSlice, getAddress, id, Interface, keccak256, toBeHex, toQuantity } from "ethers";
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import { weave } from "../../src/api.ts";
import { summarise } from "../../src/diagnostics/diagnostic.ts";
import { solcJs } from "../../src/solidity/solcjs.ts";

const optimizer = { enabled: true, runs: 200 };
export const PIPELINES = { legacy: { optimizer }, "via-IR": { optimizer, viaIR: true } };

const VIOLATION_SELECTOR = id("MonitorViolation(bytes4,uint256,uint256,bytes32)").slice(0, 10);
const GAS = toQuantity(16_000_000);

/** Reads an import from an installed package. */
export function resolvePackage(path) {
  return path.startsWith("@") ? readFileSync(createRequire(import.meta.url).resolve(path), "utf8") : undefined;
}

function withImports(sources) {
  const all = new Map<string, string>(Object.entries(sources));
  for (const [path, text] of all) {
    for (const [, target] of text.matchAll(/^import\b[^;"']*["']([^"']+)/gm)) {
      const unit = target.startsWith(".") ? decodeURI(new URL(target, `file:///${path}`).pathname.slice(1)) : target;
      if (!all.has(unit)) all.set(unit, resolvePackage(unit));
    }
  }
  return Object.fromEntries([...all].map(([path, content]) => [path, { content }]));
}

async function runSolc(sources, settings, outputs) {
  const outputSelection = Object.fromEntries(Object.keys(sources).map((path) => [path, { "*": outputs }]));
  const input = { language: "Solidity", sources: withImports(sources), settings: { ...settings, outputSelection } };
  const { contracts = {}, errors = [] } = await solcJs()(input);
  const fatal = errors.filter(({ severity }) => severity === "error");
  if (fatal.length > 0) throw new Error(fatal.map(({ formattedMessage }) => formattedMessage).join("\n"));
  return { contracts, warnings: errors };
}

/** Artifacts by contract name, from plain solc. */
export async function compile(sources, settings = PIPELINES.legacy) {
  const { contracts } = await runSolc(sources, settings, ["abi", "storageLayout", "evm.bytecode.object"]);
  return Object.fromEntries(
    Object.values(contracts)
      .flatMap(Object.entries)
      .map(([name, { abi, storageLayout, evm }]) => [
        name,
        { abi, storageLayout, bytecode: `0x${evm.bytecode.object}` },
      ]),
  );
}

/** solc's warnings about the files in `paths`. No code is generated, so this is quick. */
export async function warningsIn(paths, sources) {
  const { warnings } = await runSolc(sources, {}, ["abi"]);
  return warnings.filter(({ sourceLocation }) => paths.includes(sourceLocation?.file));
}

/** Weaves, failing on any error, and compiles the originals with the same settings. */
export async function build({ settings = PIPELINES.legacy, ...input }) {
  const result = await weave({ resolve: resolvePackage, settings, ...input });
  const errors = result.diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new Error(errors.map((error) => `${summarise(error)}\n  ${error.lineText}`).join("\n"));
  return { ...result, originals: await compile(input.sources, settings) };
}

let hardhat;

/** An in-process chain whose clock moves only with its transactions, so that two of them stay in step. */
export class Chain {
  time = 1_800_000_000;

  static async start() {
    const network = { type: "edr-simulated", initialDate: "2026-01-01", allowUnlimitedContractSize: true };
    hardhat ??= createHardhatRuntimeEnvironment({ networks: { default: network } });
    const connection = await (await hardhat).network.create();
    const chain = Object.assign(new Chain(), { connection });
    chain.accounts = (await chain.request("eth_accounts")).map((account) => getAddress(account));
    await chain.wait(0);
    return chain;
  }

  request(method, ...params) {
    return this.connection.provider.request({ method, params });
  }

  async wait(seconds) {
    this.time += seconds;
    await this.request("evm_setNextBlockTimestamp", this.time);
  }

  async rewind() {
    if (this.snapshot) await this.request("evm_revert", this.snapshot);
    this.snapshot = await this.request("evm_snapshot");
  }

  /** `{ reverted, output, logs }`. A call that reverts is not mined, nor is one with `dryRun`. */
  async send({ to, data, from = this.accounts[0], value = 0, dryRun = false }) {
    const transaction = { to, data, from, value: toQuantity(value), gas: GAS };
    let output;
    try {
      output = await this.request("eth_call", transaction, "pending");
    } catch (cause) {
      if (typeof cause.data !== "string") throw cause;
      return { reverted: true, output: cause.data, logs: [] };
    }
    if (dryRun) return { reverted: false, output, logs: [] };
    const receipt = await this.#mine(transaction);
    const logs = receipt.logs.map(({ address, topics, data }) => ({ address, topics, data }));
    return { reverted: false, output, logs };
  }

  async #mine(transaction) {
    const hash = await this.request("eth_sendTransaction", transaction);
    await this.wait(1);
    return this.request("eth_getTransactionReceipt", hash);
  }

  /** `description` is a woven contract's record in the manifest, which names the parts of a violation. */
  async deploy(artifact, args = [], { from = this.accounts[0], value = 0, description } = {}) {
    const abi = new Interface(artifact.abi);
    const data = concat([artifact.bytecode, abi.encodeDeploy(args)]);
    const { contractAddress } = await this.#mine({ data, from, value: toQuantity(value), gas: GAS });
    return new Deployed(this, getAddress(contractAddress), abi, description);
  }

  async storageAt(address, slot) {
    return BigInt(await this.request("eth_getStorageAt", address, toBeHex(slot, 32)));
  }

  close() {
    return this.connection.close();
  }
}

export class Deployed {
  constructor(chain, address, abi, description) {
    Object.assign(this, { chain, address, abi, description });
  }

  /** The same code, reached through a proxy. */
  at(address) {
    return new Deployed(this.chain, address, this.abi, this.description);
  }

  /** Takes a name or a signature. Adds the decoded `results`, or the `violation`, to what `Chain.send` gives. */
  async send(name, args = [], options = {}) {
    const data = this.abi.encodeFunctionData(name, args);
    const outcome = await this.chain.send({ to: this.address, data, ...options });
    return outcome.reverted
      ? { ...outcome, violation: this.violationIn(outcome.output) }
      : { ...outcome, results: this.abi.decodeFunctionResult(name, outcome.output).toArray(true) };
  }

  /** The first result of a view. */
  async read(name, ...args) {
    const { reverted, output, results } = await this.send(name, args, { dryRun: true });
    if (reverted) throw new Error(`${name} reverted with ${output}`);
    return results[0];
  }

  violationIn(output) {
    if (!output.startsWith(VIOLATION_SELECTOR)) return undefined;
    const types = ["bytes4", "uint256", "uint256", "bytes32"];
    const [automatonId, state, event, key] = AbiCoder.defaultAbiCoder().decode(types, dataSlice(output, 4));
    const automaton = this.description.automata.find((one) => one.id === automatonId);
    return {
      automaton: automaton.name,
      state: automaton.states.find(({ code }) => code === Number(state)).name,
      event: automaton.events[Number(event)].label,
      key: BigInt(key),
    };
  }
}

/** The values of a contract's declared variables by their paths, without padding. Mappings are read at `keys`. */
export async function declaredStorage({ chain, address }, { storage, types }, keys) {
  const values = {};
  const words = new Map();
  const hash = (...parts) => BigInt(keccak256(concat(parts.map((part) => toBeHex(part, 32)))));

  async function bits(slot, offset, bytes) {
    if (!words.has(slot)) words.set(slot, await chain.storageAt(address, slot));
    return BigInt.asUintN(8 * bytes, words.get(slot) >> BigInt(8 * offset));
  }
  async function elements(path, type, slot, length) {
    const size = Number(types[type].numberOfBytes);
    const [perSlot, stride] = [Math.max(1, Math.floor(32 / size)), Math.ceil(size / 32)];
    for (let index = 0; index < length; index++) {
      const at = slot + BigInt(Math.floor(index / perSlot) * stride);
      await visit(`${path}[${index}]`, type, at, (index % perSlot) * size);
    }
  }
  async function members(prefix, items, slot) {
    for (const item of items) await visit(prefix + item.label, item.type, slot + BigInt(item.slot), item.offset);
  }
  async function visit(path, type, slot, offset) {
    const { encoding, base, value, members: items, numberOfBytes, label } = types[type];
    if (encoding === "mapping") {
      for (const key of keys) await visit(`${path}[${key}]`, value, hash(BigInt(key), slot), 0);
    } else if (items) {
      await members(`${path}.`, items, slot);
    } else if (base && encoding === "inplace") {
      await elements(path, base, slot, Number(/(\d+)\]$/.exec(label)[1]));
    } else {
      const word = (values[path] = await bits(slot, offset, Number(numberOfBytes)));
      if (base) await elements(path, base, hash(slot), Number(word));
      const longBytes = encoding === "bytes" && word % 2n === 1n ? word / 2n : 0n;
      for (let at = 0n; at * 32n < longBytes; at++) values[`${path}+${at}`] = await bits(hash(slot) + at, 0, 32);
    }
  }
  await members("", storage, 0n);
  return values;
}

export function expectSameOutcome(woven, original, message) {
  const visible = ({ reverted, output, logs }) => ({ reverted, output, logs });
  expect(visible(woven), message).to.deep.equal(visible(original));
}

/** One contract at one address on both chains. */
export class Twin {
  constructor(original, woven, storageLayout) {
    Object.assign(this, { original, woven, storageLayout, address: original.address });
  }

  at(address) {
    return new Twin(this.original.at(address), this.woven.at(address), this.storageLayout);
  }

  /** Calls both and expects the same outcome. `entry` is the suffix of an added entry point. */
  async both(name, args = [], { entry = "", ...options } = {}) {
    const woven = await this.woven.send(name.replace(/(?=\(|$)/, entry), args, options);
    expectSameOutcome(woven, await this.original.send(name, args, options), `${name}(${args.join(", ")})`);
    return woven;
  }

  async expectSameStorage(keys) {
    const read = (contract) => declaredStorage(contract, this.storageLayout, keys);
    expect(await read(this.woven), "declared storage").to.deep.equal(await read(this.original));
  }
}

/** Two chains with the same history: one has the originals, and the other the woven contracts in their place. */
export class Twins {
  deployed = [];

  static async start(built) {
    const [original, woven] = [await Chain.start(), await Chain.start()];
    return Object.assign(new Twins(), { built, original, woven, accounts: original.accounts });
  }

  async deploy(name, args = [], options = {}) {
    const { originals, artifacts, manifest } = this.built;
    const description = manifest.contracts[name];
    const twin = new Twin(
      await this.original.deploy(originals[name], args, options),
      await this.woven.deploy(description ? artifacts[description.wovenName] : originals[name], args, {
        ...options,
        description,
      }),
      originals[name].storageLayout,
    );
    this.deployed.push(twin);
    return twin;
  }

  async wait(seconds) {
    await Promise.all([this.original.wait(seconds), this.woven.wait(seconds)]);
  }

  /** The first call marks a point in history, and each later one goes back to it. */
  async rewind() {
    await Promise.all([this.original.rewind(), this.woven.rewind()]);
  }

  /** Compares every deployed contract. `keys` are where mappings are read. */
  async expectSameStorage(keys = [0, 1, 2, 3, ...this.accounts.slice(0, 3)]) {
    for (const twin of this.deployed) await twin.expectSameStorage(keys);
  }

  async close() {
    await Promise.all([this.original.close(), this.woven.close()]);
  }
}
