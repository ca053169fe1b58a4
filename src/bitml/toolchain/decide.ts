import type { Answer } from "../answer.ts";
import { recordOf } from "../evidence/record.ts";
import { freezeStory, playStory } from "../evidence/story.ts";
import { insist, Referee } from "../evidence/referee.ts";
import { Trace } from "../evidence/trace.ts";
import { listed, sentence } from "../evidence/words.ts";
import { LimitReached } from "../budget.ts";
import type { Setting } from "../game/setting.ts";
import { partsOf, type Formula } from "../logic/formula.ts";
import { observationsOf } from "../logic/observations.ts";
import { bitsOf, has, indicesOf } from "../model/bits.ts";
import type { Branch, Contract } from "../model/contract.ts";
import type { Move } from "../model/play.ts";
import type { Constraint } from "../model/predicate.ts";
import { applyMoves, initialState, openingMoves, revealsOf } from "../model/state.ts";
import { groupsOf, SecretValues } from "../values/secret-values.ts";
import { commitmentsOf, openWorld } from "../values/world.ts";
import { Pledges } from "./pledges.ts";
import type { FileQuery } from "./query.ts";
import { Runs } from "./runs.ts";
import { findWitness } from "./search.ts";

const OTHER_VALUES_SECONDS = 2;

/** Decides a query written in the file, under the semantics of the BitML toolchain. */
export function decideFileQuery(setting: Setting, query: FileQuery): Answer {
  const { contract } = setting;
  const { valuations } = query;
  if (valuations === "all") return check(setting, query, undefined);
  let answer: Answer | undefined;
  for (const values of valuations === "ones" ? [contract.secrets.map(() => 1)] : valuations) {
    answer = check(setting, query, values);
    if (!answer.holds) return answer;
  }
  if (constraintsFor(contract, query.path).length === 0) return answer!;
  const scope = valuations === "ones" ? "every secret is 1, as the toolchain assumes" : "the secrets are as listed";
  return { ...answer!, detail: `This is for when ${scope}. ${overAllValues(setting, query)}` };
}

/** The toolchain's samples can miss the values that matter, so the user is told what the others do. */
function overAllValues(setting: Setting, query: FileQuery): string {
  try {
    const { holds, evidence } = check(
      { ...setting, budget: setting.budget.shortened(OTHER_VALUES_SECONDS) },
      query,
      undefined,
    );
    if (holds) return "It also holds for all other values.";
    const values = Object.entries(evidence!.secrets).map(([name, value]) => `${name} = ${value}`);
    return `It fails for ${listed(values)}; add (auto-generate-secrets) to check all values.`;
  } catch (cause) {
    if (cause instanceof LimitReached || cause instanceof RangeError)
      return `Other values are undecided: ${cause.message}.`;
    throw cause;
  }
}

/** The comparisons of the contract, and those that `revealed-size` makes. */
function constraintsFor(contract: Contract, path: Formula): readonly Constraint[] {
  const sizes = partsOf(path).flatMap((part): Constraint[] =>
    part.kind === "atom" && part.atom.kind === "revealed-as"
      ? [{ kind: "zero", coefficients: new Map([[part.atom.secret, 1]]), constant: -part.atom.value }]
      : [],
  );
  return sizes.length === 0 ? contract.constraints : [...contract.constraints, ...sizes];
}

function check(setting: Setting, { path, strategies }: FileQuery, fixed: readonly number[] | undefined): Answer {
  const { contract, budget } = setting;
  const pledges = new Pledges(strategies);
  const seen = observationsOf(path);
  const values = new SecretValues(fixed ? [] : groupsOf(constraintsFor(contract, path)), budget);
  const runs = new Runs(contract, pledges, values, seen);
  const opening = openingMoves(contract, 0n);
  const state = applyMoves(contract, initialState(contract), opening);
  const world = fixed ? { invalid: 0n, values: fixed } : openWorld(contract);
  const witness = findWitness(setting, runs, pledges, path, { state, world, buried: 0n, happened: 0n });

  const isPutOff = (move: Move): move is Extract<Move, { kind: "reveal" }> =>
    move.kind === "reveal" && !has(runs.timedSecrets, move.secret);
  const pledged = [...contract.secrets.keys()].filter((secret) => pledges.stanceOn({ secret }, 0n) === "obliged");
  const early =
    bitsOf([...pledged, ...witness.moves.filter(isPutOff).map(({ secret }) => secret)]) & ~runs.timedSecrets;
  const moves = [...revealsOf(contract, early), ...witness.moves.filter((move) => !isPutOff(move))];

  const referee = new Referee(
    contract,
    { values: commitmentsOf(witness.world), moves: [...opening, ...moves] },
    "immediate",
  );
  for (const move of opening) referee.apply(move);
  insist(replay(referee, moves, pledges, path) === witness.holds, "the run is on the wrong side of the formula");

  const { holds } = witness;
  const left = [...referee.live.values()];
  const story =
    seen.liquidation && left.length > 0 ? freezeStory(referee, left, 0n) : playStory(referee, seen, undefined);
  const summary = holds ? `Every run agrees. In one, ${story}.` : sentence(story);
  const replayed = { plays: 1, complete: !holds };
  return {
    holds,
    referee,
    evidence: { kind: holds ? "run" : "counter-play", summary, ...recordOf(referee), replayed },
  };
}

/** Insists that the run is legal, keeps the pledges and never dawdles. Returns whether it meets the formula. */
function replay(referee: Referee, moves: readonly Move[], pledges: Pledges, path: Formula): boolean {
  const trace = new Trace(referee, path, []);
  let happened = 0n;

  function insistIdle(height: number): void {
    const signs = (signer: number, branch: Branch): boolean =>
      pledges.stanceOn({ signer, branch }, happened) === "obliged";
    for (const instance of referee.live.values()) {
      const dawdles = instance.node.branches.some((_, index) =>
        referee.allows(instance, index, height, { signs, reveals: () => false }),
      );
      insist(!dawdles, "time passes while a branch can be taken");
    }
    const owed = [...referee.contract.secrets.keys()].filter(
      (secret) => pledges.stanceOn({ secret }, happened) === "obliged",
    );
    insist(
      owed.every((secret) => referee.revealed.has(secret)),
      "a pledged reveal is missing",
    );
    insist(
      indicesOf(pledges.destroyed).every((deposit) => referee.spent.has(deposit)),
      "a deposit is not destroyed",
    );
  }

  for (const move of moves) {
    if (move.kind === "wait") insistIdle(move.until - 1);
    if (move.kind === "destroy") insist(!has(pledges.kept, move.deposit), "a pledged deposit is destroyed");
    referee.apply(move);
    trace.record();
    if (move.kind !== "reveal" && move.kind !== "authorise") continue;
    const deed =
      move.kind === "reveal" ? { secret: move.secret } : { signer: move.by, branch: referee.events.at(-1)!.branch! };
    insist(pledges.stanceOn(deed, happened) !== "held-back", "a strategy is not followed");
    happened |= pledges.triggeredBy(deed);
  }
  insistIdle(Infinity);
  return trace.satisfiesPath();
}
