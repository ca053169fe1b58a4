import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { textOf, type Span } from "../../diagnostics/source.ts";
import { MappedText } from "../../solidity/mapped-text.ts";
import { typeOf } from "../../solidity/types.ts";
import { declaration, type BoundSpec, type Fragment, type Hook, type Machine } from "../model.ts";
import { NO_CONTEXT } from "./fragments.ts";
import type { RootScope, Splice } from "./root-scope.ts";
import { Translator } from "./translate.ts";

/*
 * The probe is the contract with the spec's Solidity added to its end. Compiling it has solc type-check the spec,
 * and gives one syntax tree in which the contract and the spec are analysed and rewritten alike.
 */

export const PROBE_START = "/*weft: probe*/";
export const DECLARATIONS_START = "/*weft: declarations*/";

export function signatureProbe(hook: Hook): string {
  return `_weftInputs${hook.constant}`;
}

function standIns(machine: Machine, scope: RootScope, translator: Translator): MappedText {
  const text = new MappedText();
  const origin = machine.automaton.name;
  for (const { type, standIn } of [...machine.keys, ...machine.variables]) {
    text.append(translator.translate(type, NO_CONTEXT)).write(` ${standIn};\n`, type);
  }
  const constants: [string, string][] = [
    ["bytes4", machine.constant],
    ...[...machine.stateConstants.values(), ...machine.hooks.map(({ constant }) => constant)].map(
      (name): [string, string] => ["uint256", name],
    ),
  ];
  for (const [type, name] of constants)
    if (scope.specWords.has(name)) text.write(`${type} constant ${name} = 0;\n`, origin);
  for (const hook of machine.hooks) {
    text.write(`function ${signatureProbe(hook)}(${hook.inputs.map(declaration).join(", ")}) private {}\n`, hook.span);
  }
  return text;
}

function fragmentProbe(fragment: Fragment, translator: Translator): MappedText {
  const { name, parameters, code, type } = fragment;
  const text = new MappedText().write(`function ${name}(${parameters.map(declaration).join(", ")}) private `, code);
  const body = translator.translate(code, fragment);
  if (type === "bool") return text.write("{ if (", code).append(body).write(") {} }\n", code);
  if (type !== undefined) return text.write(`{ ${type} ${name}Value = `, code).append(body).write("; }\n", code);
  return text
    .write("{", code)
    .append(body)
    .write(/[;}]$/.test(textOf(code)) ? "}\n" : ";}\n", code);
}

/** A variable of each struct that lives in a namespace, since solc lays out only what variables use. */
function layoutProbes(scope: RootScope): string {
  const { functions, program } = scope.contract;
  const results = functions.flatMap(({ parameters, returnParameters }) =>
    parameters.parameters.length === 0
      ? returnParameters.parameters.filter(({ storageLocation }) => storageLocation === "storage")
      : [],
  );
  const types = new Set(results.map((result) => scope.spell({ ...typeOf(program, result), location: undefined })));
  return [...types].map((type) => `${type} ${scope.spoken.fresh("_weftLayout")};\n`).join("");
}

function spliced(original: MappedText, splices: readonly Splice[]): MappedText {
  const { source } = original.originOf(0, 0);
  const text = new MappedText();
  let position = 0;
  for (const { range, text: inserted } of splices.toSorted((a, b) => a.range.start - b.range.start)) {
    text.copy({ source, start: position, end: range.start }).append(inserted);
    position = range.end;
  }
  return text.copy({ source, start: position, end: source.text.length });
}

export class Probe {
  readonly #scope: RootScope;
  readonly #origin: Span;
  readonly #declarations = new MappedText();
  readonly #standIns = new MappedText();
  readonly #fragments: ReadonlyMap<Fragment, MappedText>;

  constructor(scope: RootScope, spec: BoundSpec, diagnostics: Diagnostic[]) {
    const translator = new Translator(scope, spec, diagnostics);
    this.#scope = scope;
    this.#origin = spec.monitors.at(-1)!.spec.contract;
    for (const { declarations } of spec.monitors.map((monitor) => monitor.spec)) {
      if (declarations)
        this.#declarations.append(translator.translate(declarations, NO_CONTEXT, true)).write("\n", declarations);
    }
    this.#standIns.write(layoutProbes(scope), this.#origin);
    for (const machine of spec.machines) this.#standIns.append(standIns(machine, scope, translator));
    this.#fragments = new Map(spec.fragments.map((fragment) => [fragment, fragmentProbe(fragment, translator)]));
  }

  /** The text of every file, with the fragments that are not `omitted`. */
  texts(omitted: ReadonlySet<Fragment>): Map<string, MappedText> {
    const { contract, symbols, splices } = this.#scope;
    const { program, unit: root, definition } = contract;
    const origin = this.#origin;
    const members = new MappedText().write(`${PROBE_START}\n`, origin).append(this.#standIns);
    for (const [fragment, text] of this.#fragments) if (!omitted.has(fragment)) members.append(text);
    members.write(`${DECLARATIONS_START}\n`, origin).append(this.#declarations);

    const imports = [...symbols.used]
      .filter(([name]) => !(name in root.ast.exportedSymbols))
      .map(
        ([name, declared]) =>
          `\nimport {${(declared as { name: string }).name} as ${name}} from ${JSON.stringify(program.range(declared).unit.name)};`,
      );
    const closingBrace = program.range(definition).end - 1;
    const end = root.mapped.text.length;
    const all: Splice[] = [
      ...splices,
      { range: { unit: root, start: closingBrace, end: closingBrace }, text: members },
      { range: { unit: root, start: end, end }, text: new MappedText().write(imports.join(""), origin) },
    ];
    return new Map(
      [...program.units.values()].map((unit) => [
        unit.name,
        spliced(
          unit.mapped,
          all.filter(({ range }) => range.unit === unit),
        ),
      ]),
    );
  }
}
