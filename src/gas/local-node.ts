import { isIPv4 } from "node:net";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import type { Provider } from "./chain.ts";

const USE_A_LOCAL_NODE = "leave out --network, or start npx hardhat node and pass --network localhost";

/** Decides from the URL alone, so that a live network is sent nothing. Only the host is shown: URLs hold API keys. */
export function requireLoopback(network: string, url: string): void {
  const host = URL.parse(url)?.hostname ?? "";
  if (host === "localhost" || host === "[::1]" || (isIPv4(host) && host.startsWith("127."))) return;
  const message = `the network ${network} is at ${host || "an invalid URL"}, and gas is measured only on this machine`;
  throw new InputError(error("live-network", message, undefined, USE_A_LOCAL_NODE));
}

/** A loopback port can still lead to a live network, through a full node or a tunnel. */
export async function requireHardhatNode(network: string, provider: Provider): Promise<void> {
  const refuse = (code: string, problem: string, hint = USE_A_LOCAL_NODE): never => {
    throw new InputError(error(code, `the network ${network} ${problem}`, undefined, hint));
  };
  const metadata = await provider.request({ method: "hardhat_metadata" }).catch((cause: Error & { code?: unknown }) =>
    // An answer has a JSON-RPC code. Hardhat gives a failed connection none, or -1.
    typeof cause.code === "number" && cause.code !== -1
      ? undefined
      : refuse("no-node", `does not answer: ${cause.message.split("\n")[0]}`),
  );
  if ((metadata as { instanceId?: string } | null)?.instanceId === undefined) {
    refuse("live-network", "is not a Hardhat node, and may be live");
  }
  if ((await provider.request({ method: "hardhat_getAutomine" })) !== true) {
    refuse("no-automine", "does not mine each transaction at once", "start the node with mining: { auto: true }");
  }
}
