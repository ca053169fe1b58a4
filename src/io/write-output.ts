import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { error, InputError } from "../diagnostics/diagnostic.ts";

/** Writes a file whole or not at all, making its folder. `shownPath` is the name that messages use. */
export function writeOutput(path: string, text: string, shownPath: string = path): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomic.sync(path, text);
  } catch (cause) {
    throw new InputError(
      error("unwritable", `cannot write the file: ${(cause as Error).message}`, { file: shownPath }),
    );
  }
}
