import {
  calleeOf,
  descendants,
  is,
  isExternallyCallable,
  type Callable,
  type FunctionDefinition,
  type Node,
  type VariableDeclaration,
} from "../../solidity/ast.ts";
import type { Call } from "../../solidity/call-graph.ts";
import { strongest, type Mutability } from "../../solidity/effects.ts";
import { typeOf } from "../../solidity/types.ts";
import { block, comment, mutabilityKeyword, parameterList, returnsClause } from "../emit/members.ts";
import { constantName } from "../emit/runtime.ts";
import { declaration, type Hook, type Input, type Parameter } from "../model.ts";
import { pascal } from "../names.ts";
import type { Lazy, Weaving } from "../weaving.ts";

/** A function of the woven contract that stands in for a piece of the original's code. */
export interface StandIn {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly returns: readonly string[];
  readonly mutability: Mutability;
  /** What the piece does without monitors. */
  readonly plain: readonly string[];
}

/** A clone is called internally, where such arguments are not copied. */
function sharesByCopy(definition: FunctionDefinition): boolean {
  const { parameters } = definition.parameters;
  return (
    isExternallyCallable(definition) &&
    parameters.some(({ storageLocation }) => ["memory", "calldata"].includes(storageLocation))
  );
}

/**
 * Gets events to the monitors, which live in the most derived contract. A base calls a virtual function. A library or
 * file-level function cannot call a contract, so the contract gets a clone of it.
 */
export class Sites {
  /** The functions and modifiers in which each event happens. */
  readonly holders = new Map<Hook, Set<Node>>();
  readonly #weaving: Weaving;
  readonly #clones = new Map<Node, string>();
  readonly #redirected = new Set<Node>();
  readonly #addedArguments = new Map<Call, Lazy[]>();
  readonly #addedParameters = new Map<Callable, (() => Parameter)[]>();
  readonly #stubs = new Map<string, string>();

  constructor(weaving: Weaving) {
    this.#weaving = weaving;
  }

