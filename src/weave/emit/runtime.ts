import gte from "semver/functions/gte.js";
import { erc7201, hex } from "../../solidity/constants.ts";
import type { Weaving } from "../weaving.ts";
import { comment } from "./members.ts";

/* The few functions through which all monitor state is read and written. */

/** A slot, as a base and a constant that is added to it without an overflow check. */
export type SlotAddress = readonly [base: string, offset: number];

export function supports({ style }: Weaving, version: string): boolean {
  return gte(style.compiler.version.replace(/[-+].*/, ""), version);
}

/** For code that touches only scratch space or memory that it owns. */
export function safeAssembly(weaving: Weaving, ...lines: string[]): string {
  return `assembly ${supports(weaving, "0.8.13") ? '("memory-safe") ' : ""}{\n${lines.join("\n")}\n}`;
}

export function load(weaving: Weaving, [base, offset]: SlotAddress): string {
  const [slot, added, word] = [weaving.word("base"), weaving.word("offset"), weaving.local("word")];
  const { name } = weaving.members.define({
    name: "_weftLoad",
    section: "storage",
    parameters: [slot, added],
    returns: [`uint256 ${word}`],
    body: [`assembly { ${word} := sload(add(${slot.name}, ${added.name})) }`],
  });
  return `${name}(${base}, ${offset})`;
}

export function store(weaving: Weaving, [base, offset]: SlotAddress, value: string): string {
  const [slot, added, word] = [weaving.word("base"), weaving.word("offset"), weaving.word("word")];
  const { name } = weaving.members.define({
    name: "_weftStore",
    section: "storage",
    parameters: [slot, added, word],
    body: [`assembly { sstore(add(${slot.name}, ${added.name}), ${word.name}) }`],
  });
  return `${name}(${base}, ${offset}, ${value});`;
}

/** The slot that a storage reference of the given type points at. */
export function slotOf(weaving: Weaving, type: string, reference: string): string {
  const [pointer, slot] = [weaving.local("pointer"), weaving.local("place")];
  const { name } = weaving.members.define({
    name: "_weftSlotOf",
    section: "storage",
    parameters: [{ type, name: pointer }],
    returns: [`uint256 ${slot}`],
    body: [`assembly { ${slot} := ${pointer}.slot }`],
  });
  return `${name}(${reference})`;
}

export function deepCopy(value: string, type: string): string {
  return `abi.decode(abi.encode(${value}), (${type}))`;
}

export function constantName(...words: string[]): string {
  const parts = words.flatMap((word) => word.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []);
  return ["WEFT", ...parts].join("_").toUpperCase();
}

export function slotConstant(weaving: Weaving, slot: string, label: string, origin: string): string {
  const text = (name: string): string => `${comment(origin)}uint256 private constant ${name} = ${slot};`;
  return weaving.members.declare(constantName(label, "slot"), text, slot);
}

export function namespaceSlot(weaving: Weaving, namespace: string): string {
  const origin = `The ERC-7201 slot of "${namespace}".`;
  return slotConstant(weaving, hex(erc7201(namespace), 32), namespace.replace(/^weft\./, ""), origin);
}

/** A number that solc cannot mistake for an address. */
export function literal(value: bigint): string {
  const digits = value.toString(16);
  return `0x${digits.length >= 39 && digits.length <= 41 ? digits.padStart(42, "0") : digits}`;
}

/** A function that gives a value of any type a place at a chosen slot, as the member `value` of a struct. */
export function boxed(
  weaving: Weaving,
  label: string,
  type: string,
  slot: string,
  parameters: Parameters<Weaving["members"]["define"]>[0]["parameters"] = [],
): string {
  const { members } = weaving;
  const struct = members.declare(`WeftBox${label}`, (name) => `struct ${name} { ${type} value; }`, `box ${type}`);
  const [box, place] = [weaving.local("box"), weaving.local("place")];
  const accessor = members.define({
    name: `_weft${label}`,
    section: "storage",
    parameters,
    returns: [`${struct} storage ${box}`],
    body: [`uint256 ${place} = ${slot};`, `assembly { ${box}.slot := ${place} }`],
  });
  return `${accessor.call()}.value`;
}

/** An error by the name wanted, which goes in a library if the contract has a use for that name already. */
export function customError(weaving: Weaving, name: string, parameters: string, meaning: string): string {
  const { members, scope } = weaving;
  const text = `/// @notice ${meaning}\nerror ${name}(${parameters});`;
  if (!scope.spoken.has(name)) return members.declare(name, () => text);
  const library = weaving.local(`Weft${weaving.contract.definition.name}${name}`);
  const declaration = `library ${library} {\n    ${text.replace("\n", "\n    ")}\n}`;
  if (!members.neighbours.includes(declaration)) members.neighbours.push(declaration);
  return `${library}.${name}`;
}
