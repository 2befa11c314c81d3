/** A `Backoff` gives random, growing waits, so that many clients do not all retry at once. */
export class Backoff {
  #failures = 0;

  constructor(
    private readonly firstMs: number,
    private readonly mostMs: number,
  ) {}

  /** Returns the next wait in milliseconds. Its upper bound doubles each time, up to `mostMs`. */
  next(): number {
    return Math.random() * Math.min(this.mostMs, this.firstMs * 2 ** this.#failures++);
  }

  /** Makes the waits short again. Call it after a success. */
  reset(): void {
    this.#failures = 0;
  }
}
