import {
  conjunctsOf,
  isStateFormula,
  operandsOf,
  quantifiersOf,
  underAlways,
  type Formula,
  type Quantifier,
} from "../logic/formula.ts";
import { observationsOf, type Observations } from "../logic/observations.ts";
import { firstN, unionOf, type Bits } from "../model/bits.ts";
import { secretsOf } from "../model/contract.ts";
import { cached } from "../model/tables.ts";
import { goalOf, type Goal } from "./objective.ts";
import type { Setting } from "./setting.ts";

/** How the game of one quantifier is played: who knows what, and which reductions its formula allows. */
export interface Plan {
  readonly quantifier: Quantifier;
  readonly nested: readonly Plan[];
  readonly seen: Observations;
  readonly members: Bits;
  readonly opponents: Bits;
  /** Whether members can know different things. From the start they cannot: their secrets follow from the strategy. */
  readonly divided: boolean;
  /** Whether this or a nested coalition is divided. Then any move, however idle, can serve as a signal. */
  readonly signals: boolean;
  /** Secrets whose commitments the coalition sees. The formula's truth depends on no others. */
  readonly visible: Bits;
  /** Secrets that get their value when they are committed, rather than when they are revealed. */
  readonly fixed: Bits;
  /** Secrets for which an invalid commitment is not simply as good as never revealing. */
  readonly spoilable: Bits;
  /** Those whose unseen reveals and authorisations can wait until they unlock a branch. */
  readonly discreet: Bits;
  /** Those whose commitments can be made all at once, because nothing sees their order. */
  readonly commitTogether: Bits;
  /** Those whose being done is recorded. The others say so when the block ends. */
  readonly tracked: Bits;
  readonly singleRound: boolean;
  readonly projects: boolean;
  readonly settles: boolean;
  readonly goal: Goal | undefined;
}

export function planOf(setting: Setting, outermost: Quantifier): Plan {
  const { contract, knowledge, reductions } = setting;
  const everyone = firstN(contract.participants.length);
  const allSecrets = firstN(contract.secrets.length);
  const plans = new Map<Quantifier, Plan>();

  function plan(quantifier: Quantifier): Plan {
    const { coalition: members, path } = quantifier;
    const opponents = everyone & ~members;
    const nested = quantifiersOf(path).map((inner) => cached(plans, inner, () => plan(inner)));
    const seen = observationsOf(path);
    const own = secretsOf(contract, members);
    const several = (members & (members - 1n)) !== 0n;
    const divided = quantifier !== outermost && knowledge === "mutual" && several && own !== 0n;
    const signals = divided || nested.some((inner) => inner.signals);
    const flat = nested.length === 0 && !seen.turns;
    const blind = !seen.steps && !signals;
    const fuses = reductions.has("fusedMoves") && blind && !seen.turns;

    let discreet = 0n;
    if (fuses && flat) discreet = everyone;
    else if (fuses && keepsAbilities(path)) discreet = opponents & ~unionOf(nested, (inner) => inner.members);
    const singleRound = reductions.has("singleRound") && flat && !divided;
    const needed = unionOf(nested, (inner) => inner.visible);
    const known = knowledge === "perfect" && members !== 0n ? allSecrets : own;
    const lazy = reductions.has("lazySecrets");
    const spoilable = seen.validity | (needed & ~secretsOf(contract, discreet)) | (divided ? own : 0n);
    return {
      quantifier,
      nested,
      seen,
      members,
      opponents,
      divided,
      signals,
      visible: members === 0n ? allSecrets : known,
      fixed: lazy ? known | needed : allSecrets,
      spoilable: lazy ? spoilable : allSecrets,
      discreet,
      commitTogether: fuses && !asksBeforeStart(path) ? (flat ? everyone : opponents) : 0n,
      tracked: singleRound ? members : members | (opponents & ~discreet),
      singleRound,
      projects: reductions.has("projection") && blind,
      settles: reductions.has("forcedSubtrees") && blind,
      goal: reductions.has("outcomes") && !divided ? goalOf(contract, path) : undefined,
    };
  }

  return plan(outermost);
}

/**
 * Whether the path formula is `G φ`, where φ only asks that coalitions keep abilities which are themselves free of
 * quantifiers. An unseen move by an outsider to those coalitions can then only make φ truer.
 */
function keepsAbilities(path: Formula): boolean {
  const invariant = underAlways(path);
  if (invariant === undefined || !isStateFormula(invariant)) return false;
  const visited = [new Set<Formula>(), new Set<Formula>()] as const;
  const helps = (formula: Formula, positive: boolean): boolean => {
    const seen = visited[positive ? 0 : 1];
    if (seen.has(formula)) return true;
    seen.add(formula);
    if (formula.kind === "can") return positive && quantifiersOf(formula.path).length === 0;
    return operandsOf(formula).every((operand) => helps(operand, positive !== (formula.kind === "not")));
  };
  return helps(invariant, true);
}

/** Whether a nested quantifier can matter before the contract starts, as it cannot under `initialized -> ...`. */
function asksBeforeStart(path: Formula): boolean {
  const parts = new Set([path]);
  for (const part of parts) {
    if (part.kind === "can") return true;
    if (!conjunctsOf(part).some(impliesStart)) for (const operand of operandsOf(part)) parts.add(operand);
  }
  return false;
}

export function impliesStart(formula: Formula): boolean {
  return formula.kind === "atom" && !["expired", "done", "total"].includes(formula.atom.kind);
}
