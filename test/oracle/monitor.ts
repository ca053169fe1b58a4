/* The meaning of a spec, stated as directly as possible: one record for each instance, and no packing. */
import { solidityPackedKeccak256 } from "ethers";
import { evaluate, execute, holds, within } from "./interpreter.ts";
import { copyOf, Revert, scalar, WORD, zero } from "./values.ts";

const named = (names, values) => Object.fromEntries(names.map((name, index) => [name, values[index]]));

function keyWord(key) {
  if (key.length < 2) return key[0] ?? 0n;
  return BigInt(solidityPackedKeccak256(["uint256[]"], [key]));
}

/** The indices that a write to `path` gives a pattern, if it is a write to the pattern or to something around it. */
function matchWrite(pattern, path) {
  const names = {};
  for (const [depth, { isIndex, name }] of pattern.entries()) {
    if (depth >= path.length && isIndex) return undefined;
    if (isIndex) names[name] = scalar(WORD, path[depth]);
    else if (depth < path.length && path[depth] !== name) return undefined;
  }
  return names;
}

/** The values of a transition's `old(...)`s. One that cannot be computed fails only if it is used. */
function captureOlds(transition, scope) {
  const capture = (node) => {
    try {
      const value = copyOf(evaluate(node.arguments[0], scope));
      return () => value;
    } catch (cause) {
      return () => {
        throw cause;
      };
    }
  };
  return new Map(transition.olds.map((node) => [node, capture(node)]));
}

function hasIndexedOlds({ transitions }, { id }) {
  const olds = transitions.flatMap((transition) => (transition.event.id === id ? transition.olds : []));
  return JSON.stringify(olds).includes("IndexAccess");
}

export class Monitor {
  /** By automaton and key: `{ state, variables, votes }`, or `{ waived }`, or nothing. */
  instances = {};
  /** Every automaton and key that has had an event. */
  seen = new Map();
  /** Counts the instances ever started, which gives each its age. */
  starts = 0;

  /** `codes(automaton, state, transition)` gives the three numbers by which the woven contract names them. */
  constructor(contract, spec, codes) {
    Object.assign(this, { contract, spec, codes, world: contract.world });
  }

  scopeOf(frame, names = {}) {
    return within({ contract: this.contract, frame, locals: null }, names);
  }

  instanceOf(automaton, key) {
    const instance = this.instances[[automaton.name, ...key].join()];
    return instance?.waived ? undefined : instance;
  }

  stateOf(automaton, key) {
    return this.instanceOf(automaton, key)?.state ?? automaton.initial;
  }

  isMonitored(automaton, key) {
    const instance = this.instances[[automaton.name, ...key].join()];
    return instance === undefined ? automaton.policy === "always" : !instance.waived;
  }

  put(automaton, key, instance) {
    this.world.journal.set(this.instances, [automaton.name, ...key].join(), instance);
  }

  aroundCall(name, args, { frame }, body) {
    const isOutermost = frame.called === undefined;
    frame.called ??= name;
    const copies = args.map((argument) => copyOf(argument));
    const occurrences = (phase) =>
      this.spec.automata.map((automaton) => ({
        automaton,
        candidates: automaton.transitions
          .filter(({ event }) => event.id === `${phase} ${name}`)
          .map((transition) => ({
            ...this.candidate(transition, frame, named(transition.event.parameters, copies)),
            isOutermost,
          })),
      }));
    const afterwards = occurrences("after");
    for (const { automaton, candidates } of occurrences("before").reverse()) this.step(automaton, candidates);
    const results = body();
    for (const { automaton, candidates } of afterwards) {
      for (const { transition, scope } of candidates)
        Object.assign(scope.locals, named(transition.event.results, results));
      this.step(automaton, candidates);
    }
    return results;
  }

  aroundWrite(paths, site, change, shortestPattern = 1) {
    const occurrences = paths.flatMap((path) =>
      this.spec.automata.flatMap((automaton) => {
        const candidates = automaton.transitions.flatMap((transition) => {
          const { pattern = [] } = transition.event;
          const names = pattern.length >= shortestPattern && matchWrite(pattern, path);
          return names ? [this.candidate(transition, site.frame, names, site)] : [];
        });
        const byPattern = Map.groupBy(candidates, ({ transition }) => transition.event.id);
        return [...byPattern.values()].map((group) => ({ automaton, candidates: group }));
      }),
    );
    change();
    for (const { automaton, candidates } of occurrences) {
      this.step(
        automaton,
        candidates.filter(({ transition, scope }) => holds(transition.event.condition, scope)),
      );
    }
  }

  candidate(transition, frame, names, site?) {
    const scope = this.scopeOf(frame, names);
    return { transition, site, startsAtEntry: this.starts, scope: { ...scope, olds: captureOlds(transition, scope) } };
  }

  keyOf(automaton, { transition, scope, site }) {
    if (!transition.keys) return automaton.keys.map((name) => scope.locals[name].value);
    const isFromSite = (node) => site && automaton.keys.includes(node.name) && !(node.name in scope.locals);
    return transition.keys.map((node) => evaluate(node, isFromSite(node) ? site : scope).value);
  }

