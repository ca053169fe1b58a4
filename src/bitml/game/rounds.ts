/**
 * How many rounds of a long interval between deadlines are really played, with a proof that it is enough.
 *
 * A search with `limit` rounds left looks only at positions with as many or, after the round, one fewer. Suppose that
 * each position it looks at with one fewer scores the same with `limit` left, and that this also holds for the searches
 * which show it. Then the same searches, run with one round more, meet the same scores and give the same result; by
 * induction so does any number of rounds. If some position scores differently, the limit grows and all starts again.
 */
export class Rounds {
  /** At least 2, so that the first round does not end at the deadline. */
  limit = 2;
  #obligations: (() => boolean)[] = [];
  readonly #listeners: (() => void)[] = [];

  require(obligation: () => boolean): void {
    this.#obligations.push(obligation);
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** The result of `search`, once the limit is proved to be enough for it. */
  proved<Result>(search: () => Result): Result {
    for (;;) {
      const result = search();
      if (this.#dischargeAll()) return result;
      this.limit++;
      this.#obligations = [];
      for (const listener of this.#listeners) listener();
    }
  }

  /** Checking one obligation can raise more. */
  #dischargeAll(): boolean {
    for (let obligation; (obligation = this.#obligations.pop()) !== undefined;) if (!obligation()) return false;
    return true;
  }
}
