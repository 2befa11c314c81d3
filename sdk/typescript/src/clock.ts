/** More than this between the wall clock and the monotonic one means a sleep or a changed clock. */
const JUMP_MAX_MS = 2000;

/** The server refuses a stamp that is further ahead of its clock, in microseconds. */
export const STAMP_AHEAD_MAX = 300_000_000n;

/** The API's times are microseconds since 1970. */
export function toDate(micros: bigint): Date {
  return new Date(Number(micros / 1000n));
}

export function toMicros(date: Date): bigint {
  return BigInt(date.getTime()) * 1000n;
}

/** The server's time, as last heard plus the time since. The device's own date plays no part. */
export class Clock {
  #serverTime = 0n;
  #heardAt = -Infinity;
  #wallTime = 0;
  #lastStamp = 0n;

  correct(serverTime: bigint): void {
    [this.#serverTime, this.#heardAt, this.#wallTime] = [serverTime, performance.now(), Date.now()];
    // If the server's clock was ahead, it would now refuse any stamp above the last one.
    if (this.#lastStamp >= serverTime + STAMP_AHEAD_MAX) this.#lastStamp = 0n;
  }

  get ageMs(): number {
    return performance.now() - this.#heardAt;
  }

  /** The monotonic clock stands still while a device sleeps, so the time must be asked again. */
  get hasJumped(): boolean {
    return Math.abs(Date.now() - this.#wallTime - this.ageMs) > JUMP_MAX_MS;
  }

  now(): bigint {
    return this.#serverTime + BigInt(Math.round(this.ageMs * 1000));
  }

  /** Above every earlier stamp, so that changes win in the order they were made. */
  stamp(): bigint {
    const now = this.now();
    return (this.#lastStamp = now > this.#lastStamp ? now : this.#lastStamp + 1n);
  }
}