  note(hook: Hook, node: Node): void {
    this.holders.set(hook, (this.holders.get(hook) ?? new Set()).add(this.#weaving.program.memberOf(node)));
  }

  /** Whether the event can happen while the code runs. */
  happensIn(hook: Hook, code: Node): boolean {
    const reach = this.#weaving.analysis.graph.reach(code);
    return [...(this.holders.get(hook) ?? [])].some((holder) => reach.has(holder));
  }

  /** Whether code at the node can name the woven contract's own members, given `enter`. */
  isInRoot(node: Node): boolean {
    const { contract } = this.#weaving;
    return (contract.ownerOf(node) ?? contract.definition) === contract.definition;
  }

  /** The name by which code at the node calls the function. */
  nameAt(node: Node, standIn: StandIn): string {
    const { contract, members, names } = this.#weaving;
    if (this.isInRoot(node)) return standIn.name;
    const base = contract.ownerOf(node)!;
    const known = this.#stubs.get(`${base.id} ${standIn.name}`);
    if (known !== undefined) return known;
    const name = names.fresh(`${standIn.name}In${base.name}`);
    this.#stubs.set(`${base.id} ${standIn.name}`, name);
    const text = (specifier: string, body: readonly string[]): string =>
      `function ${name}(${parameterList(standIn.parameters, body)}) internal${mutabilityKeyword(standIn.mutability)} ` +
      `${specifier}${returnsClause(standIn.returns)} ${block(body)}`;
    const forwarded = `${standIn.name}(${standIn.parameters.map((parameter) => parameter.name).join(", ")});`;
    const stub =
      comment("Weft: the woven contract overrides this to run its monitors.") + text("virtual", standIn.plain);
    members.inBases.set(base, [...(members.inBases.get(base) ?? []), stub]);
    members.add("sites", text("override", [`${standIn.returns.length > 0 ? "return " : ""}${forwarded}`]));
    return name;
  }

  /** Makes edits at the node take effect. */
  enter(node: Node): void {
    const { program, contract, analysis } = this.#weaving;
    const member = program.memberOf(node);
    if (contract.ownerOf(member) || this.#redirected.has(member)) return;
    this.#redirected.add(member);
    if (!this.#clone(member)) return;
    for (const call of analysis.graph.callsTo(member)) this.#rewrite(call, member);
  }

  addParameter(callable: Callable, parameter: () => Parameter): void {
    this.#addedParameters.set(callable, [...(this.#addedParameters.get(callable) ?? []), parameter]);
    this.#weaving.edit(callable.parameters, (inner) => `${inner().slice(0, -1)}, ${declaration(parameter())})`);
    this.enter(callable);
  }

  addArgument(call: Call, target: Callable, argument: Lazy): void {
    this.#rewrite(call, target);
    this.#addedArguments.get(call)!.push(argument);
  }

  #rewrite(call: Call, target: Callable, entersCaller = true): void {
    const weaving = this.#weaving;
    if (!this.#addedArguments.has(call)) {
      const added: Lazy[] = [];
      this.#addedArguments.set(call, added);
      weaving.edit(call, () => {
        const given = weaving.positionalArguments(call, target).map((argument) => weaving.render(argument));
        return `${this.#calleeOf(call, target)}(${[...given, ...added.map((argument) => argument())].join(", ")})`;
      });
    }
    if (entersCaller) this.enter(call);
  }

  #calleeOf(call: Call, target: Callable): string {
    const weaving = this.#weaving;
    if (!is(call, "FunctionCall")) return weaving.render(call.modifierName);
    if (weaving.contract.ownerOf(target)) return weaving.render(call.expression);
    const name = this.#clones.get(target);
    if (name === undefined) return weaving.symbols.nameOf(target);
    if (this.isInRoot(call)) return name;
    const { parameters, returnParameters, stateMutability } = target as FunctionDefinition;
    const own = parameters.parameters.map((parameter, index) => ({
      type: weaving.spellTypeOf(parameter),
      name: weaving.local(`argument${index}`),
    }));
    const returns = returnParameters.parameters.map((result) => weaving.spellTypeOf(result));
    const plain = `${weaving.symbols.nameOf(target)}(${own.map((parameter) => parameter.name).join(", ")});`;
    return this.nameAt(call, {
      name,
      parameters: [...own, ...(this.#addedParameters.get(target) ?? []).map((parameter) => parameter())],
      returns,
      mutability: strongest([stateMutability]),
      plain: [`${returns.length > 0 ? "return " : ""}${plain}`],
    });
  }

  #clone(member: Node): member is FunctionDefinition {
    const weaving = this.#weaving;
    const { program, members, analysis } = weaving;
    if (this.#clones.has(member)) return true;
    if (
      !is(member, "FunctionDefinition") ||
      member.modifiers.length > 0 ||
      sharesByCopy(member) ||
      analysis.graph.addressTaken.has(member)
    ) {
      const message =
        "an event happens in this library code, which has a modifier, is used as a value, or is public and takes data that a call would copy";
      weaving.refuse("library-event", message, member, "make it a plain internal function");
      return false;
    }
    const library = program.enclosing(member, "ContractDefinition")?.name;
    const name = weaving.names.fresh(`_weft${pascal(library ?? "", member.name)}`);
    this.#clones.set(member, name);
    members.note(name, strongest([member.stateMutability]));
    for (const node of descendants(member)) this.#respell(node);
    weaving.later(() => {
      const { parameters, returnParameters, stateMutability, body } = member;
      const results = returnParameters.parameters.length > 0 ? ` returns ${weaving.render(returnParameters)}` : "";
      const header = `${name}${weaving.render(parameters)} private${mutabilityKeyword(stateMutability)}${results}`;
      const heading = comment(`A copy of ${library ? `${library}.` : ""}${member.name} that runs the monitors.`);
      members.add("sites", `${heading}function ${header} ${weaving.render(body!)}`);
    });
    return true;
  }

  /** Makes a name in a clone mean in the contract what it meant where it was written. */
  #respell(node: Node): void {
    const weaving = this.#weaving;
    const { program, analysis } = weaving;
    const target = is(node, "FunctionCall") ? analysis.graph.resolveName(calleeOf(node)) : undefined;
    if (is(node, "FunctionCall") && is(target, "FunctionDefinition")) {
      if (target.visibility === "private") this.#clone(target);
      this.#rewrite(node, target, false);
    }
    if (is(node, "VariableDeclaration") && node.name !== "" && weaving.scope.visible.has(node.name))
      weaving.renameLocal(node);
    if (is(node, "YulIdentifier")) return this.#respellInAssembly(node);
    const isThroughModule = is(node, "MemberAccess") && is(program.declarationOf(node.expression), "ImportDirective");
    const declared =
      is(node, "Identifier", "IdentifierPath") || isThroughModule ? program.declarationOf(node) : undefined;
    if (declared === undefined || program.memberOf(declared) !== declared || is(declared, "ImportDirective")) return;
    if (is(declared, "VariableDeclaration") && declared.visibility === "private") {
      for (const part of descendants(declared.value!)) this.#respell(part);
      weaving.edit(node, () => `${weaving.spell(typeOf(program, declared))}(${weaving.render(declared.value!)})`);
    } else {
      weaving.edit(node, () => weaving.symbols.nameOf(declared as Node & { name: string }));
    }
  }

  /** Assembly takes no qualified names, so the contract gets a constant of its own. */
  #respellInAssembly(name: Node): void {
    const weaving = this.#weaving;
    const { program } = weaving;
    const constant = program.declarationOf(name);
    if (!is(constant, "VariableDeclaration") || !constant.constant) return;
    let value = constant.value!;
    for (let next = program.declarationOf(value); is(next, "VariableDeclaration"); next = program.declarationOf(value))
      value = next.value!;
    for (const part of descendants(value)) this.#respell(part);
    const text = (copy: string): string =>
      `${weaving.spellTypeOf(constant)} private constant ${copy} = ${weaving.render(value)};`;
    weaving.edit(name, () => weaving.members.declare(constantName(constant.name), text, `constant ${constant.id}`));
  }

  /** The variable of the enclosing function that `for (id)` means in a write or transfer event. */
  localFor(hook: Hook, input: Input, node: Node): Lazy {
    const weaving = this.#weaving;
    const { program } = weaving;
    const { specName } = hook.machine.keys[input.position]!;
    const visible: (VariableDeclaration | null)[] = [];
    for (let child = node, parent = program.parentOf(node); parent; child = parent, parent = program.parentOf(parent)) {
      if (is(parent, "FunctionDefinition")) visible.push(...parent.returnParameters.parameters);
      if (is(parent, "FunctionDefinition", "ModifierDefinition")) visible.push(...parent.parameters.parameters);
      const siblings: Node[] = is(parent, "Block", "UncheckedBlock") ? parent.statements! : [];
      const loopStart = is(parent, "ForStatement") ? [parent.initializationExpression] : [];
      for (const earlier of [...siblings.slice(0, siblings.indexOf(child)), ...loopStart]) {
        if (is(earlier, "VariableDeclarationStatement") && earlier !== child) visible.push(...earlier.declarations);
      }
    }
    const local = visible.find((variable) => variable?.name === specName);
    if (!local) {
      const message = `${hook.label} happens here, where no ${specName} says which ${hook.machine.name} it belongs to`;
      weaving.refuse("no-key-here", message, node, `pass ${specName} to this function, or observe the call instead`);
    }
    return () => (local ? weaving.nameOfLocal(local) : specName);
  }
}
