import type { Source, Span } from "../../diagnostics/source.ts";
import { isHashName } from "../bitcoin/hashes.ts";
import { MAX_ITEM_BYTES, MAX_STACK_ITEMS } from "../bitcoin/rules.ts";
import { LIMITS } from "../limits.ts";
import { bytesLiteral, smallNumber } from "./literals.ts";
import { Nodes } from "./nodes.ts";
import { ExpressionParser, isReservedWord } from "./parse-expression.ts";
import { OPCODE_WORDS, parseHexScript, parseInstruction } from "./parse-instruction.ts";
import type { Bytes, Check, Expression, Input, Integer, Program, Step } from "./program.ts";
import { Scanner, WORD } from "./scanner.ts";
import { Scope } from "./scope.ts";

// prettier-ignore
const DIRECTIVES = [
  "ASSERT", "ASSUME", "DEFINE", "EVAL", "PUSH_SYMINT", "PUSH_SYMBYTES", "PUSH_BIGINT", "DECLARE_INT", "DECLARE_BYTES",
  "WITNESS", "HEX",
] as const;
type DirectiveName = (typeof DIRECTIVES)[number];
const DIRECTIVE = new RegExp(`^(?:(ASSERT|ASSUME|EVAL)_?|(${DIRECTIVES.join("|")})(?:_|$))(.*)`, "i");

const OPERAND_RANGE = { type: "integer", lo: 1n - 2n ** 31n, hi: 2n ** 31n - 1n } as const;

/** A definition over inputs alone is written out where it is used, unless that would make expressions deep. */
const DEEPEST_INLINED = 32;

/** A longer script with no inputs, and nothing that guards coins, is taken for a gadget that lacks its inputs. */
const LONGEST_PLAIN_LOCK = 1000;

class ProgramParser {
  readonly #scanner: Scanner;
  readonly #nodes: Nodes;
  readonly #scope: Scope;
  readonly #steps: Step[] = [];
  readonly #openIfs: Span[] = [];
  #knownStack: Bytes[] | undefined = [];
  #pushesInputs = false;
  #guardsCoins = false;
  #definitions = 0;

  constructor(source: Source) {
    this.#scanner = new Scanner(source);
    this.#nodes = new Nodes(this.#scanner);
    this.#scope = new Scope(this.#scanner, this.#nodes);
  }

