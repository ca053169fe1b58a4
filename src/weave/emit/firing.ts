import { placeOf, textOf } from "../../diagnostics/source.ts";
import { strongest, type Mutability } from "../../solidity/effects.ts";
import { isKnownAtEntry } from "../check/code.ts";
import { fragmentsOf, keyFragments, type Fragment, type Hook, type Input, type Parameter } from "../model.ts";
import { camel, pascal } from "../names.ts";
import type { Cell, Field } from "../place/layout.ts";
import type { Lazy, Weaving } from "../weaving.ts";
import { isSet, type Instance } from "./instance.ts";
import { block, comment, tuple, when } from "./members.ts";
import { Olds } from "./olds.ts";
import { endangersReturnData, keepingReturnData } from "./return-data.ts";
import type { Runner } from "./runner.ts";
import { deepCopy, load, slotOf } from "./runtime.ts";
import type { Site, SiteCode } from "./site.ts";
import { Step } from "./step.ts";

type ValueOf = (name: string) => string | undefined;

/** The code at the sites of one event. It is all that a transaction pays for when it is not monitored. */
export class Firing {
  readonly hook: Hook;
  readonly instance: Instance;

  readonly #weaving: Weaving;

  readonly #step: Step;
  readonly #olds: Olds;

  constructor(runner: Runner, hook: Hook) {
    this.hook = hook;
    this.instance = runner.instance;
    this.#weaving = runner.instance.weaving;
    this.#step = new Step(runner, hook);
    this.#olds = new Olds(this.#weaving, hook);
  }

  get hasOlds(): boolean {
    return this.#olds.nodes.length > 0;
  }

  /** The inputs that the spec's code reads, or that give a key. */
  get inputs(): Input[] {
    const { typed, analysis } = this.#weaving;
    const { inputs, keys } = this.hook;
    const used = typed.parametersUsedBy(
      fragmentsOf(this.hook).flatMap((one) => analysis.graph.nodesOf(typed.codeOf(one))),
    );
    return inputs.filter(
      (input) => used.has(input.name) || keys.some((key) => key.kind === "input" && key.input === input),
    );
  }

  get mutability(): Mutability {
    const { typed } = this.#weaving;
    const early = [...keyFragments(this.hook), ...(this.hook.when ? [this.hook.when] : [])];
    const nodes = [...this.#olds.nodes, ...early.flatMap((fragment) => typed.nodesAtEvent(fragment))];
    return strongest([this.#step.mutability, this.#weaving.mutabilityOf(nodes)]);
  }

  get #inputParameters(): Parameter[] {
    const weaving = this.#weaving;
    return this.inputs.map((input) => ({
      name: input.name,
      type: weaving.spellLocated(weaving.typed.typeOfInput(this.hook, input)),
    }));
  }

  get #values(): Parameter[] {
    return [...this.#inputParameters, ...this.#olds.parameters];
  }

  /** The copy of the flag that sites read. Undefined if the step must run whatever the flag says. */
  get #flag(): Field | undefined {
    const { layout, placement, isChosen } = this.instance;
    const startsAlways = this.hook.isStart && this.#weaving.style.tracer !== undefined;
    return isChosen && !startsAlways ? layout.flags[placement.costs.flagFor(this.hook, layout)] : undefined;
  }

  /** The cell whose flag a site reads, and the one whose base it gives the step. */
  get cellsAtSite(): Cell[] {
    return [this.#flag?.cell ?? 0, 0].flatMap((index) => this.instance.layout.cells[index] ?? []);
  }

  /** A copy, if the spec's code could change the contract's own data in memory. */
  #protected(input: Input, value: string): string {
    const { typed, analysis, spell } = this.#weaving;
    const parameters = fragmentsOf(this.hook).flatMap((fragment) => typed.probeOf(fragment).parameters.parameters);
    const isChanged = parameters.some((parameter) => parameter.name === input.name && analysis.mayBeMutated(parameter));
    return isChanged ? deepCopy(value, spell(typed.typeOfInput(this.hook, input))) : value;
  }

  /** In a function of its own, so that no local at the site can capture a name in it. */
  #evaluate(fragment: Fragment, purpose: string, type: string, valueOf: ValueOf): string {
    const weaving = this.#weaving;
    return weaving.members
      .define({
        name: `${this.instance.prefix}${purpose}`,
        section: "steps",
        comment: placeOf(fragment.code),
        parameters: [...this.instance.keyParameters, ...this.#values],
        returns: [type],
        body: [`return ${weaving.render(weaving.typed.expressionOf(fragment))};`],
        needs: weaving.mutabilityOf(weaving.typed.nodesAtEvent(fragment)),
      })
      .call(valueOf);
  }

  #key(position: number, valueOf: ValueOf): string {
    const source = this.hook.keys[position]!;
    if (source.kind === "input") return valueOf(source.input.name) ?? source.input.name;
    const { name, type } = this.instance.keyParameters[position]!;
    if (type === "address" && textOf(source.fragment.code) === "msg.sender") return "msg.sender";
    return this.#evaluate(source.fragment, pascal(name), type, valueOf);
  }

