import { textOf } from "../../diagnostics/source.ts";
import { isStored } from "../../solidity/ast.ts";
import { isMapping, typeOf } from "../../solidity/types.ts";
import { blocksOf, codeOfMonitor, type Code, type Monitor } from "../../spec/ast.ts";
import { parseSpec } from "../../spec/parse.ts";
import type { BoundSpec } from "../model.ts";
import { wordsIn, type RootScope } from "./root-scope.ts";

/* The `LARVA_` names that need state are implemented in the spec language itself. */

export const ENABLE = "LARVA_EnableContract";
const DISABLE = "LARVA_DisableContract";
export const STATUS = "LARVA_status";
/** Zero is neither, so that it can mean whichever the contract starts as. */
export const Status = { enabled: 1, disabled: 2 } as const;

function mentions(code: readonly Code[], word: string): boolean {
  return code.some((one) => wordsIn(textOf(one)).includes(word));
}

export function gateOf(monitors: readonly Monitor[]): BoundSpec["gate"] {
  const all = monitors.flatMap(codeOfMonitor);
  const atDeployment = monitors.flatMap(({ initialisation }) =>
    initialisation?.deferred === false ? [initialisation.body] : [],
  );
  const later = all.filter((code) => !atDeployment.includes(code));
  if (!mentions(all, DISABLE) && !mentions(later, ENABLE)) return undefined;
  return mentions(all, ENABLE) ? "starts-disabled" : "starts-enabled";
}

/** The variables whose previous value is read outside their own write events, and so has to be stored. */
function rememberedVariables(monitors: readonly Monitor[]): Set<string> {
  const previousIn = (code: Code): string[] =>
    wordsIn(textOf(code)).flatMap((word) => /^LARVA_previous_(.+)$/.exec(word)?.[1] ?? []);
  return new Set(
    monitors.flatMap((monitor) => [
      ...[...blocksOf(monitor), ...(monitor.declarations ? [monitor.declarations] : [])].flatMap(previousIn),
      ...monitor.automata
        .flatMap(({ transitions }) => transitions)
        .flatMap(({ span, event }) =>
          previousIn(span).filter((name) => event.kind !== "write" || event.name.text !== name),
        ),
    ]),
  );
}

export function builtInMonitors(scope: RootScope, monitors: readonly Monitor[]): Monitor[] {
  const declarations: string[] = [];
  const transitions: string[] = [];
  if (gateOf(monitors) !== undefined) {
    declarations.push(
      `uint256 ${STATUS};`,
      `function ${ENABLE}() private { ${STATUS} = ${Status.enabled}; }`,
      `function ${DISABLE}() private { ${STATUS} = ${Status.disabled}; }`,
    );
  }
  for (const name of rememberedVariables(monitors)) {
    const [variable] = scope.lookup(name);
    const type = isStored(variable) ? typeOf(scope.contract.program, variable) : undefined;
    if (type === undefined || isMapping(type)) continue;
    declarations.push(`${scope.spell({ ...type, location: undefined })} LARVA_previous_${name};`);
    transitions.push(`Watching -[${name}@(true) ~> LARVA_previous_${name} = old(${name});]-> Watching;`);
  }
  if (declarations.length === 0) return [];
  const automaton = `DEA LARVA_Previous { states { Watching: initial; } transitions { ${transitions.join("\n")} } }`;
  const text = `monitor BuiltIn { declarations { ${declarations.join("\n")} } ${transitions.length > 0 ? automaton : ""} }`;
  return parseSpec({ path: "built into Weft", text }).monitors;
}
