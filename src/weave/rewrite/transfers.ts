import {
  calleeOf,
  callKind,
  is,
  unparenthesised,
  type Expression,
  type FunctionCall,
  type Node,
  type NodeOf,
  type VariableDeclaration,
} from "../../solidity/ast.ts";
import { inMemory, typeOf } from "../../solidity/types.ts";
import type { Firing } from "../emit/firing.ts";
import { around, type SiteCode } from "../emit/site.ts";
import { when } from "../emit/members.ts";
import type { Input } from "../model.ts";
import { pascal } from "../names.ts";
import type { Weaving } from "../weaving.ts";
import { aroundAssembly, revertsUnless } from "./assembly.ts";
import { Operands } from "./operands.ts";
import type { Sites } from "./sites.ts";

/* Ether that leaves the contract: by `transfer`, `send`, a call with a value, or `selfdestruct`. */

interface Payment {
  readonly to: string;
  readonly amount: string;
  /** Undefined if a failure reverts. */
  readonly succeeded?: string;
  /** A call is a payment only if its value is not zero. */
  readonly isCall?: boolean;
}

function codesOf(
  firings: readonly Firing[],
  { to, amount, succeeded, isCall }: Payment,
  locals: ReadonlyMap<Input, string>,
): SiteCode[] {
  return firings.map((firing) => {
    const valueOf = (input: Input): string => locals.get(input) ?? [to, amount][input.position]!;
    const code = firing.at({ valueOf, canStartMeanwhile: true, condition: isCall ? `${amount} != 0` : undefined });
    return firing.hook.trigger.phase === "after" ? { ...code, event: when(succeeded, code.event) } : code;
  });
}

function localsOf<Name>(firings: readonly Firing[], find: (firing: Firing, input: Input) => Name): Map<Input, Name> {
  return new Map(
    firings.flatMap((firing) =>
      firing.inputs.filter(({ role }) => role === "local").map((input) => [input, find(firing, input)] as const),
    ),
  );
}

function refuse(weaving: Weaving, node: Node, how: string): void {
  const message = `the spec observes ether leaving, and Weft cannot observe it ${how}`;
  weaving.refuse("unseen-transfer", message, node, "observe the calls of this function instead");
}

function optionsOf(call: FunctionCall): Map<string, Expression> {
  const callee = unparenthesised(call.expression);
  return new Map(
    is(callee, "FunctionCallOptions") ? callee.names.map((name, index) => [name, callee.options[index]!]) : [],
  );
}

function planPayment(weaving: Weaving, sites: Sites, call: FunctionCall, firings: readonly Firing[]): void {
  const { program } = weaving;
  const kind = callKind(call)!;
  const callee = calleeOf(call);
  const declared = program.declarationOf(callee);
  const isTyped = is(declared, "FunctionDefinition");
  if (!is(callee, "MemberAccess") || (kind === "external" && !isTyped))
    return refuse(weaving, call, "in a creation or through a function value");
  const parent = program.parentOf(call);
  if (is(parent, "TryStatement")) return refuse(weaving, call, "in a try statement");

  const operands = new Operands(weaving, sites, call);
  const add = (name: string, type: () => string, value: Expression): string =>
    operands.add(name, type, () => weaving.render(value));
  const recipient = add("recipient", () => weaving.spellTypeOf(callee.expression), callee.expression);
  const options = new Map(
    [...optionsOf(call)].map(([name, value]) => [
      name,
      add(name === "value" ? "amountSent" : `${name}Limit`, () => "uint256", value),
    ]),
  );
  const inMemoryText = (node: Parameters<typeof typeOf>[1]): string =>
    weaving.spellLocated(inMemory(typeOf(program, node)));
  const given = isTyped
    ? weaving
        .positionalArguments(call, declared)
        .map((value, at) => add("argument", () => inMemoryText(declared.parameters.parameters[at]!), value))
    : [
        kind === "barecall"
          ? add("payload", () => "bytes memory", call.arguments[0]!)
          : add("amountSent", () => "uint256", call.arguments[0]!),
      ];
  const locals = localsOf(firings, ({ hook }, input) => operands.addLocal(hook, input));
  for (const { hook } of firings) sites.note(hook, call);

  weaving.edit(call, () => {
    const types = isTyped
      ? declared.returnParameters.parameters.map(inMemoryText)
      : ({ send: ["bool"], barecall: ["bool", "bytes memory"] }[kind] ?? []);
    const results = types.map((_, at) => weaving.local(`outcome${at || ""}`));
    const braces = options.size === 0 ? "" : `{${[...options].map(([name, value]) => `${name}: ${value}`).join(", ")}}`;
    const plain = [
      `${results.length > 0 ? `(${results.join(", ")}) = ` : ""}${recipient}.${callee.memberName}${braces}(${given.join(", ")});`,
    ];
    const payment = {
      to: `address(${recipient})`,
      amount: options.get("value") ?? given[0]!,
      succeeded: isTyped ? undefined : results[0],
      isCall: options.has("value"),
    };
    return operands.call({
      name: `_weftPayBy${pascal(callee.memberName)}`,
      returns: types.map((type, at) => `${type} ${results[at]}`),
      body: around(plain, codesOf(firings, payment, locals)),
      plain,
    });
  });
}

