import {
  calleeOf,
  callKind,
  findAll,
  is,
  isStored,
  unparenthesised,
  type Callable,
  type Expression,
  type FunctionCall,
  type Node,
  type NodeOf,
  type VariableDeclaration,
} from "../../solidity/ast.ts";
import type { Call } from "../../solidity/call-graph.ts";
import { hasEffects } from "../../solidity/effects.ts";
import type { Flow } from "../../solidity/flows.ts";
import { pathKey, type Path } from "../../solidity/locations.ts";
import { typeOf, type Type } from "../../solidity/types.ts";
import { camel } from "../names.ts";
import type { Lazy, Weaving } from "../weaving.ts";
import { zeroOf } from "../words.ts";
import type { Sites } from "./sites.ts";

/** One index on the way to a place in storage. */
export interface Wanted {
  readonly origin: Path;
  /** Its position among the steps of `origin`. */
  readonly depth: number;
  readonly type: Type;
}

interface Key {
  readonly text: Lazy;
  /** It keeps its value for the rest of the call. */
  readonly isStable: boolean;
}

/** A call whose result is being followed, and its arguments by parameter. */
interface Bindings {
  readonly call: FunctionCall;
  readonly given: ReadonlyMap<Node | undefined, Expression>;
}

interface Context {
  /** Nothing that is evaluated along with the reference has effects, so an index can be evaluated again. */
  readonly isQuiet: boolean;
  /** A variable to assign the index to in passing, where it is not stable. */
  readonly capture?: string;

  readonly bindings?: Bindings;
}

/**
 * A storage pointer holds a hash, and a write event needs the key that was hashed. This finds the key where the pointer
 * was made, and where need be carries it alongside the pointer, in a companion variable or parameter.
 */
export class PointerKeys {
  readonly #weaving: Weaving;
  readonly #sites: Sites;
  readonly #companions = new Map<string, Key>();

  constructor(weaving: Weaving, sites: Sites) {
    this.#weaving = weaving;
    this.#sites = sites;
  }

  /** To be evaluated straight after `reference`. It is arbitrary when the reference denotes other storage. */
  keyOf(reference: Expression, wanted: Wanted, isQuiet: boolean): Lazy {
    return (this.#trace(reference, wanted, { isQuiet }) ?? this.#zero(wanted)).text;
  }

  #zero({ type }: Wanted): Key {
    return { text: () => zeroOf(type, this.#weaving.spell), isStable: true };
  }

  #lose(node: Node, wanted: Wanted): Key {
    const message = "a watched entry is written through this storage pointer, and Weft cannot tell the entry's key";
    this.#weaving.refuse(
      "pointer-key",
      message,
      node,
      "index with a local variable, or with a parameter of the function that returns the pointer",
    );
    return this.#zero(wanted);
  }

  /** Undefined if the reference cannot denote the origin. */
  #trace(written: Expression, wanted: Wanted, context: Context): Key | undefined {
    const weaving = this.#weaving;
    const { program, analysis } = weaving;
    const reference = unparenthesised(written);
    const { origin, depth } = wanted;
    if (!analysis.locations.of(reference).some((one) => one.kind === "path" && pathKey(one) === pathKey(origin)))
      return undefined;
    const isLast = depth === origin.steps.length - 1;
    const above = { ...wanted, origin: { ...origin, steps: origin.steps.slice(0, -1) } };

