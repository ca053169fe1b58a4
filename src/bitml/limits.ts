/** Input beyond these is refused before any search starts. */
export const LIMITS = {
  fileBytes: 16 * 1024 * 1024,
  /** Lists, symbols, numbers and strings, as written. */
  data: 2_000_000,
  /** Brackets inside brackets, counting those that macros bring in. */
  nesting: 2500,
  /** Lists that macro expansion may create. Repeated calls with the same arguments count once. */
  expansion: 1_000_000,
  /** Branches and parts of splits, counting a subcontract once for each balance it can hold. */
  branches: 1_000_000,
  /** Branches of one choice. */
  alternatives: 10_000,
  /** Distinct block heights in one contract. */
  timeouts: 2500,
  /** Branches that one play can take. Macros that split can make these far more than are written. */
  playLength: 100_000,
  /** Of each kind: participants, secrets and volatile deposits. */
  names: 500,
  predicateSize: 2000,
  /** The size of a constant in a predicate. */
  constant: 1_000_000_000,
  /** Bitcoin reads a lock time as a 32-bit number. */
  height: 0xffff_ffff,
  /** Operators and atoms in a formula. */
  formulaSize: 1000,
} as const;
