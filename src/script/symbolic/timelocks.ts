import { floor } from "../algebra/floors.ts";
import { not } from "../algebra/linear.ts";
import { all, atLeast, equal, less, remainder } from "../algebra/operations.ts";
import { constant, ZERO, type Term } from "../algebra/term.ts";
import * as locks from "../bitcoin/timelocks.ts";

function bit(term: Term, index: number): Term {
  return remainder(floor(term, 1n << BigInt(index)), 2n);
}

export function isDisabledDelay(delay: Term): Term {
  return bit(delay, locks.SEQUENCE_DISABLE_BIT);
}

export function isAfter(time: Term, { locktime, sequence }: locks.Transaction<Term>): Term {
  const isHeight = (term: Term): Term => less(term, constant(locks.FIRST_TIMESTAMP));
  return all([
    atLeast(time, ZERO),
    equal(isHeight(time), isHeight(locktime)),
    atLeast(locktime, time),
    not(equal(sequence, constant(locks.FINAL_SEQUENCE))),
  ]);
}

export function isOlder(delay: Term, { sequence, txversion }: locks.Transaction<Term>): Term {
  const value = (term: Term): Term => remainder(term, 1n << BigInt(locks.SEQUENCE_VALUE_BITS));
  return all([
    atLeast(delay, ZERO),
    atLeast(txversion, constant(2)),
    not(isDisabledDelay(delay)),
    not(isDisabledDelay(sequence)),
    equal(bit(delay, locks.SEQUENCE_SECONDS_BIT), bit(sequence, locks.SEQUENCE_SECONDS_BIT)),
    atLeast(value(sequence), value(delay)),
  ]);
}
