/* The types of a contract's methods, from an ABI that is known at compile time. They follow ethers' decoding. */

// oxlint-disable-next-line typescript/no-explicit-any -- a scenario must type-check before its contracts are built
type Untyped = any;

type Value<Type, Integer, Address> = Type extends `${string}]` | "tuple"
  ? Untyped
  : Type extends `${"u" | ""}int${string}`
    ? Integer
    : Type extends "bool"
      ? boolean
      : Type extends "address"
        ? Address
        : string;

type Values<Parameters> = {
  -readonly [Index in keyof Parameters]: Value<
    Parameters[Index] extends { type: infer Type } ? Type : never,
    bigint | number,
    string | { readonly address: string }
  >;
};

type Inputs<Entry> = Entry extends { inputs: infer Parameters extends readonly unknown[] } ? Values<Parameters> : never;

type Output<Entry> = Entry extends { outputs: readonly [] }
  ? void
  : Entry extends { outputs: readonly [{ type: infer Type }] }
    ? Value<Type, bigint, string>
    : Untyped;

type Entries<Abi, Kind> = Abi extends readonly (infer Entry)[] ? Extract<Entry, { type: Kind }> : never;

type Methods<Entry> = {
  readonly [Name in Entry extends { name: infer Name extends string } ? Name : never]: (
    ...args: Inputs<Extract<Entry, { name: Name }>>
  ) => Promise<Output<Extract<Entry, { name: Name }>>>;
} & { readonly [signature: `${string}(${string})`]: Untyped };

export type FunctionsOf<Abi> = Abi extends undefined ? Record<string, Untyped> : Methods<Entries<Abi, "function">>;

export type InputsOfConstructor<Abi> = Abi extends undefined
  ? readonly unknown[]
  : [Entries<Abi, "constructor">] extends [never]
    ? []
    : Inputs<Entries<Abi, "constructor">>;
