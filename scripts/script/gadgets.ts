// Generates gadgets of any size, with specifications that give no hints.
const repeat = (count: number, piece: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => piece(index)).join("\n");

/** The number whose limbs are on top of the stack, lowest first. */
function onStack(limbs: number, limbBits: number): string {
  return Array.from({ length: limbs }, (_, limb) => `(stack[${limb}] << ${limb * limbBits})`).join(" + ");
}

/** Leaves the remainder on top of the carry. */
function carry(base: number): string {
  return `OP_DUP ${base} OP_GREATERTHANOREQUAL OP_IF ${base} OP_SUB 1 OP_ELSE 0 OP_ENDIF OP_SWAP`;
}

/** Moves the bits of the top item to the alt stack, the lowest on top. */
export function toBits(bits: number): string {
  return `${repeat(bits, (bit) => `${carry(2 ** (bits - 1 - bit))} OP_SWAP OP_TOALTSTACK`)} OP_DROP`;
}

/** Replaces the top two numbers by their sum, without the last carry. */
function addNumbers(limbs: number, limbBits: number): string {
  const addLimb = (limb: number): string =>
    `OP_ADD ${limbs - limb} OP_ROLL OP_ADD ${carry(2 ** limbBits)} OP_TOALTSTACK`;
  return `0 ${repeat(limbs, addLimb)} OP_DROP ${repeat(limbs, () => "OP_FROMALTSTACK")}`;
}

function twoNumbers(limbs: number, limbBits: number): string {
  return repeat(2, (index) => `PUSH_BIGINT_${index} ${limbs * limbBits} ${limbBits} n${index}`);
}

export function adder(limbs: number): string {
  return `${twoNumbers(limbs, 30)} ${addNumbers(limbs, 30)} ASSERT { ${onStack(limbs, 30)} == (v0 + v1) % (1 << ${30 * limbs}) }`;
}

export function comparison(limbs: number): string {
  const compareLimb = (limb: number): string =>
    `OP_SWAP ${limbs - limb + 1} OP_ROLL OP_SWAP OP_2DUP OP_NUMEQUAL OP_IF OP_2DROP OP_ELSE OP_LESSTHAN OP_NIP OP_ENDIF`;
  return `${twoNumbers(limbs, 30)} 0 ${repeat(limbs, compareLimb)} ASSERT { stack[0] == (if v0 < v1 then 1 else 0) }`;
}

export function multiplier(limbs: number, limbBits: number): string {
  const copy = (depth: number): string => repeat(limbs, () => `${depth + limbs - 1} OP_PICK`);
  const add = addNumbers(limbs, limbBits);
  const round = `${repeat(limbs, () => `${2 * limbs - 1} OP_ROLL`)}`;
  const bits = repeat(limbs, (limb) => `${limbs - 1 - limb} OP_ROLL ${toBits(limbBits)}`);
  const step = `OP_FROMALTSTACK OP_IF ${copy(limbs)} ${add} OP_ENDIF ${round} ${copy(0)} ${add} ${round}`;
  return `${twoNumbers(limbs, limbBits)} ${bits} ${repeat(limbs, () => "0")} ${repeat(limbs * limbBits, () => step)}
    ASSERT { ${onStack(limbs, limbBits)} == (v0 * v1) % (1 << ${limbs * limbBits}) }`;
}

/** Multiplication modulo a prime below 2^31, by doubling and adding. */
export function fieldMultiplier(prime: number): string {
  const add = `${prime} OP_SUB OP_ADD OP_DUP 0 OP_LESSTHAN OP_IF ${prime} OP_ADD OP_ENDIF`;
  const step = `OP_FROMALTSTACK OP_IF OP_OVER ${add} OP_ENDIF OP_SWAP OP_DUP ${add} OP_SWAP`;
  return `PUSH_SYMINT a PUSH_SYMINT b ASSUME { a >= 0 && a < ${prime} && b >= 0 && b < ${prime} }
    ${toBits(31)} 0 ${repeat(31, () => step)} ASSERT { stack[0] == (a * b) % ${prime} }`;
}

/** A bit decomposition whose input is bounded by the script itself rather than by an assumption. */
export function checkedBits(bits: number): string {
  return `PUSH_SYMINT x OP_DUP 0 ${2 ** bits} OP_WITHIN OP_VERIFY ${toBits(bits)}
    ${repeat(bits, (bit) => `ASSERT { altstack[${bit}] == x.(${bit}) }`)}`;
}

export function squareTable(entries: number): string {
  return `${repeat(entries, (index) => `${(entries - 1 - index) ** 2}`)}
    PUSH_SYMINT x ASSUME { x >= 0 && x < ${entries} } OP_PICK ASSERT { stack[0] == x * x }`;
}

export function hashChain(length: number): string {
  const chain = repeat(length, () => "OP_HASH160");
  return `PUSH_SYMBYTES x 20 ${chain} PUSH_SYMBYTES y 20 ${chain} OP_EQUALVERIFY ASSERT { x == y }`;
}

export function threshold(needed: number, keys: number): string {
  const signers = Array.from({ length: keys }, (_, key) => `signed(k${key})`).join(" + ");
  return `WITNESS ${repeat(keys, (key) => `DECLARE_BYTES k${key} 32 <k${key}> ${key === 0 ? "OP_CHECKSIG" : "OP_CHECKSIGADD"}`)}
    ${needed} OP_NUMEQUAL ASSERT { ${signers} >= ${needed} }`;
}

/** A lock with one hash-and-key branch for each party. */
export function manyBranches(parties: number): string {
  const branch = (party: number): string =>
    `DECLARE_BYTES k${party} 32 DECLARE_BYTES h${party} 32 OP_IF OP_SHA256 <h${party}> OP_EQUALVERIFY <k${party}> OP_ELSE`;
  return `WITNESS ${repeat(parties, branch)} OP_RETURN ${repeat(parties, () => "OP_ENDIF")} OP_CHECKSIG`;
}
