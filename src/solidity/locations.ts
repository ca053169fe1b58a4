import {
  calleeOf,
  callKind,
  findAll,
  is,
  isMagic,
  isStored,
  opcodeCalls,
  typeStringOf,
  unparenthesised,
  type Expression,
  type Node,
  type NodeOf,
  type VariableDeclaration,
  type YulExpression,
} from "./ast.ts";
import type { CallGraph } from "./call-graph.ts";
import { constantWord } from "./constants.ts";
import type { Flow, Flows } from "./flows.ts";
import { locationOf, withoutLocations } from "./types.ts";

/** A state variable, or a struct that assembly puts at a constant slot, as ERC-7201 does. */
export type Root =
  | { readonly kind: "variable"; readonly variable: VariableDeclaration }
  | { readonly kind: "namespace"; readonly slot: bigint; readonly type: string };

export const INDEX = "[]";

/** Storage reached from a root by member names and `INDEX` steps, whatever the indices are. */
export interface Path {
  readonly kind: "path";
  readonly root: Root;
  readonly steps: readonly string[];
}

/** What a storage reference, or a word used as a slot or a call target, can stand for. */
export type Origin =
  | Path
  /** Somewhere under a path, by arithmetic that is not followed. */
  | { readonly kind: "inside"; readonly path: Path }
  | { readonly kind: "constant"; readonly value: bigint }
  /** A hash of something other than a known slot: any entry of a mapping or array, but no fixed slot. */
  | { readonly kind: "hash" }
  | { readonly kind: "self" }
  | { readonly kind: "unknown"; readonly at: Node };

/** Recursive structs have paths without end. */
const LONGEST_PATH = 12;

export function rootKey(root: Root): string {
  return root.kind === "variable" ? `#${root.variable.id}` : `@${root.slot}:${root.type}`;
}

export function pathKey({ root, steps }: Pick<Path, "root" | "steps">): string {
  return [rootKey(root), ...steps].join(".");
}

function originKey(origin: Origin): string {
  if (origin.kind === "path") return pathKey(origin);
  if (origin.kind === "inside") return `inside ${pathKey(origin.path)}`;
  if (origin.kind === "constant") return `constant ${origin.value}`;
  return origin.kind === "unknown" ? `unknown ${origin.at.src}` : origin.kind;
}

export function distinct(origins: readonly Origin[]): Origin[] {
  return [...new Map(origins.map((origin) => [originKey(origin), origin])).values()];
}

function blurred(origin: Origin): Origin {
  return origin.kind === "path" ? { kind: "inside", path: origin } : origin;
}

export function extended(origin: Origin, step: string): Origin {
  if (origin.kind !== "path" || origin.steps.length >= LONGEST_PATH) return blurred(origin);
  return { ...origin, steps: [...origin.steps, step] };
}

/** A may-point-to analysis for storage references, through pointers, calls and the usual idioms of assembly. */
export class Locations {
  readonly #graph: CallGraph;
  readonly #flows: Flows;
  readonly #pointers = new Map<VariableDeclaration, Origin[]>();

