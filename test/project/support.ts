import fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { expect } from "chai";
import { InputError } from "../../src/diagnostics/diagnostic.ts";

const require = createRequire(import.meta.url);

export const SOLC = { version: require("solc/package.json").version, path: require.resolve("solc/soljson.js") };
export const OLD_SOLC = { version: "0.8.20", path: require.resolve("solc-0.8.20/soljson.js") };

export function solidity(body, pragma = "^0.8.20") {
  return `// SPDX-License-Identifier: MIT\npragma solidity ${pragma};\n\n${body}\n`;
}

export function door(name = "Door", header = `contract ${name}`) {
  return `${header} {
    bool public isOpen;

    function open() public {
        isOpen = true;
    }

    function close() public {
        isOpen = false;
    }
}`;
}

export function spec(name = "Door", from = "") {
  return `monitor ${name} ${from && `from "${from}" `}{
    transaction Visit {
        states { Shut: initial; Open; Done: accept; }
        transitions {
            Shut -[after(open)]-> Open;
            Open -[after(close)]-> Done;
        }
    }
}
`;
}

export const DOOR = { "contracts/Door.sol": solidity(door()), "monitors/Door.dea": spec() };
export const WOVEN = "contracts/monitored/MonitoredDoor.sol";
export const MANIFEST = "contracts/monitored/weft-manifest.json";

/** A temporary project, under a path with a space in it. */
export class Folder {
  static made = [];

  constructor(files) {
    this.root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "weft project ")));
    Folder.made.push(this.root);
    this.write(files);
  }

  static removeAll = () => {
    for (const root of Folder.made.splice(0)) fs.rmSync(root, { recursive: true });
  };

  path(file) {
    return join(this.root, file);
  }

  write(files) {
    for (const [file, text] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(file)), { recursive: true });
      fs.writeFileSync(this.path(file), text);
    }
  }

  read(file) {
    return fs.readFileSync(this.path(file), "utf8");
  }

  edit(file, from, to) {
    const edited = this.read(file).replace(from, to);
    expect(edited).not.to.equal(this.read(file));
    this.write({ [file]: edited });
  }

  remove(file) {
    fs.rmSync(this.path(file), { recursive: true });
  }

  /** Every file under a folder, hidden ones too, by path. */
  files(folder = "contracts/monitored") {
    const paths = fs
      .readdirSync(this.path(folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(this.root, join(entry.parentPath, entry.name)));
    return Object.fromEntries(paths.sort().map((path) => [path, this.read(path)]));
  }
}

/** A diagnostic as `file:line code`. */
export function placed({ file, line, code }) {
  return `${[file, line].filter(Boolean).join(":")} ${code}`.trim();
}

export async function refusal(promise) {
  const thrown = await promise.then(
    () => expect.fail("expected a refusal"),
    (cause) => cause,
  );
  if (!(thrown instanceof InputError)) throw thrown;
  return thrown.diagnostics.filter(({ severity }) => severity === "error");
}
