import { is, opcodeCalls, type Node } from "../../solidity/ast.ts";
import { INDEX, type Path } from "../../solidity/locations.ts";
import { isTransient, overlaps, type RawAccess, type Write } from "../../solidity/storage-use.ts";
import { indexing, isMapping, structMembers, typeOf, type Type } from "../../solidity/types.ts";
import type { Firing } from "../emit/firing.ts";
import type { Trigger } from "../model.ts";
import type { Weaving } from "../weaving.ts";
import { aroundAssembly } from "./assembly.ts";
import type { Sites } from "./sites.ts";

/** How a write bears on a watched place: on that place or a part of it, or on the elements of its array. */
export type Bearing = "direct" | "element";

/** The storage that a write event watches. */
export class Watch {
  readonly firing: Firing;
  readonly path: Path;
  /** How the woven contract spells the root. */
  readonly rootText: string;
  readonly #weaving: Weaving;
  readonly #rootType: Type;

  constructor(weaving: Weaving, firing: Firing, trigger: Trigger & { kind: "write" }) {
    this.#weaving = weaving;
    this.firing = firing;
    this.path = weaving.typed.pathOf(trigger)!;
    const holder = weaving.program.memberOf(weaving.typed.rootOf(trigger)) as Node & { name: string };
    const name = weaving.symbols.nameOf(holder, weaving.contract.ownerOf(holder) !== undefined);
    this.rootText = trigger.isAccessor ? `${name}()` : name;
    this.#rootType = typeOf(weaving.program, weaving.typed.rootOf(trigger));
  }

  /** The type that the steps lead to from the root. */
  typeAt(steps: readonly string[]): Type {
    return steps.reduce((type, step) => {
      if (step === INDEX) return indexing(type)!.element;
      return typeOf(
        this.#weaving.program,
        structMembers(type).find(({ name }) => name === step)!,
      );
    }, this.#rootType);
  }

  /** The position among the steps of the event's `position`th index. */
  depthOf(position: number): number {
    return this.path.steps.flatMap((step, depth) => (step === INDEX ? [depth] : []))[position]!;
  }

  #refuse(code: string, reason: string, node: Node, hint: string): void {
    this.#weaving.refuse(
      code,
      `${this.firing.hook.machine.name} observes each ${this.firing.hook.label}, and ${reason}`,
      node,
      hint,
    );
  }

  /** `written` is one of the places that the write can go to. */
  bearingOf(write: Write, written: Path): Bearing | undefined {
    const { steps } = this.path;
    if (!overlaps(written, this.path)) return undefined;
    const open = steps.flatMap((step, depth) => (step === INDEX && depth >= written.steps.length ? [depth] : []));
    if (open.length === 0) return "direct";
    // No write to what holds a mapping changes its entries.
    if (open.some((depth) => isMapping(this.typeAt(steps.slice(0, depth))))) return undefined;
    if (write.kind === "push" && is(write.node, "FunctionCall") && write.node.arguments.length === 0) return undefined;
    const isTheArray = open.length === 1 && open[0] === written.steps.length;
    const canResize = this.typeAt(written.steps).text.endsWith("[]") && !write.inTuple;
    if (isTheArray && (write.kind === "delete" || canResize)) return "element";
    this.#refuse(
      "whole-array-write",
      "this replaces the data around the array",
      write.node,
      "write the array by itself, or watch it as a whole",
    );
    return undefined;
  }

  refuseUnknownPointers({ origins, node }: Write): void {
    const { storage } = this.#weaving.analysis;
    if (!origins.some((origin) => storage.pointerMayAlias(origin, this.path, this.typeAt(this.path.steps).text)))
      return;
    this.#refuse(
      "unknown-pointer",
      "this writes through a pointer that could lead there",
      node,
      "observe the calls that write it instead",
    );
  }

  #isExact({ kind, origins }: RawAccess): boolean {
    const { storage } = this.#weaving.analysis;
    const { root } = this.path;
    const isScalar = this.path.steps.length === 0 && this.#rootType.location === undefined;
    const isItsSlot = (origin: RawAccess["origins"][number]): boolean => {
      if (origin.kind === "constant") return origin.value === storage.slotsOf(root)?.first;
      if (origin.kind !== "path" || origin.steps.length > 0) return false;
      return isTransient(root)
        ? overlaps(origin, this.path)
        : storage.slotsOf(origin.root)?.first === storage.slotsOf(root)!.first;
    };
    return kind === "write" && isScalar && origins.every(isItsSlot);
  }

  planRawWrites(sites: Sites): void {
    const weaving = this.#weaving;
    const { program, analysis, typed } = weaving;
    const { hook } = this.firing;
    const type = this.typeAt(this.path.steps).text;
    for (const raw of typed.rawAccesses) {
      const isSameSpace = raw.kind === "delegatecall" || raw.isTransient === isTransient(this.path.root);
      if (raw.kind === "read" || !isSameSpace) continue;
      if (!raw.origins.some((origin) => analysis.storage.slotMayTouch(origin, this.path, type))) continue;
      const assembly = program.enclosing(raw.node, "InlineAssembly");
      const isAlone = assembly && opcodeCalls(assembly, "sstore", "tstore").length === 1;
      if (isAlone && this.#isExact(raw)) {
        const locals = new Map(this.firing.inputs.map((input) => [input, sites.localFor(hook, input, assembly)]));
        const code = () => [this.firing.at({ valueOf: (input) => locals.get(input)!() })];
        if (aroundAssembly(weaving, sites, raw.node, [hook], code)) continue;
      }
      const culprit = raw.kind === "delegatecall" ? "the code that this delegatecall runs" : "this assembly";
      this.#refuse(
        "unseen-write",
        `${culprit} could write there unseen`,
        raw.node,
        "observe the calls that write it instead",
      );
    }
  }
}
