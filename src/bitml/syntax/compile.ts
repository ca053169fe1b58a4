import { LIMITS } from "../limits.ts";
import { formatBitcoin, type Satoshi } from "../model/amount.ts";
import { bit, bitsKey, bitsOf, indicesOf, type Bits } from "../model/bits.ts";
import { isUnconditional, type Branch, type Node } from "../model/contract.ts";
import { constraintsOf, type Constraint } from "../model/predicate.ts";
import { cached, Interner, sortedSet } from "../model/tables.ts";
import * as forms from "./forms.ts";
import type { Macros } from "./macros.ts";
import { printPredicate, readPredicate } from "./predicates.ts";
import { refuseBeyond, type Datum } from "./reader.ts";
import type { Scope } from "./scope.ts";

/** The forms that are a `put` with some of its parts left out. */
const PUTS: Readonly<Record<string, { usage: string; deposits: boolean; secrets: boolean }>> = {
  tau: { usage: "(tau contract)", deposits: false, secrets: false },
  put: { usage: "(put (deposit ...) contract)", deposits: true, secrets: false },
  reveal: { usage: "(reveal (secret ...) contract)", deposits: false, secrets: true },
  revealif: { usage: "(revealif (secret ...) (pred p) contract)", deposits: false, secrets: true },
  putreveal: { usage: "(putreveal (deposit ...) (secret ...) contract)", deposits: true, secrets: true },
  putrevealif: { usage: "(putrevealif (deposit ...) (secret ...) (pred p) contract)", deposits: true, secrets: true },
};
const BRANCH_FORMS = ["choice", "withdraw", "split", "auth", "after", ...Object.keys(PUTS)];
const NO_TIMEOUTS: readonly number[] = [];

/** A branch with its `auth` and `after` taken off. */
export interface Term {
  readonly signers: Bits;
  readonly after: number;
  readonly action: Datum;
}

/** A branch but for the contracts that follow it. */
interface Outline extends Omit<Branch, "next"> {
  readonly parts: readonly { readonly datum: Datum; readonly balance: Satoshi }[];
  readonly predicateIdentity: number | undefined;
}

/** Turns the expanded body of a contract into a graph of nodes with their balances. */
export class Compiler {
  readonly shapes = new Interner();
  readonly constraints: Constraint[] = [];
  /** The term of every branch that needs a signature, for strategies to be matched against. */
  readonly signed = new Map<Branch, Term>();
  readonly #scope: Scope;
  readonly #macros: Macros;
  readonly #nodes = new Map<Datum, Map<Satoshi, Node>>();
  #branchCount = 0;

  constructor(scope: Scope, macros: Macros) {
    this.#scope = scope;
    this.#macros = macros;
  }

