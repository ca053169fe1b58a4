import { createHash } from "node:crypto";

/** Choices that depend only on the seed, which may have several parts. */
export class Random {
  #draws = 0;

  constructor(...seed) {
    this.seed = seed.join("/");
  }

  below(bound) {
    return createHash("md5").update(`${this.seed}#${this.#draws++}`).digest().readUInt32BE() % bound;
  }

  between(low, high) {
    return low + this.below(high - low + 1);
  }

  chance(probability) {
    return this.below(1000) < probability * 1000;
  }

  /** Entries that are `false` are not on offer. */
  pick(choices) {
    const offered = choices.filter((choice) => choice !== false);
    return offered[this.below(offered.length)];
  }

  /** Runs one of the functions. */
  run(choices) {
    return this.pick(choices)();
  }

  several(low, high, make) {
    return Array.from({ length: this.between(low, high) }, (_, index) => make(index));
  }

  shuffled(items) {
    const left = [...items];
    return items.map(() => left.splice(this.below(left.length), 1)[0]);
  }
}
