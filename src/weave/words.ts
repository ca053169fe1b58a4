import { is } from "../solidity/ast.ts";
import { definitionOf, elementary, type Type } from "../solidity/types.ts";

/* Conversions between Solidity values and the `uint256` words that generated code stores and hashes. */

type Spell = (type: Type) => string;

function underlying(type: Type): Type | undefined {
  const definition = definitionOf(type);
  const isWrapped = is(definition, "UserDefinedValueTypeDefinition");
  return isWrapped ? elementary(definition.underlyingType.typeDescriptions.typeString!) : undefined;
}

export function bitsOf(type: Type): number {
  const { text } = underlying(type) ?? type;
  const sized = /^(u?int|bytes)(\d+)$/.exec(text);
  if (sized) return Number(sized[2]) * (sized[1] === "bytes" ? 8 : 1);
  if (text === "bool") return 1;
  return text.startsWith("enum ") ? 8 : 160;
}

/** The value in the low bits of a word, the others zero. */
export function toBits(type: Type, value: string, spell: Spell): string {
  const wrapped = underlying(type);
  if (wrapped) return toBits(wrapped, `${spell(type)}.unwrap(${value})`, spell);
  const { text } = type;
  if (text === "uint256") return value;
  if (text === "bool") return `uint256(${value} ? 1 : 0)`;
  if (/^(?:uint|enum )/.test(text) || bitsOf(type) === 256) return `uint256(${value})`;
  return `uint256(uint${bitsOf(type)}(${text.startsWith("contract ") ? `address(${value})` : text === "address payable" ? `address(${value})` : value}))`;
}

export function fromBits(type: Type, bits: string, spell: Spell): string {
  const wrapped = underlying(type);
  if (wrapped) return `${spell(type)}.wrap(${fromBits(wrapped, bits, spell)})`;
  const { text } = type;
  if (text === "uint256") return bits;
  if (text === "bool") return `(${bits} != 0)`;
  if (/^(?:uint|enum )/.test(text)) return `${spell(type)}(${bits})`;
  const narrowed = `uint${bitsOf(type)}(${bits})`;
  if (text === "address payable") return `payable(address(${narrowed}))`;
  return text.startsWith("contract ") ? `${spell(type)}(payable(address(${narrowed})))` : `${text}(${narrowed})`;
}

export function zeroOf(type: Type, spell: Spell): string {
  return type.location === undefined ? fromBits(type, "0", spell) : '""';
}

/** The value as the ABI encodes it, which is also how a mapping hashes it. Strings and bytes give a hash. */
export function toWord(type: Type, value: string, spell: Spell): string {
  const wrapped = underlying(type);
  if (wrapped) return toWord(wrapped, `${spell(type)}.unwrap(${value})`, spell);
  if (type.location !== undefined) return `uint256(keccak256(abi.encode(${value})))`;
  if (bitsOf(type) < 256 && type.text.startsWith("int")) return `uint256(int256(${value}))`;
  if (bitsOf(type) < 256 && type.text.startsWith("bytes")) return `uint256(bytes32(${value}))`;
  return toBits(type, value, spell);
}
