import { hasErrors, InputError, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import { textOf, type Span } from "../../diagnostics/source.ts";
import { suggest } from "../../diagnostics/suggest.ts";
import { isStored, nameOf } from "../../solidity/ast.ts";
import { errorsOf, type CompilerMessage } from "../../solidity/compiler.ts";
import { Contract } from "../../solidity/contract.ts";
import { Program, spanOfMessage } from "../../solidity/program.ts";
import { analyse, compilerError, type Compilation } from "../compile-steps.ts";
import type { BoundSpec, Fragment } from "../model.ts";
import { Probe } from "./probe.ts";
import type { RootScope } from "./root-scope.ts";

/** solc stops after the first of its phases that finds errors, so each round can uncover another kind. */
const MOST_ROUNDS = 4;

function contains({ code }: Fragment, { source, start }: Span): boolean {
  return code.source === source && code.start <= start && start <= code.end;
}

function explained(
  scope: RootScope,
  message: CompilerMessage,
  span: Span | undefined,
  fragment: Fragment | undefined,
): Diagnostic {
  if (span && message.message.startsWith("Undeclared identifier")) {
    const { functions, members } = scope.contract;
    const known = [...(fragment?.parameters ?? []), ...members.filter(isStored)].map(({ name }) => name);
    const hint =
      /Did you mean (.*)\?/.exec(message.message)?.[0].replace("D", "d") ??
      suggest(textOf(span), [...known, ...functions.map(nameOf)]);
    return compilerError("unknown-name", { ...message, message: `${textOf(span)} is not declared here` }, span, hint);
  }
  const expected =
    fragment?.type === "bool"
      ? "a guard or condition must be a bool"
      : `this expression must be a(n) ${fragment?.type}`;
  const isWholeExpression = fragment?.type !== undefined && message.message.includes("expected type");
  return compilerError(
    "type",
    message,
    span,
    isWholeExpression ? expected : "the code in a spec is Solidity, checked inside the contract",
  );
}

/**
 * Compiles the contract with the spec's code in it. Faulty fragments are reported and left out, so that later checks
 * still see the rest. Throws all of `diagnostics` when no compilation succeeds.
 */
export async function typeCheck(
  compilation: Compilation,
  scope: RootScope,
  spec: BoundSpec,
  diagnostics: Diagnostic[],
): Promise<Contract> {
  const probe = new Probe(scope, spec, diagnostics);
  const { name } = scope.contract.definition;
  const omitted = new Set<Fragment>();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const texts = probe.texts(omitted);
    const output = await analyse(compilation, texts, name);
    const errors = errorsOf(output);
    if (errors.length === 0) return Contract.find(new Program(texts, output), compilation.root, name)!;

    let found: Diagnostic[] = [];
    if (errors.some(({ type }) => type === "ParserError")) {
      const { checkSoliditySyntax } = await import("../../spec/solidity-syntax.ts");
      found = spec.monitors.flatMap((monitor) => checkSoliditySyntax(monitor.spec));
    }
    const before = omitted.size;
    if (hasErrors(found)) throw new InputError([...diagnostics, ...found]);
    for (const message of errors) {
      const { contract, declarations } = spec.monitors.at(-1)!.spec;
      const place = spanOfMessage(message.sourceLocation, texts);
      // The contract parses by itself, so an unfinished declaration has run on into its closing brace.
      const ranOn = message.type === "ParserError" && place?.source.path.endsWith(".sol");
      const span = (ranOn ? declarations : place) ?? contract;
      const culprits = spec.fragments.filter((fragment) => contains(fragment, span));
      diagnostics.push(explained(scope, message, span, culprits[0]));
      for (const fragment of culprits) omitted.add(fragment);
    }
    if (omitted.size === before) break;
  }
  throw new InputError(diagnostics);
}
