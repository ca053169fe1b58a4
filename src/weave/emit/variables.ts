import type { Node } from "../../solidity/ast.ts";
import type { Type } from "../../solidity/types.ts";
import { ruleFragments, type Fragment, type Slot } from "../model.ts";
import { pascal } from "../names.ts";
import { WORD_BITS, type Field } from "../place/layout.ts";
import { fromBits, toBits } from "../words.ts";
import { extract, replace, type Instance } from "./instance.ts";
import { block, comment, when } from "./members.ts";
import { boxed, load, store } from "./runtime.ts";

/** The stack has 16 slots in reach, and expressions need a few. */
const MOST_LOCALS = 12;
/** The base, the word, the state, the choice or target, and two operands. */
const OTHER_LOCALS = 5;

/** Where the copies of packed variables are kept. With `ample` room, their packed bits are kept too, for the way back. */
type Room = "ample" | "stack" | "memory";

/** The variables of a transaction. Packed ones are copied to locals for the length of an event; the rest stay put. */
export class Variables {
  readonly #instance: Instance;
  readonly #rooms = new Map<Fragment, Room>();

  constructor(instance: Instance) {
    const { weaving, machine } = instance;
    const { typed, program, style } = weaving;
    this.#instance = instance;
    const scopes = machine.hooks.map((hook) => ({ fragments: ruleFragments(hook), inputs: hook.inputs.length }));
    const roomByProbe = new Map<Node, Room>();
    for (const { fragments, inputs } of [...scopes, { fragments: machine.parties, inputs: 0 }]) {
      const copies = this.#packedIn(fragments).length;
      const spare = style.isCramped ? 1 : MOST_LOCALS - OTHER_LOCALS - Math.max(inputs, machine.keys.length);
      const room = 2 * copies <= spare ? "ample" : copies <= spare ? "stack" : "memory";
      for (const fragment of fragments) {
        this.#rooms.set(fragment, room);
        roomByProbe.set(typed.probeOf(fragment), room);
      }
    }
    for (const variable of machine.variables) {
      for (const use of program.referencesTo(typed.standInOf(variable))) {
        const room = roomByProbe.get(program.memberOf(use))!;
        weaving.edit(use, () => (this.#fieldOf(variable) ? this.#copyOf(variable, room) : this.#box(variable)));
      }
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

  #copyOf({ name }: Slot, room: Room): string {
    return room === "memory" ? `${this.#instance.weaving.local("variables")}.${name}` : name;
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

  #declared(variable: Slot): string {
    return `${this.#instance.weaving.spell(this.#typeOf(variable))} ${variable.name}`;
  }

  #keptBits(variable: Slot, room: Room): string | undefined {
    const isKept = room === "ample" && this.#canSpill(variable) && this.#fieldOf(variable)!.cell === 0;
    return isKept ? this.#instance.weaving.local(`${variable.name}Packed`) : undefined;
  }

  /** `word` holds the first cell. */
  #get(variable: Slot, room: Room, word: string): string[] {
    const instance = this.#instance;
    const { weaving } = instance;
    const field = this.#fieldOf(variable)!;
    const copy = this.#copyOf(variable, room);
    const bits = field.cell === 0 ? extract(word, field) : instance.read(field);
    const kept = this.#keptBits(variable, room);
    const copying = [
      ...(kept ? [`uint256 ${kept} = ${bits};`] : []),
      `${room === "memory" ? copy : this.#declared(variable)} = ${fromBits(this.#typeOf(variable), kept ?? bits, weaving.spell)};`,
    ];
    if (!this.#canSpill(variable)) return copying;
    const spilt = load(weaving, [instance.overflow, this.#indexOf(variable)]);
    return [...copying, `if (${copy} >> ${field.width - 1} != 0) ${copy} = ${spilt};`];
  }

  #set(variable: Slot, room: Room, word: string): string[] {
    const instance = this.#instance;
    const { weaving } = instance;
    const field = this.#fieldOf(variable)!;
    const copy = this.#copyOf(variable, room);
    const bits = toBits(this.#typeOf(variable), copy, weaving.spell);
    const packing =
      field.cell === 0
        ? replace(word, field, this.#keptBits(variable, room) ?? extract(word, field), bits)
        : instance.write(field, bits);
    if (!this.#canSpill(variable)) return [packing];
    const note = comment(`Too large to pack: the top bit says that ${variable.specName} is in a slot of its own.`);
    const spill = [
      note + store(weaving, [instance.overflow, this.#indexOf(variable)], copy),
      `${copy} = 1 << ${field.width - 1};`,
    ];
    return [...when(`${copy} >> ${field.width - 1} != 0`, spill), packing];
  }

  load(fragments: readonly Fragment[], word: string): string[] {
    const { weaving, machine } = this.#instance;
    const room = this.#rooms.get(fragments[0]!)!;
    const copying = this.#packedIn(fragments).flatMap((variable) => this.#get(variable, room, word));
    if (room !== "memory" || copying.length === 0) return copying;
    const fields = machine.variables.filter((one) => this.#fieldOf(one)).map((one) => `${this.#declared(one)};`);
    const struct = weaving.members.declare(`Weft${machine.name}Variables`, (name) => `struct ${name} ${block(fields)}`);
    return [`${struct} memory ${weaving.local("variables")};`, ...copying];
  }

  /** Statements that update `word`, which is then still to be stored, and statements that store to other cells. */
  save(actions: readonly Fragment[], word: string): { inWord: string[]; elsewhere: string[] } {
    const { writes } = this.#instance.placement.use.of(actions);
    const written = this.#packedIn(actions).filter((variable) => writes.has(variable));
    const saves = (isInWord: boolean): string[] =>
      written
        .filter((one) => (this.#fieldOf(one)!.cell === 0) === isInWord)
        .flatMap((one) => this.#set(one, this.#rooms.get(actions[0]!)!, word));
    return { inWord: saves(true), elsewhere: saves(false) };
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
