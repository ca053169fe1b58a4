import type { ExchangeCase } from "./cases.ts";

export interface PeerRow {
  readonly tool: string;
  readonly variant: ExchangeCase["variant"];
  readonly figure: "unmonitored" | "monitored" | "bytes";
  /** SimpleExchange, BatchExchange and Exchange. ContractLarva cannot express the last, which is concurrent. */
  readonly values: readonly (number | undefined)[];
}

const PAPER = "Ellul and Pace's scheme on ContractLarva";
const SCRIBBLE = "Scribble 0.7.10 with ghost state";

/** Recorded once, on the same contracts and scenarios with the legacy pipeline. The benchmark does not run these tools. */
export const PEERS: readonly PeerRow[] = [
  { tool: PAPER, variant: "reference", figure: "unmonitored", values: [2.95, 3.07, undefined] },
  { tool: PAPER, variant: "reference", figure: "monitored", values: [10.35, 21.48, undefined] },
  { tool: "ContractLarva, always on", variant: "reference", figure: "monitored", values: [10.14, 18.71, undefined] },
  { tool: SCRIBBLE, variant: "reference", figure: "monitored", values: [9.95, 15.77, 15.67] },
  { tool: PAPER, variant: "four-counters", figure: "monitored", values: [undefined, 26.41, undefined] },
  { tool: SCRIBBLE, variant: "four-counters", figure: "monitored", values: [undefined, 20.64, 20.3] },
  { tool: "Scribble 0.7.10", variant: "stateless", figure: "monitored", values: [0.73, 1.57, 1.96] },
  { tool: PAPER, variant: "reference", figure: "bytes", values: [4590, 5135, undefined] },
  { tool: SCRIBBLE, variant: "reference", figure: "bytes", values: [3902, 4154, 5028] },
];
