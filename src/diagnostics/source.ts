/** A text and the name under which the user knows it. */
export interface Source {
  readonly path: string;
  readonly text: string;
}

/** A stretch of a source, in UTF-16 offsets. */
export interface Span {
  readonly source: Source;
  readonly start: number;
  readonly end: number;
}

/** Both count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

const lineStartsBySource = new WeakMap<Source, number[]>();

function lineStarts(source: Source): number[] {
  let starts = lineStartsBySource.get(source);
  if (starts === undefined) {
    starts = [0];
    for (const lineEnd of source.text.matchAll(/\r\n?|\n/g)) starts.push(lineEnd.index + lineEnd[0].length);
    lineStartsBySource.set(source, starts);
  }
  return starts;
}

export function positionAt(source: Source, offset: number): Position {
  const starts = lineStarts(source);
  let low = 0;
  let high = starts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle]! <= offset) low = middle;
    else high = middle - 1;
  }
  return { line: low + 1, column: offset - starts[low]! + 1 };
}

export function lineText(source: Source, line: number): string {
  const starts = lineStarts(source);
  return source.text.slice(starts[line - 1], starts[line]).replace(/[\r\n]+$/, "");
}

export function textOf(span: Span): string {
  return span.source.text.slice(span.start, span.end);
}

/** `path:line`, the form that editors and terminals link. */
export function placeOf(span: Span): string {
  return `${span.source.path}:${positionAt(span.source, span.start).line}`;
}
