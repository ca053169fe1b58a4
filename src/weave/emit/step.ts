import { strongest, type Mutability } from "../../solidity/effects.ts";
import { codeOfRule, type Fragment, type Hook, type Parameter, type Rule } from "../model.ts";
import { pascal } from "../names.ts";
import { violationsRevert } from "../place/place.ts";
import { Branches, choicesOf, LONGEST_CHAIN, noTransition } from "./branches.ts";
import { extract, ones, type Instance } from "./instance.ts";
import { block, comment, when, type Helper } from "./members.ts";
import { satisfaction, statementsOf, violation } from "./outcomes.ts";
import { load, store } from "./runtime.ts";
import type { Variables } from "./variables.ts";

/** The generators of one automaton's code. */
export interface Runner {
  readonly instance: Instance;
  readonly variables: Variables;
  /** Every automaton of the contract. */
  readonly all: readonly Instance[];
}

/** Forgets whatever instance the key has, and begins one if `flag` is 1. Returns the first cell. */
export function restart({ instance, variables }: Runner, flag: string): string {
  const { weaving, layout } = instance;
  const [bit, word] = [weaving.word("flag"), weaving.local("word")];
  const fresh = (cell: number): string => instance.cleared(cell, load(weaving, instance.address(cell)), bit.name);
  const used = [...layout.cells.keys()].filter((cell) => instance.hasFieldsIn(cell));
  return weaving.members
    .define({
      name: `${instance.prefix}Restart`,
      section: "steps",
      comment: `Forgets the key's ${instance.machine.name}, and begins a new one if ${bit.name} is 1.`,
      parameters: [...instance.parameters, bit],
      returns: [`uint256 ${word}`],
      body: [
        `${word} = ${fresh(0)};`,
        ...used.map((cell) => store(weaving, instance.address(cell), cell === 0 ? word : fresh(cell))),
        ...variables.resetUnpacked,
      ],
    })
    .call((name) => (name === bit.name ? flag : undefined));
}

/** One step of one automaton on one event, as a function. */
export class Step {
  readonly #runner: Runner;
  readonly #hook: Hook;
  readonly #choices: ReturnType<typeof choicesOf>;
  readonly #rules: readonly Rule[];
  readonly #reverts: boolean;
  readonly #helpers = new Map<boolean, Helper>();

  constructor(runner: Runner, hook: Hook) {
    this.#runner = runner;
    this.#hook = hook;
    this.#choices = choicesOf(runner.instance, hook);
    this.#rules = [...new Set(this.#choices.flatMap(({ rules }) => rules))];
    this.#reverts = violationsRevert(runner.instance.weaving.typed, hook.machine.monitor);
  }

