import {
  findAll,
  is,
  isStored,
  unparenthesised,
  type Assignment,
  type Expression,
  type Node,
  type NodeOf,
} from "../../solidity/ast.ts";
import { hasEffects } from "../../solidity/effects.ts";
import type { Write } from "../../solidity/storage-use.ts";
import { elementary, indexing, inMemory, typeOf, type Type } from "../../solidity/types.ts";
import type { Firing } from "../emit/firing.ts";
import { around } from "../emit/site.ts";
import { block } from "../emit/members.ts";

import { wholeWritesOver } from "../place/padding.ts";
import type { Placement } from "../place/place.ts";
import type { Weaving } from "../weaving.ts";
import { Operands } from "./operands.ts";
import { replacementOf } from "./operation.ts";
import { PointerKeys } from "./pointer-keys.ts";
import type { Sites } from "./sites.ts";
import { Watch } from "./watches.ts";
import { WriteTarget } from "./write-target.ts";

/** Sends writes that are events, or that would wipe monitor state out of padding, through generated functions. */
class WriteRewriter {
  readonly #weaving: Weaving;
  readonly #sites: Sites;
  readonly #keys: PointerKeys;
  /** Writes to a whole struct that holds monitor state. */
  readonly #overPadding: ReadonlySet<Write>;
  /** Calls of `push()` whose result is written to. */
  readonly indexPushes = new Set<Node>();

  constructor(weaving: Weaving, sites: Sites, overPadding: ReadonlySet<Write>) {
    this.#weaving = weaving;
    this.#sites = sites;
    this.#keys = new PointerKeys(weaving, sites);
    this.#overPadding = overPadding;
  }

  /** The type in which a value reaches the function: a copy into storage is made from wherever the value is. */
  #valueType(value: Expression | undefined, target: Type): Type {
    const given = value && typeOf(this.#weaving.program, value);
    return target.location === undefined ? target : given?.location ? given : inMemory(target);
  }

