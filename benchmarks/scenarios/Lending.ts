import { MaxUint256 } from "ethers";
import { defineScenario } from "../../src/gas/scenario.ts";

export default defineScenario({
  contract: "Lending",

  async setup({ accounts: [lender, borrower], at, deploy, units }) {
    const token = await deploy("Token", ["Token", "T", units(1_000_000)]);
    const logic = await deploy("Lending");
    const proxy = await deploy("@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol:ERC1967Proxy", [
      logic.address,
      logic.calldata("initialize", [token.address]),
    ]);
    for (const party of [lender, borrower]) await token.as(party).approve(proxy.address, MaxUint256);
    return at("Lending", proxy.address);
  },

  async transaction(lending, { accounts: [lender, borrower], units }) {
    const id = await lending.as(borrower, { value: units(1) }).ask(units(2000));
    await lending.as(lender).fund(id);
    await lending.as(borrower).repay(id, units(500));
    await lending.as(borrower).repay(id, units(1500));
    await lending.as(borrower).reclaim(id);
  },
});
