import { resolve } from "node:path";
import type { AutomatonDescription } from "../automaton/description.ts";
import { ExitStatus, type Invocation, type Outcome } from "../io/command.ts";
import { writeOutput } from "../io/write-output.ts";
import { error, hasErrors, InputError, warning, type Diagnostic } from "../diagnostics/diagnostic.ts";
import { suggest } from "../diagnostics/suggest.ts";
import { projectPath } from "../project/disk.ts";
import { readManifest } from "../project/manifest.ts";
import type { Workspace } from "../project/project.ts";
import { weaveProject } from "../project/weave-project.ts";
import { automatonDot } from "./dot.ts";
import { drawingOf, MOST_DRAWN, MOST_LABELLED_EDGES } from "./drawing.ts";
import { renderSvg } from "./graphviz.ts";
import { automatonMermaid } from "./mermaid.ts";

interface Named {
  readonly contract: string;
  /** `Contract.Automaton`. */
  readonly name: string;
  readonly automaton: AutomatonDescription;
}

/** What is stale is woven in memory, so that a picture shows the spec as it is now and the output stays as it was. */
async function automataOf(workspace: Workspace, progress: Invocation["progress"]): Promise<Named[]> {
  const previous = await readManifest(workspace);
  const { manifest, diagnostics } = await weaveProject(workspace, { previous, weave: "stale", progress });
  if (hasErrors(diagnostics)) throw new InputError(diagnostics);
  const all = Object.entries(manifest.contracts).flatMap(([contract, { automata }]) =>
    automata.map((automaton) => ({ contract, name: `${contract}.${automaton.name}`, automaton })),
  );
  if (all.length > 0) return all;
  throw new InputError(error("no-specs", "no spec here has an automaton", { file: workspace.specDirectory }));
}

function chosen(all: readonly Named[], operands: readonly string[]): readonly Named[] {
  const known = all.flatMap(({ contract, name }) => [contract, name]);
  const unknown = operands.find((operand) => !known.includes(operand));
  if (unknown !== undefined) {
    const message = `no monitored contract or automaton is called ${unknown}`;
    throw new InputError(error("bad-option", message, undefined, suggest(unknown, known)));
  }
  return all.filter(
    ({ contract, name }) => operands.length === 0 || operands.includes(contract) || operands.includes(name),
  );
}

export async function run(
  { operands, options, progress }: Invocation,
  openWorkspace: () => Promise<Workspace>,
): Promise<Outcome> {
  const workspace = await openWorkspace();
  const folder = typeof options.pictures === "string" ? options.pictures : resolve(workspace.root, "reports/diagrams");
  const diagnostics: Diagnostic[] = [];
  const pictures: { automaton: string; files: string[] }[] = [];
  for (const { name, automaton } of chosen(await automataOf(workspace, progress), operands)) {
    progress(`Drawing ${name}`);
    const drawing = drawingOf(automaton, { brief: options.brief === true });
    if (drawing.isCrowded) {
      const message = `${name} has more than ${MOST_LABELLED_EDGES} arrows, so they are drawn without labels`;
      diagnostics.push(warning("crowded", message));
    }
    if (!drawing.isDrawable) {
      const message = `${name} has more than ${MOST_DRAWN.states} states or ${MOST_DRAWN.edges} arrows, so it gets no SVG`;
      diagnostics.push(warning("too-large", message, undefined, "lay the DOT file out with Graphviz"));
    }
    const dot = automatonDot(drawing, name);
    const texts = { ...(drawing.isDrawable && { svg: await renderSvg(dot) }), dot, mmd: automatonMermaid(drawing) };
    const files = Object.entries(texts).map(([extension, text]) => {
      const file = projectPath(process.cwd(), resolve(folder, `${name}.${extension}`));
      writeOutput(file, text);
      return file;
    });
    pictures.push({ automaton: name, files });
  }
  const text = pictures.map(({ files }) => `Wrote ${files.join(", ")}`).join("\n");
  return { status: ExitStatus.ok, diagnostics, json: { pictures }, text };
}
