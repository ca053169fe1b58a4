import { conjunctsOf, not, underAlways, underEventually, type Quantifier } from "../logic/formula.ts";
import { bit, bitsKey, connected, indicesOf, isSubset, unionOf, type Bits } from "../model/bits.ts";
import { secretsOf, type Branch, type Node } from "../model/contract.ts";
import type { Move } from "../model/play.ts";
import { satisfies } from "../model/predicate.ts";
import { applyMoves, authorisationsOf, initialState, openingMoves, revealsOf, type Live } from "../model/state.ts";
import { groupsOf, SecretValues } from "../values/secret-values.ts";
import { openWorld, type World } from "../values/world.ts";
import { aftermathOf } from "./objective.ts";
import { impliesStart } from "./plan.ts";
import type { Setting } from "./setting.ts";

/** `<<>> G (assumptions -> <<coalition>> F liquidated)`, where the assumptions stay true once they are. */
export interface Liquidity {
  readonly coalition: Bits;
  readonly valid: Bits;
  readonly revealed: Bits;
}

/** A play that ends with a contract of which the coalition can take no branch. */
export interface Freeze {
  readonly moves: readonly Move[];
  readonly world: World;
  readonly serial: number;
}

export function liquidityOf({ stipulation }: Setting, { coalition, path }: Quantifier): Liquidity | undefined {
  const invariant = underAlways(path);
  if (coalition !== 0n || invariant === undefined) return undefined;
  // `assumptions -> ability` is held as `!(assumptions & !ability)`.
  const assumptions = conjunctsOf(not(invariant));
  const ability = not(assumptions.pop()!);
  if (ability.kind !== "can" || ability.coalition === 0n) return undefined;
  const target = underEventually(ability.path);
  if (target?.kind !== "atom" || target.atom.kind !== "liquidated") return undefined;
  if (stipulation === "optional" && !assumptions.some(impliesStart)) return undefined;
  const liquidity = { coalition: ability.coalition, valid: 0n, revealed: 0n };
  for (const assumption of assumptions) {
    const atom = assumption.kind === "atom" ? assumption.atom : undefined;
    if (atom?.kind === "valid" || atom?.kind === "revealed") liquidity[atom.kind] |= bit(atom.secret);
    else if (atom?.kind !== "initialized" && atom?.kind !== "committed") return undefined;
  }
  return liquidity;
}

/**
 * A contract is liquid exactly when the coalition can take some branch of every contract that can become live, once all
 * timeouts have passed: then it can finish whatever happens, since opponents run out of moves. What happens in a
 * parallel contract can only help, unless it spends a volatile deposit, so only those that share one are kept together.
 */
export function findFreeze(setting: Setting, liquidity: Liquidity): Freeze | undefined {
  const { contract, knowledge } = setting;
  const { coalition, valid } = liquidity;
  // Under mutual knowledge the strategy must also win where only one member's own secrets are as assumed.
  const viewers = knowledge === "mutual" ? indicesOf(coalition).map(bit) : [coalition];
  for (const trusted of new Set(viewers.map((viewer) => valid & secretsOf(contract, viewer)))) {
    const freeze = search(setting, liquidity, trusted);
    if (freeze !== undefined) return freeze;
  }
  return undefined;
}

interface Route {
  /** Last first. */
  readonly taken: { node: Node; index: number }[];
  readonly frozen: Node;
  readonly world: World;
}

function search(setting: Setting, liquidity: Liquidity, trusted: Bits): Freeze | undefined {
  const { contract, budget } = setting;
  const values = new SecretValues(groupsOf(contract.constraints), budget);
  const usable = trusted | liquidity.revealed;
  const visited = new Set<string>();

  function blockingWorld(node: Node, revealed: Bits, spent: Bits, world: World): World | undefined {
    const isWithinReach = ({ signers, deposits, secrets }: Branch): boolean =>
      isSubset(signers, liquidity.coalition) && (deposits & spent) === 0n && isSubset(secrets, revealed | usable);
    const branches = node.branches.filter(isWithinReach);
    if (branches.some(({ predicate }) => predicate === undefined)) return undefined;
    const needed = unionOf(branches, (branch) => branch.secrets);
    return values
      .assign(world, needed, needed)
      .find((each) => !branches.some(({ predicate }) => satisfies(predicate, each.values)));
  }

  function visit(nodes: readonly Node[], revealed: Bits, spent: Bits, world: World): Route | undefined {
    budget.spend(nodes.length);
    const secrets = unionOf(nodes, (node) => node.secrets);
    const deposits = unionOf(nodes, (node) => node.deposits);
    const shapes = nodes.map(({ shape }) => shape).sort((left, right) => left - right);
    const key = `${shapes.join()} ${bitsKey(revealed & secrets)} ${bitsKey(spent & deposits)} ${values.keyOf(world, secrets)}`;
    if (visited.has(key)) return undefined;
    visited.add(key);
    for (const node of nodes) {
      const blocking = blockingWorld(node, revealed, spent, world);
      if (blocking !== undefined) return { taken: [], frozen: node, world: blocking };
    }
    for (const [at, node] of nodes.entries()) {
      for (const [index, branch] of node.branches.entries()) {
        const rest = [...nodes.toSpliced(at, 1), ...aftermathOf(branch.next).open];
        if (rest.length === 0 || (branch.deposits & spent) !== 0n) continue;
        const nowSpent = spent | branch.deposits;
        const parts = connected(rest, (each) => each.deposits & ~nowSpent);
        for (const chosen of values.assign(world, branch.secrets, secrets)) {
          for (const part of satisfies(branch.predicate, chosen.values) ? parts : []) {
            const route = visit(part, revealed | branch.secrets, nowSpent, chosen);
            route?.taken.push({ node, index });
            if (route !== undefined) return route;
          }
        }
      }
    }
    return undefined;
  }

  const route = visit([contract.root], 0n, 0n, openWorld(contract));
  return route && playOf(setting, liquidity, usable, route);
}

function playOf({ contract }: Setting, liquidity: Liquidity, usable: Bits, { taken, frozen, world }: Route): Freeze {
  const moves: Move[] = [];
  let state = initialState(contract);
  const play = (more: readonly Move[]): void => {
    moves.push(...more);
    state = applyMoves(contract, state, more);
  };
  const waitUntil = (until: number): void => play(until > state.height ? [{ kind: "wait", until }] : []);
  // The newest, since an older contract of the same text is in a part that the route left behind.
  const liveOf = (node: Node): Live => state.live.findLast((live) => live.node === node)!;

  play(openingMoves(contract, 0n));
  for (const { node, index } of taken.toReversed()) {
    const live = liveOf(node);
    const { after, secrets } = node.branches[index]!;
    waitUntil(after);
    const preparation = [...revealsOf(contract, secrets & ~state.revealed), ...authorisationsOf(live, index)];
    const last = preparation.at(-1);
    const by = last !== undefined && "by" in last ? last.by : 0;
    play([...preparation, { kind: "fire", by, serial: live.serial, branch: index }]);
  }
  play(revealsOf(contract, liquidity.revealed & ~state.revealed));
  waitUntil(Math.max(...frozen.branches.map(({ after }) => after)));
  const needed = unionOf(frozen.branches, (branch) => branch.secrets);
  const invalid = needed & secretsOf(contract, liquidity.coalition) & ~usable & ~state.revealed;
  return { moves, world: { ...world, invalid }, serial: liveOf(frozen).serial };
}
