/*
 * Runs the part of Solidity that the exchanges and the generated contracts use. It tells the contract's monitor of
 * calls and writes as they happen. The tests check it in turn against the compiled original.
 *
 * A scope is `{ contract, frame, locals, definedIn, unchecked, olds }`, and a frame is one external call.
 */
import {
  bool,
  copyOf,
  isScalar,
  LITERAL,
  operate,
  panic,
  PANIC,
  partOf,
  Revert,
  scalar,
  wrap,
  zero,
} from "./values.ts";
import { ADDRESS, WORD } from "./values.ts";

const RETURNED = Symbol("returned");

/** The cell that an expression names, or a temporary one. A tuple is an array of them. */
function locate(node, scope) {
  if (!(node.type in EXPRESSIONS)) throw new Error(`the oracle does not know ${node.type}`);
  return EXPRESSIONS[node.type](node, scope);
}

/** A scalar is read now, and anything else stays a reference. */
export function evaluate(node, scope) {
  const read = (cell) => (cell && isScalar(cell) ? scalar(cell.type, cell.value) : cell);
  const found = locate(node, scope);
  return Array.isArray(found) ? found.map(read) : read(found);
}

export const holds = (node, scope) => evaluate(node, scope).value !== 0n;
export const within = (scope, names = {}) => ({ ...scope, locals: Object.assign(Object.create(scope.locals), names) });

/** Makes a change, as one write to each of `targets`. */
function write(targets, scope, change) {
  const paths = targets.flatMap(({ path }) => (path ? [path] : []));
  scope.contract.monitor.aroundWrite(paths, scope, () => change(scope.contract.world.journal));
}

function store(target, value, scope) {
  write([target], scope, (journal) => journal.copy(target, value));
}

/** A part of a write to the array. It is an event only for patterns that name an element. */
function storeElement(array, index, value, scope) {
  const { monitor, world } = scope.contract;
  const element = partOf(array, index);
  const change = () => world.journal.copy(element, value ?? zero(element.type));
  monitor.aroundWrite([element.path], scope, change, element.path.length);
}

function clear(target, scope) {
  write([target], scope, (journal) => {
    const length = target.type.kind === "array" ? target.value : 0n;
    for (let index = 0n; index < length; index++) storeElement(target, index, undefined, scope);
    journal.copy(target, zero(target.type));
  });
}

function assign({ left, operator, right }, scope) {
  const value = evaluate(right, scope);
  const target = locate(left, scope);
  if (Array.isArray(target)) {
    write(target.filter(Boolean), scope, (journal) => {
      for (let index = target.length - 1; index >= 0; index--) {
        if (target[index]) journal.copy(target[index], value[index]);
      }
    });
  } else if (left.type === "Identifier" && left.name in scope.locals && target.path) {
    let owner = scope.locals;
    while (!Object.hasOwn(owner, left.name)) owner = Object.getPrototypeOf(owner);
    owner[left.name] = value;
  } else {
    const result = operator === "=" ? value : operate(operator.slice(0, -1), target, value, scope.unchecked);
    store(target, result, scope);
    return result;
  }
  return undefined;
}

function bind(declaration, value, scope) {
  const type = scope.contract.world.declarations.typeOf(declaration.typeName);
  if (value === undefined) return zero(type);
  return declaration.storageLocation === "storage" ? value : copyOf(value, type);
}

function enter(parameters, args, scope) {
  const bound = (parameters ?? []).map((parameter, index) => [parameter.name, bind(parameter, args[index], scope)]);
  return { ...scope, unchecked: false, locals: Object.assign(Object.create(null), Object.fromEntries(bound)) };
}

/** Runs a function inside its modifiers, and gives its results. */
export function run({ node, definedIn }, args, caller) {
  const scope = { ...enter(node.parameters, args, caller), definedIn };
  scope.results = (node.returnParameters ?? []).map(
    (result) => (scope.locals[result.name] = bind(result, undefined, scope)),
  );
  scope.returnParameters = node.returnParameters;
  const runFrom = (index) => {
    const invocation = node.modifiers[index];
    if (invocation === undefined) return execute(node.body, scope);
    const modifier = scope.contract.member(invocation.name).node;
    const values = (invocation.arguments ?? []).map((argument) => evaluate(argument, scope));
    return execute(modifier.body, {
      ...enter(modifier.parameters, values, scope),
      placeholder: () => runFrom(index + 1),
    });
  };
  runFrom(0);
  return scope.results;
}

/** A call by name, which is an event. */
export function callObserved(name, args, scope) {
  const member = scope.contract.member(name);
  const typed = member.node.parameters.map((parameter, index) => bind(parameter, args[index], scope));
  return scope.contract.monitor.aroundCall(name, typed, scope, () => run(member, typed, scope));
}

function callName(name, args, scope) {
  const { contract } = scope;
  const { declarations } = contract.world;
  if (name === "require" && args[0].value !== 0n) return [];
  if (name === "require" || name === "revert") throw new Revert("Error", args.at(-1).value);
  if (contract.member(name)) return callObserved(name, args, scope);
  const type = declarations.typeNamed(name);
  if (type === undefined) return run({ node: declarations.byName.get(name) }, args, scope);
  if (type.kind === "scalar") return [scalar(type, wrap(type, args[0].value))];
  const struct = zero(type);
  [...type.members.keys()].forEach((member, index) => store(partOf(struct, member), args[index], scope));
  return [struct];
}

