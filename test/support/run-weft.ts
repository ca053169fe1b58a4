import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Runs the `weft` command from source. */
export function runWeft(args, cwd = root) {
  const command = ["--import", import.meta.resolve("tsx"), `${root}src/cli/main.ts`, ...args];
  return spawnSync(process.execPath, command, { cwd, encoding: "utf8" });
}
