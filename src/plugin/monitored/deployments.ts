import type { ArtifactManager } from "hardhat/types/artifacts";
import type { NetworkHooks } from "hardhat/types/hooks";

const SENDING = new Set(["eth_sendTransaction", "eth_estimateGas"]);

/** The ordinary and the monitored creation code of each contract for which they differ. */
async function replacements(ordinary: ArtifactManager, monitored: ArtifactManager): Promise<[string, string][]> {
  const pairs: [string, string][] = [];
  for (const name of await ordinary.getAllFullyQualifiedNames()) {
    if (!(await monitored.artifactExists(name))) continue;
    const [from, to] = await Promise.all([ordinary.readArtifact(name), monitored.readArtifact(name)]);
    if (from.bytecode !== "0x" && from.bytecode !== to.bytecode) pairs.push([from.bytecode, to.bytecode]);
  }
  return pairs;
}

/** A TypeChain factory carries the ordinary bytecode with it, so its deployments would escape the monitors. */
export function redirectDeployments(ordinary: ArtifactManager, monitored: ArtifactManager): NetworkHooks["onRequest"] {
  let known: Promise<[string, string][]> | undefined;
  return async (context, connection, request, next) => {
    const [transaction, ...rest] = SENDING.has(request.method)
      ? (request.params as { to?: string; data?: string }[])
      : [];
    const { to, data } = transaction ?? {};
    if (to || data === undefined) return next(context, connection, request);
    const pair = (await (known ??= replacements(ordinary, monitored))).find(([code]) => data.startsWith(code));
    const params = pair && [{ ...transaction, data: pair[1] + data.slice(pair[0].length) }, ...rest];
    return next(context, connection, params ? { ...request, params } : request);
  };
}
