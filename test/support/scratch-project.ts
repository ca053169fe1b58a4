import { execFile } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Folder } from "../project/support.ts";
import { root } from "./run-weft.ts";

/** A copy of a Hardhat project, with the checkout's packages and Weft's source. */
export class ScratchProject extends Folder {
  /** `paths` are relative to `from`, which is relative to the checkout. */
  constructor(from, paths = ["."]) {
    super({ "package.json": '{ "name": "scratch", "version": "1.0.0", "type": "module" }' });
    for (const path of paths) cpSync(join(root, from, path), this.path(path), { recursive: true });
    for (const shared of ["node_modules", "src"]) symlinkSync(join(root, shared), this.path(shared));
    this.write({ "hardhat.config.ts": this.read("hardhat.config.ts").replace(/"[./]+src\//, '"./src/') });
  }

  /** Runs a program of node_modules/.bin. */
  run([program, ...args], variables = {}) {
    const options = { cwd: this.root, env: { ...process.env, NO_COLOR: "1", ...variables } };
    return new Promise((resolve) => {
      execFile(
        process.execPath,
        [join(root, "node_modules/.bin", program), ...args],
        options,
        (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, output: stdout + stderr }),
      );
    });
  }

  hardhat(line, variables) {
    return this.run(["hardhat", ...line.split(" ")], variables);
  }
}
