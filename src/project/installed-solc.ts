import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import rcompare from "semver/functions/rcompare.js";
import { globSync } from "tinyglobby";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import { nativeSolc, nativeSolcVersion } from "../solidity/native-solc.ts";
import { solcJs, solcJsVersion } from "../solidity/solcjs.ts";
import type { Candidate } from "./compilers.ts";

export type Solc = Omit<Candidate, "settings">;

/** A soljson.js or an executable, at an absolute path. */
export async function solcAt(path: string): Promise<Solc> {
  if (!existsSync(path)) throw new InputError(error("solc", "there is no compiler here", { file: path }));
  return path.endsWith(".js")
    ? { version: await solcJsVersion(path), compile: solcJs(path) }
    : { version: await nativeSolcVersion(path), compile: nativeSolc(path) };
}

/** Weft's own solc, and then those that forge has fetched, newest first. Nothing is downloaded. */
export async function installedSolcs(): Promise<Solc[]> {
  const data = process.env.XDG_DATA_HOME ?? join(homedir(), ".local", "share");
  const stores = [join(homedir(), ".svm"), join(data, "svm"), join(homedir(), "Library", "Application Support", "svm")];
  const fetched = stores.flatMap((cwd) =>
    globSync("0.8.*/solc-0.8.*", { cwd }).map((file) => ({
      version: dirname(file),
      compile: nativeSolc(join(cwd, file)),
    })),
  );
  return [
    { version: await solcJsVersion(), compile: solcJs() },
    ...fetched.sort((one, other) => rcompare(one.version, other.version)),
  ];
}
