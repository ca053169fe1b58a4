import { expect } from "chai";
import { weave } from "../../src/api.ts";

const contract = (name, more = "") => `// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
contract ${name} { uint256 calls; function initialize() external { calls++; }
  function open(uint128) external { calls++; } function close(uint128) external { calls++; } ${more} }`;
const order = ({
  name = "Order",
  key = "uint128",
  head = "",
  open = "Open",
} = {}) => `transaction ${name}(${key} id) { ${head}
  states { Start: initial; ${open}; Done: accept; }
  transitions { Start -[after(open(id))]-> ${open}; ${open} -[after(close(id))]-> Done; } }`;

/** The codes of all that a second weave reports, given the manifest of the first. */
async function afterUpgrade(before, after, next = "V1") {
  const first = await weave({
    sources: { "contracts/V1.sol": contract("V1") },
    specs: { "monitors/a.dea": `monitor V1 { ${before} }` },
  });
  expect(first.diagnostics.filter(({ severity }) => severity === "error")).to.deep.equal([]);
  const second = await weave({
    sources: { [`contracts/${next}.sol`]: contract(next) },
    specs: { "monitors/a.dea": `monitor ${next} { ${after} }` },
    manifest: first.manifest,
  });
  return second.diagnostics.map(({ code }) => code);
}

describe("An upgrade is refused if it", () => {
  const declared = (text) => `declarations { ${text} } ${order()}`;
  it("reorders a declared struct", async () => {
    const books = (members) => declared(`struct Book { ${members} } mapping(address => Book) public books;`);
    expect(await afterUpgrade(books("uint256 paid; uint256 owed;"), books("uint256 owed; uint256 paid;"))).to.include(
      "layout-conflict",
    );
  });
  it("retypes a declaration in a contract with another name", async () => {
    expect(await afterUpgrade(declared("uint256 public total;"), declared("uint64 public total;"), "V2")).to.include(
      "layout-conflict",
    );
  });
  it("retypes a key in a contract with another name", async () => {
    expect(await afterUpgrade(order(), order({ key: "uint256", open: "Running" }), "V2")).to.include("layout-conflict");
  });
  it("adds an initial value or an enabling step that the spent initialiser would have to run", async () => {
    const once = `initialisation deferred {} ${order()}`;
    expect(await afterUpgrade(once, `declarations { uint256 public cap = 9; } ${once}`)).to.include("layout-conflict");
    const pausing = `initialisation deferred { LARVA_EnableContract(); } reparation { LARVA_DisableContract(); } ${order()}`;
    expect(await afterUpgrade(once, pausing)).to.include("layout-conflict");
  });
  it("changes an earlier version so that a later one would misread its states", async () => {
    const sources = { "contracts/V1.sol": contract("V1"), "contracts/V2.sol": contract("V2") };
    const withStates = (states) => order().replace("Done: accept;", `Done: accept; ${states}`);
    const specs = (one, two) => ({
      "monitors/a.dea": `monitor V2 { ${withStates(two)} } monitor V1 { ${withStates(one)} }`,
    });
    const { manifest } = await weave({ sources, specs: specs("", "Shipped;") });
    const { diagnostics } = await weave({ sources, manifest, specs: specs("Paid;", "Paid; Shipped;") });
    expect(diagnostics.map(({ code }) => code)).to.include("layout-conflict");
    const { layouts } = (await weave({ sources, manifest, specs: specs("Paid;", "Shipped; Paid;"), relayout: ["V2"] }))
      .manifest;
    expect(layouts.V2.automata.Order.states).to.include(layouts.V1.automata.Order.states).and.to.have.property("Paid");
  });
  it("renames an automaton", async () => {
    expect(await afterUpgrade(order(), order({ name: "Purchase" }))).to.include("layout-conflict");
  });
  it("renames a declaration", async () => {
    expect(await afterUpgrade(declared("uint256 public total;"), declared("uint256 public spent;"))).to.include(
      "layout-conflict",
    );
  });
  it("makes an optional transaction compulsory, which would strand the unmonitored ones", async () => {
    expect(await afterUpgrade(order(), order({ head: "monitoring always;" }))).to.include("layout-conflict");
  });
});

it("An upgrade may add states, variables and enum members, and drop an automaton with a warning", async () => {
  const declared = (members) => `declarations { enum Kind { ${members} } Kind public kind; }`;
  const grown = order({ head: "variables { uint8 n; }" }).replace("Done: accept;", "Done: accept; Late;");
  expect(await afterUpgrade(declared("A") + order(), declared("A, B") + grown, "V2")).to.not.include("layout-conflict");
  expect(await afterUpgrade(order() + order({ name: "Other" }), order())).to.deep.equal(["dropped-state"]);
});

it("Two upgradeable contracts whose automata share a name are told how to part", async () => {
  const { diagnostics } = await weave({
    sources: { "contracts/Shop.sol": contract("Shop"), "contracts/Auction.sol": contract("Auction") },
    specs: { "monitors/a.dea": `monitor Shop { ${order()} } monitor Auction { ${order({ open: "Bidding" })} }` },
  });
  expect(diagnostics.map(({ hint }) => hint).join()).to.match(/an upgrade of (Shop|Auction).*rename the automaton/);
});
