import { suggest } from "../../diagnostics/suggest.ts";
import { FINAL_SEQUENCE, type Transaction } from "../bitcoin/timelocks.ts";
import { LIMITS } from "../limits.ts";
import type { Nodes } from "./nodes.ts";
import type { Expression, Input, Integer } from "./program.ts";
import type { Scanner } from "./scanner.ts";

const TRANSACTION_FIELDS = ["locktime", "sequence", "txversion"] as const;

/** The names in force at a point of the file, and the inputs declared so far. */
export class Scope {
  readonly inputs: Input[] = [];
  readonly limbs = new Map<string, readonly Integer[]>();
  transaction: Transaction | undefined;
  /** Whether the file has spoken of the witness, as only a locking script can. */
  hasWitness = false;
  readonly #names = new Map<string, Expression | "out of scope">();
  /** For each open IF, the names that its present branch has defined. */
  readonly #branches: string[][] = [];
  readonly #scanner: Scanner;
  readonly #nodes: Nodes;

  constructor(scanner: Scanner, nodes: Nodes) {
    this.#scanner = scanner;
    this.#nodes = nodes;
  }

  declare(input: Input): Expression {
    if (this.inputs.length === LIMITS.inputs)
      this.#scanner.fail("too-large", `a script may have ${LIMITS.inputs} inputs`);
    const index = this.inputs.push(input) - 1;
    return input.type === "bytes"
      ? { type: "bytes", node: this.#nodes.make({ kind: "bytesInput", input: index }) }
      : { type: "integer", node: this.#nodes.make({ kind: "integerInput", input: index }) };
  }

  needTransaction(): Transaction {
    if (this.transaction === undefined) {
      const first = this.inputs.length;
      for (const name of TRANSACTION_FIELDS)
        this.declare({ name, type: "integer", lo: 0n, hi: BigInt(FINAL_SEQUENCE) });
      this.transaction = { locktime: first, sequence: first + 1, txversion: first + 2 };
    }
    return this.transaction;
  }

  /** An input has a value on every path, so its name outlives the branch that declares it. */
  bindInput(name: string, value: Expression): void {
    this.#names.set(name, value);
  }

  bindDefinition(name: string, value: Expression): void {
    this.#names.set(name, value);
    this.#branches.at(-1)?.push(name);
  }

  enterBranch(): void {
    this.#branches.push([]);
  }

  leaveBranch(): void {
    for (const name of this.#branches.pop() ?? []) this.#names.set(name, "out of scope");
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  resolve(name: string): Expression {
    const value = this.#names.get(name);
    if (value === "out of scope") {
      return this.#scanner.fail(
        "unknown-name",
        `${name} was defined in a branch that has ended`,
        "define it after OP_ENDIF",
      );
    }
    if (value !== undefined) return value;
    const field = TRANSACTION_FIELDS.find((other) => other === name);
    if (field !== undefined) {
      return {
        type: "integer",
        node: this.#nodes.make({ kind: "integerInput", input: this.needTransaction()[field] }),
      };
    }
    const hint = suggest(name, [...this.#names.keys(), ...this.limbs.keys()]);
    return this.#scanner.fail(
      "unknown-name",
      `${name} is not declared`,
      hint ?? `declare it, as in DECLARE_BYTES ${name} 32`,
    );
  }
}
