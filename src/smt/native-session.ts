import { spawn } from "node:child_process";
import { once } from "node:events";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import { SolverDied, type Session } from "./session.ts";

const ARGUMENTS = { z3: ["-smt2", "-in"], cvc5: ["--lang", "smt2"], bitwuzla: ["--lang", "smt2"] } as const;

const END_OF_REPLY = /"?end-of-reply"?\s*$/;

/** One process a query: they start in milliseconds, and not every solver has `(reset)`. */
export async function startNativeSession(name: keyof typeof ARGUMENTS): Promise<Session> {
  const child = spawn(name, ARGUMENTS[name], { stdio: ["pipe", "pipe", "ignore"] });
  try {
    await once(child, "spawn");
  } catch (cause) {
    const message = `cannot start ${name}: ${(cause as Error).message}`;
    throw new InputError(error("no-solver", message, undefined, "put it on the PATH, or use the built-in solver"));
  }
  // A solver that quits on an error breaks the pipe; `send` reports what it printed instead.
  child.stdin.on("error", () => undefined);
  const output: AsyncIterator<string> = child.stdout.setEncoding("utf8")[Symbol.asyncIterator]();

  return {
    async send(commands) {
      child.stdin.write(`${commands}\n(echo "end-of-reply")\n`);
      let reply = "";
      while (!END_OF_REPLY.test(reply)) {
        const chunk = await output.next();
        if (chunk.done) throw reply === "" ? new SolverDied() : new Error(`${name} rejected a query: ${reply}`);
        reply += chunk.value;
      }
      return reply.replace(END_OF_REPLY, "");
    },
    reset: () => false,
    stop: () => void child.kill("SIGKILL"),
  };
}
