import { bit, indicesOf } from "../model/bits.ts";
import { secretsOf } from "../model/contract.ts";
import type { Evidence, PlayStep } from "./evidence.ts";
import type { Referee } from "./referee.ts";
import { does, isTested, lineOf } from "./words.ts";

function stepsOf({ contract, play, events }: Referee): PlayStep[] {
  const isRemarkable = (secret: number): boolean => isTested(contract, secret) || play.values[secret] === undefined;
  const steps: PlayStep[] = [];
  for (const { block, move, node, branch } of events) {
    if (move.kind === "wait" || move.kind === "done") continue;
    const by = contract.participants[move.by]!;
    const routine =
      move.kind === "commit"
        ? !indicesOf(secretsOf(contract, bit(move.by))).some(isRemarkable)
        : (move.kind === "stipulate" && block === 0) || node?.certain === true;
    const action = move.kind === "fire" ? branch!.action : move.kind;
    const text = `${by} ${does(contract, move, play.values, node)}`;
    steps.push(
      branch ? { block, by, action, line: lineOf(branch.span), text, routine } : { block, by, action, text, routine },
    );
  }
  return steps;
}

/** The play that a referee has replayed, as data. */
export function recordOf(referee: Referee): Pick<Evidence, "play" | "secrets" | "totals"> {
  const { contract, play } = referee;
  const totals = contract.participants.map((name, participant) => [name, referee.total(participant)] as const);
  return {
    play: stepsOf(referee),
    secrets: Object.fromEntries(contract.secrets.map(({ name }, secret) => [name, play.values[secret] ?? null])),
    totals: Object.fromEntries(totals.filter(([, total]) => total > 0)),
  };
}
