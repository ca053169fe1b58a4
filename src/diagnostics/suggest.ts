import { closest, distance } from "fastest-levenshtein";

const MOST_NAMES_LISTED = 12;

/** A hint for a misspelt name: the nearest known one, or else the choices. */
export function suggest(name: string, known: Iterable<string>): string | undefined {
  const names = [...new Set(known)];
  if (names.length === 0) return undefined;
  const nearest = names.find((other) => other.toLowerCase() === name.toLowerCase()) ?? closest(name, names);
  if (distance(name.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, name.length / 3)) {
    return `did you mean ${nearest}?`;
  }
  return `choose from ${names.slice(0, MOST_NAMES_LISTED).join(", ")}${names.length > MOST_NAMES_LISTED ? ", ..." : ""}`;
}
