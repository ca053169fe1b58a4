/*
 * Makes a contract called Subject. Its functions act on an `id` and an amount `n`, and mean nothing. No expression has
 * two effects whose order matters, because the two code generators order them differently.
 */

const NARROW = ["uint8", "uint16", "uint64", "uint96", "uint128", "uint160", "uint240", "uint248"];
const FIELD_TYPES = {
  full: ["uint256"],
  padded: [...NARROW, "uint256", "uint256", "uint256", "address", "bool", "int40", "Phase"],
  packed: [...NARROW, "address", "bool", "int40"],
};
const COLLECTIONS = { mapping: "mapping(uint256 => Item)", fixed: "Item[4]", dynamic: "Item[]" };
const RESULTS = { none: "", named: "uint256 result", unnamed: "uint256", pair: "bool, uint256 result" };

export const isUnsigned = ({ type }) => type.startsWith("uint");

/** An expression of the type, made from the `uint256` expression `n`. */
export function valueOf(random, type, n) {
  if (type === "bool") return `${n} % 2 == 0`;
  if (type === "address") return "msg.sender";
  if (type === "Phase") return `Phase(${n} % 3)`;
  if (type.startsWith("int")) return `${type}(int256(${n} % 8) - 4)`;
  return random.chance(0.85) ? `${type}(${n})` : `type(${type}).max`;
}

/** One of the ways to spell a write. */
export function writeTo(random, { text, type }, n) {
  const value = valueOf(random, type, n);
  const plain = [`${text} = ${value};`, `${text} = ${value};`, `delete ${text};`];
  if (!/int/.test(type)) return random.pick(plain);
  return random.pick([
    ...plain,
    `${text} += ${value};`,
    `${text} ^= ${value};`,
    `unchecked { ${text} ${random.pick(["+=", "-=", "*="])} ${value}; }`,
    `unchecked { ${random.pick([`${text}++`, `--${text}`])}; }`,
    `if (${text} > 0) ${text}--; else ++${text};`,
  ]);
}

class ContractGenerator {
  /** The optional declarations that some statement needs, by name. */
  helpers = new Map();
  modifiers = new Map();
  /** Further ways to name an item, which the locals of the function being written allow. */
  aliases = [];

  constructor(random) {
    this.random = random;
    this.layout = random.pick(["full", "padded", "padded", "padded", "packed"]);
    this.collection = random.pick(["mapping", "mapping", "mapping", "fixed", "dynamic"]);
    this.shrinks = this.collection === "dynamic" && random.chance(0.4);
    /** With no early exit and few modifiers, Weft puts events in the body itself and reuses the body's locals. */
    this.isStraight = random.chance(0.35);
    this.hierarchy = this.isStraight ? "single" : random.pick(["single", "chain", "diamond"]);
    this.base = this.hierarchy === "single" ? "Subject" : "Base";
    this.typesAreNested = random.chance(0.4);
    this.isPrivate = random.chance(0.3);

    const someType = () => random.pick(FIELD_TYPES[this.layout]);
    const someUnsigned = () => (this.layout === "full" ? "uint256" : random.pick([...NARROW, "uint256"]));
    this.fields = random.several(2, 5, (index) => ({
      name: "abcde"[index],
      type: (index ? someType : someUnsigned)(),
    }));
    this.innerFields = random.chance(0.25) ? ["x", "y"].map((name) => ({ name, type: someUnsigned() })) : [];
    this.scalars = { total: "uint256", level: someUnsigned(), round: someUnsigned(), next: someUnsigned() };
    this.elementType = someUnsigned();

    const names = ["open", "fund", "move", "close", "_settle"].slice(random.below(2), random.between(4, 5));
    this.functions = names.map((name) => ({
      name,
      visibility: name.startsWith("_") ? "internal" : random.pick(["public", "public", "external"]),
      results: random.pick(["none", "none", "named", ...(this.isStraight ? [] : ["unnamed", "pair"])]),
    }));
    if (random.chance(0.4)) this.functions.unshift({ name: "create", visibility: "external", allocates: true });
  }

  placesIn(item) {
    return [
      ...this.fields.map(({ name, type }) => ({ text: `${item}.${name}`, type })),
      ...this.innerFields.map(({ name, type }) => ({ text: `${item}.inner.${name}`, type })),
    ];
  }

