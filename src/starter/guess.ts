import type { FunctionDefinition, VariableDeclaration } from "../solidity/ast.ts";
import type { Contract } from "../solidity/contract.ts";
import { typeOf } from "../solidity/types.ts";

/** The name and type of the argument that tells one long-lived transaction from another. */
export interface Key {
  readonly name: string;
  readonly type: string;
}

export interface Step {
  readonly definition: FunctionDefinition;
  readonly isOverloaded: boolean;
  /** The argument or result that is the key. */
  readonly key?: VariableDeclaration;
}

/** A guess, from names and types, at a contract's long-lived transaction. */
export interface Guess {
  readonly contract: Contract;
  readonly key?: Key;
  readonly start: Step;
  readonly later: readonly Step[];
  /** State-changing functions that do not take the key. */
  readonly unrelated: readonly Step[];
}

const KEY_NAME = /(?:^|_)(?:id|key|hash|index|nonce)$|(?:Id|ID|Key|Hash|Index|Nonce)$/;
/** An elementary or user-defined value type. */
const KEY_TYPE = /^[\w$.]+$/;

function keyOf({ program }: Contract, parameter: VariableDeclaration): Key {
  return { name: parameter.name.replace(/^_+|_+$/g, ""), type: typeOf(program, parameter).text };
}

/** The steps that take or return the key. The first is one that returns it, if any does. */
function stepsWith(contract: Contract, key: Key, steps: readonly Step[]): Step[] {
  const isNamed = (name: string) => (parameter: VariableDeclaration) => {
    const other = keyOf(contract, parameter);
    return other.name === name && other.type === key.type;
  };
  const keyed = (choose: (definition: FunctionDefinition) => VariableDeclaration | undefined, from = steps): Step[] =>
    from.map((step) => ({ ...step, key: choose(step.definition) })).filter((step) => step.key !== undefined);

  const takers = keyed(({ parameters }) => parameters.parameters.find(isNamed(key.name)));
  const others = steps.filter((step) => !takers.some(({ definition }) => definition === step.definition));
  const returning = (name: string): Step[] =>
    keyed(({ returnParameters }) => returnParameters.parameters.find(isNamed(name)), others);
  const makers = returning(key.name);
  return [...(makers.length > 0 ? makers : returning("").slice(0, 1)), ...takers];
}

/** Undefined if no function changes state. */
export function guessTransaction(contract: Contract): Guess | undefined {
  const all = contract.entryPoints
    .filter(({ kind, stateMutability }) => kind === "function" && !["view", "pure"].includes(stateMutability))
    .map((definition) => ({
      definition,
      isOverloaded: contract.functions.filter(({ name }) => name === definition.name).length > 1,
    }));
  const [keyed] = all
    .flatMap(({ definition }) => definition.parameters.parameters.map((parameter) => keyOf(contract, parameter)))
    .filter(({ name, type }) => KEY_NAME.test(name) && KEY_TYPE.test(type))
    .map((key) => ({ key, steps: stepsWith(contract, key, all) }))
    .filter(({ steps }) => steps.length > 1)
    .toSorted((one, other) => other.steps.length - one.steps.length);
  const steps = keyed?.steps ?? all;
  const [start, ...later] = steps;
  const unrelated = all.filter(({ definition }) => !steps.some((step) => step.definition === definition));
  return start && { contract, key: keyed?.key, start, later, unrelated };
}