  parse(lock: boolean): Program {
    const scanner = this.#scanner;
    const steps = this.#steps;
    if (isHexFile(scanner.source)) this.#hexScript(true);
    while (scanner.next(WORD) !== "") this.#word();
    if (this.#openIfs.length > 0)
      scanner.fail("unbalanced-if", "this IF has no OP_ENDIF", undefined, this.#openIfs.at(-1));
    if (steps.length === 0) scanner.fail("empty-script", "the file has no script");

    const isBare = !this.#pushesInputs && !steps.some(({ kind }) => kind === "assert");
    const isLock =
      lock || this.#scope.hasWitness || (isBare && (this.#guardsCoins || steps.length <= LONGEST_PLAIN_LOCK));
    if (isLock) {
      const last = steps.findLastIndex(({ kind }) => kind === "instruction" || kind === "push");
      const { source, start, end } = steps[Math.max(last, 0)]!;
      steps.splice(last + 1, 0, { kind: "accept", source, start, end });
    }
    const preconditions = steps.filter(
      (step): step is Check => step.kind === "assume" && step.unconditional && step.condition.reads === "inputs",
    );
    const { inputs, transaction } = this.#scope;
    return {
      source: scanner.source,
      role: isLock ? "lock" : "gadget",
      steps,
      inputs,
      transaction,
      preconditions,
      strings: this.#nodes.strings,
    };
  }

  #word(): void {
    const scanner = this.#scanner;
    const { source, token, start } = scanner;
    let instruction = OPCODE_WORDS.get(token);
    if (instruction === undefined) {
      const [, labelled, named, suffix = ""] = DIRECTIVE.exec(token.replace(/^OP_SYMINT/, "PUSH_SYMINT")) ?? [];
      const directive = labelled ?? named;
      if (directive !== undefined) return this.#directive(directive.toUpperCase() as DirectiveName, suffix);
      const name = /^<([a-z]\w*)>$/i.exec(token)?.[1];
      if (name !== undefined && (this.#scope.has(name) || bytesLiteral(token) === undefined)) {
        return this.#push(this.#scope.resolve(name), scanner.span);
      }
      instruction = parseInstruction(scanner, DIRECTIVES);
    }
    this.#add({ kind: "instruction", source, start, end: scanner.end, instruction });
  }

  #directive(name: DirectiveName, suffix: string): void {
    const scanner = this.#scanner;
    const { span } = scanner;
    switch (name) {
      case "ASSERT":
      case "ASSUME":
      case "DEFINE":
      case "EVAL":
        return this.#specification(name, suffix);
      case "PUSH_SYMINT":
      case "PUSH_SYMBYTES":
        this.#pushesInputs = true;
        return this.#push(this.#input(this.#newName("v", suffix), name === "PUSH_SYMBYTES"), span);
      case "DECLARE_INT":
      case "DECLARE_BYTES":
        return void this.#input(this.#newName("", suffix), name === "DECLARE_BYTES");
      case "PUSH_BIGINT":
        this.#pushesInputs = true;
        return this.#bigInteger(this.#newName("v", suffix), span);
      case "WITNESS":
        this.#scope.hasWitness = true;
        return;
      case "HEX":
        return this.#hexScript(false);
    }
  }

  #hexScript(toTheEnd: boolean): void {
    this.#scanner.next(WORD);
    for (const step of parseHexScript(this.#scanner, toTheEnd)) this.#add(step);
  }

  /** `PUSH_SYMINT_3` names `v3`; `PUSH_SYMINT_x` and `PUSH_SYMINT x` name `x`. */
  #newName(prefix: string, suffix: string): string {
    const scanner = this.#scanner;
    const name = /^\d+$/.test(suffix) ? prefix + suffix : suffix || scanner.next(WORD);
    if (!/^[a-z]\w*$/i.test(name) || isReservedWord(name) || name.startsWith("OP_")) {
      scanner.fail("syntax", `expected a new name, found ${scanner.found}`);
    }
    return name;
  }

  #input(name: string, isBytes: boolean): Expression {
    const value = this.#scope.declare({ name, ...(isBytes ? this.#sizes() : OPERAND_RANGE) });
    this.#scope.bindInput(name, value);
    return value;
  }

