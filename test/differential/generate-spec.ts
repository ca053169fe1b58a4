/* Makes a spec for a generated contract. Its code writes no state of the contract, so the original stays comparable. */
import { indented, isUnsigned, valueOf, writeTo } from "./generate-contract.ts";

const VARIABLE_TYPES = ["uint256", "uint256", "uint256", "uint256", "uint64", "uint8", "int40", "bool", "address"];
const FACTS = "LARVA_automaton, LARVA_state, LARVA_event, LARVA_key";
const FACT_TYPES = "bytes4 automaton, uint256 state, uint256 trigger, bytes32 key";
const KEYS = { none: "", id: "(uint256 id)", sender: "(address who)", both: "(uint256 id, address who)" };

class AutomatonGenerator {
  constructor(random, shape, name) {
    Object.assign(this, { random, shape, name });
    this.isDea = random.chance(0.2);
    this.keys = this.isDea ? "none" : random.pick(["none", "id", "id", "id", "id", "sender", "both"]);
    /** Each variable is set by one step and read by the next, so that two of them can share their bits. */
    this.isPhased = !this.isDea && random.chance(0.2);
    const own = (index) => ({ text: `v${index}`, type: this.isPhased ? "uint256" : random.pick(VARIABLE_TYPES) });
    this.variables = this.isDea
      ? [{ text: "sum", type: "uint256" }]
      : random.several(this.isPhased ? 2 : 0, random.pick([3, 3, 3, 7]), own);
    this.hasTable = !this.isDea && !this.isPhased && random.chance(0.12);
  }

  /** How an event that knows `id` under another name, or not at all, gives the key. */
  keyClause(id) {
    return { none: "", id: ` for (${id})`, sender: " for (msg.sender)", both: ` for (${id}, msg.sender)` }[this.keys];
  }

  /** An event has a `spell()`, an `amount` for guards and actions, and perhaps the `id` of an item. */
  callEvent(target, phase) {
    const { random } = this;
    const id = this.keys === "id" && random.chance(0.85) ? "id" : "k";
    const clause = id === "id" ? "" : this.keyClause(random.pick(["k", "k", "k ^ 1"]));
    const results = target.allocates ? id : { named: "r", unnamed: "r", pair: "_, r" }[target.results];
    const returns =
      phase === "after" && results && (target.allocates || random.chance(0.6)) ? ` returns (${results})` : "";
    return {
      identity: `${phase} ${target.name}`,
      isReachable: this.shape.entryPointsSay(`${target.name}(`),
      spell: () => `${phase}(${target.name}(${target.allocates ? "" : `${id}, `}n))${returns}${clause}`,
      amount: () => (returns.endsWith("r)") && random.chance(0.4) ? "r" : "n"),
      id,
      hasOld: phase === "after",
      // A result is not known at entry.
      oldId: target.allocates ? undefined : id,
    };
  }

  writeEvent() {
    const { random, shape, keys } = this;
    const id = keys === "id" ? "id" : "k";
    const indexed = (text, reading = text) => ({ text, reading, id, clause: keys === "id" ? "" : this.keyClause(id) });
    const plain = (text, reading = text) => ({ text, reading, clause: this.keyClause(`uint256(${reading}) % 2`) });
    const field = (item) => shape.fieldOf(item, isUnsigned).text;
    const watched = random.pick([
      indexed(field(`items[${id}]`)),
      indexed(field(`items[${id}]`)),
      indexed(`items[${id}]`, field(`items[${id}]`)),
      indexed(`marks[${id}]`),
      indexed(`list[${id}]`),
      keys === "both" && { text: "shares[id][who]", reading: "shares[id][who]", id: "id", clause: "" },
      keys === "id" && { text: "round", reading: "round", clause: " for (id)" },
      plain(random.pick(["total", "level", "hidden", field("single")])),
      plain("list", "list.length"),
    ]);
    const { text, reading, clause } = watched;

    const conditions = ["true", "true", `${reading} % 2 == 1`, `${reading} != old(${reading})`];
    return {
      identity: text.replace(/\[\w+\]/g, "[]"),
      isReachable: ["=", "+=", "^="].some((operator) => shape.entryPointsSay(`${text} ${operator} `)),
      spell: () => `${text}@(${random.pick(conditions)})${clause}`,
      amount: () => `uint256(${random.chance(0.3) ? `old(${reading})` : reading})`,
      id: watched.id,
    };
  }

