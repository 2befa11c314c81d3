import { type Client, Code, ConnectError } from "@connectrpc/connect";
import { Clock, STAMP_AHEAD_MAX } from "./clock.js";
import type { AccountService, Tokens } from "./proto.js";

/** A player's tokens, kept fresh, and the server's time that comes with them. */
export class Session {
  readonly clock = new Clock();
  save: (refreshToken: string) => void = () => {};
  /** Differs between players, so that those who signed in together do not refresh together. */
  readonly #refreshShare = 0.5 + Math.random() / 4;
  #isRefused = false;
  #refreshing?: Promise<void>;

  constructor(
    readonly accounts: Client<typeof AccountService>,
    public tokens: Tokens,
  ) {
    this.clock.correct(tokens.serverTime);
  }

  async bearer(): Promise<string> {
    if (this.untilDueMs() === 0) await (this.#refreshing ??= this.#refresh());
    return this.tokens.accessToken;
  }

  refused(accessToken: string): void {
    this.#isRefused ||= accessToken === this.tokens.accessToken;
  }

  corrected(stamp: bigint): bigint {
    const error = stamp - this.clock.now();
    return error > STAMP_AHEAD_MAX || -error > STAMP_AHEAD_MAX ? this.clock.stamp() : stamp;
  }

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
