import { error, InputError, warning, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { Span } from "../../diagnostics/source.ts";
import { suggest } from "../../diagnostics/suggest.ts";
import { LIMITS } from "../limits.ts";
import { MAX_MONEY, type Satoshi } from "../model/amount.ts";
import type { Names, Secret, VolatileDeposit } from "../model/contract.ts";
import { amountOf, headOf, operandsOf, refusal, tokenOf, unknownForm } from "./forms.ts";
import { refuseBeyond, type Datum } from "./reader.ts";

const MOST_FINDINGS = 100;

/** Collects diagnostics, once for each place, however often a macro repeats it. */
export class Findings {
  readonly all: Diagnostic[] = [];
  readonly #seen = new Set<string>();

  warn(code: string, message: string, where: Span, hint?: string): void {
    if (this.all.length < MOST_FINDINGS) this.#add(warning(code, message, where, hint));
  }

  fail(code: string, message: string, where: Span, hint?: string): void {
    this.#add(error(code, message, where, hint));
  }

  /** Records bad input, so that reading goes on with the next form, until there is too much of it to read. */
  attempt<Result>(read: () => Result): Result | undefined {
    try {
      return read();
    } catch (cause) {
      if (!(cause instanceof InputError)) throw cause;
      for (const diagnostic of cause.diagnostics) this.#add(diagnostic);
      if (this.all.length >= 2 * MOST_FINDINGS) throw new InputError(this.all);
      return undefined;
    }
  }

  #add(diagnostic: Diagnostic): void {
    const key = `${diagnostic.line}:${diagnostic.column} ${diagnostic.message}`;
    if (this.#seen.has(key) || this.all.length >= 2 * MOST_FINDINGS) return;
    this.#seen.add(key);
    this.all.push(diagnostic);
  }
}

const PRECONDITIONS = {
  deposit: '(deposit "A" amount transaction)',
  fee: '(fee "A" amount transaction)',
  secret: '(secret "A" name hash)',
  "vol-deposit": '(vol-deposit "A" name amount transaction)',
} as const;

/** The names that one contract can use, built from the file's participants and the contract's preconditions. */
export class Scope implements Names {
  readonly participants: string[];
  readonly secrets: Secret[] = [];
  readonly volatile: VolatileDeposit[] = [];
  /** Persistent deposits, by participant. */
  readonly stakes = new Map<number, Satoshi>();
  /** Where each participant is first mentioned. */
  readonly mentions = new Map<number, Span>();
  readonly findings: Findings;
  readonly #indices: Record<"participant" | "secret" | "volatile deposit", Map<string, number>>;
  readonly #hashes = new Map<string, string>();
  #money = 0;

  constructor(declared: readonly string[], findings: Findings) {
    this.participants = [...declared];
    this.findings = findings;
    const participant = new Map(declared.map((name, index) => [name, index]));
    this.#indices = { participant, secret: new Map(), "volatile deposit": new Map() };
  }

  /** A name that was never declared is taken on with a warning, as the BitML compiler takes it. */
  participant(datum: Datum): number {
    const written = tokenOf(datum, "string", 'a participant, such as "A"');
    const name = written.trim();
    let index = this.#indices.participant.get(name);
    if (index === undefined) {
      const hint = suggest(name, this.participants);
      this.findings.warn("undeclared-participant", `participant "${name}" is not declared`, datum, hint);
      index = this.#declare("participant", name, datum);
      this.participants.push(name);
    } else if (name !== written) {
      this.findings.warn("stray-space", `"${written}" is read as "${name}"`, datum, "remove the space");
    }
    if (!this.mentions.has(index)) this.mentions.set(index, datum);
    return index;
  }

  lookUp(kind: "participant" | "secret" | "volatile deposit", datum: Datum): number {
    const name = tokenOf(datum, kind === "participant" ? "string" : "symbol", `a ${kind}`).trim();
    const index = this.#indices[kind].get(name);
    if (index !== undefined) return index;
    throw refusal("unknown-name", `there is no ${kind} ${name}`, datum, suggest(name, this.#indices[kind].keys()));
  }

  addPrecondition(form: Datum): void {
    const head = headOf(form);
    if (head === undefined || !Object.hasOwn(PRECONDITIONS, head)) {
      throw unknownForm("a precondition", form, Object.keys(PRECONDITIONS));
    }
    const usage = PRECONDITIONS[head as keyof typeof PRECONDITIONS];
    const [who, second, third] = operandsOf(form, usage, head === "vol-deposit" ? 4 : 3) as [Datum, Datum, Datum];
    const owner = this.participant(who);
    if (head === "deposit" || head === "fee") {
      const amount = this.#deposited(second);
      // A fee goes to the miners, and never into the balance.
      this.stakes.set(owner, (this.stakes.get(owner) ?? 0) + (head === "fee" ? 0 : amount));
    } else if (head === "secret") {
      const name = tokenOf(second, "symbol", "the name of a secret");
      this.#declare("secret", name, second);
      this.secrets.push({ name, owner });
      this.#noteHash(name, third);
    } else {
      const name = tokenOf(second, "symbol", "the name of a volatile deposit");
      const amount = this.#deposited(third);
      this.#declare("volatile deposit", name, second);
      this.volatile.push({ name, owner, amount });
    }
  }

  #deposited(datum: Datum): Satoshi {
    const amount = amountOf(datum);
    if (amount === 0) this.findings.warn("zero-deposit", "this deposit is empty", datum);
    this.#money += amount;
    if (this.#money > MAX_MONEY) throw refusal("too-large", "the deposits add up to more than 21000000 BTC", datum);
    return amount;
  }

  #noteHash(secret: string, datum: Datum): void {
    const hash = tokenOf(datum, "string", "a hash in quotes");
    const earlier = this.#hashes.get(hash);
    if (earlier === undefined) this.#hashes.set(hash, secret);
    else {
      const hint = "the checker treats them as independent, but on the chain revealing one reveals both";
      this.findings.warn("repeated-hash", `${secret} has the same hash as ${earlier}`, datum, hint);
    }
  }

  #declare(kind: "participant" | "secret" | "volatile deposit", name: string, where: Span): number {
    const indices = this.#indices[kind];
    if (indices.has(name)) throw refusal("duplicate-name", `${kind} ${name} is declared twice`, where);
    refuseBeyond(LIMITS.names, indices.size + 1, `${kind}s`, where);
    indices.set(name, indices.size);
    return indices.size - 1;
  }
}
