import { error, InputError } from "../../diagnostics/diagnostic.ts";
import { textOf, type Span } from "../../diagnostics/source.ts";
import { suggest } from "../../diagnostics/suggest.ts";
import { is, isStored, nameOf, type FunctionDefinition } from "../../solidity/ast.ts";
import { signatureOf } from "../../solidity/contract.ts";
import { INDEX } from "../../solidity/locations.ts";
import { tokenize } from "../../solidity/tokens.ts";
import { elementary, indexing, isMapping, structMembers, typeOf, type Type } from "../../solidity/types.ts";
import type { Binder, CallEvent, EtherEvent, Event, Name, PathStep, WriteEvent } from "../../spec/ast.ts";
import type { Input, Trigger } from "../model.ts";
import type { RootScope } from "./root-scope.ts";

/** A value that an event offers, and the name that one transition gives it. */
export interface Offer extends Pick<Input, "role" | "position"> {
  readonly type: Type;
  readonly name?: string;
}

/** One thing in the contract that an event of the spec refers to. */
export interface Match {
  readonly trigger: Trigger;
  readonly label: string;
  readonly offers: readonly Offer[];
}

function refuse(code: string, message: string, where: Span, hint?: string): never {
  throw new InputError(error(code, message, where, hint));
}

function offersOf(role: Offer["role"], types: readonly Type[], binders: readonly Binder[] = []): Offer[] {
  return types.map((type, position) => ({ role, position, type, name: binders[position]?.name?.text }));
}

/** A type's spelling without what cannot tell two overloads apart. */
function comparable(typeText: string): string {
  return tokenize(typeText.replace(/[\w$]+\s*\./g, ""))
    .map(({ text }) => text.replace(/^u?int$/, "$&256"))
    .filter((word) => !/^(?:memory|calldata|storage|payable|struct|enum|contract)$/.test(word))
    .join("");
}

function functionsNamed(scope: RootScope, name: Name): FunctionDefinition[] {
  const { functions, definition } = scope.contract;
  const named = functions.filter((candidate) => nameOf(candidate) === name.text);
  if (named.length === 0 && scope.lookup(name.text).length > 0) {
    refuse(
      "not-a-function",
      `${name.text} is a variable, and its getter has no code to observe`,
      name,
      `to watch its writes, use ${name.text}@(condition)`,
    );
  }
  if (named.length === 0) {
    refuse(
      "unknown-function",
      `${definition.name} has no function ${name.text}`,
      name,
      suggest(name.text, functions.map(nameOf)),
    );
  }
  if (named.some(({ body }) => !body)) {
    refuse(
      "no-body",
      `${name.text} has no body in ${definition.name}`,
      name,
      "monitor the contract that implements it",
    );
  }
  return named;
}

function matchCall(scope: RootScope, event: CallEvent): Match[] {
  const { program } = scope.contract;
  const { phase, name, parameters, results } = event;
  const typesOf = (list: FunctionDefinition["parameters"]): Type[] =>
    list.parameters.map((one) => typeOf(program, one));
  const overloads = functionsNamed(scope, name);
  const declared = `it is declared as ${overloads.map(signatureOf).join(" and ")}`;

  const ofArity = overloads.filter(
    (overload) => !parameters || parameters.length === overload.parameters.parameters.length,
  );
  if (ofArity.length === 0) {
    const counts = [...new Set(overloads.map((overload) => overload.parameters.parameters.length))].join(" or ");
    const message = `${name.text} takes ${counts} argument(s), and the event lists ${parameters!.length}`;
    refuse("argument-count", message, event.span, `${declared}; skip an argument with _, or leave out the list`);
  }
  const chosen = ofArity.filter((overload) =>
    typesOf(overload.parameters).every((type, position) => {
      const wanted = parameters?.[position]?.type;
      return wanted === undefined || comparable(textOf(wanted)) === comparable(type.text);
    }),
  );
  if (chosen.length === 0) refuse("argument-type", `no ${name.text} takes these types`, event.span, declared);

  return chosen.map((overload) => {
    const resultTypes = typesOf(overload.returnParameters);
    if (results !== undefined && results.length !== resultTypes.length) {
      const message = `${name.text} returns ${resultTypes.length} value(s), and the event lists ${results.length}`;
      refuse("result-count", message, event.span, "list every result, and skip one with _");
    }
    const signature = signatureOf(overload);
    return {
      trigger: { kind: "call", phase, signature: scope.expose(overload) + signature.slice(overload.name.length) },
      label: `${phase} ${overloads.length > 1 ? signature : name.text}`,
      offers: [
        ...offersOf("argument", typesOf(overload.parameters), parameters),
        ...offersOf("result", resultTypes, results),
      ],
    };
  });
}

