import { placeOf } from "../../diagnostics/source.ts";
import { is, unparenthesised, type Expression, type Node } from "../../solidity/ast.ts";
import { normalised } from "../../solidity/tokens.ts";
import { typeOf } from "../../solidity/types.ts";
import { codeOfRule, type Fragment, type Hook, type Rule } from "../model.ts";
import { restingStates } from "../place/place.ts";
import { replace, type Instance } from "./instance.ts";
import { block, comment } from "./members.ts";
import { statementsOf } from "./outcomes.ts";

/** With more states than this, a table is smaller and cheaper than comparisons. */
export const LONGEST_COMPARISON = 6;
/** solc's parser recurses on `else if`. */
export const LONGEST_CHAIN = 32;

interface Choice {
  readonly state: string;
  readonly rules: readonly Rule[];
}

function isUnconditional({ condition, guard }: Rule): boolean {
  return condition === undefined && guard === undefined;
}

/** For each state that an instance can be in, the rules that can be taken from it, in order. */
export function choicesOf(instance: Instance, hook: Hook): Choice[] {
  const resting = restingStates(instance.weaving.typed, instance.machine);
  const pairs = hook.rules.flatMap((rule) => [...new Set(rule.from)].map((state) => ({ state, rule })));
  return [...Map.groupBy(pairs, ({ state }) => state)]
    .filter(
      ([state]) =>
        resting.has(state) &&
        !(hook.isStart && instance.tagged("accept").includes(state) && hook.rules.every((rule) => !rule.condition)),
    )
    .map(([state, group]) => {
      const rules = group.map(({ rule }) => rule);
      return { state, rules: rules.slice(0, rules.findIndex(isUnconditional) + 1 || undefined) };
    });
}

/** The code that picks a transition: it sets `next`, and runs the action unless that has to wait. */
export class Branches {
  /** Actions that run after the state is stored. `taken` counts them from 1. */
  readonly postponed: Fragment[] = [];
  readonly #instance: Instance;
  readonly #hook: Hook;
  readonly #state: string;
  readonly #next: string;
  readonly #objection: readonly string[] | undefined;

  /** Given an `objection` to run where no rule applies, the branches change `word` directly, and need no `next`. */
  constructor(instance: Instance, hook: Hook, state: string, objection?: readonly string[]) {
    this.#objection = objection;
    this.#instance = instance;
    this.#hook = hook;
    this.#state = state;
    this.#next = instance.weaving.local("next");
  }

