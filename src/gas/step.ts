import type { FunctionFragment } from "ethers";
import type { Location } from "../diagnostics/diagnostic.ts";
import type { Artifact, Creation } from "./artifact.ts";
import type { Action, Effect } from "./chain.ts";

export type Round = "first" | "repeat";

/** Something that a scenario did, and what came of it on the original contract. */
export interface Step {
  readonly phase: "setup" | Round;
  readonly where: Location;
  readonly label: string;
  readonly action: Action;
  readonly effect: Effect;
  /** The contract called or deployed. */
  readonly artifact?: Artifact;
  readonly fragment?: FunctionFragment;
  readonly creation?: Creation;
}
