// Deploys the monitored exchange and two tokens from the network's first account:
//   npx hardhat run scripts/deploy.ts [--network NAME] [--build-profile production]
import { network } from "hardhat";

const { ethers, networkName } = await network.create();
const [deployer] = await ethers.getSigners();
if (deployer === undefined) {
  console.error(`The network ${networkName} has no account. Set its "accounts" in hardhat.config.ts.`);
  process.exit(2);
}

async function deploy(label: string, name: string, args: unknown[] = []): Promise<void> {
  const contract = await ethers.deployContract(name, args, deployer);
  await contract.waitForDeployment();
  console.log(`  ${label.padEnd(18)} ${await contract.getAddress()}`);
}

const supply = ethers.parseEther("1000000");
console.log(`Deploying to the ${networkName} network from ${deployer.address}`);
await deploy("MonitoredExchange", "MonitoredExchange");
await deploy("Token T", "Token", ["Token T", "T", supply]);
await deploy("Token U", "Token", ["Token U", "U", supply]);