  /** The first field comes up most, so that what a contract writes and what its spec watches often meet. */
  fieldOf(item, isWanted = (_place) => true) {
    const places = this.placesIn(item).filter(isWanted);
    return this.random.pick([places[0], this.random.pick(places)]);
  }

  scalar(name) {
    return { text: name, type: this.scalars[name] };
  }

  item() {
    return this.random.pick(["items[id]", "items[id]", "items[id]", "items[id ^ 1]", "single", ...this.aliases]);
  }

  /** A pointer cannot be deleted or assigned through. */
  whole() {
    return this.item().replace("held", "items[id]");
  }

  place() {
    const { random, elementType: type } = this;
    if (random.chance(0.6)) return this.fieldOf(this.item());
    const entries = ["marks[id]", "shares[id][msg.sender]"].map((text) => ({ text, type }));
    return random.pick([...entries, ...["total", "level", "round"].map((name) => this.scalar(name))]);
  }

  reading() {
    const place = this.place();
    return isUnsigned(place) ? place.text : "total";
  }

  literal() {
    const values = (fields) => fields.map(({ type }) => valueOf(this.random, type, "n"));
    const inner = this.innerFields.length > 0 ? [`Inner(${values(this.innerFields).join(", ")})`] : [];
    return `Item(${[...values(this.fields), ...inner].join(", ")})`;
  }

  condition() {
    return this.random.pick(["n % 2 == 0", "n % 3 == 1", "n > 4", `${this.reading()} < n`]);
  }

  exit({ results, allocates }) {
    const value = this.random.pick(["n", this.reading()]);
    if (allocates) return "return id;";
    return results === "none" ? "return;" : results === "pair" ? `return (n > 2, ${value});` : `return ${value};`;
  }

  /** A write to a field of the pointer `item`, from outside the contract, where its types need their owner's name. */
  outsideHelper(name, declare) {
    const write = writeTo(this.random, this.fieldOf("item", isUnsigned), "n");
    const item = this.typesAreNested ? `${this.base}.Item` : "Item";
    if (!this.helpers.has(name)) this.helpers.set(name, declare(`${name}(${item} storage item, uint256 n)`, write));
  }

  pointerStatement() {
    const { random } = this;
    const write = () => writeTo(random, this.fieldOf("item"), "n");
    return random.run([
      () => `{ Item storage item = ${this.item()}; ${write()} ${write()} }`,
      () => `{ Item storage item = n % 2 == 0 ? ${this.item()} : single; ${write()} }`,
      () => `{ Item storage item = ${this.item()}; if (n > 3) item = ${this.item()}; ${write()} }`,
      () => {
        this.outsideHelper("touch", (head, body) => `library Tools { function ${head} internal { ${body} } }`);
        return `${this.item()}.touch(n);`;
      },
      () => {
        this.outsideHelper("adjust", (head, body) => `function ${head} { ${body} }`);
        return `adjust(${this.item()}, n);`;
      },
    ]);
  }

  wholeStatement() {
    const { random } = this;
    const [field] = this.placesIn("copy");
    return random.run([
      () => `delete ${this.whole()};`,
      () => `if (${this.condition()}) delete items[id];`,
      () => `${this.whole()} = ${this.literal()};`,
      () => random.pick(["items[id] = items[id ^ 1];", "single = items[id];", "items[id] = single;"]),
      () => `{ Item memory copy = items[id]; ${writeTo(random, field, "n")} ${this.whole()} = copy; }`,
      this.innerFields.length > 0 && (() => `delete ${this.item()}.inner;`),
    ]);
  }

  callStatement(caller) {
    const { random, functions } = this;
    const callee = random.pick(functions.slice(functions.indexOf(caller) + 1));
    if (callee === undefined) return "echo.poke();";
    const isExternal = callee.visibility === "external" || (callee.visibility === "public" && random.chance(0.2));
    const call = `${isExternal ? "this." : ""}${callee.name}(${random.pick(["id", "id", "id ^ 1"])}, n)`;
    const hasOneResult = callee.results === "named" || callee.results === "unnamed";
    return `if (${this.condition()}) ${hasOneResult && random.chance(0.5) ? `emit Noted(id, ${call})` : call};`;
  }

