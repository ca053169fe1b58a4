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

type Ask = (question: string | null) => Promise<string>;

const threads = new Map<string, Ask>();

/** The thread answers in order, and holds the process only while a question is open. */
function startThread(soljson: string): Ask {
  const open: { resolve: (answer: string) => void; reject: (cause: Error) => void }[] = [];
  const worker = new Worker(WORKER, {
    eval: true,
    execArgv: [],
    workerData: { wrapper: require.resolve("solc/wrapper.js"), soljson },
    resourceLimits: { stackSizeMb: STACK_MEGABYTES },
  });
  worker.on("message", (answer: string) => {
    open.shift()?.resolve(answer);
    if (open.length === 0) worker.unref();
  });
  worker.on("error", (cause) => {
    threads.delete(soljson);
    const failure = new InputError(error("solc", `cannot run ${soljson}: ${String(cause).split("\n")[0]}`));
    for (const { reject } of open.splice(0)) reject(failure);
  });
  return (question) =>
    new Promise((resolve, reject) => {
      open.push({ resolve, reject });
      worker.ref();
      worker.postMessage(question);
    });
}

function ask(question: string | null, soljson = require.resolve("solc/soljson.js")): Promise<string> {
  if (!threads.has(soljson)) threads.set(soljson, startThread(soljson));
  return threads.get(soljson)!(question);
}

/** Runs the soljson.js at an absolute path, or else the one that comes with Weft. It is loaded once, when first needed. */
export function solcJs(path?: string): Compiler["compile"] {
  return async (input) => JSON.parse(await ask(JSON.stringify(input), path)) as CompilerOutput;
}

/** Such as `0.8.39`. Weft's own solc is not loaded for this. */
export async function solcJsVersion(path?: string): Promise<string> {
  if (path === undefined) return (require("solc/package.json") as { version: string }).version;
  return /^[\d.]+/.exec(await ask(null, path))![0];
}
