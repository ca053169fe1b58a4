// Makes a checkout ready to run: a Node that Hardhat accepts, the dependencies, and dist/.
// npm runs it after an install, and before `npm start` and `npm test`. It is plain JavaScript without dependencies,
// because it has to run on an old Node in an empty checkout.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const NODE_TO_FETCH = "24";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const binaries = join(root, "node_modules", ".bin");
const oldestNode = JSON.parse(fs.readFileSync(join(root, "package.json"), "utf8")).engines.node.replace(">=", "");

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Everything goes to standard error, so that `npm pack --json` stays JSON. */
function run(command, ...args) {
  const env = { ...process.env, PATH: binaries + delimiter + process.env.PATH };
  const options = { cwd: root, env, stdio: ["ignore", 2, 2], shell: process.platform === "win32" };
  if (spawnSync(command, args, options).status !== 0) fail(`Set-up failed at: ${command} ${args.join(" ")}`);
}

/** npm also runs this script to pack the checkout, and when another project installs it from Git or from a folder. */
function isOwnProject() {
  const { npm_command, npm_config_global, npm_config_local_prefix = root, _PACOTE_NO_PREPARE_ } = process.env;
  const isGitDependency = _PACOTE_NO_PREPARE_ !== undefined;
  const isShipping = ["pack", "publish", "link"].includes(npm_command) || npm_config_global === "true";
  return !isGitDependency && !isShipping && fs.realpathSync(npm_config_local_prefix) === root;
}

/** The path of a Node that is new enough. One that had to be fetched lives in .node/, which outlasts `npm ci`. */
function suitableNode() {
  if (process.versions.node.localeCompare(oldestNode, "en", { numeric: true }) >= 0) return process.execPath;
  const prefix = join(root, ".node");
  const node = join(prefix, "bin", "node");
  if (spawnSync(node, ["--version"]).status === 0) return node;
  const tooOld = `Weft needs Node ${oldestNode} or later, and this is ${process.versions.node}.`;
  if (process.platform === "win32" || spawnSync("micromamba", ["--version"]).status !== 0) {
    fail(`${tooOld} Install Node ${NODE_TO_FETCH} from https://nodejs.org and run the command again.`);
  }
  console.error(`${tooOld} Fetching Node ${NODE_TO_FETCH} from conda-forge into .node/`);
  fs.rmSync(prefix, { recursive: true, force: true });
  run("micromamba", "create", "--yes", "--quiet", "-p", prefix, "-c", "conda-forge", `nodejs=${NODE_TO_FETCH}`);
  return node;
}

/** npm scripts and npx look in node_modules/.bin first, so they use this Node whichever one the shell has. */
function linkNode(node) {
  const link = join(binaries, "node");
  fs.mkdirSync(binaries, { recursive: true });
  fs.rmSync(link, { force: true });
  fs.symlinkSync(relative(binaries, node), link);
}

function install() {
  run("npm", "install", "--no-save", "--ignore-scripts", "--include=dev", "--global=false", "--no-audit", "--no-fund");
}

/** Also needed straight after `npm ci`: on an old Node that silently leaves out Hardhat's native EVM. */
function installUnlessCurrent() {
  const stamp = join(root, "node_modules", ".installed-lock");
  const lock = createHash("sha256")
    .update(fs.readFileSync(join(root, "package-lock.json")))
    .digest("hex");
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === lock) return;
  install();
  fs.writeFileSync(stamp, lock);
}

function buildUnlessCurrent() {
  const command = join(root, "dist", "cli", "main.js");
  const changed = (path) => fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const inputs = [
    "tsconfig.json",
    "src",
    ...fs.readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" }).map((file) => `src/${file}`),
  ];
  if (inputs.every((input) => changed(join(root, input)) < changed(command))) return;
  fs.rmSync(join(root, "dist"), { recursive: true, force: true });
  run("tsc", "--noCheck");
  fs.chmodSync(command, 0o755);
}

if (isOwnProject()) {
  const node = suitableNode();
  if (node !== process.execPath) linkNode(node);
  installUnlessCurrent();
} else if (!fs.existsSync(join(binaries, "tsc"))) {
  install();
}
buildUnlessCurrent();
