import satisfies from "semver/functions/satisfies.js";
import { error, InputError } from "../diagnostics/diagnostic.ts";
import type { Source } from "../diagnostics/source.ts";
import type { Compiler } from "../solidity/compiler.ts";
import { outlineOf } from "./outline.ts";

export type Candidate = Omit<Compiler, "profile">;

export interface Profile {
  readonly name: string;
  /** In order of preference. */
  readonly candidates: readonly Candidate[];
  /** How to offer another compiler. */
  readonly hint: string;
}

function choose({ name, candidates, hint }: Profile, files: readonly Source[]): Compiler {
  let fitting = candidates;
  for (const pragma of files.flatMap((file) => outlineOf(file).pragmas)) {
    const remaining = fitting.filter(({ version }) => satisfies(version, pragma.range));
    if (remaining.length === 0) {
      const versions = fitting.map(({ version }) => version).join(", ");
      const message = `no compiler fits this pragma in the ${name} profile, which leaves solc ${versions} for these files`;
      throw new InputError(error("compiler-version", message, pragma, hint));
    }
    fitting = remaining;
  }
  return { ...fitting[0]!, profile: name };
}

/** Everything about a compiler that can change what it makes of a text, and nothing about this machine. */
export function compilerKey({ version, settings }: Candidate): string {
  return JSON.stringify([version, { ...settings, remappings: undefined, outputSelection: undefined }]);
}

/** For each profile, the first compiler that every pragma admits. Profiles that agree share one. */
export function chooseCompilers(
  profiles: readonly [Profile, ...Profile[]],
  files: readonly Source[],
  remappings: Iterable<string>,
): [Compiler, ...Compiler[]] {
  const chosen = new Map<string, Compiler>();
  for (const compiler of profiles.map((profile) => choose(profile, files))) {
    const settings = { ...compiler.settings, remappings: [...(compiler.settings.remappings ?? []), ...remappings] };
    if (!chosen.has(compilerKey(compiler))) chosen.set(compilerKey(compiler), { ...compiler, settings });
  }
  return [...chosen.values()] as [Compiler, ...Compiler[]];
}
