import { error, hasErrors, InputError, type Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { Source } from "../../diagnostics/source.ts";
import { LIMITS } from "../limits.ts";
import type { Contract } from "../model/contract.ts";
import type { FileQuery } from "../toolchain/query.ts";
import { Compiler } from "./compile.ts";
import { expected, headOf, isSymbol, operandsOf, refusal, tokenOf, unknownForm } from "./forms.ts";
import { Macros } from "./macros.ts";
import { readQueries } from "./queries.ts";
import { readData, refuseBeyond, type Datum } from "./reader.ts";
import { Findings, Scope } from "./scope.ts";

export interface LoadedContract {
  readonly contract: Contract;
  readonly queries: readonly FileQuery[];
}

export interface LoadedFile {
  readonly contracts: readonly LoadedContract[];
  readonly warnings: readonly Diagnostic[];
}

/** These only steer the generation of transactions. */
const IGNORED_FORMS = ["debug-mode", "verification-only", "key"];

function withoutLanguageLine(data: readonly Datum[]): readonly Datum[] {
  const [first, language] = data;
  if (!isSymbol(first, "#lang")) return data;
  if (!isSymbol(language, "bitml")) throw expected("#lang bitml", language ?? first!);
  return data.slice(2);
}

function readContract(form: Datum, scope: Scope, macros: Macros): LoadedContract {
  const [preconditions, body, ...queries] = operandsOf(form, "(contract (pre ...) contract query ...)", 2, Infinity);
  const pre = macros.expand(preconditions!);
  if (headOf(pre) !== "pre") throw unknownForm("(pre ...)", pre, ["pre"]);
  const { findings, participants, secrets, volatile } = scope;
  for (const precondition of operandsOf(pre, "(pre ...)", 0, Infinity)) {
    findings.attempt(() => scope.addPrecondition(precondition));
  }
  // A faulty precondition would make every use of its name, and every split, look wrong as well.
  if (hasErrors(findings.all)) throw new InputError([]);

  const compiler = new Compiler(scope, macros);
  const balance = [...scope.stakes.values()].reduce((sum, stake) => sum + stake, 0);
  const root = compiler.node(macros.expand(body!), balance);
  const unstaked = [...scope.mentions.keys()].filter((participant) => !scope.stakes.has(participant));
  if (unstaked.length > 0) {
    const names = unstaked.map((participant) => participants[participant]).join(", ");
    const hint = "the calculus asks one of every participant; the checker does not need it";
    findings.warn(
      "no-deposit",
      `there is no persistent deposit from ${names}`,
      scope.mentions.get(unstaked[0]!)!,
      hint,
    );
  }
  const fileQueries = readQueries(queries, scope, macros, compiler);
  const stakes = participants.map((_, participant) => scope.stakes.get(participant) ?? 0);
  const { constraints, shapes } = compiler;
  const contract = { span: form, participants, secrets, volatile, stakes, root, constraints, shapes };
  return { contract, queries: fileQueries };
}

/** Reads a `#lang bitml` file. Throws an `InputError` with everything it found if there is an error. */
export function loadBitml(source: Source): LoadedFile {
  if (source.text.length > LIMITS.fileBytes) {
    throw new InputError(
      error("too-large", `the text is longer than ${LIMITS.fileBytes} bytes`, { file: source.path }),
    );
  }
  const findings = new Findings();
  const macros = new Macros();
  const declared = new Map<string, Datum>();
  const contractForms: Datum[] = [];

  function declare(form: Datum): void {
    const name = tokenOf(
      operandsOf(form, '(participant "A" "public key")', 2)[0]!,
      "string",
      "a name in quotes",
    ).trim();
    if (declared.has(name)) throw refusal("duplicate-name", `participant ${name} is declared twice`, form);
    refuseBeyond(LIMITS.names, declared.size + 1, "participants", form);
    declared.set(name, form);
  }

  for (const form of withoutLanguageLine(readData(source))) {
    const head = headOf(form) ?? "";
    findings.attempt(() => {
      if (head === "participant") declare(form);
      else if (head === "define") macros.define(form);
      else if (head === "contract") contractForms.push(form);
      else if (!IGNORED_FORMS.includes(head)) {
        throw unknownForm("a declaration", form, ["participant", "define", "contract", ...IGNORED_FORMS]);
      }
    });
  }
  if (hasErrors(findings.all)) throw new InputError(findings.all);
  if (contractForms.length === 0) {
    throw new InputError(error("no-contract", "the file has no (contract ...) form", { file: source.path }));
  }

  const unused = new Map(declared);
  const contracts = contractForms.flatMap((form) => {
    const scope = new Scope([...declared.keys()], findings);
    const loaded = findings.attempt(() => readContract(form, scope, macros));
    for (const participant of scope.mentions.keys()) unused.delete(scope.participants[participant]!);
    return loaded ?? [];
  });
  if (hasErrors(findings.all)) throw new InputError(findings.all);
  for (const [name, form] of unused) findings.warn("unused-participant", `participant "${name}" is never used`, form);
  return { contracts, warnings: findings.all };
}
