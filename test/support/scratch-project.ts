import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { root } from "./run-weft.ts";

/** A copy of a Hardhat project, with the checkout's packages and Weft's source. Make it inside `describe`. */
export class ScratchProject {
  folder = mkdtempSync(join(tmpdir(), "weft scratch-"));

  /** `paths` are relative to `from`, which is relative to the checkout. */
  constructor(from, paths = ["."]) {
    before(() => {
      for (const path of paths) cpSync(join(root, from, path), this.path(path), { recursive: true });
      this.write("package.json", '{ "name": "scratch", "version": "1.0.0", "type": "module" }');
      symlinkSync(join(root, "node_modules"), this.path("node_modules"));
      symlinkSync(join(root, "src"), this.path("src"));
      this.write("hardhat.config.ts", this.read("hardhat.config.ts").replace(/"[./]+src\//, '"./src/'));
    });
    after(() => rmSync(this.folder, { recursive: true }));
  }

  path(file) {
    return join(this.folder, file);
  }

  read(file) {
    return readFileSync(this.path(file), "utf8");
  }

  write(file, text) {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), text);
  }

  /** Runs a program of node_modules/.bin. */
  run([program, ...args], variables = {}) {
    const options = { cwd: this.folder, env: { ...process.env, NO_COLOR: "1", ...variables } };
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
