import type { Node } from "./ast.ts";
import type { Program, Range, Unit } from "./program.ts";

/** Makes the new text when it is needed. `inner` gives the old text with every other edit applied. */
export type Rewrite = (inner: () => string) => string;

interface Edit extends Range {
  readonly rewrite: Rewrite;
  /** Of two edits on one range, the later wraps the earlier. */
  readonly layer: number;
}

/** Rewrites of source text. They may nest, as a write inside another write's index does, but never cross. */
export class Edits {
  readonly #program: Program;
  readonly #byUnit = new Map<Unit, Edit[]>();
  readonly #sorted = new Set<Unit>();
  #layers = 0;

  constructor(program: Program) {
    this.#program = program;
  }

  add(target: Node | Range, rewrite: Rewrite | string): void {
    const range = this.#rangeOf(target);
    const edits = this.#byUnit.get(range.unit) ?? [];
    this.#byUnit.set(range.unit, edits);
    this.#sorted.delete(range.unit);
    edits.push({ ...range, layer: this.#layers++, rewrite: typeof rewrite === "string" ? () => rewrite : rewrite });
  }

  touches(target: Node | Range): boolean {
    return this.#within(this.#rangeOf(target)).length > 0;
  }

  /** The edited text. `substitutes` replaces some nodes for this rendering alone. */
  render(target: Node | Range, substitutes?: ReadonlyMap<Node, string>): string {
    const range = this.#rangeOf(target);
    const extra = [...(substitutes ?? [])]
      .map(([node, text]) => ({ ...this.#program.range(node), layer: Infinity, rewrite: () => text }))
      .filter(({ start, end }) => start >= range.start && end <= range.end);
    return this.#apply(range, [...this.#within(range), ...extra].sort(outermostFirst));
  }

  #apply({ unit, start, end }: Range, edits: readonly Edit[]): string {
    let text = "";
    let position = start;
    for (let index = 0; index < edits.length;) {
      const edit = edits[index++]!;
      const first = index;
      for (; index < edits.length && edits[index]!.start < edit.end; index++) {
        if (edits[index]!.end > edit.end) throw new Error(`edits cross at ${unit.name}:${edit.end}`);
      }
      const nested = edits.slice(first, index);
      text += unit.mapped.text.slice(position, edit.start) + edit.rewrite(() => this.#apply(edit, nested));
      position = edit.end;
    }
    return text + unit.mapped.text.slice(position, end);
  }

  #within({ unit, start, end }: Range): Edit[] {
    const edits = this.#byUnit.get(unit) ?? [];
    if (!this.#sorted.has(unit)) edits.sort(outermostFirst);
    this.#sorted.add(unit);
    return edits.filter((edit) => edit.start >= start && edit.end <= end);
  }

  #rangeOf(target: Node | Range): Range {
    return "unit" in target ? target : this.#program.range(target);
  }
}

function outermostFirst(a: Edit, b: Edit): number {
  return a.start - b.start || b.end - a.end || b.layer - a.layer;
}
