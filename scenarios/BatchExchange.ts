import { defineScenario } from "../src/plugin/gas-scenario.ts";
import { fundParties } from "./_parties.ts";

export default defineScenario({
  contract: "BatchExchange",

  async setup(stage) {
    return fundParties(await stage.deploy("BatchExchange"), stage);
  },

  async transaction({ exchange, tokenA, tokenB }, { accounts: [alice, bob], units }) {
    const [a, b] = [exchange.as(alice), exchange.as(bob)];
    await a.proposeExchange(bob.address, tokenA.address, units(9), tokenB.address, units(5));
    await b.acceptExchange();
    await a.deliverA(units(5));
    await b.deliverB(units(3));
    await a.deliverA(units(2));
    await a.deliverA(units(1));
    await b.deliverB(units(2));
    await a.deliverA(units(1));
    await b.collectB(units(6));
    await a.collectA(units(5));
    await b.collectB(units(3));
  },

  budget: { unmonitored: { percent: 0.2 }, monitored: { percent: 3.9 }, codeSize: 4600 },
});
