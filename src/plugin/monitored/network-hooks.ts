import { HardhatPluginError } from "hardhat/plugins";
import type { HookContext, NetworkHooks } from "hardhat/types/hooks";
import { findViolation } from "../../violations/facts.ts";

export function refuseLiveNetwork({ config }: HookContext, name: string): void {
  if (config.networks[name]?.type !== "http") return;
  throw new HardhatPluginError(
    "hardhat-weft",
    `--monitored builds contracts for tests only, so it needs a simulated network, and ${name} is not one`,
  );
}

/** Only the message changes: matchers and ethers go by the revert data. */
async function addWords(context: HookContext, failure: { message: string; stack?: string }): Promise<void> {
  const facts = findViolation(failure);
  const words = facts && (await (await import("./explain.ts")).explainRevert(context, facts));
  // The request may have failed in one of its own, such as a gas estimate.
  if (words === undefined || failure.message.startsWith(words)) return;
  const message = `${words}\n${failure.message}`;
  if (failure.stack !== undefined) failure.stack = failure.stack.replace(failure.message, () => message);
  failure.message = message;
}

export default async (): Promise<Partial<NetworkHooks>> => ({
  async newConnection(context, next) {
    const connection = await next(context);
    if (context.globalOptions.monitored) refuseLiveNetwork(context, connection.networkName);
    return connection;
  },

  async onRequest(context, connection, request, next) {
    // A simulated network throws, and a remote one answers with an error.
    const response = await next(context, connection, request).catch(async (thrown: unknown) => {
      if (thrown instanceof Error) await addWords(context, thrown);
      throw thrown;
    });
    if ("error" in response) await addWords(context, response.error);
    return response;
  },
});
