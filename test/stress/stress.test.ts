import { readFileSync } from "node:fs";
import { expect } from "chai";
import { Interface } from "ethers";
import { weave } from "../../src/api.ts";
import { build, expectSameOutcome, PIPELINES, Twins, warningsIn } from "../support/weaving.ts";

const fixture = (name) => readFileSync(new URL(`../fixtures/stress/${name}`, import.meta.url), "utf8");
const CASES = JSON.parse(fixture("sequences.json"));

/** Where the monitor objects to each forbidden sequence: the state, and the key. */
const OBJECTIONS = {
  AssemblyReturn: ["Locked", 1n],
  AssemblyStore: ["Running", 0n],
  AssignmentForms: ["Counting", 0n],
  DeepStack: ["Booked", 1n],
  Diamond: ["ReviewedOnce", 1n],
  EarlyReturn: ["Open", 1n],
  InternalCall: ["Raised", 1n],
  LayoutAt: ["Inside", 1n],
  Modifiers: ["Issued", 1n],
  NameClash: ["Opened", 4n],
  PayableEntry: ["Funded", 1n],
  ReceiveFallback: ["Launched", 0n],
  Reentrancy: ["HandingOver", 1n],
  ReturnedId: ["Posted", 0n],
  SelectorGuard: ["Scheduled", 1n],
  StoragePointers: ["Open", 1n],
  TransientState: ["Open", 1n],
  UnicodeCrlf: ["Reserved", 1n],
  UnnamedCalldata: ["Lodged", 7n],
  WholeStruct: ["Open", 1n],
};

/** `receive needs gas;` gives up gifts that come with only the stipend. */
const needsStipend = (step) => step.to === "ReceiveFallbackGiver";

function inputOf(name, editSpec = (spec) => spec) {
  return {
    sources: { [`contracts/${name}.sol`]: fixture(`${name}.sol`) },
    specs: { [`monitors/${name}.dea`]: editSpec(fixture(`${name}.dea`)) },
  };
}

/** A fresh deployment of a case. A monitored one takes the added entry point wherever there is one. */
async function stage(name, built, pipeline, monitored) {
  const twins = await Twins.start(built);
  const addresses = { alice: twins.accounts[0], bob: twins.accounts[1] };
  const entryPoints = monitored ? built.manifest.contracts[name].entryPoints : [];

  function encode(signature, args, entries) {
    const chosen = entries.find(({ original }) => original === signature)?.signature ?? signature;
    return new Interface([`function ${chosen}`]).encodeFunctionData(chosen, resolve(args, entries));
  }
  function resolve(value, entries = []) {
    if (Array.isArray(value)) return value.map((part) => resolve(part, entries));
    if (value.encode) return encode(value.encode, value.args, entries);
    return typeof value === "string" && value.startsWith("$") ? addresses[value.slice(1)] : value;
  }
  function send(chain, step, entries) {
    const data = step.data ?? encode(step.call, step.args, entries);
    const to = addresses[step.to ?? CASES[name].via ?? name];
    return chain.send({ to, data, from: addresses[step.from ?? "alice"], value: step.value });
  }

  const contracts = {};
  for (const { contract, args } of CASES[name].deploy) {
    contracts[contract] = await twins.deploy(contract, resolve(args));
    addresses[contract] = contracts[contract].address;
  }
  const target = contracts[name].at(addresses[CASES[name].via ?? name]);
  const sendWoven = (step) => send(twins.woven, step, entryPoints);

  async function play(steps) {
    for (const step of steps) {
      const label = step.call ?? step.data;
      const outcome = await sendWoven(step);
      expectSameOutcome(outcome, await send(twins.original, step, []), label);
      expect(outcome.reverted, label).to.equal(step.reverts ?? false);
      const results = (pipeline === "via-IR" && step.returnsViaIR) || step.returns;
      const output = results ? target.original.abi.encodeFunctionResult(step.call, resolve(results)) : step.output;
      if (output) expect(outcome.output, label).to.equal(output);
    }
    await target.expectSameStorage([0, 1, 2, 4, 7, 101, addresses.alice, addresses.bob]);
  }
  return { play, sendWoven, target, close: () => twins.close() };
}

for (const [name, { legal, forbidden }] of Object.entries(CASES)) {
  for (const [pipeline, settings] of Object.entries(PIPELINES)) {
    describe(`stress case ${name}, ${pipeline}`, () => {
      const input = inputOf(name);
      let built;
      let staged;
      const start = async (monitored) => (staged = await stage(name, built, pipeline, monitored));
      before(async () => (built = await build({ ...input, settings })));
      afterEach(() => staged?.close().then(() => (staged = undefined)));

      for (const monitored of [false, true]) {
        it(`passes the legal sequence ${monitored ? "monitored" : "unmonitored"}`, async () => {
          const { play } = await start(monitored);
          await play(legal.filter((step) => !needsStipend(step)));
        });
      }

      it("lets the forbidden sequence through unmonitored", async () => {
        const { play } = await start(false);
        await play(forbidden);
      });

      it("stops the forbidden sequence at its last step when monitored", async () => {
        const { play, sendWoven, target } = await start(true);
        await play(forbidden.slice(0, -1));
        const { reverted, output } = await sendWoven(forbidden.at(-1));
        expect(reverted).to.equal(true);
        // A relay or a proxy puts its own message in place of the violation.
        const { state, key } = target.woven.violationIn(output) ?? {};
        if (forbidden.at(-1).to === undefined && CASES[name].via === undefined) {
          expect([state, key]).to.deep.equal(OBJECTIONS[name]);
        }
      });

      if (pipeline !== "legacy") return;
      it("adds no compiler warning", async () => {
        const before = await warningsIn(Object.keys(input.sources), input.sources);
        const outputs = Object.entries(built.files).filter(([path]) => path.endsWith(".sol"));
        const after = await warningsIn(Object.keys(built.files), { ...input.sources, ...Object.fromEntries(outputs) });
        const added = after.filter(({ errorCode }) => {
          const index = before.findIndex((warning) => warning.errorCode === errorCode);
          return index < 0 || before.splice(index, 1).length === 0;
        });
        expect(added.map(({ formattedMessage }) => formattedMessage)).to.deep.equal([]);
      });
    });
  }
}

describe("stress cases that need the author's word", () => {
  async function refusalOf(name, line) {
    const { files, diagnostics } = await weave(inputOf(name, (spec) => spec.replace(line, "")));
    expect(files).to.deep.equal({});
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    expect(errors).to.have.length(1);
    expect(errors[0].line).to.be.above(0);
    return `${errors[0].message} ${errors[0].hint}`;
  }

  it("refuses an event on receive, which would outgrow the stipend", async () => {
    expect(await refusalOf("ReceiveFallback", "receive needs gas;")).to.match(/2,?300.*receive needs gas/s);
  });

  it("reports an entry point whose name is taken", async () => {
    expect(await refusalOf("NameClash", " as Watched")).to.match(/openMonitored.* as /s);
  });
});
