import { lineText, positionAt, type Span } from "./source.ts";

export interface Location {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  /** How much of the line is at fault. */
  readonly length?: number;
  readonly lineText?: string;
}

/** A finding about the user's input. Plain data, so it prints as JSON and crosses threads. */
export interface Diagnostic extends Partial<Location> {
  readonly severity: "error" | "warning";
  /** Stable and kebab-case, for tools and tests to match on. */
  readonly code: string;
  readonly message: string;
  readonly hint?: string;
}

/** A span, a whole file, or nowhere in particular. */
export type Where = Span | Location | undefined;

function locate(where: Where): Partial<Location> {
  if (where === undefined || "file" in where) return { ...where };
  const { line, column } = positionAt(where.source, where.start);
  const text = lineText(where.source, line);
  const length = Math.max(1, Math.min(where.end - where.start, text.length - column + 1));
  return { file: where.source.path, line, column, length, lineText: text };
}

export function error(code: string, message: string, where?: Where, hint?: string): Diagnostic {
  return { severity: "error", code, message, ...locate(where), ...(hint === undefined ? {} : { hint }) };
}

export function warning(code: string, message: string, where?: Where, hint?: string): Diagnostic {
  return { ...error(code, message, where, hint), severity: "warning" };
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === "error");
}

export function summarise({ file, line, column, severity, code, message }: Diagnostic): string {
  const place = [file, line, column].filter((part) => part !== undefined).join(":");
  return `${place === "" ? "" : `${place}: `}${severity} [${code}]: ${message}`;
}

/** Bad input. Commands print its diagnostics and exit with status 2; any other exception is a bug in Weft. */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: Diagnostic | readonly Diagnostic[]) {
    const all = [diagnostics].flat();
    super(all.map(summarise).join("\n"));
    this.diagnostics = all;
  }
}
