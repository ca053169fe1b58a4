import { once } from "node:events";
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import type { Session } from "./session.ts";
import type { Request } from "./wasm-worker.ts";

/** Z3 runs in a worker because ending its thread is the only sure way to stop it. */
export function startWasmSession(): Session {
  const entry = new URL(`./wasm-worker${extname(import.meta.url)}`, import.meta.url);
  const worker = new Worker(entry, { resourceLimits: { stackSizeMb: 64 } });
  let fresh = true;
  return {
    async send(commands) {
      worker.postMessage({ commands, fresh } satisfies Request);
      fresh = false;
      const [reply] = await once(worker, "message");
      return reply as string;
    },
    reset() {
      worker.unref();
      fresh = true;
      return true;
    },
    stop: () => void worker.terminate(),
  };
}
