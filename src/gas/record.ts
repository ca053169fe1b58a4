import { getAddress, parseUnits, Wallet, type FunctionFragment } from "ethers";
import { InputError, type Location } from "../diagnostics/diagnostic.ts";
import { suggest } from "../diagnostics/suggest.ts";
import { creationData, interfaceOf, type Artifact } from "./artifact.ts";
import { ACCOUNTS, type Action, type Chain, type Effect, type Message } from "./chain.ts";
import { Decoder } from "./decode.ts";
import { scenarioError, ScenarioFault, type LoadedScenario } from "./loaded-scenario.ts";
import type { Account, Deployed, DeployOptions, Stage } from "./scenario.ts";
import type { Step } from "./step.ts";

class Reverted extends ScenarioFault {}

type Details = Pick<Step, "label" | "artifact" | "fragment" | "creation">;

function natural(value: bigint | number, what: string): bigint {
  if (BigInt(value) < 0n) throw new ScenarioFault(`the number of ${what} cannot be negative`);
  return BigInt(value);
}

/** Accounts and contracts stand for their addresses, as they do in ethers. */
function plain(value: unknown): unknown {
  if (Array.isArray(value)) return [...value].map(plain);
  if (value instanceof Wallet) return value.address;
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  if ("calldata" in value && "address" in value) return value.address;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, plain(member)]));
}