  statement(owner) {
    const { random, elementType } = this;
    const write = () => writeTo(random, this.place(), "n");
    const swap = () => {
      const [one, other] = [this.place(), this.scalar("level")];
      return one.text === other.text
        ? write()
        : `(${one.text}, level) = (${valueOf(random, one.type, "n")}, ${valueOf(random, other.type, `uint256(${this.reading()})`)});`;
    };
    const valued = () => {
      const { text, type } = random.pick([this.placesIn("items[id]")[0], this.scalar("level")]);
      return `unchecked { emit Noted(id, ${random.pick([`${text}++`, `--${text}`, `${text} += ${type}(n)`])}); }`;
    };
    return random.run([
      write,
      write,
      write,
      swap,
      valued,
      () => this.pointerStatement(),
      () => this.pointerStatement(),
      () => this.wholeStatement(),
      () => this.wholeStatement(),
      () => this.callStatement(owner),
      () => this.callStatement(owner),
      () => "echo.poke();",
      () => "echo.poke();",
      !this.isStraight && (() => `if (${this.condition()}) ${this.exit(owner)}`),
      !this.isStraight && (() => `if (${this.condition()}) { ${write()} ${this.exit(owner)} } else { ${write()} }`),
      this.aliases.includes("held") && (() => `if (n > 3) held = ${this.item()};`),
      () => `require(n != ${random.between(3, 6)}, "refused");`,
      () => `for (uint256 i = 0; i < n % 3; i++) { ${write()} }`,
      () => `marks[next++ % 4] ^= ${elementType}(n);`,
      () => random.pick([`list.push(${elementType}(n));`, "if (list.length > 0) list.pop();", "delete list;"]),
      () => "_hide(n);",
      !owner.runsTwice && (() => random.pick(["n = n / 2;", "id ^= 1;"])),
      owner.visibility === "public" && (() => `if (n == 7) ${owner.name}(id ^ 1, 0);`),
      (owner.results === "named" || owner.results === "pair") && (() => `result = ${this.reading()};`),
    ]);
  }

  modifier(owner) {
    const { random } = this;
    const write = () => writeTo(random, this.scalar(random.pick(["total", "level"])), "n");
    const bodies = {
      around: `${write()} _; ${write()}`,
      checked: `require(n != 2, "checked"); _;`,
      sometimes: "if (n % 4 != 3) _;",
      twice: "_; _;",
    };
    // The pipelines disagree on what a second run of the body sees of parameters and results.
    const name = random.pick(["around", "checked", "sometimes", owner.results === "none" && "twice"]);
    owner.runsTwice ||= name === "twice";
    this.modifiers.set(name, `modifier ${name}(uint256 n) { ${bodies[name]} }`);
    return `${name}(n)`;
  }

  header({ name, visibility, results, allocates }, attributes) {
    const returns = allocates ? "uint256 id" : RESULTS[results];
    const parameters = allocates ? "uint256 n" : "uint256 id, uint256 n";
    return `function ${name}(${parameters}) ${[visibility, ...attributes].join(" ")}${returns && ` returns (${returns})`}`;
  }

  locals() {
    const lines = [];
    if (this.random.chance(0.25)) {
      lines.push("uint256 other = id ^ 1;");
      this.aliases.push("items[other]");
    }
    if (this.random.chance(this.isStraight ? 0.6 : 0.15)) {
      lines.push(`Item storage held = ${this.item()};`);
      this.aliases.push("held", "held", "held", "held");
    }
    return lines;
  }

  definition(owner, attributes) {
    const { random } = this;
    const modifiers = random.chance(this.isStraight ? 0.15 : 0.35)
      ? random.several(1, 2, () => this.modifier(owner))
      : [];
    const statements = [
      ...(owner.allocates ? ["id = next++ % 4;"] : []),
      ...this.locals(),
      ...random.several(1, 4, () => this.statement(owner)),
      ...(owner.results === "unnamed" || (!this.isStraight && random.chance(0.2)) ? [this.exit(owner)] : []),
    ];
    this.aliases = [];
    return [`${this.header(owner, [...attributes, ...modifiers])} {`, ...indented(statements), "}"];
  }

  override(owner, attribute) {
    const { random } = this;
    const write = () => writeTo(random, this.isPrivate ? this.scalar("total") : this.place(), "n");
    const call = `${owner.results === "none" ? "" : "return "}super.${owner.name}(id, ${random.pick(["n", "n / 2"])});`;
    return [`${this.header(owner, ["virtual", attribute])} {`, ...indented([write(), call]), "}"];
  }

