import { MaxUint256 } from "ethers";
import type { Stage } from "../src/plugin/gas-scenario.ts";

/** Each party gets 1000 of its own token and none of the other, and approves the exchange without limit. */
export async function fundParties<Exchange extends { address: string }>(exchange: Exchange, stage: Stage) {
  const { accounts, deploy, units } = stage;
  const [alice, bob] = accounts;
  const tokenA = await deploy("Token", ["Token T", "T", units(1000)], { from: alice });
  const tokenB = await deploy("Token", ["Token U", "U", units(1000)], { from: bob });
  await tokenA.as(alice).approve(exchange.address, MaxUint256);
  await tokenB.as(bob).approve(exchange.address, MaxUint256);
  return { exchange, tokenA, tokenB };
}
