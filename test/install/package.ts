import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { root } from "../support/run-weft.ts";

/** A new user's shell: nothing of the checkout, nor of the npm script that runs these tests. */
export const userEnvironment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(?:npm_config_local_prefix|NODE_OPTIONS|HARDHAT_)/.test(name)),
  ),
  PATH: [
    dirname(process.execPath),
    ...process.env.PATH.split(delimiter).filter((path) => !path.includes("node_modules")),
  ].join(delimiter),
  NO_COLOR: "1",
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
};

/** Removed when the suite that asked for it ends. Its name has a space, as users' folders do. */
export function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), "weft install-"));
  after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** What to give `npm install`: a tarball packed now, unless WEFT_PACKAGE names something else, such as a git URL. */
export function weftPackage(folder) {
  if (process.env.WEFT_PACKAGE) return process.env.WEFT_PACKAGE;
  const packed = execFileSync("npm", ["pack", "--silent", "--pack-destination", folder], {
    cwd: root,
    encoding: "utf8",
  });
  return join(folder, packed.trim());
}

export function shell(commands, cwd, variables = {}) {
  const env = { ...userEnvironment, ...variables };
  const { status, stdout, stderr } = spawnSync("sh", ["-ec", commands], { cwd, env, encoding: "utf8" });
  return { status, stdout, output: stdout + stderr };
}
