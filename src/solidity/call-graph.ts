import {
  calleeOf,
  callKind,
  descendants,
  is,
  isMagic,
  typeIdOf,
  type Callable,
  type Expression,
  type FunctionCall,
  type FunctionDefinition,
  type ModifierInvocation,
  type Node,
} from "./ast.ts";
import type { Contract } from "./contract.ts";

export type Call = FunctionCall | ModifierInvocation;

/** Who can call whom within one call frame of a contract, with virtual calls resolved for that contract. */
export class CallGraph {
  readonly contract: Contract;
  /** The members that can run: functions, modifiers, initial values and base constructor arguments. */
  readonly live: ReadonlySet<Node>;
  /** Functions used as values, which any call through a function pointer may run. */
  readonly addressTaken = new Set<FunctionDefinition>();
  readonly #nodes = new Map<Node, Node[]>();
  readonly #named = new Map<Node, Callable[]>();
  readonly #reach = new Map<Node, Set<Node>>();
  readonly #callers = new Map<Callable, Call[]>();

  /** `extraRoots` are members that run although no entry point calls them. */
  constructor(contract: Contract, extraRoots: readonly Node[]) {
    this.contract = contract;
    const construction = [
      ...contract.linearization.flatMap(({ baseContracts }) => baseContracts),
      ...contract.members.filter((member) =>
        is(member, "FunctionDefinition") ? member.kind === "constructor" : is(member, "VariableDeclaration"),
      ),
    ];
    const live = new Set([...contract.entryPoints, ...construction, ...extraRoots]);
    for (const member of live) for (const callee of this.#namedIn(member)) live.add(callee);
    this.live = live;
    for (const call of this.liveNodes().filter((node) => is(node, "FunctionCall", "ModifierInvocation"))) {
      for (const target of this.targetsOf(call)) {
        if (!this.#callers.get(target)?.push(call)) this.#callers.set(target, [call]);
      }
    }
  }

  nodesOf(member: Node): readonly Node[] {
    let nodes = this.#nodes.get(member);
    if (nodes === undefined) this.#nodes.set(member, (nodes = descendants(member)));
    return nodes;
  }

  liveNodes(): Node[] {
    return [...this.live].flatMap((member) => this.nodesOf(member));
  }

  /** The function or modifier that a name stands for, if using it stays in this storage. */
  resolveName(name: Node): Callable | undefined {
    const { program } = this.contract;
    const declaration = program.declarationOf(name);
    if (is(name, "IdentifierPath")) {
      if (!is(declaration, "ModifierDefinition")) return undefined;
      return name.name.includes(".") ? declaration : this.contract.resolve(declaration);
    }
    if (!is(declaration, "FunctionDefinition") || !is(name, "Identifier", "MemberAccess")) return undefined;
    if (!/^t_function_(?:internal|delegatecall)_/.test(typeIdOf(name))) return undefined;
    const parent = program.parentOf(name);
    if (is(parent, "MemberAccess") && parent.memberName === "selector") return undefined;
    if (is(name, "Identifier")) return this.contract.resolve(declaration);
    if (!isMagic(name.expression, "super")) return declaration;
    return this.contract.resolveSuper(declaration, this.contract.ownerOf(name)!);
  }

  #namedIn(member: Node): Callable[] {
    const { program } = this.contract;
    let named = this.#named.get(member);
    if (named !== undefined) return named;
    this.#named.set(member, (named = []));
    for (const node of this.nodesOf(member)) {
      const operator = is(node, "BinaryOperation", "UnaryOperation") ? program.node(node.function) : undefined;
      const callable = is(operator, "FunctionDefinition") ? operator : this.resolveName(node);
      if (callable === undefined) continue;
      named.push(callable);
      if (is(node, "Identifier", "MemberAccess") && this.callOf(node) === undefined) {
        this.addressTaken.add(callable as FunctionDefinition);
      }
    }
    return named;
  }

  /** The call whose callee is this name. */
  callOf(name: Expression): FunctionCall | undefined {
    const call = this.contract.program.enclosing(name, "FunctionCall");
    return call && calleeOf(call) === name ? call : undefined;
  }

  targetsOf(call: Call): Callable[] {
    const named = this.resolveName(is(call, "FunctionCall") ? calleeOf(call) : call.modifierName);
    if (named !== undefined) return [named];
    if (!is(call, "FunctionCall") || callKind(call) !== "internal") return [];
    return [...this.addressTaken].filter(({ parameters }) => parameters.parameters.length === call.arguments.length);
  }

  callsTo(callable: Callable): readonly Call[] {
    return this.#callers.get(callable) ?? [];
  }

  /** The arguments in the order of the target's parameters, with the receiver of `using for` first. */
  argumentsOf(call: Call, target: Callable): Expression[] {
    if (!is(call, "FunctionCall")) return call.arguments ?? [];
    const { parameters } = target.parameters;
    const callee = calleeOf(call);
    const receiver = is(callee, "MemberAccess") && parameters.length > call.arguments.length ? [callee.expression] : [];
    if (call.names.length === 0) return [...receiver, ...call.arguments];
    // Names are those of the declaration that the caller sees, which an override may change.
    const seen = (this.contract.program.declarationOf(callee) as Callable).parameters.parameters;
    return [...receiver, ...seen.slice(receiver.length).map(({ name }) => call.arguments[call.names.indexOf(name)]!)];
  }

  calleesOf(member: Node): Callable[] {
    const calls = this.nodesOf(member).filter((node) => is(node, "FunctionCall"));
    return [...this.#namedIn(member), ...calls.flatMap((call) => this.targetsOf(call))];
  }

  /** The code and everything that it can call. */
  reach(code: Node): ReadonlySet<Node> {
    let reached = this.#reach.get(code);
    if (reached !== undefined) return reached;
    this.#reach.set(code, (reached = new Set([code])));
    for (const caller of reached) for (const callee of this.calleesOf(caller)) reached.add(callee);
    return reached;
  }

  nodesReachedFrom(code: Node): Node[] {
    return [...this.reach(code)].flatMap((member) => this.nodesOf(member));
  }

  isRecursive(callable: Callable): boolean {
    return this.calleesOf(callable).some((callee) => this.reach(callee).has(callable));
  }
}
