import { erc7201, hex, selectorOf } from "../../solidity/constants.ts";
import { isOptional, statesTagged, type StateTag } from "../../spec/ast.ts";
import type { Hook, Machine, Parameter } from "../model.ts";
import { pascal } from "../names.ts";
import { namespaceOf } from "../place/draft.ts";
import { baseKey, fieldsOf, maskOf, WORD_BITS, type AutomatonLayout, type Cell, type Field } from "../place/layout.ts";
import type { Placement } from "../place/place.ts";
import type { Lazy, Weaving } from "../weaving.ts";
import { toWord } from "../words.ts";
import { comment } from "./members.ts";
import { literal, load, namespaceSlot, safeAssembly, slotConstant, type SlotAddress } from "./runtime.ts";

export function automatonId(contract: string, automaton: string): string {
  return selectorOf(`${contract}.${automaton}`);
}

export function ones({ width }: Field): string {
  return literal(maskOf([{ cell: 0, offset: 0, width }]));
}

export function extract(word: string, field: Field): string {
  const above = WORD_BITS - field.offset - field.width;
  // solc would build a wide mask at run time.
  if (above > 0 && field.width > 32) return `((${word} << ${above}) >> ${above + field.offset})`;
  const shifted = field.offset === 0 ? word : `${word} >> ${field.offset}`;
  return above === 0 ? `(${shifted})` : `((${shifted}) & ${ones(field)})`;
}

/** Tests a flag. The top bit is the sign, which is the cheapest to test. */
export function isSet(word: string, flag: Field): string {
  return flag.offset === WORD_BITS - 1 ? `int256(${word}) < 0` : `${extract(word, flag)} != 0`;
}

/** Changes a field of the variable `word`, whose bits are known to be `from`. */
export function replace(word: string, field: Field, from: string, to: string): string {
  return `${word} ^= (${from} ^ ${to}) << ${field.offset};`;
}

/**
 * The code that finds one instance of an automaton in storage. Generated functions share a convention: the keys go by
 * their names in the spec, and `base` is the slot from which the first cell is counted.
 */
export class Instance {
  readonly weaving: Weaving;
  readonly placement: Placement;
  readonly machine: Machine;
  readonly layout: AutomatonLayout;
  readonly id: string;
  /** The start of the names of its functions. */
  readonly prefix: string;
  /** For each start event, tests for the added entry points that choose for it. */
  readonly twinTests = new Map<Hook, Lazy[]>();

  constructor(weaving: Weaving, placement: Placement) {
    this.weaving = weaving;
    this.placement = placement;
    this.machine = placement.machine;
    this.layout = placement.layout;
    this.id = automatonId(weaving.contract.definition.name, this.machine.name);
    this.prefix = `_weft${pascal(this.machine.name)}`;
  }

  /** Whether a key can be without a monitor from its start. */
  get isChosen(): boolean {
    return this.machine.automaton.policy.kind !== "always";
  }

  /** Whether events are ignored after a waiver, where otherwise they would need an instance. */
  get remembersWaiver(): boolean {
    return !this.isChosen && isOptional(this.machine.automaton);
  }

  /** Whether the entry point that was called asks for a monitor at any of these starts. */
  isAskedFor(starts: readonly Hook[]): string {
    const tests = starts.map((start) => {
      const isTwin = (this.twinTests.get(start) ?? []).map((test) => test()).join(" || ") || "false";
      return this.machine.automaton.policy.kind === "opt-out" ? `!(${isTwin})` : isTwin;
    });
    return [...new Set(tests)].join(" || ");
  }

  get keyParameters(): Parameter[] {
    const { weaving } = this;
    return this.machine.keys.map((key) => ({
      name: key.name,
      type: weaving.spellLocated(weaving.typed.typeOfSlot(key)),
    }));
  }

  /** What a function needs in order to reach any of the instance's state. */
  get parameters(): Parameter[] {
    const hasBase = this.machine.keys.length > 0 && this.layout.cells.length > 0;
    return [...(hasBase ? [this.weaving.word("base")] : []), ...this.keyParameters];
  }

  get base(): string {
    return this.machine.keys.length > 0 ? this.weaving.local("base") : this.baseOf(this.layout.cells[0]!);
  }

  /** For a function that starts from the keys alone. */
  get findBase(): string[] {
    return this.machine.keys.length > 0 ? [`uint256 ${this.base} = ${this.baseOf(this.layout.cells[0]!)};`] : [];
  }

  sharesBase(cell: Cell): boolean {
    return baseKey(cell.base) === baseKey(this.layout.cells[0]!.base);
  }

  address(index: number): SlotAddress {
    const cell = this.layout.cells[index]!;
    return [this.sharesBase(cell) ? this.base : this.baseOf(cell), cell.offset];
  }

