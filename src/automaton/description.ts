import type { Policy, StateTag } from "../spec/ast.ts";

/** A woven automaton as plain data: what a report, a picture or a decoder needs. Places read `path:line`. */
export interface AutomatonDescription {
  readonly name: string;
  readonly kind: "DEA" | "transaction";
  /** The first argument of `MonitorViolation`: four bytes, in hex. */
  readonly id: string;
  readonly place: string;
  readonly policy: Policy["kind"];
  readonly keys: readonly { readonly name: string; readonly type: string }[];
  /** The names of the functions added for it. All take the keys. */
  readonly functions: { readonly state: string; readonly isMonitored?: string; readonly waive?: string };
  /** `code` is what the state view returns, and the second argument of `MonitorViolation`. */
  readonly states: readonly { readonly name: string; readonly code: number; readonly tag?: StateTag }[];
  /** The position of an event is the third argument of `MonitorViolation`. */
  readonly events: readonly {
    /** `after deliverA`, `write to deals[_].status`. */
    readonly label: string;
    /** The function called, for a call event. */
    readonly function?: string;
    readonly isStart: boolean;
  }[];
  /** In file order. A transition on several overloads stands once for each. */
  readonly transitions: readonly {
    readonly from: readonly string[];
    readonly to: string;
    readonly event: number;
    readonly place: string;
    /** The write condition and the guard, as written. */
    readonly guard?: string;
    readonly action?: string;
  }[];
}
