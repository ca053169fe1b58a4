import { join } from "node:path";
import type { HardhatConfig } from "hardhat/types/config";

type Part = "artifacts" | "cache" | "built" | "automata" | "journal";

/** Everything that a monitored run writes. It is under the cache, so `hardhat clean` removes it. */
export function monitoredPaths({ paths }: HardhatConfig): Record<Part, string> {
  const folder = join(paths.cache, "monitored");
  return {
    artifacts: join(folder, "artifacts"),
    cache: join(folder, "cache"),
    built: join(folder, "built.json"),
    automata: join(folder, "automata.json"),
    journal: join(folder, "journal.txt"),
  };
}