function callMember({ expression, memberName }, args, scope) {
  const { contract } = scope;
  if (expression.name === "super") return run(contract.member(memberName, scope.definedIn), args, scope);
  const target = evaluate(expression, scope);
  if (isScalar(target)) return contract.world.call(target.value, { name: memberName, args, sender: contract.address });
  const attached = contract.world.declarations.libraryFunction(memberName);
  if (attached) return run({ node: attached }, [target, ...args], scope);
  const length = target.value;
  if (memberName === "pop" && length === 0n) panic(PANIC.emptyArray);
  write([target], scope, (journal) => {
    if (memberName === "pop") storeElement(target, length - 1n, undefined, scope);
    journal.set(target, "value", memberName === "pop" ? length - 1n : length + 1n);
    if (args.length > 0) storeElement(target, length, args[0], scope);
  });
  return [];
}

const EXPRESSIONS = {
  NumberLiteral: ({ number }) => scalar(LITERAL, BigInt(number)),
  BooleanLiteral: ({ value }) => bool(value),
  StringLiteral: ({ value }) => scalar(LITERAL, value),
  Identifier({ name }, { locals, contract }) {
    return name === "this" ? scalar(ADDRESS, contract.address) : (locals[name] ?? contract.variables.get(name));
  },
  TupleExpression({ components }, scope) {
    const cells = components.map((component) => component && locate(component, scope));
    return cells.length === 1 ? cells[0] : cells;
  },
  Conditional: (node, scope) =>
    evaluate(holds(node.condition, scope) ? node.trueExpression : node.falseExpression, scope),
  IndexAccess: ({ base, index }, scope) => partOf(locate(base, scope), evaluate(index, scope).value),
  MemberAccess({ expression, memberName }, scope) {
    const { declarations } = scope.contract.world;
    if (expression.name === "msg") return scalar(ADDRESS, scope.frame.sender);
    if (expression.expression?.name === "type") {
      const type = declarations.typeNamed(expression.arguments[0].name);
      return scalar(type, (1n << BigInt(type.bits - Number(type.signed))) - 1n);
    }
    const values = declarations.byName.get(expression.name)?.members;
    if (values) return scalar(LITERAL, BigInt(values.findIndex(({ name }) => name === memberName)));
    const cell = locate(expression, scope);
    return cell.type.kind === "array" ? scalar(WORD, cell.value) : partOf(cell, memberName);
  },
  UnaryOperation({ operator, subExpression, isPrefix }, scope) {
    const cell = locate(subExpression, scope);
    if (operator === "!") return bool(cell.value === 0n);
    if (operator === "-") return operate("-", scalar(LITERAL, 0n), cell, scope.unchecked);
    if (operator === "delete") return clear(cell, scope);
    const before = scalar(cell.type, cell.value);
    const after = operate(operator[0], cell, scalar(LITERAL, 1n), scope.unchecked);
    store(cell, after, scope);
    return isPrefix ? after : before;
  },
  BinaryOperation(node, scope) {
    const { left, operator, right } = node;
    if (operator === "&&") return bool(holds(left, scope) && holds(right, scope));
    if (operator === "||") return bool(holds(left, scope) || holds(right, scope));
    if (/^([-+*/%&|^]|>>)?=$/.test(operator)) return assign(node, scope);
    return operate(operator, evaluate(left, scope), evaluate(right, scope), scope.unchecked);
  },
  FunctionCall(node, scope) {
    const callee = node.expression;
    if (callee.name === "old") return scope.olds.get(node)();
    const args = node.arguments.map((argument) => evaluate(argument, scope));
    const results =
      callee.type === "MemberAccess" ? callMember(callee, args, scope) : callName(callee.name, args, scope);
    return results.length === 1 ? results[0] : results;
  },
};

const STATEMENTS = {
  Block({ statements }, scope) {
    const inner = within(scope);
    return statements.some((statement) => execute(statement, inner) === RETURNED) ? RETURNED : undefined;
  },
  UncheckedStatement: ({ block }, scope) => execute(block, { ...scope, unchecked: true }),
  ExpressionStatement({ expression }, scope) {
    if (expression.name === "_") scope.placeholder();
    else locate(expression, scope);
  },
  VariableDeclarationStatement({ variables: [variable], initialValue }, scope) {
    scope.locals[variable.name] = bind(variable, initialValue ? evaluate(initialValue, scope) : undefined, scope);
  },
  IfStatement({ condition, trueBody, falseBody }, scope) {
    const branch = holds(condition, scope) ? trueBody : falseBody;
    return branch && execute(branch, scope);
  },
  ForStatement({ initExpression, conditionExpression, loopExpression, body }, outer) {
    const scope = within(outer);
    for (execute(initExpression, scope); holds(conditionExpression, scope); execute(loopExpression, scope)) {
      if (execute(body, scope) === RETURNED) return RETURNED;
    }
    return undefined;
  },
  ReturnStatement({ expression }, scope) {
    for (const [index, value] of (expression ? [evaluate(expression, scope)].flat() : []).entries()) {
      scope.results[index] = bind(scope.returnParameters[index], value, scope);
    }
    return RETURNED;
  },
  EmitStatement({ eventCall }, scope) {
    const values = eventCall.arguments.map((argument) => evaluate(argument, scope).value);
    scope.contract.world.log(scope.contract.address, eventCall.expression.name, values);
  },
};

export function execute(node, scope) {
  if (!(node.type in STATEMENTS)) throw new Error(`the oracle does not know ${node.type}`);
  return STATEMENTS[node.type](node, scope);
}
