import {
  BrowserProvider,
  ContractFactory,
  id,
  isCallException,
  sha256,
  type BaseContract,
  type InterfaceAbi,
} from "ethers";
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import { weave } from "../../src/api.ts";
import { hasErrors, InputError } from "../../src/diagnostics/diagnostic.ts";
import type { Source } from "../../src/diagnostics/source.ts";
import { solcJs } from "../../src/solidity/solcjs.ts";
import { decodeViolation } from "../../src/violations/index.ts";

const SECRET = id("the secret");
const AMOUNT = 9n;
const TWO_DAYS = 2 * 24 * 60 * 60;
const MOVES = [
  ["claim", 1n, SECRET],
  ["claim", 1n, id("a guess")],
  ["refund", 1n],
] as const;

const byPath = <Value>(sources: readonly Source[], value: (text: string) => Value): Record<string, Value> =>
  Object.fromEntries(sources.map(({ path, text }) => [path, value(text)]));

async function compileToken(sources: readonly Source[]): Promise<{ abi: unknown; bytecode: string }> {
  const { contracts } = await solcJs()({
    language: "Solidity",
    sources: byPath(sources, (content) => ({ content })),
    settings: { outputSelection: { "*": { Token: ["abi", "evm.bytecode.object"] } } },
  });
  const { abi, evm } = contracts![sources[0]!.path]!.Token!;
  return { abi, bytecode: evm!.bytecode!.object };
}

/** Weaves the lock, locks tokens under the monitor, and tries the moves in every order, before and after the timeout. */
export async function playLock(
  lock: Source,
  spec: Source,
  tokenSources: readonly Source[],
): Promise<{ calls: number; violations: string[] }> {
  const sources = byPath([lock, ...tokenSources], String);
  const { artifacts, manifest, diagnostics } = await weave({ sources, specs: byPath([spec], String) });
  if (hasErrors(diagnostics)) throw new InputError(diagnostics);

  const connection = await (await createHardhatRuntimeEnvironment({})).network.create();
  const chain = new BrowserProvider(connection.provider, undefined, { cacheTimeout: -1 });
  const [alice, bob] = await chain.listAccounts();
  const deploy = ({ abi, bytecode }: { abi: unknown; bytecode: string }, ...args: unknown[]): Promise<BaseContract> =>
    new ContractFactory(abi as InterfaceAbi, bytecode, alice).deploy(...args);
  const locks = await deploy(artifacts.MonitoredTokenLock!);
  // A second lock gives the contract tokens that a second payout could take.
  const token = await deploy(await compileToken(tokenSources), "Token T", "T", 2n * AMOUNT);
  await token.getFunction("approve")(locks, 2n * AMOUNT);
  const timeout = (await chain.getBlock("latest"))!.timestamp + TWO_DAYS;
  for (const entry of ["lockMonitored", "lock"])
    await locks.getFunction(entry)(bob, token, AMOUNT, sha256(SECRET), timeout);

  let calls = 0;
  const violations = new Set<string>();
  async function succeeds([name, ...args]: (typeof MOVES)[number]): Promise<boolean> {
    calls++;
    try {
      await locks.getFunction(name)(...args);
      return true;
    } catch (error) {
      if (!isCallException(error)) throw error;
      const violation = decodeViolation(manifest, error);
      if (violation) violations.add(violation.message);
      return false;
    }
  }

  // A call that reverts changes nothing, so only one that succeeds leads anywhere new.
  async function explore(isLate: boolean): Promise<void> {
    for (const move of MOVES) {
      const snapshot: unknown = await chain.send("evm_snapshot", []);
      if (await succeeds(move)) await explore(isLate);
      await chain.send("evm_revert", [snapshot]);
    }
    if (isLate) return;
    await chain.send("evm_mine", [timeout]);
    await explore(true);
  }
  await explore(false);
  await connection.close();
  return { calls, violations: [...violations] };
}
