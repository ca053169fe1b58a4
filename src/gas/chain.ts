import { id, keccak256, toQuantity, Wallet, WeiPerEther } from "ethers";
import type { Account, Stage } from "./scenario.ts";

/** An EIP-1193 provider of a Hardhat network. */
export interface Provider {
  request(request: { method: string; params?: unknown[] }): Promise<unknown>;
}

export interface Message {
  readonly from: Account;
  /** Undefined for a deployment. */
  readonly to?: string;
  readonly data: string;
  readonly value: bigint;
}

export type Action =
  | ({ readonly kind: "send" | "read"; readonly timestamp: bigint } & Message)
  | { readonly kind: "mine"; readonly timestamp: bigint; readonly blocks: bigint };

export interface Log {
  readonly address: string;
  readonly topics: readonly string[];
  readonly data: string;
}

export interface Effect {
  readonly reverted: boolean;
  /** The return or revert data. For a deployment that succeeds, the address. */
  readonly output: string;
  /** The node's words for a failure. */
  readonly failure?: string;
  readonly logs: readonly Log[];
  readonly gas: number;
  /** The ether that the contract called holds afterwards. */
  readonly balance?: bigint;
}

interface Receipt {
  readonly status: string;
  readonly gasUsed: string;
  readonly contractAddress: string | null;
  readonly logs: readonly Log[];
}

/** EIP-7825. */
const TRANSACTION_GAS_CAP = 2 ** 24;
const FUNDS = 1_000_000n * WeiPerEther;
const NO_EFFECT: Effect = { reverted: false, output: "0x", logs: [], gas: 0 };

/** Our own accounts, so that addresses, and with them the price of calldata, depend on no configuration or history. */
export const ACCOUNTS = Array.from(
  { length: 8 },
  (_, index) => new Wallet(id(`weft account ${index}`)),
) as readonly Account[] as Stage["accounts"];

/** A development chain on which time passes only as told and gas is free, so that equal actions give equal states. */
export class Chain {
  readonly #provider: Provider;
  readonly #chainId: bigint;
  readonly #gasLimit: number;
  /** The first timestamp that an action may have. */
  readonly startTime: bigint;

  private constructor(provider: Provider, chainId: bigint, gasLimit: number, startTime: bigint) {
    this.#provider = provider;
    this.#chainId = chainId;
    this.#gasLimit = gasLimit;
    this.startTime = startTime;
  }

  static async open(provider: Provider): Promise<Chain> {
    const chainId = (await provider.request({ method: "eth_chainId" })) as string;
    const block = await provider.request({ method: "eth_getBlockByNumber", params: ["latest", false] });
    const { gasLimit, timestamp } = block as { gasLimit: string; timestamp: string };
    return new Chain(
      provider,
      BigInt(chainId),
      Math.min(Number(gasLimit), TRANSACTION_GAS_CAP),
      BigInt(timestamp) + 1n,
    );
  }

  #request<Result>(method: string, ...params: unknown[]): Promise<Result> {
    return this.#provider.request({ method, params }) as Promise<Result>;
  }

  /** Runs `work` with funded accounts, and then puts the chain back as it was. */
  async isolated<Result>(work: () => Promise<Result>): Promise<Result> {
    const snapshot = await this.#request("evm_snapshot");
    try {
      for (const { address } of ACCOUNTS) await this.#request("hardhat_setBalance", address, toQuantity(FUNDS));
      return await work();
    } finally {
      await this.#request("evm_revert", snapshot);
    }
  }

  async perform(action: Action): Promise<Effect> {
    await this.#request("evm_setNextBlockTimestamp", toQuantity(action.timestamp));
    if (action.kind === "mine") {
      await this.#request("hardhat_mine", toQuantity(action.blocks), "0x1");
      return NO_EFFECT;
    }
    await this.#request("hardhat_setNextBlockBaseFeePerGas", "0x0");
    // A receipt holds no return data, so every transaction is first tried in the block that will hold it.
    const trial = await this.call(action, "pending");
    if (action.kind === "read") return trial;
    const { status, gasUsed, contractAddress, logs } = await this.#send(action);
    const reverted = Number(status) === 0;
    return {
      ...trial,
      reverted,
      output: reverted ? trial.output : (contractAddress ?? trial.output),
      logs: logs.map(({ address, topics, data }) => ({ address, topics, data })),
      gas: Number(gasUsed),
      balance: action.to === undefined ? undefined : BigInt(await this.#request("eth_getBalance", action.to, "latest")),
    };
  }

  async call({ from, to, data, value }: Message, block: "pending" | "latest"): Promise<Effect> {
    const call = { from: from.address, to, data, value: toQuantity(value), gas: toQuantity(this.#gasLimit) };
    try {
      return { ...NO_EFFECT, output: await this.#request("eth_call", call, block) };
    } catch (cause) {
      // Revert data comes bare in process, and wrapped once more over HTTP.
      const { data, message } = cause as { data?: string | { data?: string }; message: string };
      const output = typeof data === "string" ? data : data?.data;
      if (output === undefined) throw cause;
      return { ...NO_EFFECT, reverted: true, output, failure: message };
    }
  }

  async #send({ from, to, data, value }: Message): Promise<Receipt> {
    const nonce = Number(await this.#request("eth_getTransactionCount", from.address, "latest"));
    const terms = { type: 0, gasPrice: 0, gasLimit: this.#gasLimit, chainId: this.#chainId, nonce };
    const signed = await from.signTransaction({ ...terms, to, data, value });
    // Hardhat throws for a transaction that reverts, but mines it all the same.
    const refusal = await this.#request("eth_sendRawTransaction", signed).catch((cause: unknown) => cause);
    const receipt = await this.#request<Receipt | null>("eth_getTransactionReceipt", keccak256(signed));
    if (receipt === null) throw refusal;
    return receipt;
  }
}
