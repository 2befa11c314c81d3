import { type Client, Code, ConnectError } from "@connectrpc/connect";
import { Clock, STAMP_AHEAD_MAX } from "./clock.js";
import type { AccountService, Tokens } from "./proto.js";
import type { StreamCalls } from "./stream-calls.js";

/** A `Session` keeps a player's tokens fresh, and tracks the server's time that comes with them. */
export class Session {
  /** Estimates the server's time from the latest tokens. */
  readonly clock = new Clock();
  /** Holds the calls of each of the player's open connections, oldest first. */
  readonly streams = new Set<StreamCalls>();
  /** The session calls this function with each new refresh token. */
  save: (refreshToken: string) => void = () => {};
  /**
   * A token is refreshed after this share of its lifetime. The share differs between players, so that those who signed
   * in together do not refresh together.
   */
  readonly #refreshShare = 0.5 + Math.random() / 4;
  #isRefused = false;
  #refreshing?: Promise<void>;

  constructor(
    /** Makes the account calls that need no access token. */
    readonly accounts: Client<typeof AccountService>,
    /** These are the latest tokens. Each refresh replaces them. */
    public tokens: Tokens,
  ) {
    this.clock.correct(tokens.serverTime);
  }

  /** Returns the access token, and refreshes it first if that is due. Concurrent callers share one refresh. */
  async bearer(): Promise<string> {
    if (this.untilDueMs() === 0) await (this.#refreshing ??= this.#refresh());
    return this.tokens.accessToken;
  }

  /** Returns the player's newest event stream that takes calls, if there is one. */
  findStream(): StreamCalls | undefined {
    return [...this.streams].findLast((stream) => stream.takesCalls);
  }

  /** Records that the server refused this token, so that the next call refreshes it first. */
  refused(accessToken: string): void {
    this.#isRefused ||= accessToken === this.tokens.accessToken;
  }

  /** Returns `stamp`, or a new timestamp if `stamp` is far from the server's latest known time. */
  corrected(stamp: bigint): bigint {
    const error = stamp - this.clock.now();
    return error > STAMP_AHEAD_MAX || -error > STAMP_AHEAD_MAX ? this.clock.stamp() : stamp;
  }

  /** Returns the milliseconds until the tokens should be refreshed. Zero means now. */
  untilDueMs(): number {
    if (this.#isRefused || this.clock.hasJumped) return 0;
    const lifeMs = Number(this.tokens.expiresAt - this.tokens.serverTime) / 1000;
    return Math.max(0, lifeMs * this.#refreshShare - this.clock.ageMs);
  }

  async #refresh(): Promise<void> {
    try {
      this.tokens = await this.accounts.refresh({ refreshToken: this.tokens.refreshToken });
      this.clock.correct(this.tokens.serverTime);
      this.#isRefused = false;
      this.save(this.tokens.refreshToken);
    } catch (error) {
      const isUsable = !this.#isRefused && !this.clock.hasJumped && this.clock.now() < this.tokens.expiresAt;
      if (!isUsable || ConnectError.from(error).code === Code.Unauthenticated) throw error;
    } finally {
      this.#refreshing = undefined;
    }
  }
}
