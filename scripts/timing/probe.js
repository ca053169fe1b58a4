// Loaded ahead of the process being timed. Writes its figures to descriptor 3 as it ends.
import { writeSync } from "node:fs";
import { isMainThread, Worker } from "node:worker_threads";

let solcSeconds = 0;

// oxlint-disable-next-line typescript/unbound-method -- it is called on the worker below
const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (...args) {
  const asked = performance.now();
  // Only solc's thread is sent text.
  if (typeof args[0] === "string") this.once("message", () => (solcSeconds += (performance.now() - asked) / 1000));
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
