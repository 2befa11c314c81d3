/**
 * If the wall clock and the monotonic clock drift further apart than this, the device has slept or its clock was
 * changed.
 */
const JUMP_MAX_MS = 2000;

/** The server refuses a timestamp that is more than this many microseconds ahead of its clock. */
export const STAMP_AHEAD_MAX = 300_000_000n;

/** Converts one of the API's times, which are microseconds since 1970, to a `Date`. */
export function toDate(micros: bigint): Date {
  return new Date(Number(micros / 1000n));
}

/** Converts a `Date` to microseconds since 1970, which is how the API writes times. */
export function toMicros(date: Date): bigint {
  return BigInt(date.getTime()) * 1000n;
}

/**
 * Estimates the server's time: the last time that the server sent, plus the time since then. The device's own date is
 * not used.
 */
export class Clock {
  #serverTime = 0n;
  #heardAt = -Infinity;
  #wallTime = 0;
  #lastStamp = 0n;

  /** Sets the clock to a time that the server has just sent. */
  correct(serverTime: bigint): void {
    [this.#serverTime, this.#heardAt, this.#wallTime] = [serverTime, performance.now(), Date.now()];
    // If the server's clock was ahead, it would now refuse any stamp above the last one.
    if (this.#lastStamp >= serverTime + STAMP_AHEAD_MAX) this.#lastStamp = 0n;
  }

  /** Returns the milliseconds since the server last sent its time. */
  get ageMs(): number {
    return performance.now() - this.#heardAt;
  }

  /**
   * Returns true if the server's time must be fetched again. The monotonic clock stops while a device sleeps, so the
   * estimate is then wrong.
   */
  get hasJumped(): boolean {
    return Math.abs(Date.now() - this.#wallTime - this.ageMs) > JUMP_MAX_MS;
  }

  /** Returns the estimated time on the server, in microseconds since 1970. */
  now(): bigint {
    return this.#serverTime + BigInt(Math.round(this.ageMs * 1000));
  }

  /** Returns a timestamp greater than every earlier one, so that a later change wins. */
  stamp(): bigint {
    const now = this.now();
    return (this.#lastStamp = now > this.#lastStamp ? now : this.#lastStamp + 1n);
  }
}
