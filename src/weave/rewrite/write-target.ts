import {
  calleeOf,
  callKind,
  is,
  isStored,
  unparenthesised,
  type Expression,
  type FunctionCall,
  type NodeOf,
} from "../../solidity/ast.ts";
import { hasEffects } from "../../solidity/effects.ts";
import { distinct, INDEX, type Path } from "../../solidity/locations.ts";
import type { Write } from "../../solidity/storage-use.ts";
import { indexing, isMapping, locationOf, typeOf } from "../../solidity/types.ts";
import type { SiteCode } from "../emit/site.ts";
import { slotOf } from "../emit/runtime.ts";
import type { Input } from "../model.ts";
import type { Lazy, Weaving } from "../weaving.ts";
import type { Operands } from "./operands.ts";
import type { PointerKeys } from "./pointer-keys.ts";
import type { Sites } from "./sites.ts";
import type { Bearing, Watch } from "./watches.ts";

type Step =
  { readonly member: string } | { readonly base: Expression; readonly index: Expression; readonly isPush: boolean };

function split(written: Expression): { head: Expression; steps: Step[] } {
  const head = unparenthesised(written);
  const under = (base: Expression, step: Step): ReturnType<typeof split> => {
    const above = split(base);
    return { head: above.head, steps: [...above.steps, step] };
  };
  if (is(head, "IndexAccess"))
    return under(head.baseExpression, { base: head.baseExpression, index: head.indexExpression!, isPush: false });
  if (is(head, "FunctionCall") && callKind(head) === "arraypush") {
    const base = (calleeOf(head) as NodeOf<"MemberAccess">).expression;
    return under(base, { base, index: head, isPush: true });
  }
  const isField = is(head, "MemberAccess") && locationOf(head.expression) === "storage";
  return isField ? under(head.expression, { member: head.memberName }) : { head, steps: [] };
}

interface Match {
  readonly watch: Watch;
  readonly bearing: Bearing;
  /** What the head of the target denotes when the write is this event. */
  readonly origin: Path;
}

/** The target of a write, taken apart so that a function can be given its parts, and the events that the write is. */
export class WriteTarget {
  readonly write: Write;
  readonly matches: readonly Match[];
  readonly #weaving: Weaving;
  readonly #head: Expression;
  readonly #steps: readonly Step[];
  readonly #codes: { bearing: Bearing; code: () => SiteCode }[] = [];
  #headText = "";
  #indices: (string | undefined)[] = [];

  constructor(weaving: Weaving, write: Write, watches: readonly Watch[]) {
    this.#weaving = weaving;
    this.write = write;
    const { head, steps } = split(write.target);
    const names = steps.map((step) => ("member" in step ? step.member : INDEX));
    const origins = distinct(weaving.analysis.locations.of(head)).filter((origin) => origin.kind === "path");
    this.matches = watches.flatMap((watch) =>
      origins.flatMap((origin) => {
        const bearing = watch.bearingOf(write, { ...origin, steps: [...origin.steps, ...names] });
        return bearing ? [{ watch, bearing, origin }] : [];
      }),
    );
    // With no event, nothing needs the indices, and the head may be private to a base.
    const isWhole = this.matches.length === 0 && locationOf(write.target) === "storage";
    this.#head = isWhole ? write.target : head;
    this.#steps = isWhole ? [] : steps;
  }

  /** The `push()` calls on the way to the target. Each must give its index in place of a reference. */
  get pushes(): FunctionCall[] {
    return this.#steps.flatMap((step) => ("isPush" in step && step.isPush ? [step.index as FunctionCall] : []));
  }

