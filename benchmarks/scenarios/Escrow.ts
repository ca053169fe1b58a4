import { defineScenario } from "../../src/gas/scenario.ts";

export default defineScenario({
  contract: "Escrow",
  setup: ({ deploy }) => deploy("Escrow"),

  async transaction(escrow, { accounts: [, seller, buyer], round, units }) {
    const price = units(1 + round);
    await escrow.as(seller).offer(price);
    await escrow.as(buyer, { value: price }).pay();
    await escrow.as(seller).ship();
    await escrow.as(buyer).confirm();
  },
});
