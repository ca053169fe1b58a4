/** Globals and special names that a generated local must not hide. */
export const BUILT_INS = (
  "abi addmod assert blobhash block blockhash ecrecover erc7201 gasleft keccak256 msg mulmod now require revert " +
  "ripemd160 selfdestruct sha256 sha3 suicide super this tx type at error layout leave transient _ " +
  // Keys are used in assembly too, where opcodes are names.
  "balance basefee blobbasefee byte call caller callvalue chainid coinbase create difficulty exp gas gaslimit gasprice " +
  "mod number origin pop prevrandao selfbalance stop timestamp add sub mul div and or xor not eq lt gt"
).split(" ");

/** Hands out names that clash with nothing in scope. */
export class Scope {
  readonly #taken: Set<string>;
  readonly #parent: Scope | undefined;

  constructor(taken: Iterable<string> = [], parent?: Scope) {
    this.#taken = new Set(taken);
    this.#parent = parent;
  }

  has(name: string): boolean {
    return this.#taken.has(name) || (this.#parent?.has(name) ?? false);
  }

  /** `wanted` itself if it is free, and otherwise with a number. `avoiding` holds more names to keep clear of. */
  fresh(wanted: string, avoiding?: Scope): string {
    let name = wanted;
    for (let number = 2; this.has(name) || avoiding?.has(name); number++) name = `${wanted}_${number}`;
    this.#taken.add(name);
    return name;
  }

  child(taken: Iterable<string> = []): Scope {
    return new Scope(taken, this);
  }
}

/** `_pay_out` becomes `PayOut`. */
export function pascal(...words: string[]): string {
  return words
    .flatMap((word) => word.split(/[^A-Za-z\d]+/))
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join("");
}

export function camel(...words: string[]): string {
  return pascal(...words).replace(/^[A-Z]+(?![a-z])|^[A-Z]/, (initial) => initial.toLowerCase());
}

export function wovenName(contract: string): string {
  return `Monitored${contract}`;
}

/** `Shop` and `ShopV9` come before `ShopV10`. Undefined for a name that is no version of the same contract. */
export function compareVersions(one: string, other: string): number | undefined {
  const [a, b] = [one, other].map((name) => /^(.*?)(?:_?[vV](\d+))?$/.exec(name)!) as [
    RegExpExecArray,
    RegExpExecArray,
  ];
  return a[1] === b[1] ? Number(a[2] ?? 0) - Number(b[2] ?? 0) : undefined;
}
