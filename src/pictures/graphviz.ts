/** A DOT string that shows exactly `text`. Graphviz reads backslash escapes and HTML entities in labels. */
export function quoteDot(text: string): string {
  const escaped = text
    .replace(/["\\]/g, "\\$&")
    .replace(/&/g, "&amp;")
    .replace(/\r\n?|\n/g, "\\n");
  return `"${escaped}"`;
}

export async function renderSvg(dot: string): Promise<string> {
  const { instance } = await import("@viz-js/viz");
  return (await instance()).renderString(dot, { format: "svg" });
}
