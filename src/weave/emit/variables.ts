import type { Type } from "../../solidity/types.ts";
import { ruleFragments, type Fragment, type Slot } from "../model.ts";
import { pascal } from "../names.ts";
import { WORD_BITS, type Field } from "../place/layout.ts";
import { fromBits, toBits } from "../words.ts";
import { ones, type Instance } from "./instance.ts";
import { block, when } from "./members.ts";
import { boxed, load, store } from "./runtime.ts";

/** With more, an event keeps the variables in memory, since the stack has only 16 slots in reach. */
const MOST_LOCALS = 4;

/** The variables of a transaction. Packed ones are copied to locals for the length of an event; the rest stay put. */
export class Variables {
  readonly #instance: Instance;
  readonly #inMemory: boolean;

  constructor(instance: Instance) {
    const { weaving, machine } = instance;
    this.#instance = instance;
    const most = weaving.style.isCramped ? 1 : MOST_LOCALS;
    this.#inMemory = machine.hooks.some((hook) => this.#packedIn(ruleFragments(hook)).length > most);
    for (const variable of machine.variables) {
      const place = (): string => (this.#fieldOf(variable) ? this.#copyOf(variable) : this.#box(variable));
      for (const use of weaving.program.referencesTo(weaving.typed.standInOf(variable))) weaving.edit(use, place);
    }
  }

  #fieldOf({ specName }: Slot): Field | undefined {
    return this.#instance.layout.variables[specName]!.field;
  }

  #typeOf(variable: Slot): Type {
    return this.#instance.weaving.typed.typeOfSlot(variable);
  }

  #packedIn(fragments: readonly Fragment[]): Slot[] {
    return this.#instance.placement.use.mentionedBy(fragments).filter((variable) => this.#fieldOf(variable));
  }

  #copyOf({ name }: Slot): string {
    return this.#inMemory ? `${this.#instance.weaving.local("variables")}.${name}` : name;
  }

  /** Variables that share bits share the slot that they spill to, so that copying one out and back changes nothing. */
  #indexOf(variable: Slot): number {
    const { variables } = this.#instance.layout;
    const own = variables[variable.specName]!;
    const isSharer = ({ field }: typeof own): boolean => JSON.stringify(field) === JSON.stringify(own.field);
    return own.field
      ? Math.min(
          ...Object.values(variables)
            .filter(isSharer)
            .map(({ index }) => index),
        )
      : own.index;
  }

  #box(variable: Slot): string {
    const { weaving, machine, overflow, parameters } = this.#instance;
    const type = this.#typeOf(variable);
    const index = this.#indexOf(variable);
    // A mapping cannot be cleared, so each start moves on to fresh slots.
    const slot =
      type.location === undefined
        ? `${overflow} + ${index}`
        : `uint256(keccak256(abi.encode(${overflow}, ${index}, ${load(weaving, [overflow, 0])})))`;
    return boxed(weaving, pascal(machine.name, variable.specName), weaving.spell(type), slot, parameters);
  }

  #canSpill(variable: Slot): boolean {
    return this.#typeOf(variable).text === "uint256" && this.#fieldOf(variable)!.width < WORD_BITS;
  }

  #get(variable: Slot): string {
    const instance = this.#instance;
    const { weaving } = instance;
    const field = this.#fieldOf(variable)!;
    if (!this.#canSpill(variable)) return fromBits(this.#typeOf(variable), instance.read(field), weaving.spell);
    const value = weaving.local("bits");
    const spilt = load(weaving, [instance.overflow, this.#indexOf(variable)]);
    return weaving.members
      .define({
        name: `${instance.prefix}Get${pascal(variable.specName)}`,
        section: "storage",
        comment: `${variable.specName} has ${field.width} bits. All ones say that its value is in a slot of its own.`,
        parameters: instance.parameters,
        returns: [`uint256 ${value}`],
        body: [`${value} = ${instance.read(field)};`, `if (${value} == ${ones(field)}) ${value} = ${spilt};`],
      })
      .call();
  }

  #set(variable: Slot): string {
    const instance = this.#instance;
    const { weaving } = instance;
    const field = this.#fieldOf(variable)!;
    const value = weaving.word("bits");
    const spill = (): string[] => [
      store(weaving, [instance.overflow, this.#indexOf(variable)], value.name),
      `${value.name} = ${ones(field)};`,
    ];
    const setter = weaving.members.define({
      name: `${instance.prefix}Set${pascal(variable.specName)}`,
      section: "storage",
      parameters: [...instance.parameters, value],
      body: [
        ...(this.#canSpill(variable) ? when(`${value.name} >= ${ones(field)}`, spill()) : []),
        instance.write(field, value.name),
      ],
    });
    const bits = toBits(this.#typeOf(variable), this.#copyOf(variable), weaving.spell);
    return `${setter.call((name) => (name === value.name ? bits : undefined))};`;
  }

  load(fragments: readonly Fragment[]): string[] {
    const { weaving, machine } = this.#instance;
    const packed = this.#packedIn(fragments);
    const declared = (variable: Slot): string => `${weaving.spell(this.#typeOf(variable))} ${variable.name}`;
    if (!this.#inMemory) return packed.map((one) => `${declared(one)} = ${this.#get(one)};`);
    if (packed.length === 0) return [];
    const fields = machine.variables.filter((one) => this.#fieldOf(one)).map((one) => `${declared(one)};`);
    const struct = weaving.members.declare(`Weft${machine.name}Variables`, (name) => `struct ${name} ${block(fields)}`);
    return [
      `${struct} memory ${weaving.local("variables")};`,
      ...packed.map((variable) => `${this.#copyOf(variable)} = ${this.#get(variable)};`),
    ];
  }

  save(actions: readonly Fragment[]): string[] {
    const { writes } = this.#instance.placement.use.of(actions);
    return this.#packedIn(actions).flatMap((variable) => (writes.has(variable) ? [this.#set(variable)] : []));
  }

  /** Zeroes the variables that are not in the cells. */
  get resetUnpacked(): string[] {
    const instance = this.#instance;
    const unpacked = instance.machine.variables.filter((variable) => !this.#fieldOf(variable));
    const values = unpacked.filter((variable) => this.#typeOf(variable).location === undefined);
    const nextEpoch = (): string => {
      const address = [instance.overflow, 0] as const;
      return store(instance.weaving, address, `${load(instance.weaving, address)} + 1`);
    };
    return [
      ...values.map((variable) => `delete ${this.#box(variable)};`),
      ...(values.length < unpacked.length ? [nextEpoch()] : []),
    ];
  }
}
