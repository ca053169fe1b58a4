import { defineScenario } from "../../src/gas/scenario.ts";

export default defineScenario({
  contract: "WithdrawalQueue",

  async setup({ accounts: [, saver], deploy, units }) {
    const queue = await deploy("WithdrawalQueue");
    await queue.as(saver, { value: units(10) }).deposit();
    return queue;
  },

  async transaction(queue, { accounts: [operator, saver], advanceTime, units }) {
    const id = await queue.as(saver).request(units(1));
    await queue.as(operator).approve(id);
    advanceTime(await queue.DELAY());
    await queue.as(saver).claim(id);
  },
});
