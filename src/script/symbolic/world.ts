import { cone } from "../algebra/evaluate.ts";
import type { Interval } from "../algebra/integers.ts";
import { all, any, between, equal, implies, less } from "../algebra/operations.ts";
import { BOOLEAN, constant, Store, termOf, ZERO, type Atom, type Term } from "../algebra/term.ts";
import { DIGEST_BYTES, HASHES, realDigest, type Algorithm, type HashName } from "../bitcoin/hashes.ts";
import { toHex } from "../bitcoin/bytes.ts";
import { MAX_ITEM_BYTES, MAX_STACK_ITEMS, type RuleSet } from "../bitcoin/rules.ts";
import { signatureSizes } from "../bitcoin/signatures.ts";
import type { Transaction } from "../bitcoin/timelocks.ts";
import type { Program } from "../syntax/program.ts";
import {
  asBytes,
  capacity,
  constantItem,
  isEmpty,
  knownBytes,
  numberItem,
  termsOf,
  type ByteString,
  type Item,
} from "./items.ts";

export const SIGNATURE = "signature";

/** The variables behind a byte string that is an input or part of the witness. */
export interface Unknown {
  readonly length: Atom;
  readonly content: Atom;
  readonly item: ByteString;
}

export interface KnownDigest {
  readonly algorithm: Algorithm;
  readonly preimage: ByteString;
  readonly digest: Term;
}

/** The symbolic side of a scenario: inputs, witness, transaction, hashes and signatures. */
export class World {
  readonly store: Store;
  readonly set: RuleSet;
  /** One for each of the program's inputs. */
  readonly inputs: readonly (Atom | Unknown)[];
  readonly transaction: Transaction<Term>;
  readonly witnessSize: Atom;
  /** The top comes first. It grows as the script reaches deeper. */
  readonly witness: Unknown[] = [];
  /** By the variable for their content. */
  readonly unknowns = new Map<Atom, Unknown>();
  /** The hashes of constants that were worked out on the way. */
  readonly knownDigests = new Map<string, KnownDigest>();
  hashesUnknowns = false;

  /** `ranges` has one for each input. */
  constructor(program: Program, set: RuleSet, ranges: readonly Interval[], store: Store = new Store()) {
    this.store = store;
    this.set = set;
    this.inputs = program.inputs.map(({ type }, index) =>
      type === "integer" ? this.store.variable(ranges[index]!) : this.#unknown(ranges[index]!),
    );
    const field = (input: number | undefined): Term =>
      input === undefined ? ZERO : termOf(this.inputs[input] as Atom);
    const fields = program.transaction;
    this.transaction = {
      locktime: field(fields?.locktime),
      sequence: field(fields?.sequence),
      txversion: field(fields?.txversion),
    };
    this.witnessSize = this.store.variable({ lo: 0n, hi: program.role === "lock" ? BigInt(MAX_STACK_ITEMS) : 0n });
  }

  input(index: number): Item {
    const input = this.inputs[index]!;
    return "item" in input ? input.item : numberItem(termOf(input));
  }

  witnessItem(index: number): ByteString {
    while (this.witness.length <= index) this.witness.push(this.#unknown({ lo: 0n, hi: BigInt(MAX_ITEM_BYTES) }));
    return this.witness[index]!.item;
  }

  dependsOnWitness(item: Item): boolean {
    const chosen = new Set([this.witnessSize, ...this.witness.flatMap(({ length, content }) => [length, content])]);
    return cone(termsOf(item)).some((atom) => chosen.has(atom));
  }

  hash(name: HashName, item: Item): Item {
    const algorithms: readonly Algorithm[] = HASHES[name];
    return algorithms.reduce((preimage, algorithm) => this.#digest(algorithm, preimage), item);
  }

  isValidSignature(signature: Item, key: Item, separator: Term): Term {
    const sizes = signatureSizes(this.set);
    const [signed, by] = [asBytes(signature), asBytes(key)];
    return all([
      between(signed.length, sizes.shortest, sizes.longest),
      any(sizes.keys.map((size) => equal(by.length, constant(size)))),
      this.store.atom("apply", [...termsOf(signed), ...termsOf(by), separator], BOOLEAN, SIGNATURE),
    ]);
  }

  /** What the bounds of its variables leave unsaid about a byte string. */
  fitsItsLength({ item }: Unknown): Term {
    return all([less(item.content, capacity(item.length)), implies(isEmpty(item), equal(item.content, ZERO))]);
  }

  #digest(algorithm: Algorithm, item: Item): Item {
    const preimage = asBytes(item);
    const known = knownBytes(item);
    if (known !== undefined) {
      const digest = constantItem(realDigest(algorithm, known));
      this.knownDigests.set(`${algorithm} ${toHex(known)}`, { algorithm, preimage, digest: asBytes(digest).content });
      return digest;
    }
    this.hashesUnknowns = true;
    const size = DIGEST_BYTES[algorithm];
    const content = this.store.atom(
      "apply",
      termsOf(preimage),
      { lo: 0n, hi: (1n << BigInt(8 * size)) - 1n },
      algorithm,
    );
    return { kind: "bytes", length: constant(size), content };
  }

  #unknown(lengths: Interval): Unknown {
    const length = this.store.variable(lengths);
    const content = this.store.variable({ lo: 0n, hi: (1n << (8n * lengths.hi)) - 1n });
    const unknown = {
      length,
      content,
      item: { kind: "bytes", length: termOf(length), content: termOf(content) },
    } as const;
    this.unknowns.set(content, unknown);
    return unknown;
  }
}
