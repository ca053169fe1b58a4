import { z } from "zod";

const count = z.number().int().nonnegative();
const wovenFile = z
  .string()
  .regex(/^(?:(?!\.\.\/)[^/\\]+\/)*[^/\\]+\.sol$/, "not a Solidity file in the output folder");
const field = z.object({ cell: count, offset: count.max(255), width: count.max(256) });
const hop = z.object({ offset: count, key: count, stride: count.optional() });
const cell = z.object({
  kind: z.enum(["padding", "own"]),
  label: z.string(),
  base: z.object({ slot: z.string().regex(/^0x[\da-f]+$/), hops: z.array(hop) }),
  offset: count,
});
const automatonLayout = z.object({
  keys: z.array(z.string()),
  isOptional: z.boolean().optional(),
  states: z.record(count),
  cells: z.array(cell),
  state: field.optional(),
  flags: z.array(field),
  votes: field.optional(),
  variables: z.record(z.object({ type: z.string(), field: field.optional(), index: count })),
  retired: z.array(field),
  nextIndex: count,
});

/** Checks the parts that later weaves rely on. The descriptions are written anew whenever an input changes. */
export const manifestSchema = z
  .object({
    formatVersion: z.literal(1),
    contracts: z.record(
      z.object({
        wovenName: z.string(),
        source: z.string(),
        output: z.string(),
        recipe: z.string(),
        inputs: z.record(z.string()),
        outputs: z.record(wovenFile, z.string()),
        warnings: z.array(z.object({ severity: z.literal("warning"), code: z.string(), message: z.string() })),
        entryPoints: z.array(z.unknown()),
        automata: z.array(z.unknown()),
        explanation: z.array(z.string()),
      }),
    ),
    layouts: z.record(
      z.object({
        upgradeable: z.boolean(),
        automata: z.record(automatonLayout),
        declarations: z.record(z.string()),
        dropped: z.array(z.string()).optional(),
        hasInitialiser: z.boolean().optional(),
        startsDisabled: z.boolean().optional(),
      }),
    ),
  })
  .refine(({ contracts, layouts }) => Object.keys(contracts).every((name) => name in layouts), {
    path: ["layouts"],
    message: "a woven contract has no layout",
  });
