import type { Answer } from "../answer.ts";
import { isTrueIn } from "../logic/observations.ts";
import type { Formula, Quantifier, Question } from "../logic/formula.ts";
import { canLiquidate, endsWith } from "../logic/named.ts";
import { initialState, openingMoves, revealsOf, applyMoves } from "../model/state.ts";
import { cached } from "../model/tables.ts";
import { actorOf, secretNamesOf } from "../evidence/words.ts";
import { openWorld } from "../values/world.ts";
import { openingWorld } from "./commitment.ts";
import { explainFreeze, explainGame } from "./explain.ts";
import { WON } from "./game.ts";
import { findFreeze, liquidityOf, type Liquidity } from "./liquidity.ts";
import { openMatch } from "./match.ts";
import { guaranteeOf } from "./objective.ts";
import { explore } from "./plays.ts";
import type { Setting } from "./setting.ts";

/** How much evidence to gather. */
export interface Wanted {
  /** The most plays to replay. By default, as many as a fixed amount of work allows. */
  readonly replays?: number;
  /** Leaves out the evidence for what holds, which with many participants costs far more than the verdicts. */
  readonly brief?: boolean;
}

/** Decides a question at the start of the game. */
export function decide(setting: Setting, question: Question, wanted: Wanted): Answer {
  if (question.kind === "payout") {
    const { coalition, participant } = question;
    return play(setting, endsWith(setting.contract, coalition, participant, 0), wanted, participant);
  }
  const answers = new Map<Formula, Answer>();

  function answer(formula: Formula): Answer {
    return cached(answers, formula, () => {
      switch (formula.kind) {
        case "can":
          return quantified(setting, formula, wanted);
        case "not": {
          const operand = answer(formula.operand);
          return { ...operand, holds: !operand.holds };
        }
        case "and":
          return conjunction(answer(formula.left), () => answer(formula.right));
        case "atom": {
          const { contract, stipulation } = setting;
          return { holds: isTrueIn(formula.atom, contract, stipulation, initialState(contract), openWorld(contract)) };
        }
        default:
          return { holds: true };
      }
    });
  }

  const found = answer(question.formula);
  // A run that breaks `<<>> !ψ` is what `E ψ` asks for.
  const witnesses = found.holds && found.evidence?.kind === "counter-play";
  return witnesses ? { ...found, evidence: { ...found.evidence, kind: "run" } } : found;
}

/** One side that is surely false settles it, whatever the other rests on. */
function conjunction(left: Answer, answerRight: () => Answer): Answer {
  if (!left.holds && left.bound === undefined) return left;
  const right = answerRight();
  if (!right.holds && right.bound === undefined) return right;
  const telling = !left.holds || (right.holds && left.evidence !== undefined) ? left : right;
  const bound = left.bound ?? right.bound;
  return bound === undefined ? telling : { ...telling, bound };
}

function quantified(setting: Setting, quantifier: Quantifier, wanted: Wanted): Answer {
  const guarantee = setting.reductions.has("outcomes") ? guaranteeOf(setting, quantifier) : undefined;
  if (guarantee !== undefined) return play(setting, guarantee, wanted);
  const liquidity = setting.reductions.has("liquidity") ? liquidityOf(setting, quantifier) : undefined;
  if (liquidity === undefined) return play(setting, quantifier, wanted);
  const freeze = findFreeze(setting, liquidity);
  if (freeze !== undefined) return { holds: false, ...explainFreeze(setting, liquidity, freeze) };
  return wanted.brief ? { holds: true } : { holds: true, ...liquidating(setting, liquidity) };
}

function play(setting: Setting, quantifier: Quantifier, wanted: Wanted, payee?: number): Answer {
  const { contract } = setting;
  const { match, game } = openMatch(setting, quantifier, payee);
  const world = openingWorld(setting, game.plan, match.values);
  const start = match.rounds.proved(() => game.start(initialState(contract), world));
  const score = match.rounds.proved(() => game.score(start));
  const holds = payee !== undefined || score === WON;
  const bounded = match.bounded | match.signalledValues;
  if (bounded !== 0n) {
    const reason =
      match.bounded === 0n
        ? "the members would have to signal the exact values to each other"
        : "nested quantifiers know different parts of the arithmetic between them";
    return { holds, bound: `only a few values of ${secretNamesOf(contract, bounded)} were tried, because ${reason}` };
  }
  if (payee !== undefined && wanted.brief) return { holds, payout: score };
  const claim = payee === undefined ? quantifier : endsWith(contract, quantifier.coalition, payee, score);
  const exploration = explore(match, game, start, [], wanted.replays);
  if (payee === undefined) return { holds, ...explainGame(match, game, claim, holds, exploration) };
  return { holds, payout: score, ...explainGame(match, game, claim, holds, exploration, { payee, amount: score }) };
}

/** How the coalition ends a liquid contract, from a start that meets the assumptions. */
function liquidating(setting: Setting, { coalition, revealed }: Liquidity): Partial<Answer> {
  const { contract } = setting;
  const claim = canLiquidate(contract, coalition);
  const { match, game } = openMatch(setting, claim);
  const opening = [...openingMoves(contract, 0n), ...revealsOf(contract, revealed)];
  const world = match.values.assignAny(openWorld(contract), game.plan.fixed | revealed);
  const state = applyMoves(contract, initialState(contract), opening);
  const start = game.start(state, world);
  // The strategy is the same for every liquid contract, so one play is enough to show it.
  const exploration = explore(match, game, start, opening, 1);
  const { evidence, referee } = explainGame(match, game, claim, true, {
    ...exploration,
    decisions: [],
    complete: true,
  });
  // No contract can freeze, so no choice of branch can be wrong.
  const play = `${actorOf(contract, coalition)} takes any branch, revealing and authorising as needed`;
  return { referee, evidence: { ...evidence, strategy: [{ when: "whenever possible", play }] } };
}
