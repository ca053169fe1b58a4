import { callObserved, evaluate, execute, run } from "./interpreter.ts";
import { Monitor } from "./monitor.ts";
import { Journal, LITERAL, Revert, scalar, zero } from "./values.ts";

const NO_SPEC = { declarations: [], automata: [] };
const cellsOf = (values) =>
  values.map((value) => scalar(LITERAL, typeof value === "string" && !value.startsWith("0x") ? value : BigInt(value)));

class Contract {
  variables = new Map();

  constructor(world, name, address, spec, codes) {
    Object.assign(this, { world, address });
    this.lineage = [{ subNodes: spec.declarations }, ...world.declarations.lineage(name)];
    this.monitor = new Monitor(this, spec, codes);
  }

  /** The function or modifier that a name dispatches to, looking past `after` for `super`. */
  member(name, after?) {
    for (const definedIn of this.lineage.slice(this.lineage.indexOf(after) + 1)) {
      const node = definedIn.subNodes.find((member) => member.name === name && member.body);
      if (node) return { node, definedIn };
    }
    return undefined;
  }

  construct(args, frame) {
    const scope = this.monitor.scopeOf(frame);
    const members = this.lineage.toReversed().flatMap(({ subNodes }) => subNodes);
    for (const { name, typeName, expression } of members.flatMap(({ variables }) => variables ?? [])) {
      const cell = zero(this.world.declarations.typeOf(typeName), [name]);
      if (expression) this.world.journal.copy(cell, evaluate(expression, scope));
      this.variables.set(name, cell);
    }
    // Each constructor is taken to pass its own arguments on to its base.
    for (const node of members.filter(({ isConstructor }) => isConstructor))
      run({ node: { ...node, modifiers: [] } }, args, scope);
    if (this.monitor.spec.initialisation) execute(this.monitor.spec.initialisation, scope);
  }

  receive({ name, args }, frame) {
    const waived = this.monitor.spec.automata.find((automaton) => name === `waive${automaton.name}`);
    return waived ? this.monitor.waive(waived, args, frame) : callObserved(name, args, this.monitor.scopeOf(frame));
  }
}

/** When poked, makes the call that it is armed with back to the caller, once. */
class Echo {
  armed = undefined;

  constructor(world, address) {
    Object.assign(this, { world, address });
  }

  receive(_message, { sender }) {
    const call = this.armed;
    this.armed = undefined;
    if (call === undefined) return [];
    this.world.count("reentry");
    this.world.send(sender, { ...call, from: this.address });
    return [];
  }
}

/** A model of a chain. Addresses, booleans and enums are all bigints. */
export class World {
  journal = new Journal();
  contracts = new Map();
  logs = [];
  /** What the monitors did in the last transaction, even if it reverted, for tests to check that they reached it. */
  counts = {};

  constructor(declarations) {
    this.declarations = declarations;
  }

  count(what) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  log(address, name, values) {
    this.journal.set(this, "logs", [...this.logs, [address, name, ...values]]);
  }

  deploy(name, address, args, sender, spec = NO_SPEC, codes?) {
    const contract = new Contract(this, name, BigInt(address), spec, codes);
    this.contracts.set(contract.address, contract);
    contract.construct(cellsOf(args), { sender: BigInt(sender), choices: new Set() });
    return contract;
  }

  deployEcho(address) {
    const echo = new Echo(this, BigInt(address));
    this.contracts.set(echo.address, echo);
    return echo;
  }

  /** An external call. `entry` is the suffix of the entry point, and `choices` collects those that would matter. */
  call(address, { sender, entry = "", choices = new Set(), ...message }) {
    const mark = this.journal.undo.length;
    try {
      return this.contracts.get(address).receive(message, { sender, entry, choices });
    } catch (cause) {
      this.journal.rollBack(mark);
      throw cause;
    }
  }

  send(to, { name, args, from, entry }, choices?) {
    return this.call(BigInt(to), { name, args: cellsOf(args), sender: BigInt(from), entry, choices });
  }

  /** `{ results, logs, choices, counts }`, or `{ reason, isObjection, counts }` for a call that reverts. */
  transact(to, call, { dryRun = false } = {}) {
    const [counts, choices] = [{}, new Set()];
    Object.assign(this, { logs: [], journal: new Journal(), counts });
    try {
      return { results: this.send(to, call, choices).map(({ value }) => value), logs: this.logs, choices, counts };
    } catch (cause) {
      if (cause instanceof Revert) return { reason: cause.reason, isObjection: cause.isObjection, counts };
      throw cause;
    } finally {
      if (dryRun) this.journal.rollBack(0);
    }
  }
}
