import { defineScenario } from "../src/plugin/gas-scenario.ts";
import { fundParties } from "./_parties.ts";

export default defineScenario({
  contract: "SimpleExchange",

  async setup(stage) {
    return fundParties(await stage.deploy("SimpleExchange"), stage);
  },

  async transaction({ exchange, tokenA, tokenB }, { accounts: [alice, bob], units }) {
    const [a, b] = [exchange.as(alice), exchange.as(bob)];
    await a.proposeExchange(bob.address, tokenA.address, units(9), tokenB.address, units(5));
    await b.acceptExchange();
    await a.deliverA();
    await b.deliverB();
    await b.collectB();
    await a.collectA();
  },

  budget: { unmonitored: { percent: 0.2 }, monitored: { percent: 1 }, codeSize: 3900 },
});
