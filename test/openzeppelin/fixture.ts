import { readFileSync } from "node:fs";

/** The contract and the spec of one name, as `build` takes them. */
export function fixture(name) {
  const read = (file) => readFileSync(new URL(`../fixtures/openzeppelin/${file}`, import.meta.url), "utf8");
  return {
    sources: { [`contracts/${name}.sol`]: read(`${name}.sol`) },
    specs: { [`monitors/${name}.dea`]: read(`${name}.dea`) },
  };
}

/** The suffixes of the two entry points. */
export const ENTRIES = ["", "Monitored"];
