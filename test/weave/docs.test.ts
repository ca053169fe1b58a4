import { readFileSync } from "node:fs";
import { expect } from "chai";
import { weave } from "../../src/api.ts";
import { resolvePackage } from "../support/weaving.ts";

function blocksOf(page, language) {
  const text = readFileSync(new URL(`../../${page}`, import.meta.url), "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`${language}.*\\n([^]*?)^\`\`\``, "gm"))].map((match) => match[1]);
}

describe("the specs in the docs", () => {
  it("README: adds orderMonitored to the tutorial's shop", async () => {
    const { diagnostics, manifest } = await weave({
      sources: { "contracts/Shop.sol": blocksOf("docs/tutorial.md", "solidity")[0] },
      specs: { "monitors/Shop.dea": blocksOf("README.md", "dea")[0] },
    });
    expect(diagnostics).to.deep.equal([]);
    expect(manifest.contracts.Shop.entryPoints.map(({ signature }) => signature)).to.deep.equal(["orderMonitored()"]);
  });

  it("language.md: weave with no finding", async () => {
    const specs = Object.fromEntries(
      blocksOf("docs/language.md", "dea").map((text, at) => [`monitors/${at}.dea`, text]),
    );
    const { diagnostics, manifest } = await weave({ sources: {}, specs, resolve: resolvePackage });
    expect(diagnostics).to.deep.equal([]);
    expect(manifest.contracts).to.have.keys("ERC20", "TimelockController");
    expect(manifest.layouts.ERC20.automata.Conservation.cells).to.deep.equal([]);
  });
});