    if (is(reference, "MemberAccess")) return this.#trace(reference.expression, above, context);
    if (is(reference, "IndexAccess")) {
      if (!isLast) return this.#trace(reference.baseExpression, above, context);
      return this.#index(reference.indexExpression!, context) ?? this.#lose(reference, wanted);
    }
    if (is(reference, "Identifier")) return this.#ofVariable(reference, wanted, context);
    if (context.bindings) return this.#lose(reference, wanted);
    if (is(reference, "Conditional")) {
      const [yes, no] = [reference.trueExpression, reference.falseExpression].map(
        (arm) => this.#trace(arm, wanted, context) ?? this.#zero(wanted),
      );
      const choice = this.#index(reference.condition, { isQuiet: context.isQuiet });
      if (choice === undefined) return this.#lose(reference, wanted);
      return { text: () => `((${choice.text()}) ? ${yes!.text()} : ${no!.text()})`, isStable: false };
    }
    if (!is(reference, "FunctionCall")) return this.#lose(reference, wanted);
    if (callKind(reference) !== "arraypush") return this.#ofResult(reference, wanted, context);
    const array = (calleeOf(reference) as NodeOf<"MemberAccess">).expression;
    if (!isLast) return this.#trace(array, above, context);
    if (hasEffects(program, array)) return this.#lose(reference, wanted);
    return { text: () => `${weaving.render(array)}.length - 1`, isStable: false };
  }

  /** Whether no alias in memory can change the index, and no inner declaration can capture a name in it. */
  #meansOneThing(index: Expression): boolean {
    const { program, analysis } = this.#weaving;
    const locals = analysis.graph.nodesOf(program.memberOf(index)).filter((node) => is(node, "VariableDeclaration"));
    return findAll(index, "Identifier").every((name) => {
      const namesakes = locals.filter((local) => local.name === name.name);
      return namesakes.every((local) => local === program.declarationOf(name) && local.storageLocation !== "memory");
    });
  }

  #index(index: Expression, { isQuiet, capture, bindings }: Context): Key | undefined {
    const weaving = this.#weaving;
    const { program, analysis } = weaving;
    const isStable = analysis.isStable(index) && !hasEffects(program, index) && this.#meansOneThing(index);
    if (bindings) {
      const argument = bindings.given.get(program.declarationOf(unparenthesised(index)));
      const isUnchanged = (name: Node | undefined): boolean =>
        is(name, "VariableDeclaration") && !analysis.flows.isReassigned(name) && !analysis.mayBeMutated(name);
      if (argument && isUnchanged(program.declarationOf(unparenthesised(index))))
        return this.#index(argument, { isQuiet, capture });
      return this.#repeated(index, isQuiet, bindings);
    }
    if (!isStable && capture !== undefined) {
      weaving.edit(index, (inner) => `${capture} = ${inner()}`);
      return { text: () => capture, isStable: false };
    }
    return isStable || (isQuiet && !hasEffects(program, index))
      ? { text: () => weaving.render(index), isStable }
      : undefined;
  }

  /** The caller can repeat an index of the callee's that names only parameters, and members that the caller sees too. */
  #repeated(index: Expression, isQuiet: boolean, { call, given }: Bindings): Key | undefined {
    const weaving = this.#weaving;
    const { program, contract, analysis } = weaving;
    const callerNames = findAll(program.memberOf(call), "VariableDeclaration").map(({ name }) => name);
    const substitutes = new Map<Node, Key>();
    for (const name of findAll(index, "Identifier")) {
      const declared = program.declarationOf(name);
      if (declared === undefined) continue;
      const argument = given.get(declared);
      if (argument === undefined) {
        const owner = program.memberOf(declared) === declared ? contract.ownerOf(declared) : undefined;
        const isPrivate = "visibility" in declared && declared.visibility === "private";
        if (owner === undefined || callerNames.includes(name.name) || (isPrivate && owner !== contract.ownerOf(call)))
          return undefined;
        if (!contract.ownerOf(call)?.linearizedBaseContracts.includes(owner.id)) return undefined;
        continue;
      }
      // The type matters to what is encoded.
      const isSame = typeOf(program, argument).text === typeOf(program, name).text && analysis.isStable(name);
      const key = isSame ? this.#index(argument, { isQuiet }) : undefined;
      if (key === undefined) return undefined;
      substitutes.set(name, key);
    }
    const isStable = analysis.isStable(index) && [...substitutes.values()].every((key) => key.isStable);
    const text = (): string =>
      weaving.render(index, new Map([...substitutes].map(([name, key]) => [name, `(${key.text()})`])));
    return isStable || (isQuiet && !hasEffects(program, index)) ? { text, isStable } : undefined;
  }

  #ofResult(call: FunctionCall, wanted: Wanted, context: Context): Key {
    const { graph, flows } = this.#weaving.analysis;
    const [target, ...others] = graph.targetsOf(call);
    if (target === undefined || others.length > 0 || graph.isRecursive(target)) return this.#lose(call, wanted);
    const given = graph.argumentsOf(call, target);
    const bindings = {
      call,
      given: new Map(target.parameters.parameters.map((parameter, index) => [parameter, given[index]!])),
    };
    const isQuiet = context.isQuiet && !hasEffects(this.#weaving.program, call);
    return (
      this.#inCallee(flows.resultsOf(call, 0)[0]!, wanted, { ...context, bindings, isQuiet }) ??
      this.#lose(call, wanted)
    );
  }

  /** The key of a pointer in a called function, in the caller's terms. */
  #inCallee(pointer: VariableDeclaration, wanted: Wanted, context: Context): Key | undefined {
    const { flows } = this.#weaving.analysis;
    const argument = context.bindings!.given.get(pointer);
    if (argument)
      return flows.isReassigned(pointer)
        ? undefined
        : this.#trace(argument, wanted, { ...context, bindings: undefined });
    const into = flows.into(pointer);
    if (into.length > 1 && flows.isReassigned(pointer)) return undefined;
    const keys = into.flatMap((flow) =>
      flow.kind === "expression" ? (this.#trace(flow.value, wanted, context) ?? []) : [],
    );
    return keys.length === 1 && into.every(({ kind }) => kind === "expression") ? keys[0] : undefined;
  }

  #ofVariable(name: NodeOf<"Identifier">, wanted: Wanted, context: Context): Key {
    const weaving = this.#weaving;
    const pointer = weaving.program.declarationOf(name);
    if (!is(pointer, "VariableDeclaration") || isStored(pointer)) return this.#lose(name, wanted);
    if (context.bindings) return this.#inCallee(pointer, wanted, context) ?? this.#lose(name, wanted);
    const identity = `${pointer.id} ${pathKey(wanted.origin)} ${wanted.depth}`;
    return this.#companions.get(identity) ?? this.#accompany(pointer, wanted, identity);
  }

  #accompany(pointer: VariableDeclaration, wanted: Wanted, identity: string): Key {
    const weaving = this.#weaving;
    const { program, analysis } = weaving;
    const holder = program.memberOf(pointer) as Callable;
    const flows = analysis.flows.into(pointer);
    const name = weaving.names.fresh(camel("weft", pointer.name, "key"));
    const companion = { text: () => name, isStable: !analysis.flows.isReassigned(pointer) };
    this.#companions.set(identity, companion);

    const position = holder.parameters.parameters.indexOf(pointer);
    const local = position < 0 ? flows : flows.filter(({ at }) => is(at, "Assignment", "YulAssignment"));
    const keys = local.map((flow) => this.#ofFlow(flow, wanted, name));
    if (position >= 0) this.#pass(holder, position, wanted, name);
    else if (keys.length === 1 && keys[0]!.isStable && is(local[0]!.at, "VariableDeclarationStatement")) {
      this.#companions.set(identity, keys[0]!);
      return keys[0]!;
    } else weaving.surround(holder, () => [`${weaving.spellLocated(wanted.type)} ${name};`]);
    local.forEach((flow, index) => this.#follow(flow, name, keys[index]!, wanted));
    return companion;
  }

  #ofFlow(flow: Flow, wanted: Wanted, capture: string): Key {
    if (flow.kind !== "expression") return this.#lose(flow.at, wanted);
    // After an assignment, the pointer's old value is gone.
    const isQuiet = is(flow.at, "VariableDeclarationStatement") && !hasEffects(this.#weaving.program, flow.at);
    return this.#trace(flow.value, wanted, { isQuiet, capture }) ?? this.#zero(wanted);
  }

  /** Sets the companion after the statement that sets the pointer. */
  #follow({ at }: Flow, name: string, key: Key, wanted: Wanted): void {
    const weaving = this.#weaving;
    const { program } = weaving;
    if (is(at, "Return")) return;
    const statement = is(at, "Assignment") ? program.parentOf(at)! : at;
    const parent = program.parentOf(statement);
    const isTuple = is(at, "Assignment") && is(unparenthesised(at.leftHandSide), "TupleExpression");
    const isLoopHeader = is(parent, "ForStatement") && parent.body !== statement;
    if (!is(statement, "ExpressionStatement", "VariableDeclarationStatement") || isTuple || isLoopHeader) {
      this.#lose(at, wanted);
      return;
    }

    const rewrite = (inner: Lazy): string => {
      const text = key.text() === name ? inner() : `${inner()} ${name} = ${key.text()};`;
      return is(parent, "Block", "UncheckedBlock") ? text : `{ ${text} }`;
    };
    weaving.editStatement(statement, rewrite);
  }

  /** Adds the companion to a function, to its overrides, and to every call. */
  #pass(holder: Callable, position: number, wanted: Wanted, name: string): void {
    const weaving = this.#weaving;
    const { program, contract, analysis, typed } = weaving;
    const { graph } = analysis;
    const chain = contract.chainOf(holder);
    const isObserved = typed.hooks.some(
      ({ trigger }) => trigger.kind === "call" && chain.includes(typed.functionOf(trigger)),
    );
    if (isObserved || chain.some((member) => is(member, "FunctionDefinition") && graph.addressTaken.has(member))) {
      this.#lose(holder.parameters, wanted);
      return;
    }
    for (const member of chain) {
      const identity = `${member.parameters.parameters[position]!.id} ${pathKey(wanted.origin)} ${wanted.depth}`;
      const isStable = !analysis.flows.isReassigned(member.parameters.parameters[position]!);
      if (member !== holder && !isStable) this.#lose(member.parameters, wanted);
      this.#companions.set(identity, { text: () => name, isStable });
      this.#sites.addParameter(member, () => ({ type: weaving.spellLocated(wanted.type), name }));
    }
    // Calls in code that never runs must still compile.
    const dead = chain
      .flatMap((member) => program.referencesTo(member))
      .filter((use) => contract.ownerOf(holder) && contract.ownerOf(use) && !graph.live.has(program.memberOf(use)))
      .flatMap((use) => program.enclosing(use, "FunctionCall", "ModifierInvocation") ?? []);
    const calls: Call[] = [...new Set([...chain.flatMap((member) => graph.callsTo(member)), ...dead])];
    // Arguments go in first, so that their order is that of the parameters even if tracing adds further companions.
    const keys = new Map<Call, Lazy>();
    for (const call of calls) this.#sites.addArgument(call, holder, () => keys.get(call)!());
    for (const call of calls) {
      const given = graph.argumentsOf(call, holder);
      const isQuiet = !given.some((argument, index) => index !== position && hasEffects(program, argument));
      keys.set(call, dead.includes(call) ? this.#zero(wanted).text : this.keyOf(given[position]!, wanted, isQuiet));
    }
  }
}
