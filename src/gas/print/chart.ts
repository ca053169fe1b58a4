import type { Mode, Overhead } from "../report.ts";
import { markup, type Markup } from "./markup.ts";
import { percent, signed } from "./numbers.ts";
import { MODE_TITLES, NO_FIGURE } from "./tables.ts";

export interface ChartRow {
  readonly title: Markup | string;
  readonly figures: Readonly<Partial<Record<Mode, Overhead>>>;
}

/**
 * A bar for each mode of each row, on one scale. It is drawn in CSS rather than SVG, so that its text keeps its size
 * on a narrow screen.
 */
export function barChart(
  caption: string,
  rows: readonly ChartRow[],
  modes: readonly Mode[],
  measure: "extra" | "percent",
): Markup {
  const values = rows.flatMap(({ figures }) => modes.map((mode) => figures[mode]?.[measure] ?? 0));
  const least = Math.min(0, ...values);
  const range = Math.max(0, ...values) - least || 1;
  const share = (length: number): string => `${((100 * length) / range).toFixed(2)}%`;
  const bar = (mode: Mode, figure: Overhead | undefined): Markup => {
    const value = figure?.[measure] ?? 0;
    const place = `margin-left:${share(Math.min(0, value) - least)};width:${share(Math.abs(value))}`;
    const text = figure ? (measure === "extra" ? signed(value) : percent(value)) : NO_FIGURE;
    return markup`<div class="track" title="${MODE_TITLES[mode]}"><span class="bar ${mode}" style="${place}"></span><span class="value">${text}</span></div>`;
  };
  return markup`<figure class="chart">
<figcaption>${caption} <span class="legend">${modes.map((mode) => markup`<span><i class="${mode}"></i>${MODE_TITLES[mode]}</span>`)}</span></figcaption>
${rows.map(
  ({ title, figures }) =>
    markup`<div class="row"><div class="title">${title}</div><div class="bars" style="--zero:${share(-least)}">${modes.map((mode) => bar(mode, figures[mode]))}</div></div>\n`,
)}</figure>`;
}
