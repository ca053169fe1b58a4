// Whatever depends on just one sum with few values, such as a chain of IFs on a remainder, has one spelling.
import { nonNegative } from "./floors.ts";
import { clamp, spanning, valuesIn } from "./integers.ts";
import { offset, scale, total } from "./linear.ts";
import { linear, narrow, type Table, type Term } from "./term.ts";

const MOST_VALUES = 8n;

function tableOf({ factor, sum, constant }: Term): Table | undefined {
  if (sum === undefined) return undefined;
  const count = sum.hi - sum.lo + 1n;
  const isSubject = count > 2n && count <= MOST_VALUES;
  const table = sum.table ?? (isSubject ? { subject: sum, first: sum.lo, values: valuesIn(sum) } : undefined);
  return table && { ...table, values: table.values.map((value) => factor * clamp(value, sum) + constant) };
}

/** The straight line through the first two entries, plus a step wherever the table leaves it. */
function spell({ subject, first, values }: Table): Term {
  const position = linear(1n, subject, -first);
  const slope = values[1]! - values[0]!;
  const steps = values.flatMap((value, index) => {
    const height = index < 2 ? 0n : value - values[index - 1]! - slope;
    return height === 0n ? [] : [scale(nonNegative(offset(position, BigInt(-index))), height)];
  });
  const term = narrow(total([offset(scale(position, slope), values[0]!), ...steps]), spanning(...values));
  if (term.sum !== undefined && term.sum !== subject) {
    term.sum.table ??= { subject, first, values: values.map((value) => (value - term.constant) / term.factor) };
  }
  return term;
}

/** Applies a function entry by entry, if the operands that vary are all tables over one subject. */
export function tabulate(operands: readonly Term[], apply: (values: bigint[]) => bigint | boolean): Term | undefined {
  const tables: (Table | undefined)[] = [];
  let shape: Table | undefined;
  for (const operand of operands) {
    const table = tableOf(operand);
    tables.push(table);
    if (operand.sum === undefined) continue;
    if (table === undefined) return undefined;
    shape ??= table;
    if (table.subject !== shape.subject || table.first !== shape.first || table.values.length !== shape.values.length) {
      return undefined;
    }
  }
  if (shape === undefined) return undefined;
  const row = (index: number): bigint[] => operands.map(({ constant }, at) => tables[at]?.values[index] ?? constant);
  return spell({ ...shape, values: shape.values.map((_, index) => BigInt(apply(row(index)))) });
}
