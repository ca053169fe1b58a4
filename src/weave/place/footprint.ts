import type { Analysis } from "../../solidity/analysis.ts";
import {
  calleeOf,
  childrenOf,
  is,
  isStored,
  nameOf,
  unparenthesised,
  type Callable,
  type Expression,
  type FunctionDefinition,
  type Node,
} from "../../solidity/ast.ts";
import type { Call } from "../../solidity/call-graph.ts";
import { INDEX, type Path } from "../../solidity/locations.ts";
import { variablePath } from "../../solidity/storage-use.ts";
import { locationOf } from "../../solidity/types.ts";
import type { Hook } from "../model.ts";
import type { TypedSpec } from "../typed-spec.ts";

/*
 * A guess at the storage that a call touches anyway, by symbolic execution without path conditions.
 * Only the price of a monitor depends on it, never its verdicts.
 */

/** A symbolic value. Equal terms stand for equal values. */
interface Value {
  readonly term: string;
  readonly place?: { readonly path: Path; readonly indices: readonly string[] };
  readonly parts?: readonly Value[];
}

export interface Access {
  readonly path: Path;
  /** For each index on the path, the position of the key that it equals, or -1. */
  readonly keys: readonly number[];
  readonly isWrite: boolean;
  /** 1 if it happens on every call, less if it depends on a branch. */
  readonly likelihood: number;
}

type Frame = Map<Node | undefined, Value>;

const DEEPEST_CALL = 8;
const MOST_STEPS = 50_000;
const LONGEST_TERM = 2000;
const BRANCH = 0.5;

class Tracer {
  readonly touched: (Omit<Access, "keys"> & { indices: readonly string[] })[] = [];
  readonly #analysis: Analysis;
  #likelihood = 1;
  #depth = 0;
  #steps = 0;

  constructor(analysis: Analysis) {
    this.#analysis = analysis;
  }

