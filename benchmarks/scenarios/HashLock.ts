import { id, sha256 } from "ethers";
import { defineScenario } from "../../src/gas/scenario.ts";

export default defineScenario({
  contract: "HashLock",
  setup: ({ deploy }) => deploy("HashLock"),

  async transaction(locks, { accounts: [sender, receiver], now, round, units }) {
    const secret = id(`secret ${round}`);
    const terms = [sender.address, receiver.address, units(1), sha256(secret), now() + 3600n];
    await locks.as(sender, { value: units(1) }).lock(terms);
    await locks.as(receiver).claim(terms, secret);
  },
});
