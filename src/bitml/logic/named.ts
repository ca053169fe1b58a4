import { formatBitcoin, type Satoshi } from "../model/amount.ts";
import { bit, indicesOf, type Bits } from "../model/bits.ts";
import { secretsOf, type Names } from "../model/contract.ts";
import { always, and, atom, eventually, implies, type Formula, type Quantifier } from "./formula.ts";

// The liquidity variants of Bellomarini, Favorito and Galano, "Strategic Reasoning for BitML Smart Contracts".

const INITIALIZED = atom({ kind: "initialized" });

function can(names: Names, coalition: Bits, path: Formula, pathText: string): Quantifier {
  const members = indicesOf(coalition).map((member) => names.participants[member]);
  return { kind: "can", coalition, path, text: `<<${members.join()}>> ${pathText}` };
}

export function canLiquidate(names: Names, coalition: Bits): Quantifier {
  return can(names, coalition, eventually(atom({ kind: "liquidated" })), "F liquidated");
}

/** Without an assumption, that the coalition has committed to valid secrets. */
export function liquid(names: Names, coalition: Bits, assumption: Formula | undefined, text: string): Quantifier {
  const valid = indicesOf(secretsOf(names, coalition)).map((secret) => atom({ kind: "valid", secret }));
  const premise = assumption ?? valid.reduce(and, INITIALIZED);
  return { kind: "can", coalition: 0n, path: always(implies(premise, canLiquidate(names, coalition))), text };
}

function atLeast(names: Names, participant: number, amount: Satoshi): [Formula, string] {
  const text = `total(${names.participants[participant]}) >= ${formatBitcoin(amount)}`;
  return [atom({ kind: "total", participant, comparison: ">=", amount }), text];
}

/** Quantitative liquidity: the participant can play so that the amount stays within her reach. */
export function keepsWithinReach(names: Names, participant: number, amount: Satoshi, text: string): Quantifier {
  const [enough, enoughText] = atLeast(names, participant, amount);
  const reach = can(names, bit(participant), eventually(enough), `F ${enoughText}`);
  return { kind: "can", coalition: bit(participant), path: always(implies(INITIALIZED, reach)), text };
}

/** `F G` rather than `F`, because a total can fall: deposits count until they are spent. */
export function endsWith(names: Names, coalition: Bits, participant: number, amount: Satoshi): Quantifier {
  const [enough, enoughText] = atLeast(names, participant, amount);
  return can(names, coalition, eventually(always(enough)), `F G ${enoughText}`);
}