  /** Recurs only on itself, so that deep contracts cost one stack frame a step. */
  node(datum: Datum, balance: Satoshi): Node {
    const byBalance = cached(this.#nodes, datum, () => new Map<Satoshi, Node>());
    const known = byBalance.get(balance);
    if (known !== undefined) return known;
    const branches: Branch[] = [];
    let shape = String(balance);
    for (const alternative of alternativesOf(datum)) {
      const read = this.#scope.findings.attempt(() => {
        const term = this.termOf(alternative);
        return { term, outline: this.#outline(alternative, term, balance) };
      });
      this.#branchCount += 1 + (read?.outline.parts.length ?? 0);
      refuseBeyond(LIMITS.branches, this.#branchCount, "branches and parts", datum);
      if (read === undefined) continue;
      const { parts, predicateIdentity, action, signers, after, secrets, deposits, predicate, payee } = read.outline;
      const next: Node[] = [];
      for (const part of parts) next.push(this.node(part.datum, part.balance));
      const { span, condition } = read.outline;
      const branch = { action, signers, after, secrets, deposits, predicate, payee, next, span, condition };
      branches.push(branch);
      if (signers !== 0n) this.signed.set(branch, read.term);
      shape += `|${bitsKey(signers)} ${after} ${bitsKey(secrets)} ${bitsKey(deposits)} ${predicateIdentity} ${payee}`;
      for (const child of next) shape += ` ${child.shape}`;
    }
    const node = assemble(this.shapes.numberOf(shape), balance, branches, datum);
    refuseBeyond(LIMITS.alternatives, branches.length, "branches in one choice", datum);
    refuseBeyond(LIMITS.timeouts, node.timeouts.length, "different timeouts", datum);
    refuseBeyond(LIMITS.playLength, node.longestPlay, "branches in one play", datum);
    byBalance.set(balance, node);
    return node;
  }

  termOf(datum: Datum): Term {
    let signers = 0n;
    let after = 0;
    for (let action = datum; ;) {
      const head = forms.headOf(action);
      if (head === "auth") {
        const operands = forms.operandsOf(action, '(auth "A" ... branch)', 2, Infinity);
        action = operands.pop()!;
        signers |= bitsOf(operands.map((signer) => this.#scope.participant(signer)));
      } else if (head === "after") {
        const [height, inner] = forms.operandsOf(action, "(after height branch)", 2) as [Datum, Datum];
        after = Math.max(after, forms.integerOf(height, "a block height", 0, LIMITS.height));
        action = inner;
      } else if (head === "choice") {
        const [only, ...more] = forms.operandsOf(action, "(choice branch ...)", 1, Infinity);
        if (more.length > 0) throw forms.expected("a single branch", action, "wrap the choice in (tau ...)");
        action = only!;
      } else return { signers, after, action };
    }
  }

  #outline(span: Datum, { signers, after, action }: Term, balance: Satoshi): Outline {
    const head = forms.headOf(action);
    const plain = {
      action: "withdraw",
      signers,
      after,
      span,
      secrets: 0n,
      deposits: 0n,
      payee: undefined,
      predicate: undefined,
      predicateIdentity: undefined,
      condition: undefined,
      parts: [],
    } as const;
    if (head === "withdraw") {
      return { ...plain, payee: this.#scope.participant(forms.operandsOf(action, '(withdraw "A")', 1)[0]!) };
    }
    if (head === "split") return { ...plain, action: "split", parts: this.#parts(action, balance) };
    if (head === undefined || !Object.hasOwn(PUTS, head)) throw forms.unknownForm("a contract", action, BRANCH_FORMS);

    const put = PUTS[head]!;
    const count = Number(put.deposits) + Number(put.secrets) + 1;
    const operands = forms.operandsOf(action, put.usage, count, head.endsWith("if") ? count + 1 : count);
    const deposits = put.deposits ? this.#names("volatile deposit", operands.shift()!) : 0n;
    const secrets = put.secrets ? this.#names("secret", operands.shift()!) : 0n;
    const added = indicesOf(deposits).reduce((sum, deposit) => sum + this.#scope.volatile[deposit]!.amount, 0);
    const parts = [{ datum: operands.pop()!, balance: balance + added }];
    const [condition] = operands;
    if (condition === undefined) return { ...plain, action: "put", deposits, secrets, parts };
    const predicate = readPredicate(condition, this.#scope, secrets);
    this.constraints.push(...constraintsOf(predicate));
    const predicateIdentity = this.#macros.identityOf(condition);
    const written = printPredicate(condition);
    return { ...plain, action: "put", deposits, secrets, parts, predicate, predicateIdentity, condition: written };
  }

  #names(kind: "secret" | "volatile deposit", list: Datum): Bits {
    return bitsOf(forms.itemsOf(list, `a list of ${kind}s`).map((name) => this.#scope.lookUp(kind, name)));
  }

  #parts(split: Datum, balance: Satoshi): Outline["parts"] {
    const parts = forms.operandsOf(split, "(split (amount -> contract) ...)", 1, Infinity).map((part) => {
      const usage = "(amount -> contract)";
      const [amount, arrow, datum, ...extra] = forms.itemsOf(part, usage);
      if (!forms.isSymbol(arrow, "->") || datum === undefined || extra.length > 0) throw forms.expected(usage, part);
      const share = forms.amountOf(amount!);
      if (share === 0) this.#scope.findings.warn("empty-part", "this part of the split holds nothing", amount!);
      return { datum, balance: share };
    });
    // The compiler reads the numbers as amounts and the calculus as weights. They agree only when the sum is right.
    const sum = parts.reduce((total, part) => total + part.balance, 0);
    if (sum !== balance) {
      const message = `the parts add up to ${formatBitcoin(sum)}, but the contract holds ${formatBitcoin(balance)} here`;
      this.#scope.findings.fail("unbalanced-split", message, split, "give each part its amount in bitcoin");
    }
    return parts;
  }
}

/** The branches of a choice. A choice directly inside another adds its branches to it. */
function alternativesOf(datum: Datum): Iterable<Datum> {
  if (forms.headOf(datum) !== "choice") return [datum];
  const alternatives = new Set<Datum>();
  const seen = new Set<Datum>();
  for (const pending = [datum]; pending.length > 0;) {
    const next = pending.pop()!;
    const inner = forms.headOf(next) === "choice" ? forms.itemsOf(next, "a choice").slice(1) : [];
    if (inner.length === 0) alternatives.add(next);
    else if (!seen.has(next)) for (const alternative of inner.reverse()) pending.push(alternative);
    seen.add(next);
  }
  return alternatives;
}

function assemble(shape: number, balance: Satoshi, branches: readonly Branch[], span: Datum): Node {
  let secrets = 0n;
  let deposits = 0n;
  let payees = 0n;
  let longestPlay = 0;
  const heights = new Set<readonly number[]>();
  for (const branch of branches) {
    longestPlay = Math.max(
      longestPlay,
      branch.next.reduce((length, child) => length + child.longestPlay, 1),
    );
    secrets |= branch.secrets;
    deposits |= branch.deposits;
    if (branch.payee !== undefined) payees |= bit(branch.payee);
    if (branch.after > 0) heights.add([branch.after]);
    for (const child of branch.next) {
      secrets |= child.secrets;
      deposits |= child.deposits;
      payees |= child.payees;
      if (child.timeouts.length > 0) heights.add(child.timeouts);
    }
  }
  const timeouts = heights.size > 1 ? sortedSet([...heights].flat()) : ([...heights][0] ?? NO_TIMEOUTS);
  const certain = branches.length === 1 && isCertain(branches[0]!);
  return { shape, balance, branches, span, secrets, deposits, payees, timeouts, longestPlay, certain };
}

function isCertain(branch: Branch): boolean {
  return isUnconditional(branch) && branch.next.every((child) => child.certain);
}