  get operands(): Expression[] {
    return [this.#head, ...this.#steps.flatMap((step) => ("index" in step ? [step.index] : []))];
  }

  /** Whether the woven contract can name the head. */
  get isReachable(): boolean {
    const { program, contract } = this.#weaving;
    const variable = program.declarationOf(this.#head);
    const isHidden =
      isStored(variable) && variable.visibility === "private" && contract.ownerOf(variable) !== contract.definition;
    return !isHidden && !(isStored(variable) && this.#weaving.typed.isFromSpec(variable));
  }

  /** The target, in terms of the operands. */
  get place(): string {
    return (
      this.#headText +
      this.#steps.map((step, at) => ("member" in step ? `.${step.member}` : `[${this.#indices[at]}]`)).join("")
    );
  }

  addOperands(operands: Operands): void {
    const weaving = this.#weaving;
    const { program } = weaving;
    const head = this.#head;
    const variable = program.declarationOf(head);
    this.#headText =
      isStored(variable) && this.isReachable
        ? variable.name
        : operands.add(
            "target",
            () => weaving.spellTypeOf(head),
            () => weaving.render(head),
          );
    this.#indices = this.#steps.map((step) => {
      if ("member" in step) return undefined;
      if (step.isPush && hasEffects(program, step.base)) {
        weaving.refuse(
          "push-in-target",
          "this watched write pushes to an array that is itself found with side effects",
          step.index,
          "push in a statement of its own",
        );
      }
      const { index } = indexing(typeOf(program, step.base))!;
      return operands.add(
        "index",
        () => weaving.spellLocated(index),
        () => weaving.render(step.index),
      );
    });
  }

  /** Adds what the events need besides. Where a write to an array is taken element by element, the index is `element`. */
  addEvents(operands: Operands, sites: Sites, keys: PointerKeys, isQuiet: boolean, tag: string): void {
    const weaving = this.#weaving;
    const isAmbiguous = distinct(weaving.analysis.locations.of(this.#head)).length > 1;
    this.matches.forEach(({ watch, bearing, origin }, number) => {
      const { firing } = watch;
      const known = new Map<number, string>();
      const indexAt = (depth: number): string => {
        if (depth >= origin.steps.length) return this.#indices[depth - origin.steps.length] ?? weaving.local("element");
        const type = indexing(watch.typeAt(origin.steps.slice(0, depth)))!.index;
        const name =
          known.get(depth) ??
          operands.add(
            "index",
            () => weaving.spellLocated(type),
            keys.keyOf(this.#head, { origin, depth, type }, isQuiet),
          );
        known.set(depth, name);
        return name;
      };
      const valueOf = (input: Input): string => {
        if (input.role === "index") return indexAt(watch.depthOf(input.position));
        return operands.addLocal(firing.hook, input);
      };
      const values = new Map(firing.inputs.map((input) => [input, valueOf(input)]));
      const condition = isAmbiguous ? this.#pointsAt(watch, origin, indexAt) : undefined;
      sites.note(firing.hook, this.write.node);
      const isFirst = this.matches.findIndex((match) => match.watch === watch) === number;
      const code = (): SiteCode =>
        firing.at({
          valueOf: (input) => values.get(input)!,
          // One statement can be two events, of which the first is a start.
          canStartMeanwhile: firing.hook.machine.hooks.some(
            (other) => other !== firing.hook && other.isStart && other.trigger.kind === "write",
          ),
          locals: [],
          condition: condition?.(),
          tag: `${tag}${isFirst ? "" : `x${number}`}`,
        });
      this.#codes.push({ bearing, code });
    });
  }

  /** Tests at run time whether a pointer that can lead to several places leads to this one. */
  #pointsAt(watch: Watch, origin: Path, indexAt: (depth: number) => string): Lazy {
    const weaving = this.#weaving;
    const bounds: string[] = [];
    const place = origin.steps.reduce((above, step, depth) => {
      if (step !== INDEX) return `${above}.${step}`;
      if (!isMapping(watch.typeAt(origin.steps.slice(0, depth)))) bounds.push(`${indexAt(depth)} < ${above}.length`);
      return `${above}[${indexAt(depth)}]`;
    }, watch.rootText);
    return () => {
      const type = weaving.spellTypeOf(this.#head);
      return [...bounds, `${slotOf(weaving, type, this.#headText)} == ${slotOf(weaving, type, place)}`].join(" && ");
    };
  }

  codes(bearing: Bearing): SiteCode[] {
    return this.#codes.filter((one) => one.bearing === bearing).map(({ code }) => code());
  }
}