function matchEther({ kind, phase, parameters, span }: EtherEvent): Match {
  if (parameters !== undefined && parameters.length !== 2) {
    refuse(
      "argument-count",
      `${phase}${kind} has 2 arguments, and the event lists ${parameters.length}`,
      span,
      `write ${phase}${kind}(to, amount)`,
    );
  }
  const offers = offersOf("argument", [elementary("address"), elementary("uint256")], parameters);
  return { trigger: { kind, phase }, label: `${phase} ether ${kind}`, offers };
}

function watchedRoot(scope: RootScope, event: WriteEvent): { root: string; type: Type; steps: readonly PathStep[] } {
  const { program, definition, linearization, members } = scope.contract;
  const [first, ...rest] = event.steps;
  const isQualified = first?.kind === "member" && linearization.some(({ name }) => name === event.name.text);
  const name = isQualified ? first.name : event.name;
  const steps = isQualified ? rest : event.steps;
  const [member, ...others] = event.library
    ? program.libraryFunctions(event.library.text, name.text)
    : scope.lookup(name.text, isQualified ? event.name.text : undefined);

  if (event.isAccessor) {
    const isAccessor =
      is(member, "FunctionDefinition") &&
      member.parameters.parameters.length === 0 &&
      (!event.library || others.length === 0);
    const result = isAccessor ? member.returnParameters.parameters[0] : undefined;
    if (result?.storageLocation !== "storage") {
      refuse(
        "not-an-accessor",
        `${name.text}() does not return a storage struct`,
        name,
        "to observe a call, use before(f) or after(f)",
      );
    }
    const root = event.library ? `${event.library.text}.${name.text}` : scope.expose(member!);
    return { root, type: typeOf(program, result), steps };
  }
  if (!isStored(member)) {
    const hint = is(member, "FunctionDefinition")
      ? `to observe a call, use after(${name.text})`
      : suggest(
          name.text,
          members.filter(isStored).map((variable) => variable.name),
        );
    refuse("unknown-variable", `${definition.name} has no state variable ${name.text} that can be written`, name, hint);
  }
  if (others.some(isStored)) {
    const hint = `say which, as in ${scope.contract.ownerOf(member)!.name}.${name.text}`;
    refuse("ambiguous-name", `several bases have a private ${name.text}`, name, hint);
  }
  return { root: scope.expose(member), type: typeOf(program, member), steps };
}

function matchWrite(scope: RootScope, event: WriteEvent, words: ReadonlySet<string>): Match {
  const { root, steps: written, type: rootType } = watchedRoot(scope, event);
  // ContractLarva watches a whole collection, and calls the index of the written element `_index`.
  const wantsIndex = words.has("_index") || words.has(`LARVA_previous_${event.name.text}_value`);
  const isByElement = written.length === 0 && (isMapping(rootType) || (wantsIndex && indexing(rootType) !== undefined));
  const steps: readonly PathStep[] = isByElement
    ? [{ kind: "index", name: { ...event.name, text: "_index" } }]
    : written;

  let type = rootType;
  let label = event.isAccessor ? `${root}()` : root;
  const offers: Offer[] = [];
  for (const step of steps) {
    if (step.kind === "index") {
      const indexed =
        indexing(type) ?? refuse("not-indexable", `${label} has type ${type.text}, which has no index`, event.span);
      offers.push({ role: "index", position: offers.length, type: indexed.index, name: step.name?.text });
      type = indexed.element;
      label += "[_]";
      continue;
    }
    const fields = structMembers(type);
    const field = fields.find(({ name }) => name === step.name.text);
    if (field === undefined) {
      const hint =
        suggest(
          step.name.text,
          fields.map(({ name }) => name),
        ) ?? `watch ${label} itself`;
      refuse("unknown-field", `${label} has no field ${step.name.text}`, step.name, hint);
    }
    type = typeOf(scope.contract.program, field);
    label += `.${field.name}`;
  }
  const path = steps.map((step) => (step.kind === "index" ? INDEX : step.name.text));
  const trigger: Trigger = { kind: "write", phase: "after", root, isAccessor: event.isAccessor, steps: path };
  return { trigger, label: `write to ${label}`, offers };
}

/** Throws an `InputError` if the event names nothing. `words` are those of the transition. */
export function matchEvent(scope: RootScope, event: Event, words: ReadonlySet<string>): Match[] {
  if (event.kind === "call") return matchCall(scope, event);
  return [event.kind === "write" ? matchWrite(scope, event, words) : matchEther(event)];
}