  #choice(valueOf: ValueOf): string {
    const { when: rule } = this.hook;
    const asked = this.instance.isAskedFor([this.hook]);
    return rule ? `${asked} || ${this.#evaluate(rule, "IsRequired", "bool", valueOf)}` : asked;
  }

  /** Tests the flag, and takes the step. */
  #event(atHand: Site["atHand"], given: ValueOf, check: readonly string[]): string[] {
    const [weaving, { instance, hook }] = [this.#weaving, this];
    const statements: string[] = [];
    const known = new Map<string, Lazy>();
    const valueOf: ValueOf = (name) => known.get(name)?.() ?? given(name);
    const keep = (type: string, wanted: string, value: string): string => {
      if (/^[\w$.]+$/.test(value)) return value;
      const name = weaving.local(camel("weft", wanted));
      statements.push(`${type} ${name} = ${value};`);
      return name;
    };
    const flag = this.#flag;
    const [cell, home] = this.cellsAtSite;
    const pointer = cell && atHand?.record(cell);
    const isChosen = flag !== undefined && hook.isStart;
    // Keeping the word saves a monitored call 100 gas and costs any other 9. Without variables, monitoring is cheap anyway.
    const passesWord = flag?.cell === 0 && (pointer !== undefined || hook.machine.variables.length > 0);
    const step = this.#step.define(this.#values, passesWord, isChosen);

    instance.keyParameters.forEach(({ name, type }, position) => {
      const source = hook.keys[position]!;
      const key = (): string =>
        (source.kind === "expression" && atHand?.key(source.fragment)) || this.#key(position, given);
      // A key that only the step needs is computed only for the step.
      const kept = cell && !pointer ? keep(type, `key ${name}`, key()) : undefined;
      known.set(name, () => kept ?? key());
    });
    const baseOf = (one: Cell): string => {
      const record = atHand?.record(one);
      return record ? slotOf(weaving, record.type, record.name) : instance.baseOf(one, valueOf);
    };
    if (home) known.set(weaving.local("base"), () => baseOf(home));
    if (flag === undefined) return [...statements, ...check, `${step.call(valueOf)};`];

    let word = weaving.local("weftWord");
    if (pointer) {
      statements.push(`uint256 ${word};`, `assembly { ${word} := sload(add(${pointer.name}.slot, ${cell.offset})) }`);
    } else {
      const base = keep("uint256", "base", baseOf(cell!));
      if (instance.sharesBase(cell!)) known.set(weaving.local("base"), () => base);
      const loaded = load(weaving, [base, cell!.offset]);
      word = passesWord ? keep("uint256", "word", loaded) : loaded;
    }
    known.set(weaving.local("word"), () => word);
    const call = (monitored?: string): string =>
      block([...check, `${step.call((name) => (name === weaving.local("monitored") ? monitored : valueOf(name)))};`]);
    const ifWatched = `if (${isSet(word, flag)}) ${call(isChosen ? "0" : undefined)}`;
    return [...statements, isChosen ? `if (${this.#choice(valueOf)}) ${call("1")} else ${ifWatched}` : ifWatched];
  }

  /** The same in a function, which takes the least of the site's stack. */
  #eventAside(given: ValueOf, captured: string | undefined): string[] {
    const weaving = this.#weaving;
    const helper = weaving.members.define({
      name: `${this.instance.prefix}On${pascal(this.hook.label)}`,
      section: "steps",
      parameters: [...this.#values, ...(captured ? [{ type: "bool", name: captured }] : [])],
      body: this.#event(undefined, () => undefined, captured ? [assertCaptured(captured)] : []),
    });
    return [`${helper.call(given)};`];
  }

  /** Whether the earlier values will be wanted, if that can be told at the entry. */
  #willNeedOlds(site: Site, valueOf: ValueOf): string | undefined {
    const { hook } = this;
    const { typed } = this.#weaving;
    const flag = this.#flag;
    const isKeyKnown = hook.keys.every((_, position) => isKnownAtEntry(typed, hook, position));
    const starts = site.canStartMeanwhile
      ? hook.machine.hooks.filter(({ isStart }) => isStart)
      : hook.isStart
        ? [hook]
        : [];

    if (!flag || !isKeyKnown || hook.when || (site.canStartMeanwhile && this.#olds.areTotal)) return undefined;
    const cell = this.instance.layout.cells[flag.cell]!;
    const word = load(this.#weaving, [this.instance.baseOf(cell, valueOf), cell.offset]);
    return `${starts.length > 0 ? `${this.instance.isAskedFor(starts)} || ` : ""}${isSet(word, flag)}`;
  }

  at(site: Site): SiteCode {
    const [weaving, { hook }] = [this.#weaving, this];
    const olds = this.#olds.parameters;
    const copies = new Map(olds.map(({ name }) => [name, weaving.local(camel("weft", name, site.tag ?? ""))]));
    const given: ValueOf = (name) => {
      const input = hook.inputs.find((candidate) => candidate.name === name);
      return input ? this.#protected(input, site.valueOf(input)) : copies.get(name);
    };
    const atEntry: ValueOf = (name) => {
      const position = hook.machine.keys.findIndex((key) => key.name === name);
      return position < 0 ? given(name) : this.#key(position, given);
    };

    const entry: string[] = [];
    const isOn = weaving.style.tracer?.isOn;
    let condition = isOn && site.condition ? `${isOn} && (${site.condition})` : (isOn ?? site.condition);
    let captured: string | undefined;
    if (olds.length > 0) {
      const computed = this.#olds.compute(
        [...this.instance.keyParameters, ...this.#inputParameters],
        atEntry,
        site.locals,
      );
      const tests = [condition, this.#willNeedOlds(site, atEntry)].filter((test) => test !== undefined);
      const declared = olds.map(({ type, name }) => `${type} ${copies.get(name)}`);
      if (tests.length === 0) {
        entry.push(`${tuple(declared)} = ${computed};`);
      } else {
        const watched = weaving.local(camel("weft", "watches", hook.machine.name, hook.label, site.tag ?? ""));
        entry.push(
          `bool ${watched} = ${tests.map((test) => (tests.length > 1 ? `(${test})` : test)).join(" && ")};`,
          ...declared.map((one) => `${one};`),
          `if (${watched}) ${tuple([...copies.values()])} = ${computed};`,
        );
        if (site.canStartMeanwhile) captured = watched;
        else condition = watched;
      }
    }

    const shielded = (statements: string[], moment: string): string[] =>
      endangersReturnData(weaving, hook)
        ? keepingReturnData(weaving, weaving.local(camel("weft returned", moment)), statements)
        : statements;
    const stepping = weaving.style.isCramped
      ? this.#eventAside(given, captured)
      : this.#event(site.atHand, given, captured ? [assertCaptured(captured)] : []);
    const event = shielded(stepping, "");
    const heading = comment(`Weft: ${hook.machine.name}, ${hook.label} (${placeOf(hook.span)})`);
    const [guarded] = condition === undefined && event.length > 1 ? [block(event)] : when(condition, event);
    return {
      hook,
      entry: shielded(entry, `${hook.constant} ${site.tag ?? ""}`).map((one, index) =>
        index === 0 ? heading + one : one,
      ),
      event: [heading + guarded!],
    };
  }
}

function assertCaptured(captured: string): string {
  return `${comment("An instance that began during this call has no earlier values to be checked against.")}assert(${captured});`;
}