  #opaque(): Value {
    return { term: `?${this.#steps++}` };
  }

  #built(term: string): Value {
    return term.length > LONGEST_TERM ? this.#opaque() : { term };
  }

  #touch({ place }: Value, isWrite: boolean): void {
    if (place) this.touched.push({ ...place, isWrite, likelihood: this.#likelihood });
  }

  #branch<Result>(run: () => Result): Result {
    this.#likelihood *= BRANCH;
    const result = run();
    this.#likelihood /= BRANCH;
    return result;
  }

  call(target: Callable, values: readonly Value[]): Value {
    if (this.#depth >= DEEPEST_CALL || this.#steps > MOST_STEPS || !target.body) return this.#opaque();
    const frame: Frame = new Map(target.parameters.parameters.map((parameter, index) => [parameter, values[index]!]));
    this.#depth++;
    if (is(target, "FunctionDefinition")) for (const modifier of target.modifiers) this.#invoke(modifier, frame);
    this.evaluate(target.body, frame);
    this.#depth--;
    const results = is(target, "FunctionDefinition") ? target.returnParameters.parameters : [];
    const parts = results.map((result) => this.#variable(result, frame));
    return parts.length === 1 ? parts[0]! : { ...this.#opaque(), parts };
  }

  #invoke(call: Call, frame: Frame): Value | undefined {
    const { graph } = this.#analysis;
    const [target, ...others] = graph.targetsOf(call);
    if (target === undefined || others.length > 0) return undefined;
    return this.call(
      target,
      graph.argumentsOf(call, target).map((argument) => this.evaluate(argument, frame)),
    );
  }

  #variable(variable: Node | undefined, frame: Frame): Value {
    const known = frame.get(variable);
    if (known !== undefined || !is(variable, "VariableDeclaration")) return known ?? this.#opaque();
    if (isStored(variable)) return { term: `#${variable.id}`, place: { path: variablePath(variable), indices: [] } };
    if (variable.stateVariable) return { term: `#${variable.id}` };
    const [origin] = this.#analysis.locations.ofPointer(variable);
    const isNamespace = origin?.kind === "path" && origin.steps.length === 0;
    return isNamespace ? { term: `#${variable.id}`, place: { path: origin, indices: [] } } : this.#opaque();
  }

  #step(base: Value, step: string, index?: Value): Value {
    const { term } = this.#built(`${base.term}.${index?.term ?? step}`);
    if (base.place === undefined) return { term };
    const { path, indices } = base.place;
    return {
      term,
      place: { path: { ...path, steps: [...path.steps, step] }, indices: index ? [...indices, index.term] : indices },
    };
  }

  /** What an expression denotes, without reading it. */
  #locate(written: Expression, frame: Frame): Value {
    const node = unparenthesised(written);
    const declared = this.#analysis.program.declarationOf(node);
    if (is(node, "Identifier")) return declared ? this.#variable(declared, frame) : { term: node.name };
    if (isStored(declared) && locationOf(node) !== "memory") return this.#variable(declared, frame);
    if (is(node, "MemberAccess")) return this.#step(this.evaluate(node.expression, frame), node.memberName);
    if (is(node, "IndexAccess") && node.indexExpression) {
      return this.#step(this.evaluate(node.baseExpression, frame), INDEX, this.evaluate(node.indexExpression, frame));
    }
    return is(node, "IndexAccess") ? this.#opaque() : this.evaluate(node, frame);
  }

  #assign(written: Node | null | undefined, value: Value, frame: Frame): void {
    if (!written) return;
    const declared = is(written, "Identifier") ? this.#analysis.program.declarationOf(written) : written;
    if (is(declared, "VariableDeclaration") && !isStored(declared)) {
      if (declared.storageLocation === "memory") this.#touch(value, false);
      frame.set(declared, declared.storageLocation === "storage" ? value : { term: value.term });
    } else if (is(written, "TupleExpression")) {
      this.#assignAll(written.components, value, frame);
    } else {
      this.#touch(this.#locate(written as Expression, frame), true);
    }
  }

  #assignAll(targets: readonly (Node | null)[], value: Value, frame: Frame): void {
    targets.forEach((target, index) =>
      this.#assign(target, targets.length === 1 ? value : (value.parts?.[index] ?? this.#opaque()), frame),
    );
  }

  evaluate(node: Node, frame: Frame): Value {
    this.#steps++;
    const each = (nodes: readonly Node[]): Value[] => nodes.map((child) => this.evaluate(child, frame));
    if (is(node, "Identifier", "MemberAccess", "IndexAccess")) {
      const value = this.#locate(node, frame);
      if (locationOf(node) === "storage") return value;
      this.#touch(value, false);
      return { term: value.term };
    }
    if (is(node, "Literal")) return { term: node.hexValue };
    if (is(node, "TupleExpression")) {
      const parts = node.components.map((part) => (part ? this.evaluate(part, frame) : this.#opaque()));
      return parts.length === 1 ? parts[0]! : { ...this.#opaque(), parts };
    }
    if (is(node, "Assignment")) {
      const value = this.evaluate(node.rightHandSide, frame);
      this.#assign(node.leftHandSide, node.operator === "=" ? value : this.#opaque(), frame);
      return value;
    }
    if (is(node, "UnaryOperation") && ["++", "--", "delete"].includes(node.operator)) {
      // A counter that is stepped and then read gives one id either way.
      const value = this.#locate(node.subExpression, frame);
      this.#touch(value, true);
      return { term: value.term };
    }
    if (is(node, "VariableDeclarationStatement")) {
      if (node.initialValue) this.#assignAll(node.declarations, this.evaluate(node.initialValue, frame), frame);
    } else if (is(node, "Return")) {
      const results = this.#analysis.program.node(node.functionReturnParameters);
      if (node.expression && is(results, "ParameterList"))
        this.#assignAll(results.parameters, this.evaluate(node.expression, frame), frame);
    } else if (is(node, "FunctionCall")) {
      if (node.kind === "typeConversion") return this.evaluate(node.arguments[0]!, frame);
      const result = this.#invoke(node, frame);
      if (result !== undefined) return result;
      const declared = this.#analysis.program.declarationOf(calleeOf(node));
      const { term: callee } = this.evaluate(node.expression, frame);
      const terms = each(node.arguments).map(({ term }) => term);
      return this.#built(`${is(declared, "FunctionDefinition") ? nameOf(declared) : callee}(${terms.join()})`);
    } else if (is(node, "IfStatement", "Conditional", "WhileStatement", "ForStatement")) {
      if (node.condition) this.evaluate(node.condition, frame);
      const arms = childrenOf(node).filter((child) => child !== node.condition);
      // A branch that only reverts costs the call nothing.
      for (const arm of arms) if (!endsInRevert(arm)) this.#branch(() => this.evaluate(arm, frame));
    } else if (is(node, "BinaryOperation")) {
      const [left, right] = each([node.leftExpression, node.rightExpression]);
      return this.#built(`(${left!.term}${node.operator}${right!.term})`);
    } else if (!is(node, "InlineAssembly")) {
      each(childrenOf(node));
    }
    return this.#opaque();
  }
}

function endsInRevert(statement: Node): boolean {
  return is(is(statement, "Block") ? statement.statements?.at(-1) : statement, "RevertStatement");
}

function traceCall(typed: TypedSpec, hook: Hook, definition: FunctionDefinition): Access[] {
  const tracer = new Tracer(typed.analysis);
  const values = definition.parameters.parameters.map((_, position) => ({ term: `argument ${position}` }));
  const outcome = tracer.call(definition, values);
  const valueOf = ({ role, position }: Hook["inputs"][number]): Value =>
    (role === "argument" ? values[position] : (outcome.parts?.[position] ?? outcome)) ?? outcome;
  const keyTerms = hook.keys.map((key) => {
    if (key.kind === "input") return valueOf(key.input).term;
    const parameters = typed.probeOf(key.fragment).parameters.parameters;
    const frame: Frame = new Map(
      parameters.map((one) => [one, valueOf(hook.inputs.find(({ name }) => name === one.name)!)]),
    );
    return tracer.evaluate(typed.expressionOf(key.fragment), frame).term;
  });
  return tracer.touched.map(({ indices, ...access }) => ({
    ...access,
    keys: indices.map((term) => keyTerms.indexOf(term)),
  }));
}

/** The storage that is touched, with or without the monitor, by the call in which the event happens. */
export function footprintOf(typed: TypedSpec, hook: Hook): Access[] {
  const { trigger } = hook;
  if (trigger.kind === "call") return traceCall(typed, hook, typed.functionOf(trigger));
  if (trigger.kind !== "write") return [];
  const keys = trigger.steps
    .filter((step) => step === INDEX)
    .map((_, position) =>
      hook.keys.findIndex(
        (key) => key.kind === "input" && key.input.role === "index" && key.input.position === position,
      ),
    );
  return [{ path: typed.pathOf(trigger)!, keys, isWrite: true, likelihood: 1 }];
}
