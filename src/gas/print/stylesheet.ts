export const STYLESHEET = `
:root { --ink: #1f2937; --quiet: #596273; --rule: #dde1e7; --wash: #f6f7f9; --blue: #1d4ed8; --amber: #e69f00; }
* { box-sizing: border-box; }
html { font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; color: var(--ink); background: white; }
body { max-width: 62rem; margin: 0 auto; padding: 2rem 1rem 4rem; overflow-wrap: anywhere; }
h1 { font-size: 1.9rem; line-height: 1.2; margin: 0 0 .5rem; }
h2 { font-size: 1.4rem; margin: 3rem 0 1rem; padding-top: 1rem; border-top: 2px solid var(--ink); }
h3 { font-size: 1.1rem; margin: 2rem 0 .5rem; }
p { max-width: 48rem; }
a { color: var(--blue); }
pre { font: .87rem/1.45 ui-monospace, Menlo, Consolas, "Liberation Mono", monospace; }
pre { margin: 0; padding: .75rem; background: var(--wash); white-space: pre-wrap; }
.note { color: var(--quiet); font-size: .9rem; }
.verdict { margin: 1.5rem 0; padding: .25rem 1rem; border-left: 4px solid #15803d; background: #f0fdf4; }
.verdict.warning { border-color: var(--amber); background: #fffbeb; }
.verdict.error { border-color: #b91c1c; background: #fef2f2; }
.verdict p, .verdict ul { margin: .5rem 0; max-width: none; }
dl { display: grid; grid-template-columns: 10rem minmax(0, 1fr); gap: .15rem 1rem; margin: 0; }
dt { color: var(--quiet); }
dd { margin: 0; }

.scroll { overflow-x: auto; margin: 1rem 0; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap; }
tr > :first-child { position: sticky; left: 0; padding-left: 0; background: white; text-align: left; white-space: normal; }
thead th { border-bottom-color: var(--ink); font-size: .9rem; }
tbody th { font-weight: normal; }
tfoot > tr > * { border-top: 1px solid var(--ink); border-bottom: 0; font-weight: bold; }
.transitions th, .transitions td { text-align: left; vertical-align: top; white-space: normal; font-size: .87rem; }
details { margin: .5rem 0; }
summary { cursor: pointer; color: var(--blue); }

figure { margin: 1rem 0; }
figcaption { margin-bottom: .5rem; color: var(--quiet); font-size: .9rem; }
.chart figcaption { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 1rem; }
.legend { display: inline-flex; gap: 1rem; white-space: nowrap; }
.legend i { display: inline-block; width: .7rem; height: .7rem; margin-right: .35rem; }
.unmonitored { background: var(--amber); }
.monitored { background: var(--blue); }
.row { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 9fr); gap: .75rem; align-items: center; }
.bars { position: relative; margin-right: 4.5rem; padding: .25rem 0; }
.bars::before { content: ""; position: absolute; inset: 0 auto 0 var(--zero); border-left: 1px solid var(--quiet); }
.track { display: flex; align-items: center; height: 1rem; }
.bar { flex: none; height: .75rem; }
.value { flex: none; padding-left: .4rem; font-size: .8rem; font-variant-numeric: tabular-nums; }
.automaton svg { display: block; max-width: 100%; height: auto; margin: 0 auto; }

@media (max-width: 40rem) {
  h1 { font-size: 1.5rem; }
  dl { display: block; }
  dd { margin-bottom: .4rem; }
  th, td, thead th { padding: .3rem .25rem; font-size: .75rem; }
  /* The chart above each of these tables has the overheads. */
  .overview tr > :is(:nth-child(3), :nth-child(4)), .calls tr > :is(:nth-child(3n + 4), :nth-child(3n + 5)) { display: none; }
  .row { grid-template-columns: minmax(0, 4fr) minmax(0, 5fr); font-size: .85rem; }
}
@media print {
  html { font-size: 10pt; print-color-adjust: exact; }
  section.scenario { break-before: page; }
  h2, h3 { break-after: avoid; }
  figure, table { break-inside: avoid; }
  details::details-content { content-visibility: visible; }
}
`;
