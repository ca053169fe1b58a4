const LOCALE = "en-US";

export function whole(value: number): string {
  return value.toLocaleString(LOCALE);
}

export function signed(value: number): string {
  return value.toLocaleString(LOCALE, { signDisplay: "exceptZero" });
}

export function percent(value: number): string {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return `${value.toLocaleString(LOCALE, { signDisplay: "exceptZero", ...digits })}%`;
}

/** Has digits enough to tell a figure from a limit that it only just exceeds. */
export function quantity(value: number, unit: string): string {
  return value.toLocaleString(LOCALE, { maximumFractionDigits: 4 }) + (unit === "%" ? unit : ` ${unit}`);
}
