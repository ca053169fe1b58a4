import { expect } from "chai";
import { weave } from "../../src/api.ts";
import { LIMITS } from "../../src/spec/limits.ts";
import { Random } from "../differential/random.ts";
import { expectLocated, FUZZ_SCALE, mutate } from "./fuzz.ts";
import { PATH } from "./outline.ts";

const SHOP = `// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
contract Shop {
    struct Order { address buyer; uint256 price; }
    mapping(uint256 => Order) orders;
    uint256 public sales;
    function order(uint256 id, uint256 price) external { orders[id] = Order(msg.sender, price); }
    function pay(uint256 id, uint256 amount) external returns (bool) { sales += amount; return amount >= orders[id].price; }
    function ship(uint256 id) external { delete orders[id]; }
    function priceOf(uint256 id) external view returns (uint256) { return orders[id].price; }
    function count() internal returns (uint256) { return ++sales; }
}`;

const SPEC = `monitor Shop {
    declarations { uint256 public shared; }
    transaction Sale(uint256 id) {
        variables { uint256 due; }
        states { Start: initial; Ordered; Paid; Done: accept; }
        transitions {
            Start -[after(order(id, price)) ~> due = price;]-> Ordered;
            Ordered -[after(pay(id, amount)) | amount >= due]-> Paid;
            Paid -[after(ship(id))]-> Done;
        }
    }
}`;

/** Weaves SPEC with each `[from, to]` replaced, or with `edit` applied. */
async function weaveWith(edits, edit = (text) => text) {
  const spec = edit(edits.reduce((text, [from, to]) => text.replace(from, to), SPEC));
  return { spec, ...(await weave({ sources: { "contracts/Shop.sol": SHOP }, specs: { [PATH]: spec } })) };
}

function expectFinding(diagnostics, spec, { code, at, message = /./, hint }) {
  const found = diagnostics.find((one) => one.code === code && one.lineText?.slice(one.column - 1).startsWith(at));
  expect(found, `${code} at "${at}" among ${JSON.stringify(diagnostics, undefined, 1)}`).to.be.an("object");
  expectLocated(found, PATH, spec);
  expect(found.message).to.match(message);
  expect(found.hint).to.match(hint);
}