  constructor(graph: CallGraph, flows: Flows) {
    this.#graph = graph;
    this.#flows = flows;
    const pointers = [...flows.variables].filter((variable) => variable.storageLocation === "storage");
    for (let changed = true; changed;) {
      changed = false;
      for (const pointer of pointers) {
        const known = this.ofPointer(pointer);
        const origins = distinct([...known, ...flows.into(pointer).flatMap((flow) => this.#pointed(flow, pointer))]);
        changed ||= origins.length > known.length;
        this.#pointers.set(pointer, origins);
      }
    }
  }

  ofPointer(pointer: VariableDeclaration): Origin[] {
    return this.#pointers.get(pointer) ?? [];
  }

  #ofVariable(variable: Node | undefined): Origin[] {
    if (isStored(variable)) return [{ kind: "path", root: { kind: "variable", variable }, steps: [] }];
    return is(variable, "VariableDeclaration") ? this.ofPointer(variable) : [];
  }

  #pointed(flow: Flow, pointer: VariableDeclaration): Origin[] {
    if (flow.kind === "expression") return this.of(flow.value);
    if (flow.kind === "result") return this.ofPointer(flow.variable);
    if (flow.kind === "unknown") return [{ kind: "unknown", at: flow.at }];
    const type = withoutLocations(typeStringOf(pointer));
    return this.ofWord(flow.value).map((origin) =>
      origin.kind === "constant"
        ? { kind: "path", root: { kind: "namespace", slot: origin.value, type }, steps: [] }
        : blurred(origin),
    );
  }

  /** The storage that an expression denotes; nothing if it is not in storage. */
  of(written: Expression): Origin[] {
    const expression = unparenthesised(written);
    const declaration = this.#graph.contract.program.declarationOf(expression);
    const under = (base: Expression, step: string): Origin[] =>
      locationOf(base) === "storage" ? this.of(base).map((origin) => extended(origin, step)) : [];

    if (is(expression, "Identifier") || isStored(declaration)) return this.#ofVariable(declaration);
    if (is(expression, "MemberAccess")) return under(expression.expression, expression.memberName);
    if (is(expression, "IndexAccess")) return under(expression.baseExpression, INDEX);
    if (is(expression, "FunctionCall") && callKind(expression) === "arraypush") {
      return under((calleeOf(expression) as NodeOf<"MemberAccess">).expression, INDEX);
    }
    if (locationOf(expression) !== "storage") return [];
    if (is(expression, "Conditional"))
      return [...this.of(expression.trueExpression), ...this.of(expression.falseExpression)];
    if (is(expression, "Assignment")) return this.of(expression.leftHandSide);
    if (!is(expression, "FunctionCall")) return [{ kind: "unknown", at: expression }];
    if (expression.kind === "typeConversion") return this.of(expression.arguments[0]!);
    return this.#flows.resultsOf(expression, 0).flatMap((result) => this.ofPointer(result));
  }

  /** What a plain word stands for when it is used as a slot or as an address. */
  ofWord(value: Expression | YulExpression, visiting: readonly Node[] = []): Origin[] {
    const unknown: Origin[] = [{ kind: "unknown", at: value }];
    if (visiting.includes(value)) return unknown;
    const trail = [...visiting, value];
    if (is(value, "YulLiteral"))
      return value.kind === "number" ? [{ kind: "constant", value: BigInt(value.value!) }] : unknown;
    if (is(value, "YulIdentifier")) return this.#ofAssemblyName(value, trail);
    if (is(value, "YulFunctionCall")) return this.#ofOpcode(value, trail);

    const { program } = this.#graph.contract;
    const expression = unparenthesised(value);
    const constant = constantWord(program, expression);
    if (constant !== undefined) return [{ kind: "constant", value: constant }];
    if (isMagic(expression, "this")) return [{ kind: "self" }];
    if (is(expression, "Identifier")) return this.#ofLocal(program.declarationOf(expression), value, trail);
    if (is(expression, "BinaryOperation") && expression.operator === "+") {
      return this.#ofSum([expression.leftExpression, expression.rightExpression], value, trail);
    }
    if (!is(expression, "FunctionCall")) return unknown;
    if (expression.kind === "typeConversion" || /^(?:un)?wrap$/.test(callKind(expression) ?? "")) {
      return this.ofWord(expression.arguments[0]!, trail);
    }
    if (isMagic(calleeOf(expression), "keccak256")) return [{ kind: "hash" }];
    const results = this.#flows.resultsOf(expression, 0);
    return results.length === 0 ? unknown : results.flatMap((result) => this.#ofLocal(result, value, trail));
  }

  #ofLocal(variable: Node | undefined, at: Node, trail: readonly Node[]): Origin[] {
    if (!is(variable, "VariableDeclaration")) return [{ kind: "unknown", at }];
    if (variable.constant) return this.ofWord(variable.value!, trail);
    const flows = this.#flows.into(variable);
    if (flows.length === 0 || trail.includes(variable)) return [{ kind: "unknown", at }];
    const origins = flows.flatMap((flow): Origin[] => {
      if (flow.kind === "unknown") return [{ kind: "unknown", at: flow.at }];
      if (flow.kind === "result") return this.#ofLocal(flow.variable, at, [...trail, variable]);
      return this.ofWord(flow.value, [...trail, variable]);
    });
    return distinct(origins);
  }

  #ofAssemblyName(name: NodeOf<"YulIdentifier">, trail: readonly Node[]): Origin[] {
    const { program } = this.#graph.contract;
    const reference = program.assemblyReference(name);
    if (reference?.suffix === "slot") return this.#ofVariable(program.declarationOf(name));
    if (reference !== undefined && !reference.suffix) return this.#ofLocal(program.declarationOf(name), name, trail);
    const block = program.enclosing(name, "InlineAssembly")!;
    const isParameter = findAll(block, "YulFunctionDefinition")
      .flatMap((definition) => [...(definition.parameters ?? []), ...(definition.returnVariables ?? [])])
      .some((parameter) => parameter.name === name.name);
    if (reference !== undefined || isParameter) return [{ kind: "unknown", at: name }];
    return findAll(block, "YulVariableDeclaration", "YulAssignment").flatMap((statement): Origin[] => {
      const targets = is(statement, "YulAssignment") ? statement.variableNames : statement.variables;
      if (!targets.some((target) => target.name === name.name)) return [];
      return statement.value && targets.length === 1
        ? this.ofWord(statement.value, trail)
        : [{ kind: "unknown", at: name }];
    });
  }

  #ofOpcode(call: NodeOf<"YulFunctionCall">, trail: readonly Node[]): Origin[] {
    const opcode = call.functionName.name;
    if (opcode === "address") return [{ kind: "self" }];
    if (opcode === "add") return this.#ofSum(call.arguments, call, trail);
    if (opcode !== "keccak256") return [{ kind: "unknown", at: call }];
    const block = this.#graph.contract.program.enclosing(call, "InlineAssembly")!;
    const hashed = opcodeCalls(block, "mstore").flatMap((store) => this.ofWord(store.arguments[1]!, trail));
    const slots = hashed.filter(({ kind }) => kind === "path" || kind === "inside");
    return slots.length > 0 ? slots.map(blurred) : [{ kind: "hash" }];
  }

  /** An offset from a hash stays in the data that the hash locates. Any other sum could be anywhere. */
  #ofSum(operands: readonly (Expression | YulExpression)[], at: Node, trail: readonly Node[]): Origin[] {
    const sides = operands.map((operand) => this.ofWord(operand, trail));
    const base = sides.find((side) => side.every(({ kind }) => kind === "inside" || kind === "hash"));
    return base ?? [{ kind: "unknown", at }];
  }
}
