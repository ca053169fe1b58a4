// Loaded ahead of the process being timed. Writes its figures to descriptor 3 as it ends.
import { writeSync } from "node:fs";
import { isMainThread, Worker } from "node:worker_threads";

const watched = new WeakSet();
let openQuestions = 0;
let solcSeconds = 0;

function answered() {
  if (--openQuestions === 0) solcSeconds += process.uptime();
}

// oxlint-disable-next-line typescript/unbound-method -- it is called on the worker below
const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (...args) {
  // Only solc's thread is sent text.
  if (typeof args[0] === "string") {
    if (!watched.has(this)) watched.add(this.on("message", answered));
    if (openQuestions++ === 0) solcSeconds -= process.uptime();
  }
  postMessage.apply(this, args);
};

if (isMainThread) {
  process.on("exit", () => {
    const seconds = ({ user, system }) => (user + system) / 1e6;
    const figures = {
      wall: process.uptime(),
      beyondSolc: process.uptime() - solcSeconds,
      cpu: seconds(process.cpuUsage()),
      mainThread: seconds(process.threadCpuUsage()),
      megabytes: process.resourceUsage().maxRSS / 1024,
    };
    writeSync(3, JSON.stringify(figures));
  });
}
