import type { Source, Span } from "../diagnostics/source.ts";

interface Piece {
  readonly start: number;
  readonly origin: Span;
  /** The piece is a copy of its origin, so positions inside it carry over. */
  readonly verbatim: boolean;
}

/** Text for solc that remembers where each piece came from, so that messages point at what the user wrote. */
export class MappedText {
  text = "";
  readonly #pieces: Piece[] = [];

  static of(source: Source): MappedText {
    return new MappedText().copy({ source, start: 0, end: source.text.length });
  }

  copy(origin: Span): this {
    this.#pieces.push({ start: this.text.length, origin, verbatim: true });
    this.text += origin.source.text.slice(origin.start, origin.end);
    return this;
  }

  write(text: string, origin: Span): this {
    this.#pieces.push({ start: this.text.length, origin, verbatim: false });
    this.text += text;
    return this;
  }

  append(other: MappedText): this {
    for (const piece of other.#pieces) this.#pieces.push({ ...piece, start: piece.start + this.text.length });
    this.text += other.text;
    return this;
  }

  originOf(start: number, end: number): Span {
    const first = this.#originAt(start);
    const last = this.#originAt(Math.max(start, end - 1));
    return last.source === first.source && last.end > first.start ? { ...first, end: last.end } : first;
  }

  #originAt(offset: number): Span {
    let low = 0;
    for (let high = this.#pieces.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (this.#pieces[middle]!.start <= offset) low = middle;
      else high = middle - 1;
    }
    const { start, origin, verbatim } = this.#pieces[low]!;
    const position = origin.start + offset - start;
    return verbatim ? { ...origin, start: position, end: position + 1 } : origin;
  }
}

/** solc counts UTF-8 bytes and strings count UTF-16 units. This is the one place that converts. */
export function offsetConverter(text: string): (byteOffset: number) => number {
  const byteLength = Buffer.byteLength(text);
  if (byteLength === text.length) return (byteOffset) => byteOffset;
  const offsets = new Uint32Array(byteLength + 1);
  let byte = 0;
  let offset = 0;
  for (const character of text) {
    offsets[byte] = offset;
    byte += Buffer.byteLength(character);
    offset += character.length;
  }
  offsets[byte] = offset;
  return (byteOffset) => offsets[byteOffset]!;
}
