import { fork } from "node:child_process";
import { extname } from "node:path";
import { SolverDied, type Session } from "./session.ts";
import type { Request } from "./wasm-child.ts";

/** Z3 gets a process of its own, because ending a worker thread in the middle of a search can crash Node. */
export function startWasmSession(): Session {
  const entry = new URL(`./wasm-child${extname(import.meta.url)}`, import.meta.url);
  // The parent's flags, such as --eval or --inspect, are not meant for the child.
  const execArgv = entry.pathname.endsWith(".ts") ? ["--experimental-strip-types"] : [];
  const child = fork(entry, { execArgv, stdio: ["ignore", "ignore", "ignore", "ipc"] });
  let fresh = true;
  let pending: PromiseWithResolvers<string> | undefined;
  child.on("message", (reply: string) => pending?.resolve(reply));
  child.on("error", (cause) => pending?.reject(cause));
  child.on("exit", () => pending?.reject(new SolverDied()));
  child.unref();
  child.channel?.unref();
  return {
    send(commands) {
      pending = Promise.withResolvers();
      child.send({ commands, fresh } satisfies Request);
      fresh = false;
      return pending.promise;
    },
    reset: () => (fresh = true),
    stop: () => void child.kill("SIGKILL"),
  };
}
