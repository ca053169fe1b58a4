import { hasErrors, summarise } from "../../diagnostics/diagnostic.ts";
import { MODES, MOST_FOLLOWED_CALLS, worseTotal } from "../report.ts";
import type { AutomatonReport, GasReport, RoundReport, ScenarioReport } from "../report.ts";
import { automatonDot } from "../../pictures/dot.ts";
import { drawingOf } from "../../pictures/drawing.ts";
import { renderSvg } from "../../pictures/graphviz.ts";
import { barChart } from "./chart.ts";
import { Markup, markup } from "./markup.ts";
import { factsOf, METHOD, SAVING_NOTE, settingOf, SUMMARY_NOTE, TITLE } from "./prose.ts";
import { STYLESHEET } from "./stylesheet.ts";
import { budgetTable, callTitle, deploymentTable, modesOf, ROUND_TITLES, roundTable, summaryTable } from "./tables.ts";
import type { Table } from "./tables.ts";

function table({ head, rows, foot }: Table, style = "figures"): Markup {
  const line = ([title, ...cells]: readonly string[]): Markup =>
    markup`<tr><th scope="row">${title}</th>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`;
  return markup`<div class="scroll"><table class="${style}">
<thead><tr>${head.map((title) => markup`<th scope="col">${title}</th>`)}</tr></thead>
<tbody>${rows.map(line)}</tbody>${foot && markup`<tfoot>${line(foot)}</tfoot>`}
</table></div>`;
}

function verdict({ budget, diagnostics }: GasReport): Markup {
  const failed = hasErrors(diagnostics);
  const headline = failed
    ? "This run failed."
    : `The woven contracts behaved like the originals on every call of these scenarios${budget.length > 0 ? ", within the budget" : ""}.`;
  const findings = diagnostics.map((diagnostic) => markup`<li>${summarise(diagnostic)}</li>`);
  return markup`<div class="verdict ${failed ? "error" : findings.length > 0 && "warning"}">
<p><strong>${headline}</strong></p>${findings.length > 0 && markup`<ul>${findings}</ul>`}
</div>`;
}

function summary({ scenarios, budget }: GasReport): Markup {
  const rows = scenarios.map((report, index) => ({
    title: markup`<a href="#scenario-${index + 1}">${report.name}</a>`,
    figures: Object.fromEntries(MODES.map((mode) => [mode, worseTotal(report, mode)])),
  }));
  return markup`<section><h2>Summary</h2>
${barChart("Overhead on the whole transaction", rows, MODES, "percent")}
${table(summaryTable(scenarios), "overview")}
<p class="note">${SUMMARY_NOTE}</p>
${budget.length > 0 && markup`<details><summary>The budget, limit by limit</summary>${table(budgetTable(budget))}</details>`}
</section>`;
}

function round(report: RoundReport): Markup {
  const rows = report.calls.map((call, index) => ({ title: `${index + 1}.\u00a0${callTitle(call)}`, figures: call }));
  const { head, rows: cells, foot } = roundTable(report);
  const saves = report.calls.some((call) => modesOf(report).some((mode) => call[mode]!.extra < 0));
  return markup`<h3>${ROUND_TITLES[report.round]}</h3>
${barChart("Extra gas by call", rows, modesOf(report), "extra")}
${table({ head: head.with(0, "Call"), rows: cells.map((row, index) => row.with(0, rows[index]!.title)), foot }, "calls")}
${saves && markup`<p class="note">${SAVING_NOTE}</p>`}`;
}

/** Graphviz numbers the ids of every picture alike, and a page may have each id once. */
function inline(svg: string): Markup {
  return new Markup(svg.slice(svg.indexOf("<svg")).replace(/ id="[^"]*"/g, ""));
}

async function automaton(report: AutomatonReport, callCount: number): Promise<Markup> {
  const { name, place, policy, events, transitions, moves } = report;
  const drawing = drawingOf(report, { brief: true, moves });
  const svg = drawing.isDrawable ? await renderSvg(automatonDot(drawing)) : undefined;
  const caption = drawing.edges.some(({ calls }) => calls.length > 0)
    ? "The path of the first monitored transaction is in blue, with the numbers of its calls."
    : "The contract's views showed no step of this automaton in the first transaction.";
  const rows = transitions.map(({ from, to, event, guard = "", action = "", place }) => [
    from.join(", "),
    events[event]!.label,
    guard,
    action,
    to,
    place.slice(place.lastIndexOf(":") + 1),
  ]);
  return markup`<h3>Automaton ${name}</h3>
<dl><dt>Spec</dt><dd>${place}</dd><dt>Monitoring</dt><dd>${policy}</dd></dl>
<figure class="automaton">
<figcaption>${caption}${callCount > MOST_FOLLOWED_CALLS && ` Only the first ${MOST_FOLLOWED_CALLS} calls were traced.`}</figcaption>
${svg === undefined ? markup`<p>It is too large to draw.</p>` : inline(svg)}
</figure>
<details><summary>Transitions, with their guards and actions</summary>
${table({ head: ["From", "Event", "Guard", "Action", "To", "Line"], rows }, "transitions")}
</details>`;
}

async function scenario(report: ScenarioReport, index: number): Promise<Markup> {
  const deployment = deploymentTable(report);
  return markup`<section class="scenario" id="scenario-${index + 1}"><h2>${report.name}</h2>
<dl>${factsOf(report).map(([term, text]) => markup`<dt>${term}</dt><dd>${text}</dd>`)}</dl>
${report.rounds.map(round)}
${await Promise.all(report.automata.map((one) => automaton(one, report.rounds[0]!.calls.length)))}
<details><summary>Where the monitor keeps its state</summary><pre>${report.placement.join("\n")}</pre></details>
<h3>Deployment</h3>
${table({ ...deployment, head: deployment.head.with(0, "Cost") })}
</section>\n`;
}

/** One file, with no script and nothing to fetch. */
export async function htmlReport(report: GasReport): Promise<string> {
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${TITLE}</title>
<style>${new Markup(STYLESHEET)}</style>
</head>
<body>
<header><h1>${TITLE}</h1><p class="note">${settingOf(report)} Measured by Weft: see the <a href="#method">method</a>.</p></header>
<main>
${verdict(report)}
${report.scenarios.length > 0 && summary(report)}
${await Promise.all(report.scenarios.map(scenario))}
<section id="method"><h2>Method</h2>${METHOD.map((paragraph) => markup`<p>${paragraph}</p>\n`)}</section>
</main>
</body>
</html>
`.text;
}
