import { buildModule } from "@nomicfoundation/hardhat-ignition/modules";

// npx hardhat ignition deploy ignition/modules/MonitoredExchange.ts [--network NAME]
export default buildModule("MonitoredExchangeModule", (module) => {
  const supply = module.getParameter("supply", 10n ** 24n);
  return {
    exchange: module.contract("MonitoredExchange"),
    tokenT: module.contract("Token", ["Token T", "T", supply], { id: "TokenT" }),
    tokenU: module.contract("Token", ["Token U", "U", supply], { id: "TokenU" }),
  };
});
