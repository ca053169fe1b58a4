import {
  calleeOf,
  callKind,
  is,
  isStored,
  unparenthesised,
  type Expression,
  type Node,
  type NodeOf,
  type VariableDeclaration,
} from "./ast.ts";
import type { CallGraph } from "./call-graph.ts";
import type { StorageLayout } from "./compiler.ts";
import { INDEX, rootKey, type Locations, type Origin, type Path, type Root } from "./locations.ts";

/** A write to storage, spelt in Solidity. A tuple assignment gives one for each component. */
export interface Write {
  readonly kind: "assign" | "step" | "delete" | "push" | "pop";
  readonly node: NodeOf<"Assignment" | "UnaryOperation" | "FunctionCall">;
  /** For `push` and `pop`, the array. */
  readonly target: Expression;
  readonly inTuple: boolean;
  readonly origins: readonly Origin[];
}

/** Storage reached around the type system: by an opcode, or by other code that runs on this contract's storage. */
export interface RawAccess {
  readonly kind: "read" | "write" | "delegatecall";
  readonly node: Node;
  readonly isTransient: boolean;
  readonly origins: readonly Origin[];
}

const OPCODES: Record<string, Pick<RawAccess, "kind" | "isTransient">> = {
  sload: { kind: "read", isTransient: false },
  sstore: { kind: "write", isTransient: false },
  tload: { kind: "read", isTransient: true },
  tstore: { kind: "write", isTransient: true },
};

/** How far a struct at a constant slot is taken to extend. ERC-7201 aligns namespaces to this. */
const NAMESPACE_SLOTS = 256n;

export function isTransient(root: Root): boolean {
  return root.kind === "variable" && root.variable.storageLocation === "transient";
}

export function startsWith(steps: readonly string[], prefix: readonly string[]): boolean {
  return prefix.every((step, index) => steps[index] === step);
}

/** Whether one of the paths contains the other. */
export function overlaps(a: Path, b: Path): boolean {
  return rootKey(a.root) === rootKey(b.root) && (startsWith(a.steps, b.steps) || startsWith(b.steps, a.steps));
}

function leaves(written: Expression): Expression[] {
  const target = unparenthesised(written);
  return is(target, "TupleExpression") ? target.components.flatMap((part) => (part ? leaves(part) : [])) : [target];
}

/** Every way in which a contract's live code touches storage, other than by a typed read. */
export class StorageUse {
  readonly writes: Write[] = [];
  readonly raw: RawAccess[] = [];
  readonly #graph: CallGraph;
  readonly #locations: Locations;
  readonly #layout: StorageLayout;

  constructor(graph: CallGraph, locations: Locations) {
    this.#graph = graph;
    this.#locations = locations;
    this.#layout = graph.contract.output.storageLayout!;
    for (const node of graph.liveNodes()) {
      this.writes.push(...this.writesAt(node));
      this.raw.push(...this.#rawAt(node));
    }
  }

  writesAt(node: Node): Write[] {
    const write = (kind: Write["kind"], at: Write["node"], target: Expression, inTuple = false): Write[] => {
      const variable = is(target, "Identifier") ? this.#graph.contract.program.declarationOf(target) : undefined;
      const rebindsPointer = variable !== undefined && !isStored(variable) && kind !== "push" && kind !== "pop";
      const origins = rebindsPointer ? [] : this.#locations.of(target);
      return origins.length > 0 ? [{ kind, node: at, target, inTuple, origins }] : [];
    };
    if (is(node, "Assignment")) {
      const inTuple = is(unparenthesised(node.leftHandSide), "TupleExpression");
      return leaves(node.leftHandSide).flatMap((target) => write("assign", node, target, inTuple));
    }
    if (is(node, "UnaryOperation") && ["++", "--", "delete"].includes(node.operator)) {
      return write(node.operator === "delete" ? "delete" : "step", node, unparenthesised(node.subExpression));
    }
    if (!is(node, "FunctionCall")) return [];
    const kind = /^(?:byte)?array(push|pop)$/.exec(callKind(node) ?? "")?.[1] as "push" | "pop" | undefined;
    return kind ? write(kind, node, unparenthesised((calleeOf(node) as NodeOf<"MemberAccess">).expression)) : [];
  }

  #rawAt(node: Node): RawAccess[] {
    const delegated = (target: Parameters<Locations["ofWord"]>[0]): RawAccess[] => {
      const origins = this.#locations
        .ofWord(target)
        .filter(({ kind }) => kind !== "self")
        .map((origin): Origin => (origin.kind === "unknown" ? origin : { kind: "unknown", at: node }));
      return origins.length > 0 ? [{ kind: "delegatecall", node, isTransient: false, origins }] : [];
    };
    if (is(node, "FunctionCall") && callKind(node) === "baredelegatecall") {
      return delegated((calleeOf(node) as NodeOf<"MemberAccess">).expression);
    }
    if (is(node, "YulFunctionCall")) {
      const { name } = node.functionName;
      if (name === "delegatecall" || name === "callcode") return delegated(node.arguments[1]!);
      if (!Object.hasOwn(OPCODES, name)) return [];
      return [{ ...OPCODES[name]!, node, origins: this.#locations.ofWord(node.arguments[0]!) }];
    }
    return [];
  }

  /** The fixed slots of a root; undefined for a transient variable. */
  slotsOf(root: Root): { first: bigint; count: bigint } | undefined {
    if (root.kind === "namespace") return { first: root.slot, count: NAMESPACE_SLOTS };
    const item = this.#layout.storage.find(({ astId }) => astId === root.variable.id);
    if (item === undefined) return undefined;
    return { first: BigInt(item.slot), count: (BigInt(this.#layout.types![item.type]!.numberOfBytes) + 31n) / 32n };
  }

  #sharesSlots(a: Root, b: Root): boolean {
    const [one, other] = [this.slotsOf(a), this.slotsOf(b)];
    if (one === undefined || other === undefined) return one === other;
    return one.first < other.first + other.count && other.first < one.first + one.count;
  }

  /** Whether an opcode that is given this slot can touch the storage at `path`. */
  slotMayTouch(origin: Origin, path: Path, variableType: string): boolean {
    switch (origin.kind) {
      case "path":
        // The slot of a variable or a member holds its neighbours too.
        if (origin.steps.length === 0) return this.#sharesSlots(origin.root, path.root);
        return overlaps(origin.steps.at(-1) === INDEX ? origin : { ...origin, steps: origin.steps.slice(0, -1) }, path);
      case "constant": {
        const slots = this.slotsOf(path.root);
        return slots === undefined || (origin.value >= slots.first && origin.value < slots.first + slots.count);
      }
      default:
        return this.pointerMayAlias(origin, path, variableType);
    }
  }

  /** Whether a typed reference can reach the storage at `path` without being known to do so. */
  pointerMayAlias(origin: Origin, path: Path, type: string): boolean {
    switch (origin.kind) {
      case "path": {
        const isRetyped = origin.root.kind === "namespace" || path.root.kind === "namespace";
        return isRetyped && rootKey(origin.root) !== rootKey(path.root) && this.#sharesSlots(origin.root, path.root);
      }
      case "inside":
        return overlaps(origin.path, path);
      case "hash":
        return path.steps.includes(INDEX) || /^(?:mapping|struct|string|bytes$)|\]$/.test(type);
      default:
        return true;
    }
  }
}

export function variablePath(variable: VariableDeclaration): Path {
  return { kind: "path", root: { kind: "variable", variable }, steps: [] };
}
