/** Random waits that grow, so that a crowd does not come back all at once. */
export class Backoff {
  #failures = 0;

  constructor(
    private readonly firstMs: number,
    private readonly mostMs: number,
  ) {}

  next(): number {
    return Math.random() * Math.min(this.mostMs, this.firstMs * 2 ** this.#failures++);
  }

  reset(): void {
    this.#failures = 0;
  }
}
