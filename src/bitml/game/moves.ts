import { canShow } from "../logic/observations.ts";
import type { Residual } from "../logic/residuals.ts";
import { bit, indicesOf, isSubset, lowest, unionOf, type Bits } from "../model/bits.ts";
import { secretsOf, writtenBranch, type Branch, type Contract, type Node } from "../model/contract.ts";
import type { Move } from "../model/play.ts";
import { satisfies } from "../model/predicate.ts";
import { applyMoves, authorisationsOf, isOpen, revealsOf, settlement, type Live, type State } from "../model/state.ts";
import { cached, countUpTo } from "../model/tables.ts";
import type { SecretValues } from "../values/secret-values.ts";
import type { World } from "../values/world.ts";
import type { Plan } from "./plan.ts";
import type { Setting } from "./setting.ts";

/** A world that the coalition considers possible, and what the formula still asks in it. */
export interface Possibility {
  readonly world: World;
  readonly residual: Residual;
}

export type Belief = readonly Possibility[];

export interface Position {
  readonly state: State;
  readonly belief: Belief;
}

/** Some moves and where they lead. The residuals are still those of the position before. */
export interface Step extends Position {
  readonly moves: readonly Move[];
  /** Whether `X` counts it: it does real moves and timeouts. */
  readonly counted: boolean;
  /** The branch that it takes or unlocks, as written. */
  readonly aim?: { readonly node: Node; readonly branch: Branch };
}

/** Something the coalition can do. A reveal has one outcome for each value that the secret may have. */
export type Option = readonly Step[];

/** The moves of one quantifier's game, fused as far as its plan allows. */
export class Moves {
  readonly #setting: Setting;
  readonly #contract: Contract;
  readonly #plan: Plan;
  readonly #values: SecretValues;
  readonly #deadlines: readonly number[];
  readonly #owners: Bits;

  constructor(setting: Setting, plan: Plan, values: SecretValues, deadlines: readonly number[]) {
    this.#setting = setting;
    this.#contract = setting.contract;
    this.#plan = plan;
    this.#values = values;
    this.#deadlines = deadlines;
    this.#owners = unionOf(setting.contract.secrets, ({ owner }) => bit(owner));
  }

  /** Infinity after the last one. */
  nextDeadline(state: State): number {
    return this.#deadlines[countUpTo(this.#deadlines, state.height)] ?? Infinity;
  }

  /** Whether the clock stands still until the contract is stipulated. */
  isPaused(state: State): boolean {
    return !state.started && this.#setting.stipulation === "immediate";
  }

  /** Whether there is a deadline to wait for. If not, turns are not recorded and the coalition may rest for ever. */
  hasTurns(state: State): boolean {
    return !this.isPaused(state) && this.nextDeadline(state) !== Infinity;
  }

  uncommitted(state: State): Bits {
    return this.#owners & ~state.committed;
  }