  #sizes(): Omit<Input, "name"> {
    const scanner = this.#scanner;
    const [shortest = "", longest = shortest] = /^(\d+)\.\.(\d+)$/.exec(scanner.next(WORD))?.slice(1) ?? [
      scanner.token,
    ];
    const lo = smallNumber(scanner, "a size in bytes, such as 32 or 0..520,", 0, MAX_ITEM_BYTES, shortest);
    return {
      type: "bytes",
      lo: BigInt(lo),
      hi: BigInt(smallNumber(scanner, "the largest size", lo, MAX_ITEM_BYTES, longest)),
    };
  }

  #bigInteger(name: string, span: Span): void {
    const [scanner, nodes, scope] = [this.#scanner, this.#nodes, this.#scope];
    const bits = smallNumber(scanner, "the number of bits", 1, LIMITS.bits, scanner.next(WORD));
    const narrowest = Math.ceil(bits / MAX_STACK_ITEMS);
    const limbBits = smallNumber(
      scanner,
      "the number of bits in a limb",
      narrowest,
      8 * MAX_ITEM_BYTES - 1,
      scanner.next(WORD),
    );
    const limbsName = this.#newName("", "");
    if (scope.limbs.has(limbsName)) scanner.fail("duplicate-name", `another number has limbs named ${limbsName}`);

    const limbs = Array.from({ length: Math.ceil(bits / limbBits) }, (_, index) => {
      const hi = (1n << BigInt(Math.min(limbBits, bits - index * limbBits))) - 1n;
      return nodes.asInteger(scope.declare({ name: `${limbsName}[${index}]`, type: "integer", lo: 0n, hi }));
    });
    const weighed = (from: number, to: number): Integer => {
      if (to - from === 1) return nodes.shift(limbs[from]!, BigInt(from * limbBits));
      const middle = (from + to) >> 1;
      return nodes.binary("+", weighed(from, middle), weighed(middle, to));
    };
    scope.limbs.set(limbsName, limbs);
    scope.bindInput(name, { type: "integer", node: weighed(0, limbs.length) });
    for (const node of limbs.toReversed()) this.#push({ type: "integer", node }, span);
  }

  #specification(name: "ASSERT" | "ASSUME" | "DEFINE" | "EVAL", suffix: string): void {
    const { span, token } = this.#scanner;
    const label = name === "DEFINE" ? this.#newName("i", suffix) : token;
    const parser = new ExpressionParser(this.#scanner, this.#nodes, this.#scope, this.#knownStack ?? []);
    const value = parser.parse();
    const directive = { ...span, label, needs: parser.needs };
    if (name === "ASSERT" || name === "ASSUME") {
      const condition = parser.asCondition(value, name, span);
      const unconditional = this.#openIfs.length === 0;
      return this.#add({ kind: name === "ASSERT" ? "assert" : "assume", ...directive, condition, unconditional });
    }
    if (name === "DEFINE" && value.node.reads === "inputs" && value.node.depth <= DEEPEST_INLINED) {
      return this.#scope.bindDefinition(label, value);
    }
    const slot = this.#definitions++;
    this.#add({ kind: "define", ...directive, slot, value, shown: name === "EVAL" });
    if (name === "EVAL") return;
    this.#scope.bindDefinition(
      label,
      value.type === "bytes"
        ? { type: value.type, node: this.#nodes.make({ kind: "bytesDefinition", slot }) }
        : { type: value.type, node: this.#nodes.make({ kind: "integerDefinition", slot }) },
    );
  }

  #push(value: Expression & { readonly spelling?: Uint8Array | undefined }, span: Span): void {
    const { spelling } = value;
    const node = spelling ? this.#nodes.make({ kind: "bytes", value: spelling }) : this.#nodes.asBytes(value);
    if (this.#knownStack?.length === MAX_STACK_ITEMS) this.#knownStack = undefined;
    this.#knownStack?.push(node);
    this.#add({ kind: "push", ...span, value: node });
  }

  #add(step: Step): void {
    const scanner = this.#scanner;
    if (this.#steps.push(step) > LIMITS.steps)
      scanner.fail("too-large", `a script may have ${LIMITS.steps} steps`, undefined, step);
    if (step.kind !== "instruction") return;
    this.#knownStack = undefined;
    const { name } = step.instruction;
    if (name === "IF" || name === "NOTIF") {
      if (this.#openIfs.push(step) > LIMITS.nesting)
        scanner.fail("too-deep", `IFs may nest ${LIMITS.nesting} deep`, undefined, step);
      this.#scope.enterBranch();
    } else if (name === "ELSE" || name === "ENDIF") {
      if (this.#openIfs.length === 0) scanner.fail("unbalanced-if", `this OP_${name} has no OP_IF`, undefined, step);
      this.#scope.leaveBranch();
      if (name === "ELSE") this.#scope.enterBranch();
      else this.#openIfs.pop();
    } else if (name.startsWith("CHECK") || isHashName(name)) {
      this.#guardsCoins = true;
      if (name === "CHECKLOCKTIMEVERIFY" || name === "CHECKSEQUENCEVERIFY") this.#scope.needTransaction();
    }
  }
}

function isHexFile(source: Source): boolean {
  if (/\.hex$/i.test(source.path)) return true;
  const scanner = new Scanner(source);
  return /^(?:0x)?[\da-fA-F]{2,}$/.test(scanner.next(WORD)) && scanner.next(WORD) === "";
}

/** Throws an `InputError` at the first fault. `lock` makes a locking script of a file that does not say so itself. */
export function parseProgram(source: Source, lock = false): Program {
  return new ProgramParser(source).parse(lock);
}