function planOpcode(
  weaving: Weaving,
  sites: Sites,
  opcode: NodeOf<"YulFunctionCall">,
  firings: readonly Firing[],
): void {
  const { program } = weaving;
  const assembly = program.enclosing(opcode, "InlineAssembly")!;
  const statement = program.parentOf(opcode);
  const assigned = weaving.analysis.graph
    .nodesOf(assembly)
    .flatMap((node) => (is(node, "YulAssignment") ? node.variableNames : []));
  const variable = (node: Node | undefined, type: RegExp, writes: number): VariableDeclaration | undefined => {
    const declared = is(node, "YulIdentifier") ? program.declarationOf(node) : undefined;
    if (!is(declared, "VariableDeclaration") || !type.test(typeOf(program, declared).text)) return undefined;
    return assigned.filter(({ name }) => name === declared.name).length === writes ? declared : undefined;
  };
  const to = variable(opcode.arguments[1], /^address/, 0);
  const amount = variable(opcode.arguments[2], /^uint256$/, 0);
  const succeeded = variable(is(statement, "YulAssignment") ? statement.variableNames[0] : undefined, /^bool$/, 1);
  if (opcode.functionName.name === "call" && to && amount && (succeeded || revertsUnless(weaving, opcode))) {
    const locals = localsOf(firings, ({ hook }, input) => sites.localFor(hook, input, assembly));
    const hooks = firings.map(({ hook }) => hook);
    const codes = (): SiteCode[] => {
      const payment = {
        to: weaving.nameOfLocal(to),
        amount: weaving.nameOfLocal(amount),
        succeeded: succeeded && weaving.nameOfLocal(succeeded),
        isCall: true,
      };
      return codesOf(firings, payment, new Map([...locals].map(([input, name]) => [input, name()])));
    };
    if (aroundAssembly(weaving, sites, opcode, hooks, codes)) return;
  }
  refuse(weaving, opcode, "in this assembly");
}

/** Nothing runs after `selfdestruct`, so both kinds of event come just before it. */
function planSelfDestruct(weaving: Weaving, sites: Sites, call: FunctionCall, firings: readonly Firing[]): void {
  const operands = new Operands(weaving, sites, call);
  const to = operands.add(
    "recipient",
    () => "address payable",
    () => weaving.render(call.arguments[0]!),
  );
  const locals = localsOf(firings, ({ hook }, input) => operands.addLocal(hook, input));
  for (const { hook } of firings) sites.note(hook, call);
  weaving.edit(call, () => {
    const plain = [`selfdestruct(${to});`];
    const events = around([], codesOf(firings, { to, amount: "address(this).balance" }, locals));
    return operands.call({ name: "_weftSelfDestruct", returns: [], body: [...events, ...plain], plain });
  });
}

/** The position of the value among each opcode's arguments. */
const PAYING_OPCODES = new Map([
  ["call", 2],
  ["callcode", 2],
  ["create", 0],
  ["create2", 0],
]);

export function planTransfers(weaving: Weaving, sites: Sites, firings: readonly Firing[]): void {
  const onTransfer = firings.filter(({ hook }) => hook.trigger.kind === "transfer");
  const onDestruction = firings.filter(({ hook }) => hook.trigger.kind === "selfdestruct");
  for (const node of weaving.analysis.graph.liveNodes()) {
    if (is(node, "FunctionCall")) {
      const kind = callKind(node);
      const pays = kind === "transfer" || kind === "send" || optionsOf(node).has("value");
      if (pays && onTransfer.length > 0) planPayment(weaving, sites, node, onTransfer);
      if (kind === "selfdestruct" && onDestruction.length > 0) planSelfDestruct(weaving, sites, node, onDestruction);
    } else if (is(node, "YulFunctionCall")) {
      const value = node.arguments[PAYING_OPCODES.get(node.functionName.name) ?? -1];
      const pays = value !== undefined && !(is(value, "YulLiteral") && Number(value.value) === 0);
      if (pays && onTransfer.length > 0) planOpcode(weaving, sites, node, onTransfer);
      if (node.functionName.name === "selfdestruct" && onDestruction.length > 0)
        refuse(weaving, node, "in this assembly");
    }
  }
}