const ERRORS = {
  "a misspelt function": {
    edit: ["after(ship", "after(shipp"],
    code: "unknown-function",
    at: "shipp",
    hint: /mean ship\?/,
  },
  "a misspelt state": { edit: ["]-> Paid", "]-> Payd"], code: "unknown-state", at: "Payd", hint: /mean Paid\?/ },
  "a wrong argument count": {
    edit: ["order(id, price)", "order(id, price, extra)"],
    code: "argument-count",
    at: "after(order",
    message: /takes 2.*lists 3/,
    hint: /order\(uint256, ?uint256\)/,
  },
  "a missing key": { edit: ["ship(id)", "ship"], code: "missing-key", at: "after(ship", hint: /for \(/ },
  "an ill-typed guard": { edit: ["amount >= due", "amount + due"], code: "type", at: "amount + due", hint: /bool/ },
  "an ill-typed key": {
    edit: ["ship(id))", "ship) for (msg.sender)"],
    code: "type",
    at: "msg.sender",
    hint: /uint256/,
  },
  "a misspelt name in a guard": { edit: [">= due", ">= salse"], code: "unknown-name", at: "salse", hint: /sales/ },
  "a write to a declaration": {
    edit: ["due = price;", "{ due = price; shared++; }"],
    code: "locality",
    at: "shared++",
    hint: /DEA/,
  },
  "a write to the contract": {
    edit: ["due = price;", "{ due = price; count(); }"],
    code: "locality",
    at: "{ due",
    hint: /DEA/,
  },
  "a guard with an effect": {
    edit: [">= due", ">= due + count()"],
    code: "effect-in-expression",
    at: "amount >=",
    hint: /action/,
  },
  "old in a before event": {
    edit: ["after(ship(id))", "before(ship(id)) | old(sales) > 0"],
    code: "no-entry",
    at: "old(",
    hint: /after event/,
  },
  "a misspelt variable": {
    edit: ["after(ship(id))", "order[id]@(true)"],
    code: "unknown-variable",
    at: "order[",
    hint: /./,
  },
  "a misspelt field": {
    edit: ["after(ship(id))", "orders[id].prize@(true)"],
    code: "unknown-field",
    at: "prize",
    hint: /price/,
  },
  "a getter as an event": {
    edit: ["ship(id))", "sales) for (1)"],
    code: "not-a-function",
    at: "sales",
    hint: /sales@/,
  },
  "a misspelt contract": {
    edit: ["monitor Shop", "monitor Shoop"],
    code: "unknown-contract",
    at: "Shoop",
    hint: /Shop/,
  },
};

describe("errors in a spec", () => {
  for (const [name, { edit, ...expected }] of Object.entries(ERRORS)) {
    it(`reports ${name} at its place, with a hint, and weaves nothing`, async () => {
      const { spec, files, diagnostics } = await weaveWith([edit]);
      expect(files).to.deep.equal({});
      expect(diagnostics.filter(({ severity }) => severity === "error")).to.have.length(1);
      expectFinding(diagnostics, spec, expected);
    });
  }

  it("reports a read of what optional code writes", async () => {
    const reparation = ["transaction Sale", "reparation { shared = 1; }\n$&"];
    const { spec, diagnostics } = await weaveWith([reparation, [">= due", ">= due + shared"]]);
    expectFinding(diagnostics, spec, { code: "locality", at: "shared]", message: /spec\.dea:3/, hint: /DEA/ });
  });

  for (const names of [
    ["a misspelt function", "a misspelt state", "an ill-typed guard", "a write to a declaration"],
    ["a wrong argument count", "a missing key", "a misspelt name in a guard"],
  ]) {
    it(`reports at once: ${names.join(", ")}`, async () => {
      const { spec, diagnostics } = await weaveWith(names.map((name) => ERRORS[name].edit));
      for (const name of names) expectFinding(diagnostics, spec, ERRORS[name]);
    });
  }

  it("blames an unfinished declaration on the spec, not on the contract", async () => {
    const { spec, diagnostics } = await weaveWith([["shared; ", "shared; id"]]);
    expectLocated(diagnostics[0], PATH, spec);
    expect(diagnostics[0].line).to.equal(2);
  });

  it("locates an error alike with CRLF, a byte order mark, tabs and Unicode before it", async () => {
    const { edit } = ERRORS["a misspelt name in a guard"];
    const vary = (text) =>
      `\ufeff${text}`.replaceAll("    ", "\t").replaceAll("| ", "| /* ħ😀 */ ").replaceAll("\n", "\r\n");
    const [{ line, column, lineText }] = (await weaveWith([edit], vary)).diagnostics;
    expect([line, lineText.slice(column - 1, column + 4)]).to.deep.equal([8, "salse"]);
  });

  it("refuses a spec that is too large, naming the file", async () => {
    const { diagnostics } = await weaveWith([], (text) => text + " ".repeat(LIMITS.specBytes));
    expect(diagnostics.map(({ code, file }) => [code, file])).to.deep.equal([["too-large", PATH]]);
  });

  it("weaves a damaged spec, or gives located errors against it", async function () {
    this.timeout(this.timeout() * FUZZ_SCALE);
    const codes = new Set();
    for (let seed = 0; seed < 60 * FUZZ_SCALE; seed++) {
      const { spec, files, diagnostics } = await weaveWith([], (text) => mutate(new Random("weave", seed), text));
      const errors = diagnostics.filter(({ severity }) => severity === "error");
      if (errors.length > 0) expect(files, spec).to.deep.equal({});
      for (const error of errors) {
        expectLocated(error, PATH, spec);
        codes.add(error.code);
      }
    }
    expect(codes.size).to.be.above(3);
  });
});

describe("advice on a spec that weaves", () => {
  it("has none for a sound spec", async () => {
    expect((await weaveWith([])).diagnostics).to.deep.equal([]);
  });

  describe("with several weaknesses", () => {
    let woven;
    before(async () => {
      woven = await weaveWith([
        ["uint256 public shared;", "uint256 idle;"],
        ["uint256 due;", "uint256 due; uint256 spare;"],
        ["Paid; Done", "Paid; Lost; Disputed; Done"],
        [
          "Paid -[after(ship(id))]-> Done;",
          `Paid -[after(pay(id, _))]-> Done;
           Paid -[after(pay(id, amount)) | amount == 0]-> Paid;
           Ordered -[after(pay(id, amount)) | amount == 1]-> Disputed;`,
        ],
      ]);
    });

    const WARNINGS = {
      "an unreachable state": { code: "unreachable-state", at: "Lost", hint: /transition/ },
      "a state that cannot finish": { code: "cannot-finish", at: "Disputed", message: /stuck/, hint: /accept/ },
      "a shadowed transition": {
        code: "shadowed-transition",
        at: "Paid -[after(pay(id, a",
        message: /dea:9/,
        hint: /first/,
      },
      "an unused variable": { code: "unused-variable", at: "spare", hint: /remove/ },
      "an unused declaration": { code: "unused-variable", at: "uint256 idle", hint: /remove/ },
      "a function that takes the key unseen": {
        code: "unmentioned-function",
        at: "Sale",
        message: /ship/,
        hint: /after\(ship/,
      },
    };
    for (const [name, expected] of Object.entries(WARNINGS)) {
      it(`warns of ${name}`, () => expectFinding(woven.diagnostics, woven.spec, expected));
    }

    it("warns of nothing else, and still weaves", () => {
      expect(woven.diagnostics.map(({ severity }) => severity)).to.deep.equal(
        Object.keys(WARNINGS).map(() => "warning"),
      );
      expect(woven.artifacts).to.have.property("MonitoredShop");
    });
  });
});