  #rootOf({ kind, base, label }: Cell): string {
    if (kind === "own") return namespaceSlot(this.weaving, namespaceOf(this.machine.name));
    const variable = /^[\w$]+/.exec(label)![0];
    return slotConstant(this.weaving, literal(BigInt(base.slot)), variable, `The slot of ${variable}.`);
  }

  baseOf(cell: Cell, valueOf?: (key: string) => string | undefined): string {
    const { weaving } = this;
    const root = this.#rootOf(cell);
    if (cell.base.hops.length === 0) return root;
    const place = weaving.local("place");
    const body = cell.base.hops.flatMap(({ offset, key, stride }, hop) => {
      const slot = this.machine.keys[key]!;
      const word = toWord(weaving.typed.typeOfSlot(slot), slot.name, weaving.spell);
      const index = word === slot.name ? word : weaving.local(`index${hop || ""}`);
      const from = hop === 0 ? root : place;
      const parent = offset === 0 ? from : `add(${from}, ${offset})`;
      const entry = safeAssembly(
        weaving,
        `mstore(0, ${index})`,
        `mstore(32, ${parent})`,
        `${place} := keccak256(0, 64)`,
      );
      const element = safeAssembly(
        weaving,
        `mstore(0, ${parent})`,
        `${place} := add(keccak256(0, 32), mul(${index}, ${stride}))`,
      );
      const note = comment("No array is this long, and the sum could wrap round to other data.");
      return [
        ...(index === word ? [] : [`uint256 ${index} = ${word};`]),
        stride === undefined ? entry : `if (${index} < 2 ** 64) { ${element} } else {\n${note}${entry} }`,
      ];
    });
    return weaving.members
      .define({
        name: `${this.prefix}Base`,
        section: "storage",
        comment: `The slot from which ${cell.label} is counted.`,
        parameters: this.keyParameters,
        returns: [`uint256 ${place}`],
        body,
      })
      .call(valueOf);
  }

  /** The first of the slots that hold what does not fit the cells. */
  get overflow(): string {
    const { weaving } = this;
    const place = weaving.local("place");
    const salt = hex(erc7201(namespaceOf(this.machine.name)) + 1n, 32);
    return weaving.members
      .define({
        name: `${this.prefix}Overflow`,
        section: "storage",
        comment: `Slots for what does not fit the packed words. The salt follows the slot of "${namespaceOf(this.machine.name)}".`,
        parameters: this.parameters,
        returns: [`uint256 ${place}`],
        body: [safeAssembly(weaving, `mstore(0, ${this.base})`, `mstore(32, ${salt})`, `${place} := keccak256(0, 64)`)],
      })
      .call();
  }

  read(field: Field): string {
    return extract(load(this.weaving, this.address(field.cell)), field);
  }

  /** `bits` must fit the field. */
  write(field: Field, bits: string): string {
    const { weaving } = this;
    const [base, offset, shift, mask, value] = ["base", "offset", "shift", "mask", "bits"].map((name) =>
      weaving.word(name),
    ) as [Parameter, Parameter, Parameter, Parameter, Parameter];
    const [slot, kept] = [weaving.local("place"), weaving.local("word")];
    const { name } = weaving.members.define({
      name: "_weftStoreField",
      section: "storage",
      parameters: [base, offset, shift, mask, value],
      body: [
        `assembly {\nlet ${slot} := add(${base.name}, ${offset.name})\nlet ${kept} := and(sload(${slot}), not(shl(${shift.name}, ${mask.name})))\n` +
          `sstore(${slot}, or(${kept}, shl(${shift.name}, ${value.name})))\n}`,
      ],
    });
    return `${name}(${[...this.address(field.cell), field.offset, ones(field), bits].join(", ")});`;
  }

  hasFieldsIn(cell: number): boolean {
    return fieldsOf(this.layout).some((field) => field.cell === cell);
  }

  /** A cell's word without this automaton's bits, and with its flag set to `flag`, which is 0 or 1. */
  cleared(cell: number, word: string, flag: string): string {
    const fields = fieldsOf(this.layout).filter((field) => field.cell === cell);
    const lowest = Math.min(...fields.map(({ offset }) => offset));
    const mask = maskOf(fields);
    const kept = `${word} & ~(uint256(${literal(mask >> BigInt(lowest))}) << ${lowest})`;
    const copy = this.layout.flags.find((field) => field.cell === cell);
    return copy ? `(${kept}) | (${flag} << ${copy.offset})` : kept;
  }

  stateName(state: string): string {
    return this.machine.stateConstants.get(state)!;
  }

  /** Two tests or more are one test of a set of bits. */
  isNoneOf(value: string, states: readonly string[]): string {
    const names = states.map((state) => this.stateName(state));
    if (names.length === 1 || this.layout.state!.width > 8)
      return names.map((name) => `${value} != ${name}`).join(" && ");
    return `((${names.map((name) => `(1 << ${name})`).join(" | ")}) >> ${value}) & 1 == 0`;
  }

  isAnyOf(value: string, states: readonly string[]): string {
    return states.map((state) => `${value} == ${this.stateName(state)}`).join(" || ");
  }

  tagged(tag: StateTag): string[] {
    return statesTagged(this.machine.automaton, tag);
  }

  /** The key as `MonitorViolation` reports it. */
  get keyWord(): string {
    const { weaving, machine } = this;
    const [first, ...others] = machine.keys;
    if (first === undefined) return "0";
    if (others.length > 0) return `keccak256(abi.encode(${machine.keys.map(({ name }) => name).join(", ")}))`;
    const type = weaving.typed.typeOfSlot(first);
    return type.text === "bytes32" ? first.name : `bytes32(${toWord(type, first.name, weaving.spell)})`;
  }
}
