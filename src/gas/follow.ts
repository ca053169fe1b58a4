import { AbiCoder, type Interface, type ParamType } from "ethers";
import type { AutomatonDescription } from "../automaton/description.ts";
import type { Move } from "../pictures/drawing.ts";
import { interfaceOf } from "./artifact.ts";
import { ACCOUNTS, type Chain } from "./chain.ts";
import { attempt, type Decoder } from "./decode.ts";
import { isOnSubject, type Subject } from "./replay.ts";
import type { Step } from "./step.ts";

/** Each candidate costs a view call after every transaction. */
const MOST_CANDIDATES = 256;

type TypedValue = readonly [type: string, value: unknown];

function flatten(types: readonly ParamType[], values: readonly unknown[]): TypedValue[] {
  const found: TypedValue[] = [];
  attempt(() => types.map((type, index) => type.walk(values[index], (base, value) => found.push([base, value]))));
  return found;
}

/** The caller, arguments, results and logged values of a step. */
function valuesIn({ action, effect, fragment }: Step, decoder: Decoder): TypedValue[] {
  if (action.kind === "mine") return [];
  const decoded = (types: readonly ParamType[] = [], data: string): TypedValue[] =>
    flatten(types, attempt(() => AbiCoder.defaultAbiCoder().decode(types, data)) ?? []);
  return [
    ...decoded(fragment?.outputs, effect.output),
    ...decoded(fragment?.inputs, `0x${action.data.slice(10)}`),
    ["address", action.from.address],
    ...effect.logs
      .flatMap((log) => decoder.parseLog(log) ?? [])
      .flatMap(({ fragment, args }) => flatten(fragment.inputs, args)),
  ];
}

/** Integers of every width may stand for one another. */
function family(type: string): string {
  return type.replace(/^u?int\d+$/, "int");
}

interface Instance {
  readonly address: string;
  readonly keys: readonly unknown[];
  state: number;
  monitored: boolean;
}

/**
 * Follows one automaton through a run, by its views. The manifest cannot say which key a call selects, as that may
 * be any expression, so every value of the right type that the steps show is tried.
 */
export class Follower {
  readonly automaton: AutomatonDescription;
  readonly moves: Move[] = [];
  /** Whether some instance was seen to be monitored. */
  sawMonitored = false;
  readonly #chain: Chain;
  readonly #subject: Subject;
  readonly #abi: Interface;
  readonly #instances: Instance[];

  constructor(
    chain: Chain,
    subject: Subject,
    automaton: AutomatonDescription,
    steps: readonly Step[],
    decoder: Decoder,
  ) {
    this.automaton = automaton;
    this.#chain = chain;
    this.#subject = subject;
    this.#abi = interfaceOf(subject.woven);
    const values = steps.flatMap((step) => valuesIn(step, decoder));
    let tuples: unknown[][] = [[]];
    for (const key of this.#abi.getFunction(automaton.functions.state)!.inputs) {
      const fitting = new Set(values.filter(([type]) => family(type) === family(key.type)).map(([, value]) => value));
      tuples = tuples.flatMap((tuple) => [...fitting].map((value) => [...tuple, value])).slice(0, MOST_CANDIDATES);
    }
    const addresses = steps.flatMap(
      (step) => (isOnSubject(step, subject) && "to" in step.action && step.action.to) || [],
    );
    this.#instances = [...new Set(addresses)].flatMap((address) =>
      tuples.map((keys) => ({ address, keys, state: 0, monitored: false })),
    );
  }

  /** Zero also for a candidate that does not fit the key's type, or a contract that is not there yet. */
  async #view(name: string, { address, keys }: Instance): Promise<number> {
    const data = attempt(() => this.#abi.encodeFunctionData(name, keys));
    if (data === undefined) return 0;
    const { reverted, output } = await this.#chain.call({ from: ACCOUNTS[0], to: address, data, value: 0n }, "latest");
    return reverted ? 0 : Number(output) || 0;
  }

  /** Reads the states that the set-up left. */
  async begin(): Promise<void> {
    for (const instance of this.#instances) instance.state = await this.#view(this.automaton.functions.state, instance);
  }

  async after(step: Step, call: number): Promise<void> {
    if (step.effect.reverted) return;
    const { functions, states, policy } = this.automaton;
    const nameOf = (code: number): string => states.find((state) => state.code === code)!.name;
    const isLive = ({ monitored, state }: Instance): boolean =>
      monitored && states.find(({ code }) => code === state)!.tag !== "accept";
    const move = (from: number, to: number): void => void this.moves.push({ call, from: nameOf(from), to: nameOf(to) });
    const before = this.moves.length;
    for (const instance of this.#instances) {
      const from = instance.state;
      instance.state = await this.#view(functions.state, instance);
      instance.monitored ||=
        instance.state !== 0 || (policy !== "always" && (await this.#view(functions.isMonitored!, instance)) !== 0);
      this.sawMonitored ||= instance.monitored;
      if (from !== instance.state) move(from, instance.state);
    }
    if (this.moves.length > before) return;
    // A call that changes no state may have taken a loop, but among instances in several states there is no telling whose.
    const [state = policy === "always" ? 0 : undefined, ...others] = new Set(
      this.#instances.filter(isLive).map((instance) => instance.state),
    );
    if (state !== undefined && others.length === 0 && this.#mustLoop(step, nameOf(state))) move(state, state);
  }

  /** Where no guard holds, a transaction objects, but a DEA stays as it is without taking a loop. */
  #mustLoop(step: Step, state: string): boolean {
    const { kind, events, transitions } = this.automaton;
    if (step.fragment === undefined || !isOnSubject(step, this.#subject)) return false;
    return transitions.some(
      ({ from, to, event, guard }) =>
        to === state &&
        from.includes(state) &&
        events[event]!.function === step.fragment!.name &&
        (kind === "transaction" || guard === undefined),
    );
  }
}
