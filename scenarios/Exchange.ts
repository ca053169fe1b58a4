import { defineScenario } from "../src/plugin/gas-scenario.ts";
import { fundParties } from "./_parties.ts";

export default defineScenario({
  contract: "Exchange",

  async setup(stage) {
    return fundParties(await stage.deploy("Exchange"), stage);
  },

  async transaction({ exchange, tokenA, tokenB }, { accounts: [alice, bob], units }) {
    const [a, b] = [exchange.as(alice), exchange.as(bob)];
    const id = await a.proposeExchange(bob.address, tokenA.address, units(9), tokenB.address, units(5));
    await b.acceptExchange(id);
    await a.deliverA(id, units(5));
    await b.deliverB(id, units(3));
    await a.deliverA(id, units(2));
    await a.deliverA(id, units(1));
    await b.deliverB(id, units(2));
    await a.deliverA(id, units(1));
    await b.collectB(id, units(6));
    await a.collectA(id, units(5));
    await b.collectB(id, units(3));
  },

  budget: { unmonitored: { percent: 0.28 }, monitored: { percent: 4.1 }, codeSize: 5000 },
});
