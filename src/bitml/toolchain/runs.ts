import { canShow, type Observations } from "../logic/observations.ts";
import { bit, bitsKey, bitsOf, firstN, has, indicesOf, isSubset, lowest, unionOf, type Bits } from "../model/bits.ts";
import { withSigners, writtenBranch, type Contract, type Node } from "../model/contract.ts";
import type { Move } from "../model/play.ts";
import { satisfies } from "../model/predicate.ts";
import * as rules from "../model/state.ts";
import type { Live, State } from "../model/state.ts";
import { countUpTo } from "../model/tables.ts";
import type { SecretValues } from "../values/secret-values.ts";
import type { World } from "../values/world.ts";
import type { Pledges } from "./pledges.ts";

export interface Configuration {
  readonly state: State;
  readonly world: World;
  /** Secrets whose owners have decided never to reveal them. */
  readonly buried: Bits;
  /** Which of the pledges' triggers have happened. */
  readonly happened: Bits;
}

/** `next` is undefined when the run can end here. */
export interface Transition {
  readonly moves: readonly Move[];
  readonly next: Configuration | undefined;
}

/**
 * The runs of the BitML toolchain's model checker: what can be taken is taken, time passes only when nothing else can
 * happen, a reveal or an authorisation is made at once or never, and a volatile deposit can be spent elsewhere.
 *
 * A decision that neither the formula nor a strategy can see is put off until a branch depends on it. Such a reveal
 * appears late in the moves, and belongs at the start.
 */
export class Runs {
  /** Secrets whose reveal is a move of its own, at block 0. */
  readonly timedSecrets: Bits;
  readonly #contract: Contract;
  readonly #pledges: Pledges;
  readonly #values: SecretValues;
  readonly #seen: Observations;
  /** Stands among the missing signers of a branch that someone has refused. */
  readonly #refusal: Bits;
  readonly #watchedDeposits: Bits;

