import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import type { Compiler, CompilerOutput } from "./compiler.ts";

const require = createRequire(import.meta.url);

/** solc recurses once for each level of an expression. */
const STACK_MEGABYTES = 64;

/** Answers standard JSON with standard JSON, and null with the version. */
const WORKER = `
  const { parentPort, workerData } = require("node:worker_threads");
  const solc = require(workerData.wrapper)(require(workerData.soljson));
  parentPort.on("message", (input) => parentPort.postMessage(input === null ? solc.version() : solc.compile(input)));
`;

/** One soljson.js in a thread of its own, which starts at the first question and holds the process only while asked. */
class SolcThread {
  readonly #soljson: string;
  #worker: Worker | undefined;
  #queue = Promise.resolve();

  constructor(soljson: string) {
    this.#soljson = soljson;
  }

  ask(question: string | null): Promise<string> {
    const answer = this.#queue.then(() => this.#askNow(question));
    this.#queue = answer.then(
      () => {},
      () => {},
    );
    return answer;
  }

  async #askNow(question: string | null): Promise<string> {
    const worker = (this.#worker ??= new Worker(WORKER, {
      eval: true,
      execArgv: [],
      workerData: { wrapper: require.resolve("solc/wrapper.js"), soljson: this.#soljson },
      resourceLimits: { stackSizeMb: STACK_MEGABYTES },
    }));
    worker.ref();
    worker.postMessage(question);
    try {
      return (await once(worker, "message"))[0] as string;
    } catch (cause) {
      // The thread has ended, so the next question starts another.
      this.#worker = undefined;
      throw new InputError(error("solc", `cannot run ${this.#soljson}: ${String(cause).split("\n")[0]}`));
    } finally {
      worker.unref();
    }
  }
}

const threads = new Map<string, SolcThread>();

function threadOf(soljson = require.resolve("solc/soljson.js")): SolcThread {
  if (!threads.has(soljson)) threads.set(soljson, new SolcThread(soljson));
  return threads.get(soljson)!;
}

/** Runs the soljson.js at an absolute path, or else the one that comes with Weft. */
export function solcJs(path?: string): Compiler["compile"] {
  return async (input) => JSON.parse(await threadOf(path).ask(JSON.stringify(input))) as CompilerOutput;
}

/** Such as `0.8.39`. Weft's own solc is not loaded for this. */
export async function solcJsVersion(path?: string): Promise<string> {
  if (path === undefined) return (require("solc/package.json") as { version: string }).version;
  return /^[\d.]+/.exec(await threadOf(path).ask(null))![0];
}
