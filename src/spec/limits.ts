export const LIMITS = {
  specBytes: 2_000_000,
  /** Brackets inside one piece of Solidity. */
  nesting: 64,
  /** Tokens in one guard, condition or key: solc recurses on each operator. */
  expressionTokens: 1000,
  states: 10_000,
  /** Counted once for each source state. */
  transitions: 50_000,
  parties: 32,
} as const;
