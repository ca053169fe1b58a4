import { fileURLToPath } from "node:url";
import hardhatEthers from "@nomicfoundation/hardhat-ethers";
import hardhatIgnition from "@nomicfoundation/hardhat-ignition";
import hardhatMocha from "@nomicfoundation/hardhat-mocha";
import hardhatTypechain from "@nomicfoundation/hardhat-typechain";
import { defineConfig } from "hardhat/config";
import weft from "./src/index.ts";

// From npm, so that nothing else is downloaded.
const solc = {
  version: "0.8.39",
  path: fileURLToPath(import.meta.resolve("solc/soljson.js")),
  settings: { optimizer: { enabled: true, runs: 200 }, evmVersion: "osaka" },
};

export default defineConfig({
  plugins: [weft, hardhatEthers, hardhatMocha, hardhatIgnition, hardhatTypechain],
  // Left implicit, the production profile would drop these settings.
  solidity: { profiles: { default: solc, production: solc } },
  networks: { default: { type: "edr-simulated", hardfork: "osaka" } },
  // The rest of test/ is Weft's own suite, with Solidity fixtures that are not meant to be built together.
  paths: { tests: "test/example" },
});
