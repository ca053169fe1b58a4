import { strongest, type Mutability } from "../../solidity/effects.ts";
import { codeOfRule, type Fragment, type Hook, type Parameter, type Rule } from "../model.ts";
import { pascal } from "../names.ts";
import { violationsRevert } from "../place/place.ts";
import { Branches, choicesOf, LONGEST_CHAIN, LONGEST_COMPARISON, noTransition } from "./branches.ts";
import { extract, ones, replace } from "./instance.ts";
import { block, comment, when, type Helper } from "./members.ts";
import { satisfaction, statementsOf, violation } from "./outcomes.ts";
import { restart, type Runner } from "./runner.ts";
import { load } from "./runtime.ts";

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
    const beginning = [
      `${word} = ${restart(this.#runner, word, chosen ?? "1")};`,
      ...(this.#isDirect ? [] : [this.#store(word)]),
      ...(chosen === undefined
        ? []
        : when(`${chosen} == 0`, [...(this.#isDirect ? [this.#store(word)] : []), "return;"])),
    ];
    if (this.#onlyStarts) return [`if (!(${isFree})) ${violation(instance, state, this.#hook.constant)}`, ...beginning];
    const starting = block([...beginning, `${state} = ${instance.stateName(machine.initial)};`]);
    const note = comment(`No ${machine.name} is running on this key, so this is the start of one.`);
    if (starts === undefined) return [`${note}if (${isFree}) ${starting}`];
    return [`${note}if ((${isFree}) && (${starts})) ${starting}${ignored ? ` else if (${ignored}) { return; }` : ""}`];
  }

  #store(word: string): string {
    const [base, offset] = this.#runner.instance.address(0);
    return `assembly { sstore(add(${base}, ${offset}), ${word}) }`;
  }

  /** Stores the variables and the first cell, where they can have changed. */
  #save(word: string, moving: readonly string[]): string[] {
    const { instance, variables } = this.#runner;
    const { inWord, elsewhere } = variables.save(
      this.#rules.flatMap(({ action }) => action ?? []),
      word,
    );
    const changes = instance.layout.state !== undefined && (this.#moves || inWord.length > 0 || this.#hook.isStart);
    return [...(changes ? [...moving, ...inWord, this.#store(word)] : []), ...elsewhere];
  }

  /** What follows the choice of `next`. */
  #end(word: string, state: string, postponed: readonly Fragment[]): string[] {
    const { instance, all } = this.#runner;
    const { weaving, layout } = instance;
    const { constant } = this.#hook;
    const next = weaving.local("next");
    const [bad, accepting] = [this.#targets("bad"), this.#targets("accept")];
    const taken = [
      ...this.#save(word, layout.state ? [replace(word, layout.state, state, next)] : []),
      ...postponed.flatMap((action, index) =>
        when(`${weaving.local("taken")} == ${index + 1}`, [statementsOf(weaving, action)]),
      ),
      ...(bad.length > 0 ? when(instance.isAnyOf(next, bad), [violation(instance, state, constant)]) : []),
      ...(accepting.length > 0
        ? when(instance.isAnyOf(next, accepting), satisfaction(instance, all, state, constant))
        : []),
    ];
    if (!this.#isTransaction) return when(`${next} != ${noTransition(instance)}`, taken);
    const objection = block(this.#objection(state));
    return [`if (${next} == ${noTransition(instance)}) ${objection}${taken.length > 0 ? ` else ${block(taken)}` : ""}`];
  }

  /** Whether nothing has to happen after the state is stored, so that no record of the transition taken is needed. */
  get #isDirect(): boolean {
    const { layout, machine, placement } = this.#runner.instance;
    const hasAftermath =
      this.#rules.some(({ action }) => action && placement.use.isOpen(action)) ||
      this.#targets("bad").length > 0 ||
      (this.#targets("accept").length > 0 && machine.monitor.satisfaction !== undefined);
    const isSmall = this.#choices.length <= LONGEST_COMPARISON && this.#rules.length <= LONGEST_CHAIN;
    return (
      this.#rules.length > 0 && isSmall && !hasAftermath && (!layout.state || (this.#isTransaction && this.#reverts))
    );
  }

  /** Whether a running instance has no transition on the event, so that it is a start or a violation. */
  get #onlyStarts(): boolean {
    const { isStart, rules, machine } = this.#hook;
    const returns = machine.automaton.transitions.some(({ to }) => to.text === machine.initial);
    return (
      isStart && this.#isDirect && this.#choices.length === 1 && !returns && rules.every(({ condition }) => !condition)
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
    const source = this.#onlyStarts ? instance.stateName(machine.initial) : state;
    const branches = new Branches(instance, this.#hook, source, this.#isDirect ? this.#objection(source) : undefined);
    const choosing = branches.statements(this.#choices, layout.state === undefined || this.#onlyStarts);
    const opening = [
      ...(layout.state && !getsWord ? [`uint256 ${word} = ${load(weaving, instance.address(0))};`] : []),
      ...(layout.state ? [`uint256 ${state} = ${extract(word, layout.state)};`] : []),
      ...(layout.state && this.#isTransaction ? this.#begin(word, state, chosen) : []),
      ...variables.load(this.#fragments, word),
    ];
    if (this.#isDirect) return [...opening, ...choosing, ...this.#save(word, [])];
    return [
      ...opening,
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
      ...(chosen ? [{ type: "uint256", name: chosen }] : []),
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
