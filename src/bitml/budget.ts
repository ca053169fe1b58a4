import { getHeapStatistics } from "node:v8";

/** The search stopped early. The query is then undecided. */
export class LimitReached extends Error {
  override readonly name = "LimitReached";
}

const STEPS_BETWEEN_CHECKS = 2048;
const MEGABYTE = 1024 * 1024;
/** Growing a large table briefly needs room for two copies of it. */
const USABLE_HEAP = 0.75;

/** The time and memory that one query may use. Every loop that can run long calls `spend`. */
export class Budget {
  readonly #seconds: number;
  readonly #megabytes: number;
  readonly #deadline: number;
  #heapAtStart: number | undefined;
  #spent = 0;
  #nextCheck = STEPS_BETWEEN_CHECKS;

  constructor(seconds: number, megabytes: number) {
    this.#seconds = seconds;
    this.#megabytes = megabytes;
    this.#deadline = performance.now() + seconds * 1000;
  }

  /** A measure of the work so far that, unlike time, is the same on every machine. */
  get spent(): number {
    return this.#spent;
  }

  /** For side work, which should not hold up an answer that is already known. */
  shortened(seconds: number): Budget {
    return new Budget(Math.min(seconds, this.#seconds), this.#megabytes);
  }

  spend(steps = 1): void {
    this.#spent += steps;
    if (this.#spent < this.#nextCheck) return;
    this.#nextCheck = this.#spent + STEPS_BETWEEN_CHECKS;
    if (performance.now() > this.#deadline) throw new LimitReached(`the time limit of ${this.#seconds} s was reached`);
    const { used_heap_size: used, heap_size_limit: available } = getHeapStatistics();
    // What earlier queries left behind is not charged to this one, and may be collected while it runs.
    this.#heapAtStart = Math.min(this.#heapAtStart ?? used, used);
    if (used - this.#heapAtStart > this.#megabytes * MEGABYTE) {
      throw new LimitReached(`the memory limit of ${this.#megabytes} MB was reached`);
    }
    if (used > available * USABLE_HEAP) throw new LimitReached("the JavaScript heap is nearly full");
  }
}
