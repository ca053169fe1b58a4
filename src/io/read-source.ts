import { readFileSync, statSync } from "node:fs";
import { error, InputError, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Source } from "../diagnostics/source.ts";

export function tooLarge(file: string, size: number, maxBytes: number): Diagnostic {
  return error("too-large", `the file has ${size} bytes, and the limit is ${maxBytes}`, { file });
}

/** Reads a UTF-8 file without its BOM. `shownPath` is the name that messages use. */
export function readSource(path: string, maxBytes: number, shownPath: string = path): Source {
  const refusal = (code: string, message: string, hint?: string): InputError =>
    new InputError(error(code, message, { file: shownPath }, hint));
  let text: string;
  try {
    const { size } = statSync(path);
    if (size > maxBytes) throw new InputError(tooLarge(shownPath, size, maxBytes));
    text = new TextDecoder().decode(readFileSync(path));
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    throw refusal("unreadable", `cannot read the file: ${(cause as Error).message}`);
  }
  if (text.includes("\0")) throw refusal("not-text", "the file is not UTF-8 text", "if it is UTF-16, save it as UTF-8");
  return { path: shownPath, text };
}
