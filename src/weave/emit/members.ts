import type { ContractDefinition } from "../../solidity/ast.ts";
import { strongest, type Mutability } from "../../solidity/effects.ts";
import { freeNames } from "../../solidity/tokens.ts";
import type { Parameter } from "../model.ts";
import type { Scope } from "../names.ts";

const SECTIONS = {
  names: "names",
  declarations: "from the spec",
  interface: "entry points",
  sites: "observed code",
  steps: "transitions",
  storage: "storage",
} as const;
export type Section = keyof typeof SECTIONS;

export interface FunctionDraft {
  readonly name: string;
  readonly section: Section;
  readonly comment?: string;
  readonly parameters: readonly Parameter[];
  readonly returns?: readonly string[];
  readonly body: readonly string[];
  /** What the body needs, besides what its assembly and the generated functions that it calls need. */
  readonly needs?: Mutability;
  /** Otherwise a parameter that the body does not use is left out. */
  readonly keepsParameters?: boolean;
}

export interface Helper {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly mutability: Mutability;
  /** A parameter with no value given gets the caller's variable of the same name. */
  readonly call: (valueOf?: (parameter: string) => string | undefined) => string;
}

/** A line comment. Whatever could end it, or change how the line is displayed, becomes a space. */
export function comment(text: string): string {
  return `// ${text.replace(/[\p{C}\s]+/gu, " ")}\n`;
}

export function block(statements: readonly string[]): string {
  return `{\n${statements.join("\n")}\n}`;
}

export function when(condition: string | undefined, statements: readonly string[]): string[] {
  if (statements.length === 0 || condition === undefined) return [...statements];
  return [`if (${condition}) ${block(statements)}`];
}

export function tuple(parts: readonly string[]): string {
  return parts.length === 1 ? parts[0]! : `(${parts.join(", ")})`;
}

export function returnsClause(results: readonly string[] = []): string {
  return results.length === 0 ? "" : ` returns (${results.join(", ")})`;
}

export function mutabilityKeyword(mutability: Mutability | "payable"): string {
  return mutability === "nonpayable" ? "" : ` ${mutability}`;
}

/** Parameters that the body does not use lose their names, since solc warns of them. */
export function parameterList(parameters: readonly Parameter[], body: readonly string[]): string {
  const used = new Set(freeNames(body.join("\n")));
  return parameters.map(({ type, name }) => (used.has(name) ? `${type} ${name}` : type)).join(", ");
}

/** The members that weaving adds. Functions with the same code are one function. */
export class Members {
  /** Declarations that follow the contract in its file. */
  readonly neighbours: string[] = [];
  readonly inBases = new Map<ContractDefinition, string[]>();
  readonly #names: Scope;
  readonly #texts = new Map(Object.keys(SECTIONS).map((section): [string, string[]] => [section, []]));
  readonly #helpers = new Map<string, Helper>();
  readonly #mutabilities = new Map<string, Mutability>([
    ["sload", "view"],
    ["sstore", "nonpayable"],
  ]);
  readonly #named = new Map<string, string>();

  constructor(names: Scope) {
    this.#names = names;
  }

  add(section: Section, text: string): void {
    this.#texts.get(section)!.push(text);
  }

  /** A constant, type or error that is declared on first use. `identity` tells apart two that want one name. */
  declare(wanted: string, text: (name: string) => string, identity = wanted): string {
    let name = this.#named.get(identity);
    if (name === undefined) {
      this.#named.set(identity, (name = this.#names.fresh(wanted)));
      this.add("names", text(name));
    }
    return name;
  }

  /** For a function that is not made by `define`, so that its callers get their mutability right. */
  note(name: string, mutability: Mutability): void {
    this.#mutabilities.set(name, mutability);
  }

  mutabilityOf(body: readonly string[], needs: Mutability = "pure"): Mutability {
    return strongest([needs, ...freeNames(body.join("\n")).flatMap((word) => this.#mutabilities.get(word) ?? [])]);
  }

  /** For a function that its own body may call: the name comes first, and `complete` adds the code. */
  reserve(wanted: string, parameters: readonly Parameter[], mutability: Mutability): Helper {
    const name = this.#names.fresh(wanted);
    this.note(name, mutability);
    const call: Helper["call"] = (valueOf) =>
      `${name}(${parameters.map((one) => valueOf?.(one.name) ?? one.name).join(", ")})`;
    return { name, parameters, mutability, call };
  }

  complete(
    { name, parameters, mutability }: Helper,
    draft: Pick<FunctionDraft, "section" | "comment" | "returns" | "body">,
  ): void {
    const header = `${name}(${parameterList(parameters, draft.body)}) private${mutabilityKeyword(mutability)}`;
    const heading = draft.comment === undefined ? "" : comment(draft.comment);
    this.add(draft.section, `${heading}function ${header}${returnsClause(draft.returns)} ${block(draft.body)}`);
  }

  define(draft: FunctionDraft): Helper {
    const identity = JSON.stringify([draft.parameters, draft.returns, draft.body, draft.keepsParameters]);
    const known = this.#helpers.get(identity);
    if (known !== undefined) return known;

    const used = new Set(freeNames(draft.body.join("\n")));
    const parameters = draft.parameters.filter(({ name }) => draft.keepsParameters === true || used.has(name));
    const helper = this.reserve(draft.name, parameters, this.mutabilityOf(draft.body, draft.needs));
    this.complete(helper, draft);
    this.#helpers.set(identity, helper);
    return helper;
  }

  get text(): string {
    return Object.entries(SECTIONS)
      .flatMap(([section, title]) => {
        const texts = this.#texts.get(section)!;
        return texts.length === 0 ? [] : [`// ---- Weft: ${title} ----`, ...texts];
      })
      .join("\n\n");
  }
}
