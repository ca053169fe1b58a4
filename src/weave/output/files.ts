import { posix } from "node:path";
import type { Source } from "../../diagnostics/source.ts";
import { is, type ContractDefinition } from "../../solidity/ast.ts";
import type { Range, Unit } from "../../solidity/program.ts";
import { comment } from "../emit/members.ts";
import { wovenName } from "../names.ts";
import type { Weaving } from "../weaving.ts";
import { editedContracts } from "./copies.ts";
import { importsIn, type Imports } from "./imports.ts";

export function outputPath(directory: string, contract: string): string {
  return posix.join(directory, `${wovenName(contract)}.sol`);
}

function rangeOf({ program }: Weaving, definition: ContractDefinition): Range {
  const range = program.range(definition);
  return definition.documentation ? { ...range, start: program.range(definition.documentation).start } : range;
}

/** The edited text of each contract, with what is added to it. Generated parts are still placeholders. */
function renderContracts(
  weaving: Weaving,
  definitions: readonly ContractDefinition[],
): Map<ContractDefinition, string> {
  const { contract, typed, edits, members, formatter } = weaving;
  const bodies = definitions.map((definition) => {
    const range = rangeOf(weaving, definition);
    const end = definition === contract.definition ? typed.probeRange.start : range.end - 1;
    return edits.render({ ...range, end }).trimEnd();
  });
  weaving.runJobs();
  return new Map(
    definitions.map((definition, index) => {
      const isRoot = definition === contract.definition;
      const added = isRoot ? members.text : (members.inBases.get(definition) ?? []).join("\n\n");
      const text = `${bodies[index]}${added === "" ? "" : `\n\n    ${formatter.members(added)}`}\n}`;
      return [definition, [text, ...(isRoot ? members.neighbours : [])].join("\n\n")];
    }),
  );
}

/** The comments that open a file, which hold its licence and credits. */
function preamble({ program }: Weaving, unit: Unit): string {
  const first = unit.ast.nodes[0]!;
  const documentation =
    "documentation" in first && typeof first.documentation === "object" ? first.documentation : undefined;
  const opening = unit.mapped.text.slice(0, program.range(documentation ?? first).start).trim();
  const { license } = unit.ast;
  return license && !opening.includes("SPDX-License-Identifier")
    ? `// SPDX-License-Identifier: ${license}\n${opening}`.trim()
    : opening;
}

/** `created` are other woven contracts that this one creates, with their files. */
export async function copiedFiles(
  weaving: Weaving,
  imports: Imports,
  directory: string,
  created: ReadonlyMap<string, string>,
): Promise<Source[]> {
  const { program, contract, copies, formatter, typed } = weaving;
  const root = contract.definition;
  const pathOf = (definition: ContractDefinition): string =>
    definition === root
      ? outputPath(directory, root.name)
      : posix.join(directory, copies.get(root)!, `${copies.get(definition)!.slice(copies.get(root)!.length + 1)}.sol`);
  const outputs = new Map([
    ...created,
    ...[...copies].map(([definition, name]) => [name, pathOf(definition)] as const),
  ]);
  const specs = new Set(
    typed.spec.monitors.filter(({ isBuiltIn }) => !isBuiltIn).map(({ spec }) => spec.span.source.path),
  );

  const texts = [...renderContracts(weaving, [...copies.keys()])].map(([definition, text]) => {
    const { unit } = program.range(definition);
    const pragmas = unit.ast.nodes.filter((node) => is(node, "PragmaDirective")).map((node) => program.text(node));
    const usings = unit.ast.nodes
      .filter((node) => is(node, "UsingForDirective") && !node.global)
      .map((node) => program.text(node));
    const origin = comment(
      `Woven by Weft from ${definition.name} in ${imports.addressOf(unit.name)}, and ${[...specs].join(", ")}.`,
    );
    const lines = imports.forCopy(
      formatter.unformatted([...usings, text].join("\n")),
      unit.name,
      pathOf(definition),
      outputs,
    );
    const parts = [
      [preamble(weaving, unit), ...pragmas].join("\n").trim(),
      origin.trim(),
      lines.join("\n"),
      usings.join("\n"),
      text,
    ];
    return `${parts.filter((part) => part !== "").join("\n\n")}\n`;
  });
  const formatted = await formatter.formatted(texts);
  return [...copies.keys()].map((definition, index) => ({ path: pathOf(definition), text: formatted[index]! }));
}

/** The new text of each unit that changes, when nothing is renamed or copied. */
export function editedUnits(weaving: Weaving, imports: Imports): Map<string, string> {
  const { program, formatter, scope } = weaving;
  const rendered = renderContracts(weaving, editedContracts(weaving));
  const byUnit = Map.groupBy(rendered, ([definition]) => program.range(definition).unit);
  return new Map(
    [...byUnit].map(([unit, contracts]) => {
      const [addedImport] = importsIn(unit).slice(importsIn(scope.contract.program.units.get(unit.name)!).length);
      let text = unit.mapped.text.slice(0, addedImport && program.range(addedImport).start);
      const placed = contracts.map(([definition, code]) => ({ ...rangeOf(weaving, definition), code }));
      for (const { start, end, code } of placed.toSorted((a, b) => b.start - a.start)) {
        text = text.slice(0, start) + formatter.unformatted(code) + text.slice(end);
      }
      return [unit.name, [text, ...imports.missingFrom(text, unit.name), ""].join("\n")];
    }),
  );
}