  single(target: WriteTarget): void {
    const weaving = this.#weaving;
    const { program } = weaving;
    const { node } = target.write;
    const operands = new Operands(weaving, this.#sites, node);
    const given = is(node, "Assignment")
      ? node.rightHandSide
      : is(node, "FunctionCall")
        ? node.arguments[0]
        : undefined;
    const addValue = (type: Type): string | undefined =>
      given &&
      operands.add(
        is(node, "Assignment") && node.operator !== "=" ? "operand" : "newValue",
        () => weaving.spellLocated(this.#valueType(given, type)),
        () => weaving.render(given),
      );
    const type = typeOf(program, target.write.target);

    // solc evaluates the right side of an assignment first, and the argument of a push last.
    let value = is(node, "Assignment")
      ? addValue(/<<|>>/.test(node.operator) ? elementary("uint256") : type)
      : undefined;
    target.addOperands(operands);
    if (is(node, "FunctionCall")) value = addValue(indexing(type)!.element);
    const later = [...target.operands.slice(1), ...(is(node, "FunctionCall") ? node.arguments : [])];
    target.addEvents(operands, this.#sites, this.#keys, !later.some((one) => hasEffects(program, one)), "");
    const manner = { keepsPadding: this.#overPadding.has(target.write), givesIndex: this.indexPushes.has(node) };
    weaving.edit(node, () => operands.call(replacementOf(weaving, target, value, manner)));
  }

  /** The values go to temporaries, and one function assigns those that are for storage. */
  tuple(node: Assignment, targets: readonly WriteTarget[]): void {
    const weaving = this.#weaving;
    const { program, analysis } = weaving;
    const statement = program.parentOf(node)!;
    const loop = program.parentOf(statement);
    const components = (unparenthesised(node.leftHandSide) as NodeOf<"TupleExpression">).components.map(
      (one) => one && unparenthesised(one),
    );
    const inside = targets.filter((target) => target.isReachable);
    const hidden = targets.filter((target) => !target.isReachable);
    // These are assigned after the storage is, so they must not depend on it.
    const isSettled = (component: Expression | null): boolean =>
      !component ||
      targets.some(({ write }) => write.target === component) ||
      findAll(component, "IndexAccess").every(
        ({ indexExpression }) => analysis.isStable(indexExpression!) || isLocalName(indexExpression!),
      );
    const isLocalName = (index: Expression): boolean =>
      is(index, "Identifier") &&
      !isStored(program.declarationOf(index)) &&
      !components.some((component) => is(component, "Identifier") && component.name === index.name);
    const isPlain =
      components.every(isSettled) &&
      is(statement, "ExpressionStatement") &&
      !(is(loop, "ForStatement") && loop.body !== statement) &&
      !components.some((component) => is(component, "TupleExpression")) &&
      (hidden.length === 0 ||
        inside.every(({ operands }) => operands.slice(1).every((index) => analysis.isStable(index))));
    if (!isPlain) {
      weaving.refuse(
        "tuple-write",
        "this tuple assignment writes a watched variable, and is too involved to follow",
        node,
        "assign in separate statements",
      );
      return;
    }

    const right = unparenthesised(node.rightHandSide);
    const temporary = (position: number): string => weaving.local(`weftValue${position}`);
    const typeAt = (position: number): string => {
      const component = components[position]!;
      const type = typeOf(program, component);
      const isCopy = targets.some(({ write }) => write.target === component);
      const given = is(right, "TupleExpression") ? (right.components[position] ?? undefined) : undefined;
      return weaving.spellLocated(isCopy ? this.#valueType(given, type) : type);
    };
    const positionOf = ({ write }: WriteTarget): number => components.indexOf(write.target);
    const operands = new Operands(weaving, this.#sites, node);
    const values = inside.map(positionOf).map((at) =>
      operands.add(
        "newValue",
        () => typeAt(at),
        () => temporary(at),
      ),
    );
    for (const target of inside) target.addOperands(operands);
    const isQuiet = !hasEffects(program, node.leftHandSide);
    inside.forEach((target, index) => target.addEvents(operands, this.#sites, this.#keys, isQuiet, `${index || ""}`));

    const assign = (positions: readonly number[]): string[] =>
      positions.toReversed().map((at) => `${weaving.render(components[at]!)} = ${temporary(at)};`);
    const inMemoryOrOnStack = [...components.keys()].filter(
      (at) => components[at] && !targets.map(positionOf).includes(at),
    );

    const rewrite = (): string => {
      const plain = [`(${inside.map(({ place }) => place).join(", ")}) = (${values.join(", ")});`];
      const body = around(
        plain,
        inside.flatMap((target) => target.codes("direct")),
      );
      const declared = components.map((component, at) => (component ? `${typeAt(at)} ${temporary(at)}` : ""));
      return weaving.formatter.statements([
        block([
          `(${declared.join(", ")}) = ${weaving.render(node.rightHandSide)};`,
          ...assign(hidden.map(positionOf)),
          `${operands.call({ name: "_weftAssignTogether", returns: [], body, plain })};`,
          ...assign(inMemoryOrOnStack),
        ]),
      ]);
    };
    weaving.editStatement(statement, rewrite);
  }
}

export function planWrites(
  weaving: Weaving,
  sites: Sites,
  firings: readonly Firing[],
  placements: readonly Placement[],
): void {
  const { typed, analysis } = weaving;
  const watches = firings.flatMap((firing) =>
    firing.hook.trigger.kind === "write" ? [new Watch(weaving, firing, firing.hook.trigger)] : [],
  );
  const overPadding = new Set(
    placements.flatMap(({ paddings }) => paddings.flatMap((padding) => wholeWritesOver(typed, padding))),
  );
  for (const watch of watches) {
    watch.planRawWrites(sites);
    for (const write of analysis.storage.writes) watch.refuseUnknownPointers(write);
  }

  const rewriter = new WriteRewriter(weaving, sites, overPadding);
  const all = analysis.storage.writes.map((write) => new WriteTarget(weaving, write, watches));
  // An outer write comes before the pushes inside it.
  for (const [node, targets] of Map.groupBy(all, ({ write }) => write.node)) {
    const isAffected = targets.some(({ matches, write }) => matches.length > 0 || overPadding.has(write));
    if (!isAffected && !rewriter.indexPushes.has(node)) continue;
    for (const push of targets.flatMap(({ pushes }) => pushes)) rewriter.indexPushes.add(push);
    if (targets[0]!.write.inTuple) rewriter.tuple(node as Assignment, targets);
    else rewriter.single(targets[0]!);
  }
}
