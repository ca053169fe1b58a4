import { defineScenario } from "../../src/gas/scenario.ts";

export default defineScenario({
  contract: "Auction",
  setup: ({ deploy }) => deploy("Auction"),

  async transaction(auction, { accounts: [seller, ...bidders], advanceTime, units }) {
    const id = await auction.as(seller).list(units(1), 3600);
    for (const [index, bidder] of bidders.slice(0, 3).entries()) {
      await auction.as(bidder, { value: units(index + 1) }).bid(id);
    }
    advanceTime(3600);
    await auction.settle(id);
    await auction.as(seller).withdraw();
  },
});
