// Two exchanges run at once on one contract that has a bug, and only one is monitored:
//   npx hardhat run scripts/demo.ts
import { network } from "hardhat";
import manifest from "../contracts/monitored/weft-manifest.json" with { type: "json" };
import { decodeViolation } from "../src/violations/index.ts";

// Always a fresh chain in this process, whatever --network says: the contract loses funds on purpose.
const { ethers } = await network.create("default");
const [alice, bob] = await ethers.getSigners();
const exchange = await ethers.deployContract("MonitoredFlawedExchange", alice);
const tokenT = await ethers.deployContract("Token", ["Token T", "T", 100n], alice);
const tokenU = await ethers.deployContract("Token", ["Token U", "U", 100n], bob);
await tokenT.approve(exchange, ethers.MaxUint256);

console.log("Alice offers Bob 9 T for 5 U, twice, and delivers both times.");
await exchange.proposeExchangeMonitored(bob!, tokenT, 9n, tokenU, 5n);
await exchange.proposeExchange(bob!, tokenT, 9n, tokenU, 5n);
const ids = [1n, 2n];
for (const id of ids) await exchange.deliverA(id);

console.log("Bob delivers nothing, and tries to collect.");
for (const id of ids) {
  console.log(`\nExchange ${id}, ${(await exchange.isSwapMonitored(id)) ? "monitored" : "unmonitored"}`);
  try {
    await exchange.connect(bob!).collectB(id);
    console.log("  let through");
  } catch (error) {
    const violation = decodeViolation(manifest, error);
    if (violation === undefined) throw error;
    console.log(`  stopped: ${violation.message}`);
  }
  console.log(`  Bob holds ${await tokenT.balanceOf(bob!)} T`);
}