  uncommittedSecrets(state: State): Bits {
    return secretsOf(this.#contract, this.uncommitted(state));
  }

  relevantContracts({ live }: State): readonly Live[] {
    const { projects, seen } = this.#plan;
    return projects ? live.filter(({ node }) => canShow(seen, node)) : live;
  }

  relevantSecrets(state: State): Bits {
    const { projects, seen } = this.#plan;
    if (!projects) return -1n;
    const live = this.relevantContracts(state);
    const mentioned = state.started ? unionOf(live, ({ node }) => node.secrets) : this.#contract.root.secrets;
    return mentioned | seen.reveals | seen.validity;
  }

  /** The worlds that committing to the secrets can lead to. */
  commitments(world: World, secrets: Bits): World[] {
    let worlds = [world];
    for (const secret of indicesOf(secrets & this.#plan.spoilable)) {
      this.#setting.budget.spend(worlds.length);
      worlds = worlds.flatMap((valid) => [valid, { ...valid, invalid: valid.invalid | bit(secret) }]);
    }
    const fixed = secrets & this.#plan.fixed;
    return worlds.flatMap((each) => this.#values.assign(each, fixed & ~each.invalid, -1n));
  }

  /** What the opponents and the clock can do. Waiting comes first, so that counter-plays are as passive as can be. */
  *opposing(position: Position): Generator<Step> {
    const { state } = position;
    const { opponents, tracked, singleRound } = this.#plan;
    const active = opponents & ~state.done;
    if (this.hasTurns(state)) {
      const deadline = this.nextDeadline(state);
      const until = singleRound && state.done === 0n ? deadline : state.height + 1;
      if (isSubset(tracked, state.done)) yield this.step(position, [{ kind: "wait", until }], until === deadline);
      for (const by of indicesOf(active & tracked)) yield this.step(position, [{ kind: "done", by }], false);
    }
    for (const option of this.#actions(position, active, true)) yield* option;
  }

  /** What the members in `active` can do. Ending the turn comes last. */
  *own(position: Position, active: Bits): Generator<Option> {
    const { state } = position;
    yield* this.#actions(position, active, false);
    if (active === 0n || !this.hasTurns(state)) return;
    const ends = indicesOf(active).map((by): Move => ({ kind: "done", by }));
    if (!this.#plan.singleRound) {
      for (const end of ends) yield [this.step(position, [end], false)];
      return;
    }
    // The opponents lose nothing by holding back until the last block before the deadline.
    const until = this.nextDeadline(state) - 1;
    const skips = state.done === 0n && until > state.height;
    yield [this.step(position, skips ? [{ kind: "wait", until }, ...ends] : ends, false)];
  }

  step({ state, belief }: Position, moves: readonly Move[], counted: boolean): Step {
    this.#setting.budget.spend(moves.length + belief.length);
    return { moves, counted, belief, state: applyMoves(this.#contract, state, moves) };
  }

  /** A step that creates contracts, followed by paying out those that the formula cannot see. */
  #settled(position: Position, moves: readonly Move[], by: number): Step {
    const step = this.step(position, moves, true);
    const { settles, seen } = this.#plan;
    const more = settles ? settlement(step.state, by, ~seen.totals, seen.liquidation) : [];
    return more.length === 0 ? step : { ...this.step(step, more, true), moves: [...moves, ...more] };
  }

  *#actions(position: Position, active: Bits, opposing: boolean): Generator<Option> {
    if (active === 0n) return;
    const { state, belief } = position;
    if (!state.started) {
      yield* this.#openings(position, active);
      return;
    }
    const by = lowest(active);
    const relevant = this.relevantSecrets(state);
    const discreet = active & this.#plan.discreet;
    const quietSecrets = secretsOf(this.#contract, discreet) & ~this.#plan.seen.reveals;
    for (const live of this.relevantContracts(state)) {
      const { serial, node } = live;
      for (const [index, branch] of node.branches.entries()) {
        for (const signer of indicesOf(branch.signers & active & ~discreet)) {
          yield [this.step(position, [{ kind: "authorise", by: signer, serial, branch: index }], true)];
        }
        const missing = branch.secrets & ~state.revealed;
        if (!isOpen(branch, state.height, state.spent)) continue;
        if (!isSubset(branch.signers, discreet) || !isSubset(missing, quietSecrets)) continue;
        const preparation = [...revealsOf(this.#contract, missing), ...authorisationsOf(live, index)];
        const fire: Move = { kind: "fire", by, serial, branch: index };
        let taken: Step | undefined;
        for (const part of this.#byValue(belief, missing, relevant)) {
          if (!satisfies(branch.predicate, part[0]!.world.values)) continue;
          // The scheduler can let an opponent finish, but can interrupt the coalition before it takes the branch.
          const interrupted = !opposing && preparation.length > 0;
          taken ??= interrupted
            ? this.step(position, preparation, true)
            : this.#settled(position, [...preparation, fire], by);
          const aim = { node, branch: writtenBranch(node, index) };
          if (opposing || isWhole(belief, missing)) yield [{ ...taken, belief: part, aim }];
        }
      }
    }
    for (const secret of indicesOf(secretsOf(this.#contract, active) & relevant & ~quietSecrets & ~state.revealed)) {
      if (!opposing && !isWhole(belief, bit(secret))) continue;
      const step = this.step(position, revealsOf(this.#contract, bit(secret)), true);
      yield this.#byValue(belief, bit(secret), relevant).map((part) => ({ ...step, belief: part }));
    }
  }

  *#openings(position: Position, active: Bits): Generator<Option> {
    const owing = this.uncommitted(position.state);
    if (owing === 0n) yield [this.#settled(position, [{ kind: "stipulate", by: lowest(active) }], lowest(active))];
    const together = owing & active & this.#plan.commitTogether;
    for (const committers of [together, ...indicesOf(owing & active & ~together).map(bit)]) {
      if (committers === 0n) continue;
      const step = this.step(
        position,
        indicesOf(committers).map((by) => ({ kind: "commit", by })),
        true,
      );
      const secrets = secretsOf(this.#contract, committers);
      const outcomes = position.belief.map(({ world, residual }) =>
        this.commitments(world, secrets).map((next) => ({ world: next, residual })),
      );
      // What one member commits to is part of the strategy, and so is the same choice in every world.
      if (!isSubset(secrets, this.#plan.visible)) yield [{ ...step, belief: outcomes.flat() }];
      else for (const choice of outcomes[0]!.keys()) yield [{ ...step, belief: outcomes.map((all) => all[choice]!) }];
    }
  }

  /** The beliefs that revealing the secrets can leave, one for each combination of values. */
  #byValue(belief: Belief, secrets: Bits, relevant: Bits): Belief[] {
    if (secrets === 0n) return [belief];
    const indices = indicesOf(secrets);
    const parts = new Map<string, Possibility[]>();
    for (const { world, residual } of belief) {
      if ((world.invalid & secrets) !== 0n) continue;
      for (const next of this.#values.assign(world, secrets, relevant)) {
        const key = indices.map((secret) => next.values[secret]).join();
        cached(parts, key, () => []).push({ world: next, residual });
      }
    }
    return [...parts.values()];
  }
}

/** Whether the secrets can be revealed in every world. */
function isWhole(belief: Belief, secrets: Bits): boolean {
  return belief.every(({ world }) => (world.invalid & secrets) === 0n);
}