  events(count) {
    const { random, shape } = this;
    const events = new Map();
    while (events.size < count) {
      const target = random.pick(shape.functions);
      const event = random.chance(events.size === 0 ? 0.1 : 0.3)
        ? this.writeEvent()
        : this.callEvent(target, target.allocates || random.chance(0.7) ? "after" : "before");
      if (!events.has(event.identity)) events.set(event.identity, event);
    }
    return [...events.values()];
  }

  stateReading({ id, hasOld, oldId }) {
    const { random, shape } = this;
    const places = (index) => [
      ...["total", "level", "hidden", "single.a"],
      ...(index ? [`marks[${index}]`] : []),
      ...(index && shape.collection !== "dynamic" ? [`items[${index}].a`, `items[${index}].a`] : []),
    ];
    return `uint256(${hasOld && random.chance(0.5) ? `old(${random.pick(places(oldId))})` : random.pick(places(id))})`;
  }

  guard(event, variables) {
    const { random } = this;
    const n = event.amount();
    const variable = random.pick(variables);
    const test = () =>
      random.pick([
        `${n} % ${random.between(2, 3)} != 0`,
        `${n} ${random.pick(["<", ">="])} ${random.between(2, 6)}`,
        `${this.stateReading(event)} ${random.pick(["<=", ">=", "!="])} ${n}`,
        "msg.sender != second",
        !this.isDea && `sum % 3 != 1`,
        variable !== undefined && `${variable.text} != (${valueOf(random, variable.type, n)})`,
        variable !== undefined && isUnsigned(variable) && `${variable.text} ${random.pick(["<=", ">="])} ${n}`,
        variable?.type === "uint256" && `${variable.text} + ${n} > 3`,
      ]);
    return random.chance(0.2) ? `${test()} ${random.pick(["&&", "||"])} ${test()}` : test();
  }

  /** Shows a value in the logs, where the comparison with the interpreter finds any bit that is wrong. */
  trace({ text, type }) {
    const word = { bool: `${text} ? 1 : 0`, address: `uint160(${text})`, int40: `uint40(${text})` }[type] ?? text;
    return `emit Traced(${word});`;
  }

  action(event, variables) {
    const { random } = this;
    const amount = () => (random.chance(0.8) ? event.amount() : this.stateReading(event));
    const entry = () => ({ text: `table[${event.amount()} % 2]`, type: "uint256" });
    const statements = random.several(1, Math.max(3, variables.length), () => {
      const variable = this.hasTable && random.chance(0.5) ? entry() : random.pick(variables);
      if (variable === undefined) return `emit Traced(${amount()});`;
      const write = writeTo(random, variable, amount());
      return random.pick([
        write,
        write,
        `if (${event.amount()} > 2) { ${write} }`,
        this.trace(variable),
        this.trace(variable),
      ]);
    });
    return `{ ${statements.join(" ")} }`;
  }

  transition(from, event, to, { guard, action }) {
    return `${from} -[${event.spell()}${guard ? ` | ${guard}` : ""}${action ? ` ~> ${action}` : ""}]-> ${to};`;
  }

  randomTransition(from, event, to, guardChance) {
    const { random, variables } = this;
    const guard = random.chance(guardChance) && this.guard(event, variables);
    return this.transition(from, event, to, { guard, action: random.chance(0.65) && this.action(event, variables) });
  }

  /** Stays or moves on, by two comparisons of the same operands. */
  fork(from, event, to) {
    const [left, right] = [`${event.amount()} / 2`, this.stateReading(event)];
    return [
      ["<", from],
      [">=", to],
    ].map(([operator, target]) =>
      this.transition(from, event, target, {
        guard: `${left} ${operator} ${right}`,
        action: this.action(event, this.variables),
      }),
    );
  }

  phasedTransition(from, event, to, step) {
    const variable = this.variables[Math.floor(step / 2) % this.variables.length];
    // A variable that is added to, not replaced, must still be zero when its turn comes.
    const write = `${variable.text} ${this.random.pick(["=", "=", "=", "^="])} ${event.amount()};`;
    return this.transition(from, event, to, { action: step % 2 === 0 ? write : this.trace(variable) });
  }

