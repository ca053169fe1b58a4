/*
 * Parses every ContractLarva spec under a folder, unchanged, with the Solidity inside it.
 *
 *   node scripts/weaver/larva-corpus.ts FOLDER
 */
import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { renderDiagnostic } from "../../src/diagnostics/render.ts";
import { checkMonitors } from "../../src/spec/check.ts";
import { parseSpec } from "../../src/spec/parse.ts";
import { checkSoliditySyntax } from "../../src/spec/solidity-syntax.ts";

const [folder] = process.argv.slice(2);
const paths = folder === undefined ? [] : globSync("**/*.dea", { cwd: folder, absolute: true }).sort();
if (paths.length === 0) {
  console.error("give a folder that holds .dea files");
  process.exit(2);
}

for (const path of paths) {
  const { monitors, diagnostics } = parseSpec({ path, text: readFileSync(path, "utf8") });
  diagnostics.push(...checkMonitors(monitors), ...monitors.flatMap(checkSoliditySyntax));
  const automata = monitors.flatMap((monitor) => monitor.automata);
  const transitions = automata.flatMap((automaton) => automaton.transitions);
  console.log(`${path}: ${automata.length} automata, ${transitions.length} transitions`);
  for (const diagnostic of diagnostics) console.log(renderDiagnostic(diagnostic));
  if (diagnostics.length > 0 || automata.length === 0) process.exitCode = 1;
}