  /** The entry point chooses for the start that it is, or else for all that it leads to. Any other has the default. */
  isChosen(automaton, scope, isOutermost) {
    const { policy, when, transitions, initial } = automaton;
    const { called, entry, choices } = scope.frame;
    if (policy === "always") return true;
    const isEntryAStart = transitions.some(({ from, event }) => from.includes(initial) && event.name === called);
    const suffix = policy === "opt-out" ? "Unmonitored" : "Monitored";
    const canChoose = isOutermost || !isEntryAStart;
    if (canChoose) choices.add(suffix);
    if (canChoose && entry === suffix) return policy !== "opt-out";
    return policy === "opt-out" || (policy === "when" && holds(when, scope));
  }

  fresh(automaton) {
    const variables = automaton.variables.map(({ name, typeName }) => [
      name,
      zero(this.world.declarations.typeOf(typeName)),
    ]);
    return { state: automaton.initial, variables: Object.fromEntries(variables), votes: [] };
  }

  /** One event for one automaton. `candidates` are the transitions on that event, in file order. */
  step(automaton, candidates) {
    try {
      if (candidates.length > 0) this.move(automaton, candidates);
    } catch (cause) {
      throw Object.assign(cause, { isObjection: true });
    }
  }

  move(automaton, candidates) {
    const [first] = candidates;
    const key = this.keyOf(automaton, first);
    const keyNames = named(
      automaton.keys,
      key.map((value) => scalar(WORD, value)),
    );
    this.seen.set([automaton.name, ...key].join(), { automaton, key });

    let instance = this.instanceOf(automaton, key);
    if (instance?.start > first.startsAtEntry && hasIndexedOlds(automaton, first.transition.event))
      this.world.count("old of a late instance");
    const isStart = candidates.some(({ transition }) => transition.from.includes(automaton.initial));
    if (automaton.kind === "DEA") {
      instance ??= this.fresh(automaton);
    } else if (isStart && (instance === undefined || automaton.tags.get(instance.state) === "accept")) {
      if (!this.isChosen(automaton, within(first.scope, keyNames), first.isOutermost))
        return this.put(automaton, key, undefined);
      this.world.count(instance ? "restart" : "start");
      instance = { ...this.fresh(automaton), start: ++this.starts };
      this.put(automaton, key, instance);
    } else if (instance === undefined) {
      if (!this.isMonitored(automaton, key)) return;
      instance = this.fresh(automaton);
    }

    const { state, variables } = instance;
    const facts = () => [...this.codes(automaton, state, first.transition), keyWord(key)];
    const taken = candidates
      .map(({ transition, scope }) => ({ ...transition, scope: within(scope, { ...keyNames, ...variables }) }))
      .find(({ from, guard, scope }) => from.includes(state) && (guard === undefined || holds(guard, scope)));
    if (taken === undefined) {
      if (automaton.kind !== "DEA") this.violate(facts(), first.scope.frame);
      return;
    }
    this.world.count("step");
    if (taken.event.pattern) this.world.count("step on a write");
    if (automaton.kind === "DEA") this.world.count("step of a DEA");
    this.put(automaton, key, { ...instance, state: taken.to });
    if (taken.action) execute(taken.action, taken.scope);
    const tag = automaton.tags.get(taken.to);
    if (tag === "accept") this.world.count("finish");
    if (tag === "bad") this.violate(facts(), first.scope.frame);
    const isSatisfied = tag === "accept" && (automaton.kind !== "DEA" || this.everyDeaAccepts());
    if (isSatisfied) this.runBlock(this.spec.satisfaction, facts(), first.scope.frame);
  }

  everyDeaAccepts() {
    const deas = this.spec.automata.filter(({ kind }) => kind === "DEA");
    return deas.every((dea) => dea.tags.get(this.stateOf(dea, [])) === "accept");
  }

  violate(facts, frame) {
    this.world.count("violation");
    if (this.spec.reparation === undefined) throw new Revert("MonitorViolation", ...facts);
    this.runBlock(this.spec.reparation, facts, frame);
  }

  runBlock(block, facts, frame) {
    const values = facts.map((fact) => scalar(WORD, fact));
    const names = named(["LARVA_automaton", "LARVA_state", "LARVA_event", "LARVA_key"], values);
    if (block) execute(block, this.scopeOf(frame, names));
  }

  /** A vote to end monitoring. It reverts unless the key is monitored and the sender is a party. */
  waive(automaton, args, frame) {
    const key = args.map(({ value }) => value);
    const instance = this.instanceOf(automaton, key);
    if (instance === undefined) throw new Revert("refused waiver");
    const scope = this.scopeOf(frame, { ...named(automaton.keys, args), ...instance.variables });
    const mine = automaton.parties.map((party) => evaluate(party, scope).value === frame.sender);
    if (!mine.includes(true)) throw new Revert("refused waiver");
    const votes = mine.map((isMine, index) => isMine || instance.votes[index] === true);
    this.world.count(votes.includes(false) ? "vote" : "waiver");
    this.put(automaton, key, votes.includes(false) ? { ...instance, votes } : { waived: true });
    return [];
  }
}