  constructor(contract: Contract, pledges: Pledges, values: SecretValues, seen: Observations) {
    this.#contract = contract;
    this.#pledges = pledges;
    this.#values = values;
    this.#seen = seen;
    this.#refusal = bit(contract.participants.length);
    this.timedSecrets =
      seen.reveals | bitsOf([...contract.secrets.keys()].filter((secret) => pledges.isTimed({ secret })));
    this.#watchedDeposits = bitsOf(
      contract.volatile.flatMap(({ owner }, deposit) => (has(seen.totals, owner) ? deposit : [])),
    );
  }

  keyOf({ state, world, buried, happened }: Configuration): string {
    const secrets = this.#relevant(state);
    const expired = state.live.reduce((count, { node }) => count + countUpTo(node.timeouts, state.height), 0);
    const sets = [state.revealed & secrets, buried & secrets, state.spent & this.#deposits(state), happened].map(
      bitsKey,
    );
    return `${rules.liveKey(state.live)} ${expired} ${sets.join()} ${this.#values.keyOf(world, secrets)}`;
  }

  *from(here: Configuration): Generator<Transition> {
    const { state, world, buried, happened } = here;
    const undecided = firstN(this.#contract.secrets.length) & ~state.revealed & ~buried;
    const open = state.live.flatMap((live) =>
      live.node.branches.flatMap((branch, index) =>
        rules.isOpen(branch, state.height, state.spent) && (branch.signers & this.#refusal) === 0n
          ? { live, index, branch }
          : [],
      ),
    );
    const needed = unionOf(open, ({ branch }) => ((branch.secrets & buried) === 0n ? branch.secrets : 0n));
    if ((needed & undecided & ~this.timedSecrets) !== 0n) {
      const secret = lowest(needed & undecided & ~this.timedSecrets);
      const matters = state.live.some(({ node }) => has(node.secrets, secret) && this.#matters(node));
      const decisions = [...this.#deciding(here, secret)];
      yield* matters ? decisions : decisions.slice(0, 1);
      return;
    }

    const enabled = open.flatMap(({ live, index, branch }) => {
      if (!isSubset(branch.secrets, state.revealed) || !satisfies(branch.predicate, world.values)) return [];
      const deeds = indicesOf(branch.signers).map((signer) => ({ signer, branch: writtenBranch(live.node, index) }));
      return deeds.some((deed) => this.#pledges.isTimed(deed)) ? [] : { live, index, branch, deeds };
    });
    const unseen = enabled.find(({ live }) => !this.#matters(live.node));
    if (unseen !== undefined) {
      yield this.#taking(here, unseen.live, unseen.index);
      return;
    }

    let urgent = false;
    for (const secret of indicesOf(undecided & this.timedSecrets)) {
      if (this.#pledges.stanceOn({ secret }, happened) === "held-back") continue;
      urgent = true;
      yield* this.#deciding(here, secret);
    }
    for (const transition of this.#timedAuthorisations(here)) {
      urgent = true;
      yield transition;
    }
    for (const { live, index, branch, deeds } of enabled) {
      // Refusals matter only in that they let time pass, so it is enough to try them in one order.
      if (!urgent && deeds.some((deed) => this.#pledges.stanceOn(deed, happened) === "free")) {
        yield this.#refusing(here, live, index, branch.signers);
      }
      urgent = true;
      yield this.#taking(here, live, index);
    }
    urgent ||= (this.#pledges.destroyed & ~state.spent) !== 0n;
    if (!urgent) yield this.#waiting(here);
    for (const deposit of indicesOf(this.#deposits(state) & ~state.spent & ~this.#pledges.kept)) {
      yield this.#making(here, [{ kind: "destroy", by: this.#contract.volatile[deposit]!.owner, deposit }]);
    }
  }

  /** What `keyOf` leaves out of the past. */
  watchedPayments(state: State): string {
    return indicesOf(this.#seen.totals)
      .map((participant) => state.paid[participant])
      .join();
  }

  /** A contract that does not matter is run in just one way. */
  #matters(node: Node): boolean {
    return canShow(this.#seen, node) || this.#pledges.triggers.length > 0;
  }

  #deposits(state: State): Bits {
    return unionOf(state.live, ({ node }) => node.deposits) | this.#watchedDeposits | this.#pledges.destroyed;
  }

  #relevant(state: State): Bits {
    return unionOf(state.live, ({ node }) => node.secrets) | this.timedSecrets;
  }

  #making(here: Configuration, moves: readonly Move[]): Transition & { next: Configuration } {
    return { moves, next: { ...here, state: rules.applyMoves(this.#contract, here.state, moves) } };
  }

  *#deciding(here: Configuration, secret: number): Generator<Transition> {
    const stance = this.#pledges.stanceOn({ secret }, here.happened);
    if (stance !== "obliged") yield { moves: [], next: { ...here, buried: here.buried | bit(secret) } };
    if (stance === "held-back") return;
    const happened = here.happened | this.#pledges.triggeredBy({ secret });
    for (const world of this.#values.assign(here.world, bit(secret), this.#relevant(here.state))) {
      yield this.#making({ ...here, world, happened }, rules.revealsOf(this.#contract, bit(secret)));
    }
  }

  *#timedAuthorisations(here: Configuration): Generator<Transition> {
    for (const live of this.#pledges.triggers.length > 0 ? here.state.live : []) {
      for (const [index, { signers }] of live.node.branches.entries()) {
        for (const signer of indicesOf(signers & ~this.#refusal)) {
          const deed = { signer, branch: writtenBranch(live.node, index) };
          const stance = this.#pledges.stanceOn(deed, here.happened);
          if (!this.#pledges.isTimed(deed) || stance === "held-back") continue;
          if (stance === "free") yield this.#refusing(here, live, index, signers & ~bit(signer));
          const happened = here.happened | this.#pledges.triggeredBy(deed);
          yield this.#making({ ...here, happened }, [
            { kind: "authorise", by: signer, serial: live.serial, branch: index },
          ]);
        }
      }
    }
  }

  #refusing(here: Configuration, refused: Live, index: number, missing: Bits): Transition {
    const node = withSigners(this.#contract, refused.node, index, missing | this.#refusal);
    const live = here.state.live.map((each) => (each === refused ? { ...each, node } : each));
    return { moves: [], next: { ...here, state: { ...here.state, live } } };
  }

  #taking(here: Configuration, live: Live, index: number): Transition {
    const { signers, secrets, payee } = live.node.branches[index]!;
    const by =
      signers !== 0n ? lowest(signers) : secrets !== 0n ? this.#contract.secrets[lowest(secrets)]!.owner : (payee ?? 0);
    const moves: Move[] = [
      ...rules.authorisationsOf(live, index),
      { kind: "fire", by, serial: live.serial, branch: index },
    ];
    const { next } = this.#making(here, moves);
    const more = rules.settlement(next.state, by, ~this.#seen.totals, this.#seen.liquidation);
    return { moves: [...moves, ...more], next: this.#making(next, more).next };
  }

  #waiting(here: Configuration): Transition {
    const { live, height } = here.state;
    let until = Infinity;
    for (const { node } of live)
      for (const { after } of node.branches) if (after > height) until = Math.min(until, after);
    return until === Infinity ? { moves: [], next: undefined } : this.#making(here, [{ kind: "wait", until }]);
  }
}