  get #isTransaction(): boolean {
    return this.#hook.machine.automaton.kind === "transaction";
  }

  /** A write is an event only if one of these holds. None, if every write is. */
  #conditions(rules: readonly Rule[]): Fragment[] {
    const conditions = rules.map(({ condition }) => condition);
    return conditions.includes(undefined) ? [] : [...new Set(conditions as Fragment[])];
  }

  get #startRules(): Rule[] {
    return this.#hook.rules.filter(({ from }) => from.includes(this.#hook.machine.initial));
  }

  get #fragments(): Fragment[] {
    const conditions = this.#isTransaction ? this.#conditions(this.#hook.rules) : [];
    return [...new Set([...this.#rules.flatMap(codeOfRule), ...conditions])];
  }

  #anyHolds(conditions: readonly Fragment[]): string | undefined {
    const { weaving } = this.#runner.instance;
    const tests = conditions.map((condition) => `(${weaving.render(weaving.typed.expressionOf(condition))})`);
    return tests.length === 0 ? undefined : tests.join(" || ");
  }

  #targets(tag: "bad" | "accept"): string[] {
    return this.#runner.instance.tagged(tag).filter((state) => this.#rules.some(({ to }) => to === state));
  }

  get #moves(): boolean {
    const undone = this.#reverts ? this.#targets("bad") : [];
    return this.#choices.some(({ state, rules }) => rules.some(({ to }) => to !== state && !undone.includes(to)));
  }

  /** What the function in which the event happens must be allowed to do. */
  get mutability(): Mutability {
    const { weaving, layout, machine } = this.#runner.instance;
    const { reparation, satisfaction: onAccept } = machine.monitor;
    const canObject = this.#isTransaction || this.#targets("bad").length > 0;
    const blocks = [canObject ? reparation : undefined, this.#targets("accept").length > 0 ? onAccept : undefined];
    const fragments = [...this.#fragments, ...blocks.filter((one) => one !== undefined)];
    const stored = layout.state ? (this.#moves || this.#hook.isStart ? "nonpayable" : "view") : "pure";
    return strongest([stored, weaving.mutabilityOf(fragments.flatMap((one) => weaving.typed.nodesAtEvent(one)))]);
  }

  #begin(word: string, state: string, chosen: string | undefined): string[] {
    const { instance } = this.#runner;
    const { layout, machine } = instance;
    const isAbsent = `${extract(word, layout.flags[0]!)} == 0`;
    const isWaived = (): string => `${instance.read(layout.votes!)} == ${ones(layout.votes!)}`;
    const ignored = instance.remembersWaiver ? isWaived() : instance.isChosen ? isAbsent : undefined;
    if (!this.#hook.isStart) return instance.remembersWaiver ? [`if (${isWaived()}) return;`] : [];

    const accepting = instance.tagged("accept");
    const isFree = [isAbsent, ...(accepting.length > 0 ? [instance.isAnyOf(state, accepting)] : [])].join(" || ");
    const starts = this.#anyHolds(this.#conditions(this.#startRules));
    const beginning = block([
      `${word} = ${restart(this.#runner, chosen === undefined ? "1" : `${chosen} ? 1 : 0`)};`,
      ...(chosen === undefined ? [] : [`if (!${chosen}) return;`]),
      `${state} = ${instance.stateName(machine.initial)};`,
    ]);
    const note = comment(`No ${machine.name} is running on this key, so this is the start of one.`);
    if (starts === undefined) return [`${note}if (${isFree}) ${beginning}`];
    return [`${note}if ((${isFree}) && (${starts})) ${beginning}${ignored ? ` else if (${ignored}) { return; }` : ""}`];
  }

  #storeState(word: string, state: string, next: string): string {
    const { instance } = this.#runner;
    const changed = `${word} ^ ((${state} ^ ${next}) << ${instance.layout.state!.offset})`;
    return store(instance.weaving, instance.address(0), changed);
  }

  /** The ending that most steps share: object, or store the new state. */
  #move(word: string, state: string, next: string): string {
    const { instance } = this.#runner;
    const { weaving } = instance;
    const trigger = weaving.word("trigger");
    const objection = violation(instance, state, trigger.name);
    const mover = weaving.members.define({
      name: `${instance.prefix}Move`,
      section: "steps",
      parameters: [...instance.parameters, ...[word, state, next].map((name) => ({ type: "uint256", name })), trigger],
      body: [`if (${next} == ${noTransition(instance)}) ${objection}`, this.#storeState(word, state, next)],
    });
    return `${mover.call((name) => (name === trigger.name ? this.#hook.constant : undefined))};`;
  }

  #end(word: string, state: string, postponed: readonly Fragment[]): string[] {
    const { instance, variables, all } = this.#runner;
    const { weaving, layout } = instance;
    const { constant, rules } = this.#hook;
    const next = weaving.local("next");
    const [bad, accepting] = [this.#targets("bad"), this.#targets("accept")];
    const { inWord, elsewhere } = variables.save(
      this.#rules.flatMap(({ action }) => action ?? []),
      word,
    );
    const aftermath = [
      ...elsewhere,
      ...postponed.flatMap((action, index) =>
        when(`${weaving.local("taken")} == ${index + 1}`, [statementsOf(weaving, action)]),
      ),
      ...(bad.length > 0 ? when(instance.isAnyOf(next, bad), [violation(instance, state, constant)]) : []),
      ...(accepting.length > 0
        ? when(instance.isAnyOf(next, accepting), satisfaction(instance, all, state, constant))
        : []),
    ];
    const moves = layout.state !== undefined && (this.#moves || inWord.length > 0);
    const happened = this.#isTransaction ? this.#anyHolds(this.#conditions(rules)) : undefined;
    if (moves && this.#isTransaction && this.#reverts && !happened)
      return [...inWord, this.#move(word, state, next), ...aftermath];

    const taken = [...inWord, ...(moves ? [this.#storeState(word, state, next)] : []), ...aftermath];
    if (!this.#isTransaction) return when(`${next} != ${noTransition(instance)}`, taken);
    const objection = block(this.#objection(state));
    return [`if (${next} == ${noTransition(instance)}) ${objection}${taken.length > 0 ? ` else ${block(taken)}` : ""}`];
  }

  /** Whether the step has much use for the first cell. Keeping it for the step costs the unmonitored path 9 gas. */
  get wantsWord(): boolean {
    return this.#runner.variables.usesWord(this.#fragments);
  }

  /** Pre- and postconditions need no record of which transition was taken. */
  get #isCheckOnly(): boolean {
    const { layout, machine, placement } = this.#runner.instance;
    const isSimple = ({ to, action }: Rule): boolean =>
      to === machine.initial && !(action && placement.use.isOpen(action));
    return (
      !layout.state && this.#rules.length > 0 && this.#rules.length <= LONGEST_CHAIN && this.#rules.every(isSimple)
    );
  }

  #objection(state: string): string[] {
    if (!this.#isTransaction) return [];
    const happened = this.#anyHolds(this.#conditions(this.#hook.rules));
    return when(happened, [violation(this.#runner.instance, state, this.#hook.constant)]);
  }

  #body(getsWord: boolean, chosen: string | undefined): string[] {
    const { instance, variables } = this.#runner;
    const { weaving, layout, machine } = instance;
    const word = weaving.local("word");
    const state = layout.state ? weaving.local("state") : instance.stateName(machine.initial);
    const branches = new Branches(instance, this.#hook, state);
    if (this.#isCheckOnly) return branches.checks(this.#choices, this.#objection(state));
    const choosing = branches.statements(this.#choices, layout.state === undefined);
    return [
      ...(layout.state && !getsWord ? [`uint256 ${word} = ${load(weaving, instance.address(0))};`] : []),
      ...(layout.state ? [`uint256 ${state} = ${extract(word, layout.state)};`] : []),
      ...(layout.state && this.#isTransaction ? this.#begin(word, state, chosen) : []),
      ...variables.load(this.#fragments, word),
      `uint256 ${weaving.local("next")} = ${noTransition(instance)};`,
      ...(branches.postponed.length > 0 ? [`uint256 ${weaving.local("taken")};`] : []),
      ...choosing,
      ...this.#end(word, state, branches.postponed),
    ];
  }

  /** `values` are the event's inputs and earlier values. `getsWord` says that the caller has the first cell at hand. */
  define(values: readonly Parameter[], getsWord: boolean, isChosen: boolean): Helper {
    const known = this.#helpers.get(getsWord);
    if (known !== undefined) return known;
    const { weaving, machine, placement, prefix, parameters: own } = this.#runner.instance;
    const { members, typed } = weaving;
    const chosen = isChosen ? weaving.local("monitored") : undefined;
    const parameters = [
      ...own,
      ...(getsWord ? [weaving.word("word")] : []),
      ...values,
      ...(chosen ? [{ type: "bool", name: chosen }] : []),
    ];
    const draft = {
      name: prefix + pascal(this.#hook.label),
      section: "steps",
      comment: `${machine.name}: ${this.#hook.label}`,
    } as const;

    const { reparation, satisfaction: onAccept } = machine.monitor;
    const canCauseEvents = [...this.#rules.map(({ action }) => action), reparation, onAccept].some(
      (code) => code && placement.use.isOpen(code),
    );
    if (canCauseEvents && this.mutability === "nonpayable") {
      const helper = members.reserve(draft.name, parameters, "nonpayable");
      this.#helpers.set(getsWord, helper);
      members.complete(helper, { ...draft, body: this.#body(getsWord, chosen) });
    } else {
      const needs = weaving.mutabilityOf(this.#fragments.flatMap((fragment) => typed.nodesAtEvent(fragment)));
      this.#helpers.set(getsWord, members.define({ ...draft, parameters, needs, body: this.#body(getsWord, chosen) }));
    }
    return this.#helpers.get(getsWord)!;
  }
}