/** Plays a scenario on the original contract and notes each step, so that the other runs get the very same ones. */
class Recorder {
  readonly steps: Step[] = [];
  phase: Step["phase"] = "setup";
  readonly #chain: Chain;
  readonly #loaded: LoadedScenario;
  readonly #artifactOf: (name: string) => Promise<Artifact>;
  /** Failures that `reverts` has not claimed. A call that nobody awaits must not fail unnoticed. */
  readonly #failures = new Set<unknown>();
  #clock: bigint;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(chain: Chain, loaded: LoadedScenario, artifactOf: (name: string) => Promise<Artifact>) {
    this.#chain = chain;
    this.#loaded = loaded;
    this.#artifactOf = artifactOf;
    this.#clock = chain.startTime;
  }

  /** Waits for calls that the scenario did not await. */
  async settle(): Promise<void> {
    await this.#queue;
  }

  async finishPhase(): Promise<void> {
    await this.settle();
    for (const failure of this.#failures) throw failure;
  }

  /** Calls run in the order in which they were made, also under `Promise.all`. A failure keeps its caller's line. */
  #inTurn<Result>(work: (where: Location) => Promise<Result>): Promise<Result> {
    const where = this.#loaded.locate(new Error());
    const result = this.#queue
      .then(() => work(where))
      .catch((cause: unknown) => {
        if (cause instanceof InputError) throw cause;
        throw Object.assign(ScenarioFault.from(cause), { where });
      });
    this.#queue = result.catch((cause: unknown) => this.#failures.add(cause));
    return result;
  }

  async #perform(action: Action, details: Details, where: Location): Promise<Effect> {
    if (action.kind !== "mine" && !(action.from instanceof Wallet)) {
      throw new ScenarioFault("the sender is not an account", "use one of the eight accounts, and not its address");
    }
    this.#clock += action.kind === "mine" ? action.blocks : action.kind === "send" ? 1n : 0n;
    const effect = await this.#chain.perform(action);
    this.steps.push({ ...details, phase: this.phase, where, action, effect });
    if (!effect.reverted) return effect;
    const outcome = new Decoder(this.steps.flatMap(({ artifact }) => artifact ?? [])).outcome(effect);
    const repeatHint = "use round to tell the two transactions apart, or set repeat: false";
    const hint = this.phase === "repeat" ? repeatHint : "if it is meant to, wrap the call in reverts(...)";
    throw new Reverted(`${details.label} ${outcome} on the original contract`, hint);
  }

  #send(message: Message, details: Details, where: Location): Promise<Effect> {
    return this.#perform({ ...message, kind: "send", timestamp: this.#clock }, details, where);
  }

  #handle(artifact: Artifact, address: string, from: Account, value: bigint): Deployed {
    const abi = interfaceOf(artifact);
    const { contractName } = artifact;
    const functionOf = (name: string, args: readonly unknown[]): FunctionFragment => {
      const names = abi.fragments.flatMap((one) => (one.type === "function" ? (one as FunctionFragment).name : []));
      const fragment = abi.getFunction(name, [...args]);
      if (fragment !== null) return fragment;
      if (names.includes(name))
        throw new ScenarioFault(`no ${name} of ${contractName} takes ${args.length} argument(s)`);
      throw new ScenarioFault(`${contractName} has no function ${name}`, suggest(name, names));
    };
    const call = (name: string, args: unknown[]): Promise<unknown> =>
      this.#inTurn(async (where) => {
        const fragment = functionOf(name, args);
        const label =
          contractName === this.#loaded.scenario.contract ? fragment.name : `${contractName}.${fragment.name}`;
        const message = { from, to: address, data: abi.encodeFunctionData(fragment, args.map(plain)), value };
        const action = { ...message, kind: fragment.constant ? "read" : "send", timestamp: this.#clock } as const;
        const { output } = await this.#perform(action, { label, artifact, fragment }, where);
        const results = abi.decodeFunctionResult(fragment, output);
        return results.length > 1 ? results : results.at(0);
      });
    const own: Deployed = {
      address,
      as: (account, options) => this.#handle(artifact, address, account, options?.value ?? 0n),
      calldata: (name, args = []) => abi.encodeFunctionData(functionOf(name, args), args.map(plain)),
    };
    return new Proxy(own, {
      // `await` looks for `then`, and JSON.stringify for `toJSON`.
      get: (target, name) =>
        typeof name === "symbol" || name in target || name === "then" || name === "toJSON"
          ? (Reflect.get(target, name) as unknown)
          : (...args: unknown[]) => call(name, args),
    });
  }

  #deploy(name: string, args: readonly unknown[] = [], options: DeployOptions = {}): Promise<Deployed> {
    const { from = ACCOUNTS[0], value = 0n, libraries = {} } = options;
    return this.#inTurn(async (where) => {
      const artifact = await this.#artifactOf(name);
      const creation = { args: interfaceOf(artifact).encodeDeploy(args.map(plain)), libraries };
      const details = { label: `deploy ${artifact.contractName}`, artifact, creation };
      const { output } = await this.#send({ from, value, data: creationData(artifact, creation) }, details, where);
      return this.#handle(artifact, getAddress(output), ACCOUNTS[0], 0n);
    });
  }

  get stage(): Stage {
    const at = (name: string, address: string): Promise<Deployed> =>
      this.#inTurn(async () => this.#handle(await this.#artifactOf(name), getAddress(address), ACCOUNTS[0], 0n));
    return {
      accounts: ACCOUNTS,
      deploy: this.#deploy.bind(this) as Stage["deploy"],
      at: at as Stage["at"],
      sendEther: (from, to, value) =>
        this.#inTurn(async (where) => {
          await this.#send({ from, to: getAddress(to), value, data: "0x" }, { label: "send ether" }, where);
        }),
      reverts: async (call) => {
        const where = this.#loaded.locate(new Error());
        try {
          await call;
        } catch (cause) {
          if (!(cause instanceof Reverted)) throw cause;
          this.#failures.delete(cause);
          return;
        }
        throw Object.assign(new ScenarioFault("the call is meant to revert, but succeeds on the original contract"), {
          where,
        });
      },
      now: () => this.#clock,
      advanceTime: (seconds) => void (this.#clock += natural(seconds, "seconds")),
      mine: (blocks) =>
        this.#inTurn(async (where) => {
          const action = { kind: "mine", blocks: natural(blocks, "blocks"), timestamp: this.#clock } as const;
          await this.#perform(action, { label: "mine" }, where);
        }),
      units: (amount, decimals = 18) => parseUnits(String(amount), decimals),
    };
  }
}

/** Leaves the chain as it was. */
export async function record(
  chain: Chain,
  loaded: LoadedScenario,
  original: Artifact,
  artifactOf: (name: string) => Promise<Artifact>,
): Promise<Step[]> {
  const { scenario } = loaded;
  const recorder = new Recorder(chain, loaded, async (name) =>
    name === scenario.contract ? original : artifactOf(name),
  );
  const rounds = scenario.repeat === false ? (["first"] as const) : (["first", "repeat"] as const);
  await chain.isolated(async () => {
    try {
      const fixture = await scenario.setup(recorder.stage);
      await recorder.finishPhase();
      for (const [round, phase] of rounds.entries()) {
        recorder.phase = phase;
        await scenario.transaction(fixture, { ...recorder.stage, round });
        await recorder.finishPhase();
      }
    } catch (cause) {
      await recorder.settle();
      throw scenarioError(cause, loaded.locate);
    }
  });
  return recorder.steps;
}
