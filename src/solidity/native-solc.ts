import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import type { Compiler, CompilerOutput } from "./compiler.ts";

async function run(path: string, option: string, input = ""): Promise<string> {
  const running = promisify(execFile)(path, [option], { maxBuffer: Infinity });
  // A program that ends early closes the pipe, and its exit status is what gets reported.
  running.child.stdin!.on("error", () => {}).end(input);
  try {
    return (await running).stdout;
  } catch (cause) {
    throw new InputError(error("solc", `cannot run ${path}: ${(cause as Error).message.trim()}`));
  }
}

export function nativeSolc(path: string): Compiler["compile"] {
  return async (input) => JSON.parse(await run(path, "--standard-json", JSON.stringify(input))) as CompilerOutput;
}

export async function nativeSolcVersion(path: string): Promise<string> {
  const version = /\d+\.\d+\.\d+(?=[+-])/.exec(await run(path, "--version"))?.[0];
  if (version === undefined) throw new InputError(error("solc", `${path} does not answer --version as solc does`));
  return version;
}