  policyLines(starts) {
    const { random } = this;
    const allBindAmount = starts.every(({ identity }) => /^(before|after) /.test(identity));
    const condition = random.pick(["total % 2 == 0", "msg.sender == first", allBindAmount && "n > 2"]);
    // Weft refuses a start that nobody could opt in to.
    const optIn = starts.every(({ isReachable }) => isReachable) && "opt-in";
    const policy = random.pick([optIn, optIn, optIn, "opt-out", "always", `when (${condition})`]);
    const stored = this.variables.find(({ type }) => type === "address")?.text;
    const parties = random.pick([
      "first",
      "first, second",
      "second, first",
      stored !== undefined && `${stored}, second`,
    ]);
    return [`monitoring ${policy};`, ...(random.chance(0.25) ? [`waivable by (${parties});`] : [])];
  }

  lines() {
    const { random, isDea, isPhased } = this;
    // Many plain transitions on one event are woven as a table.
    const isLong = !isPhased && random.chance(0.08);
    const [fewest, most] = isPhased ? [3, 3] : isLong ? [8, 10] : [0, 3];
    const middle = random.several(fewest, most, (index) => `S${index + 1}`);
    const isInvariant = middle.length === 0 && random.chance(0.6);
    const path = ["Start", ...middle, isInvariant ? "Start" : "Done"];
    const hasBad = random.chance(isDea ? 0.8 : 0.25);
    const events = this.events(isPhased ? 4 : random.between(2, isLong ? 2 : 4));
    const later = events.slice(1);

    const spine = path.slice(1).flatMap((to, step) => {
      const event = step === 0 ? events[0] : later[(step - 1) % later.length];
      if (isPhased) return this.phasedTransition(path[step], event, to, step);
      if (isLong) return this.transition(path[step], event, to, {});
      return random.chance(0.15)
        ? this.fork(path[step], event, to)
        : this.randomTransition(path[step], event, to, 0.25);
    });
    const sources = [...middle, ...(isDea || middle.length === 0 || random.chance(0.15) ? ["Start"] : [])];
    const others = random.several(isPhased ? 0 : 1, isPhased ? 1 : 5, () => {
      const from = random.shuffled([...sources, ...(!isInvariant && random.chance(0.2) ? ["Done"] : [])]);
      const to = random.pick([from[0], from[0], random.pick(path), hasBad && "Broken"]);
      const event = random.pick(random.chance(0.15) ? events : later);
      return this.randomTransition(from.slice(0, random.between(1, 2)).join(", "), event, to, 0.6);
    });
    const secondStart = random.chance(0.2) ? [this.randomTransition("Start", later[0], path[1], 0.25)] : [];
    const transitions = random.shuffled([...spine, ...others, ...secondStart]);

    const states = [
      "Start: initial",
      ...middle,
      ...(isInvariant ? [] : ["Done: accept"]),
      ...(hasBad ? ["Broken: bad"] : []),
    ];
    const variables = [
      ...this.variables.map(({ text, type }) => `${type} ${text};`),
      ...(this.hasTable ? ["mapping(uint256 => uint256) table;"] : []),
    ];
    const starts = sources.includes("Start") ? events : events.slice(0, 1 + secondStart.length);
    return [
      isDea ? `DEA ${this.name} {` : `transaction ${this.name}${KEYS[this.keys]} {`,
      ...indented([
        ...(isDea ? [] : [...this.policyLines(starts), `variables { ${variables.join(" ")} }`]),
        `states { ${random.shuffled(states).join("; ")}; }`,
        "transitions {",
        ...indented(transitions),
        "}",
      ]),
      "}",
    ];
  }
}

export function generateSpec(random, shape) {
  const names = ["Alpha", "Beta", "Gamma"].slice(0, random.pick([1, 1, 1, 2, 2, 3]));
  const report = `emit Broken(${FACTS});`;
  const reparation = random.pick([
    ...["", "", "", report, report],
    'revert("broken");',
    `require(LARVA_event % 2 == 0, "broken"); ${report}`,
  ]);
  const lines = [
    `declarations { uint256 sum; event Traced(uint256 value); event Broken(${FACT_TYPES}); event Satisfied(${FACT_TYPES}); }`,
    ...(random.chance(0.3) ? [`initialisation { sum = ${random.between(1, 5)}; }`] : []),
    ...(reparation ? [`reparation { ${reparation} }`] : []),
    ...(random.chance(0.3) ? [`satisfaction { emit Satisfied(${FACTS}); }`] : []),
    ...names.flatMap((name) => new AutomatonGenerator(random, shape, name).lines()),
  ];
  return ["monitor Subject {", ...indented(lines), "}", ""].join("\n");
}
