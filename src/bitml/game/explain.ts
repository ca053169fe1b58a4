import type { Answer } from "../answer.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { recordOf } from "../evidence/record.ts";
import { freezeStory, playStory } from "../evidence/story.ts";
import { insist, Referee, type Willing } from "../evidence/referee.ts";
import { Trace, type LabelAt } from "../evidence/trace.ts";
import { listed, namesOf, sentence } from "../evidence/words.ts";
import type { Quantifier } from "../logic/formula.ts";
import type { Satoshi } from "../model/amount.ts";
import { bitsOf, has, indicesOf } from "../model/bits.ts";
import { initialState } from "../model/state.ts";
import { countUpTo } from "../model/tables.ts";
import { commitmentsOf } from "../values/world.ts";
import type { Game, Match } from "./game.ts";
import type { Freeze, Liquidity } from "./liquidity.ts";
import { labelsAlong, type Exploration, type Line } from "./plays.ts";
import type { Setting } from "./setting.ts";
import { strategyOf } from "./strategy.ts";

type Explanation = Required<Pick<Answer, "evidence" | "referee">> & Pick<Answer, "frozen">;

/** The most that a participant is sure of. */
export interface Payout {
  readonly payee: number;
  readonly amount: Satoshi;
}

/** Replays a line, and insists that it is legal, fair, and on the right side of the claim. */
function replayLine(match: Match, claim: Quantifier, holds: boolean, line: Line, labelAt: LabelAt): Referee {
  const { contract, stipulation, budget } = match.setting;
  const referee = new Referee(contract, { values: commitmentsOf(line.world), moves: line.moves }, stipulation);
  const trace = new Trace(referee, claim.path, match.deadlines);
  budget.spend(line.moves.length);
  for (const move of line.moves) {
    const skips =
      move.kind === "wait" && countUpTo(match.deadlines, move.until - 1) > countUpTo(match.deadlines, referee.height);
    insist(!skips, "a deadline is skipped");
    referee.apply(move);
    trace.record();
  }
  insist(referee.height >= (match.deadlines.at(-1) ?? 0), "time stops");
  insist(referee.started || stipulation === "optional", "the contract is never stipulated");
  insist(trace.satisfiesPath(labelAt) === holds, `a play ${holds ? "breaks" : "meets"} ${claim.text}`);
  return referee;
}

export function explainGame(
  match: Match,
  game: Game,
  claim: Quantifier,
  holds: boolean,
  found: Exploration,
  payout?: Payout,
): Explanation {
  const { contract, stipulation } = match.setting;
  const { lines, decisions, complete } = found;
  const labels = lines.map((line) => labelsAlong(match, game, initialState(contract), line));
  let [referee] = lines.map((line, index) => replayLine(match, claim, holds, line, labels[index]!));
  const [main] = lines as [Line];
  if (payout) insist(referee!.total(payout.payee) === payout.amount, "the main line pays more than the payout");

  let remark: string | undefined;
  if (main.decisive < main.moves.length || game.plan.nested.length > 0) {
    // The rest of the line says nothing about the formula.
    referee = new Referee(contract, referee!.play, stipulation);
    for (const move of main.moves.slice(0, main.decisive)) referee.apply(move);
    const facts = game.plan.nested.map(
      ({ quantifier }) => `${quantifier.text} is ${labels[0]!(quantifier, main.decisive)}`,
    );
    const late = bitsOf([...referee.done]);
    const turn = late === 0n ? "" : `, with ${namesOf(contract, late)} done for that block`;
    if (facts.length > 0) remark = `at block ${referee.height}${turn}, ${listed(facts)}`;
  }

  const story = playStory(referee!, game.plan.seen, remark);
  const record = { ...recordOf(referee!), replayed: { plays: lines.length, complete } };
  let evidence: Evidence;
  // Any strategy secures nothing, so what a reader wants then is why there is no more.
  if (!holds || payout?.amount === 0) evidence = { kind: "counter-play", summary: sentence(story), ...record };
  else if (claim.coalition === 0n)
    evidence = { kind: "run", summary: `Every fair run agrees. In one, ${story}.`, ...record };
  else {
    const rules = strategyOf(contract, claim.coalition, decisions);
    const summary = `${namesOf(contract, claim.coalition)} can enforce this. In one play, ${story}.`;
    evidence = { kind: "strategy", summary, ...rules, ...record };
  }
  return { evidence, referee: referee! };
}

export function explainFreeze({ contract, stipulation }: Setting, liquidity: Liquidity, freeze: Freeze): Explanation {
  const { coalition, valid, revealed } = liquidity;
  const values = commitmentsOf(freeze.world);
  const referee = new Referee(contract, { values, moves: freeze.moves }, stipulation);
  for (const move of freeze.moves) referee.apply(move);
  const frozen = referee.live.get(freeze.serial);
  const members: Willing = {
    signs: (signer) => has(coalition, signer),
    reveals: (secret) => has(coalition, contract.secrets[secret]!.owner),
  };
  insist(frozen !== undefined, "the frozen contract is not live");
  insist(
    !frozen.node.branches.some((_, index) => referee.allows(frozen, index, Infinity, members)),
    "it is not frozen",
  );
  insist(
    indicesOf(revealed).every((secret) => referee.revealed.has(secret)),
    "an assumed reveal is missing",
  );

  // Only under mutual knowledge: the play is then one that some member cannot tell from a play with valid secrets.
  const doubted = indicesOf(valid).some((secret) => values[secret] === undefined);
  const story = freezeStory(referee, [frozen], coalition);
  const summary = doubted ? `Not every member can rule out that ${story}.` : sentence(story);
  return {
    referee,
    frozen: frozen.node,
    evidence: { kind: "counter-play", summary, ...recordOf(referee), replayed: { plays: 1, complete: true } },
  };
}