  types() {
    const struct = (name, fields) =>
      `struct ${name} { ${fields.map(({ name, type }) => `${type} ${name};`).join(" ")} }`;
    const inner = this.innerFields.length > 0 ? [{ name: "inner", type: "Inner" }] : [];
    return [
      "enum Phase { Early, Middle, Late }",
      ...inner.map(() => struct("Inner", this.innerFields)),
      struct("Item", [...this.fields, ...inner]),
    ];
  }

  storage() {
    const visibility = this.isPrivate ? "private" : "internal";
    return this.random.shuffled([
      `${COLLECTIONS[this.collection]} ${visibility} items;`,
      `Item ${visibility} single;`,
      `mapping(uint256 => ${this.elementType}) ${visibility} marks;`,
      `mapping(uint256 => mapping(address => ${this.elementType})) shares;`,
      `${this.elementType}[] list;`,
      ...Object.keys(this.scalars).map((name) => `${this.scalars[name]} ${name};`),
      "uint256 private hidden;",
      ...["Echo echo;", "address first;", "address second;"].map((variable) =>
        this.layout === "full" ? variable.replace(" ", " immutable ") : variable,
      ),
    ]);
  }

  /** Whether the body of an entry point has this text, with anything for the indices. */
  entryPointsSay(text) {
    const plain = (code) => code.replace(/\[.*?\]/g, "[]");
    const entryPoints = this.functions.filter(({ visibility }) => visibility !== "internal");
    return entryPoints.some(({ lines }) => plain(lines.join("\n")).includes(plain(text)));
  }

  resizers() {
    if (this.collection !== "dynamic") return [];
    const pushed = this.random.chance(0.5) ? this.literal() : "";
    return [
      `function grow(uint256 n) external { require(items.length < 4 && n != 5, "full"); items.push(${pushed}); }`,
      ...(this.shrinks ? ["function shrink(uint256 n) external { if (n < 3) items.pop(); }"] : []),
    ];
  }

  sources() {
    const { random, hierarchy, base, functions } = this;
    const overridden =
      hierarchy === "single" ? undefined : random.pick(functions.filter((one) => one.visibility !== "external"));
    for (const one of functions) one.lines = this.definition(one, one === overridden ? ["virtual"] : []);
    const override = (attribute) => (overridden ? this.override(overridden, attribute) : []);
    const contract = (header, lines) => [`${header} {`, ...indented(lines), "}"];
    const lower = contract(`contract ${base}`, [
      ...(this.typesAreNested ? this.types() : []),
      ...(this.helpers.has("touch") ? ["using Tools for Item;"] : []),
      ...this.storage(),
      "event Noted(uint256 indexed id, uint256 value);",
      "constructor(Echo echo_, address second_) { echo = echo_; first = msg.sender; second = second_; }",
      ...this.modifiers.values(),
      ...functions.flatMap(({ lines }) => lines),
      ...this.resizers(),
      "function _hide(uint256 n) internal { hidden ^= n; }",
    ]);
    const upper = (parents, attribute) =>
      contract(`contract Subject is ${parents}`, [
        "constructor(Echo echo_, address second_) Base(echo_, second_) {}",
        ...override(attribute),
      ]);
    const derived = {
      single: () => [],
      chain: () => upper("Base", "override"),
      diamond: () => [
        ...contract("abstract contract Left is Base", override("override")),
        ...contract("abstract contract Right is Base", override("override")),
        ...upper("Left, Right", "override(Left, Right)"),
      ],
    }[hierarchy]();
    const outside = [
      "interface Echo { function poke() external; }",
      ...(this.typesAreNested ? [] : this.types()),
      ...this.helpers.values(),
    ];
    const file = (lines) => ["// SPDX-License-Identifier: MIT", "pragma solidity ^0.8.20;", ...lines, ""].join("\n");
    return derived.length === 0 || random.chance(0.5)
      ? { "contracts/Subject.sol": file([...outside, ...lower, ...derived]) }
      : {
          "contracts/Base.sol": file([...outside, ...lower]),
          "contracts/Subject.sol": file(['import "./Base.sol";', ...derived]),
        };
  }
}

export function indented(lines) {
  return lines.map((line) => `    ${line}`);
}

/** `shape` tells the generator of specs what there is to read and watch. */
export function generateContract(random) {
  const shape = new ContractGenerator(random);
  return { shape, sources: shape.sources() };
}