  #cite(state: string, { to, transition }: Rule): string {
    return comment(`${state} -> ${to} (${placeOf(transition.span)})`);
  }

  #target(group: readonly Choice[], position: number): string {
    const instance = this.#instance;
    const moves = group.map(({ state, rules }) => ({ state, to: rules[position]!.to }));
    if (moves.length > 1 && moves.every(({ state, to }) => state === to)) return this.#state;
    if (moves.length > LONGEST_COMPARISON) return this.#lookUp(group, position);
    const targets = [...Map.groupBy(moves, ({ to }) => to)].toSorted((a, b) => a[1].length - b[1].length);
    const tests = targets.slice(0, -1).map(([to, sources]) => {
      const states = sources.map(({ state }) => state);
      return `${instance.isAnyOf(this.#state, states)} ? ${instance.stateName(to)} : `;
    });
    return tests.join("") + instance.stateName(targets.at(-1)![0]);
  }

  #record(group: readonly Choice[], position: number): string {
    const { weaving, layout } = this.#instance;
    const target = this.#target(group, position);
    if (this.#objection === undefined) return `${this.#next} = ${target};`;
    const source = group.length === 1 ? this.#instance.stateName(group[0]!.state) : this.#state;
    return source === target
      ? ""
      : replace(weaving.local("word"), layout.state!, source, group.length === 1 ? target : `(${target})`);
  }

  #effect(group: readonly Choice[], position: number, substitutes?: ReadonlyMap<Node, string>): string[] {
    const { weaving, placement, machine, layout, id } = this.#instance;
    const rule = group[0]!.rules[position]!;
    const { action } = rule;
    const citations = group.map(({ state, rules }) => this.#cite(state, rules[position]!)).join("");
    const statements = [(citations + this.#record(group, position)).trimEnd()];
    const { tracer } = weaving.style;
    if (tracer && !machine.monitor.isBuiltIn) {
      const index = transitionsInOrder(machine.hooks).findIndex((one) => one.rule === rule && one.hook === this.#hook);
      statements.push(tracer.transition(id, index, layout.states[group[0]!.state]!));
    }
    if (action === undefined) return statements;
    if (!placement.use.isOpen(action)) return [...statements, statementsOf(weaving, action, substitutes)];
    if (!this.postponed.includes(action)) this.postponed.push(action);
    return [...statements, `${weaving.local("taken")} = ${this.postponed.indexOf(action) + 1};`];
  }

  /** Guards have no effects, so an operand that the first always evaluates can be kept for the later ones. */
  #hoist(
    tests: readonly Fragment[][],
    rules: readonly Rule[],
  ): { declarations: string[]; substitutes: Map<Node, string> } {
    const { weaving } = this.#instance;
    const { typed, program } = weaving;
    const operandsOf = (fragment: Fragment | undefined): Expression[] => {
      const test = fragment && unparenthesised(typed.expressionOf(fragment));
      const isComparison = is(test, "BinaryOperation") && /^(?:[<>]=?|[=!]=)$/.test(test.operator);
      return isComparison ? [test.leftExpression, test.rightExpression] : [];
    };
    const spelling = (operand: Expression): string => normalised(weaving.render(operand));
    const later = tests.slice(1).flat().flatMap(operandsOf);
    // `x += n` at the head of an action computes what `x + n` in the guard has computed.
    const updates = rules.flatMap(({ action }) => {
      const [first] = (action && typed.blockOf(action).statements) ?? [];
      const update = is(first, "ExpressionStatement") ? first.expression : undefined;
      const isLocal =
        is(update, "Assignment") && is(update.leftHandSide, "Identifier") && is(update.rightHandSide, "Identifier");
      return isLocal && /^[-+]=$/.test(update.operator) && !this.#instance.placement.use.isOpen(action!)
        ? [update]
        : [];
    });
    const substitutes = new Map<Node, string>();
    const declarations = operandsOf(weaving.style.isCramped ? undefined : tests[0]?.[0]).flatMap((operand, side) => {
      const repeats = later.filter((other) => spelling(other) === spelling(operand));
      const reusing = updates.filter(
        (update) =>
          spelling(operand) ===
            `${spelling(update.leftHandSide)} ${update.operator[0]} ${spelling(update.rightHandSide)}` &&
          typeOf(program, update).text === typeOf(program, operand).text,
      );
      const isCheap = /^[\w$]+$/.test(spelling(operand)) || ("isPure" in operand && operand.isPure);
      if (repeats.length + reusing.length === 0 || isCheap || typeOf(program, operand).location) return [];
      const name = weaving.local(side === 0 ? "left" : "right");
      for (const node of [operand, ...repeats]) substitutes.set(node, name);
      for (const update of reusing) substitutes.set(update, `${weaving.render(update.leftHandSide)} = ${name}`);
      const isSum =
        is(operand, "BinaryOperation") &&
        /^[\w$]+ \+ [\w$]+$/.test(spelling(operand)) &&
        typeOf(program, operand).text === "uint256";
      if (!isSum) return [`${weaving.spellTypeOf(operand)} ${name} = ${weaving.render(operand)};`];
      const sum = `${name} = ${weaving.render(operand)};`;
      const note = comment("solc's checked addition is a call, so it is made only to panic.");
      return [
        `uint256 ${name};`,
        `unchecked { ${sum} }`,
        `${note}if (${name} < ${weaving.render(operand.rightExpression)}) ${sum}`,
      ];
    });
    return { declarations, substitutes };
  }

  #chain(group: readonly Choice[]): string[] {
    const { weaving } = this.#instance;
    const { rules } = group[0]!;
    if (isUnconditional(rules[0]!)) return this.#effect(group, 0);
    const tests = rules.map(({ condition, guard }) => [condition, guard].filter((test) => test !== undefined));
    const { declarations, substitutes } = this.#hoist(tests, rules);
    const isFlat = rules.length > LONGEST_CHAIN;
    const arms = tests.map((fragments, position) => {
      const parts = fragments.map((test) => weaving.render(weaving.typed.expressionOf(test), substitutes));
      if (isFlat) parts.unshift(`${this.#next} == ${noTransition(this.#instance)}`);
      const test = parts.length > 1 ? parts.map((part) => `(${part})`).join(" && ") : parts[0];
      return `${test === undefined ? "" : `if (${test}) `}${block(this.#effect(group, position, substitutes))}`;
    });
    if (!isUnconditional(rules.at(-1)!)) arms.push(...this.#otherwise);
    return [...declarations, arms.join(isFlat ? "\n" : " else ")];
  }

  /** The target of each state's rule at that position, from a table by state. It has no transition for other states. */
  #lookUp(group: readonly Choice[], position: number): string {
    const { weaving, layout } = this.#instance;
    const digits = layout.state!.width / 4;
    const entries = Object.keys(layout.states).map(() => "f".repeat(digits));
    for (const { state, rules } of group) {
      entries[layout.states[state]!] = layout.states[rules[position]!.to]!.toString(16).padStart(digits, "0");
    }
    const table = { type: "bytes memory", name: weaving.local("table") };
    const state = weaving.word("state");
    const byte = (index: string): string => `uint256(uint8(${table.name}[${index}]))`;
    const entry =
      digits === 2 ? byte(state.name) : `(${byte(`2 * ${state.name}`)} << 8) | ${byte(`2 * ${state.name} + 1`)}`;
    return weaving.members
      .define({
        name: "_weftLookUp",
        section: "steps",
        parameters: [table, state],
        returns: ["uint256"],
        body: [`return ${entry};`],
      })
      .call((name) => (name === table.name ? `hex"${entries.join("")}"` : this.#state));
  }

  /** With a state, an objection reverts, unless it depends on the condition of a write. */
  get #objectionEnds(): boolean {
    return this.#objection !== undefined && this.#hook.rules.some(({ condition }) => condition === undefined);
  }

  get #otherwise(): string[] {
    return this.#objection?.length ? [block(this.#objection)] : [];
  }

  /** `isKnown` says that the instance is in the state of the only choice. */
  statements(choices: readonly Choice[], isKnown: boolean): string[] {
    const instance = this.#instance;
    if (isKnown) return choices.length === 0 ? [] : this.#chain(choices);
    const isTraced = instance.weaving.style.tracer !== undefined;
    const isPlain = ({ rules }: Choice): boolean => codeOfRule(rules[0]!).length === 0;
    const isTabled = choices.filter(isPlain).length > LONGEST_COMPARISON;
    const likeness = (choice: Choice): string => {
      if (isTraced) return choice.state;
      if (isPlain(choice))
        return isTabled ? "" : `to ${choice.rules[0]!.to === choice.state ? "" : choice.rules[0]!.to}`;
      return JSON.stringify(
        choice.rules.map(({ condition, guard, action }) => [condition?.name, guard?.name, action?.name]),
      );
    };
    const groups = [...Map.groupBy(choices, likeness).values()];
    const statesOf = (group: readonly Choice[]): string[] => group.map(({ state }) => state);
    if (groups.length === 1 && this.#objectionEnds) {
      return [
        `if (${instance.isNoneOf(this.#state, statesOf(groups[0]!))}) ${this.#objection![0]}`,
        ...this.#chain(groups[0]!),
      ];
    }
    if (groups.length === 1 && isTabled && !isTraced && !choices.every(({ state, rules }) => rules[0]!.to === state))
      return this.#chain(groups[0]!);
    const arms = groups.map((group) => {
      const isLarge = group.length > LONGEST_COMPARISON;
      const test = isLarge
        ? `${this.#lookUp(group, 0)} != ${noTransition(instance)}`
        : instance.isAnyOf(this.#state, statesOf(group));
      return `if (${test}) ${block(this.#chain(group))}`;
    });
    return [[...arms, ...this.#otherwise].join(arms.length > LONGEST_CHAIN ? "\n" : " else ")];
  }
}

/** The value of `next` until a transition is found. It is no state's code. */
export function noTransition({ weaving, layout }: Instance): string {
  const width = layout.state?.width ?? 16;
  const text = (name: string): string => `uint256 private constant ${name} = type(uint${width}).max;`;
  return weaving.members.declare("WEFT_NO_TRANSITION", text, `no transition in ${width} bits`);
}

/** In file order. A transition on several overloads stands once for each. */
export function transitionsInOrder(hooks: readonly Hook[]): { hook: Hook; rule: Rule }[] {
  return hooks
    .flatMap((hook) => hook.rules.map((rule) => ({ hook, rule })))
    .toSorted((a, b) => a.rule.transition.span.start - b.rule.transition.span.start);
}
