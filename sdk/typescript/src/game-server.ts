import { Caller } from "./caller.js";
import { Clock, toMicros } from "./clock.js";
import * as proto from "./proto.js";
import { ChatService, GameService, PromotionService, TopicService } from "./proto.js";
import { randomId } from "./random.js";
import type { RoomRef } from "./room.js";

/** Clocks drift by a few milliseconds in this time. */
const CLOCK_AGE_MAX_MS = 60_000;

/** A game's own server, which holds that game's server key. `service(GameService)` has bans, mutes and the rest. */
export class GameServer extends Caller {
  readonly #clock = new Clock();

  /** Signs in the player with the game's own id. The game's client passes the refresh token to `Endpoint.resume`. */
  signIn(externalId: string): Promise<proto.Tokens> {
    return this.service(proto.AccountService).signInExternal({ externalId, clientId: randomId() });
  }

  /** A former id leads to the account that it was merged into. */
  player(playerId: string): Promise<proto.GamePlayer> {
    return this.service(GameService).lookUpPlayer({ by: { case: "playerId", value: playerId } });
  }

  playerByExternalId(externalId: string): Promise<proto.GamePlayer> {
    return this.service(GameService).lookUpPlayer({ by: { case: "externalId", value: externalId } });
  }

  /** Stores values and sends them to the topics' followers. `null` deletes one. */
  async publish(
    changes: { topic: string; type: string; key: string; value: string | null; until?: Date }[],
  ): Promise<void> {
    const cells = [];
    for (const { value, until, ...address } of changes) {
      const content = value === null ? { deleted: true } : { value, expiresAt: until && toMicros(until) };
      cells.push({ ...address, ...content, timestamp: await this.stamp() });
    }
    await this.service(TopicService).publish({ cells });
  }

  /** Makes a player follow a custom topic. */
  async link(playerId: string, topic: string): Promise<void> {
    await this.service(TopicService).link({ playerId, topic, timestamp: await this.stamp() });
  }

  async unlink(playerId: string, topic: string): Promise<void> {
    await this.service(TopicService).unlink({ playerId, topic, timestamp: await this.stamp() });
  }

  /** Makes all the game's players follow a custom topic. */
  async open(topic: string): Promise<void> {
    await this.service(TopicService).open({ topic, timestamp: await this.stamp() });
  }

  async close(topic: string): Promise<void> {
    await this.service(TopicService).close({ topic, timestamp: await this.stamp() });
  }

  /** Makes or changes the room with this key. Every player of the game is in one that is `open`. */
  async putRoom(key: string, name: string, { open = false } = {}): Promise<RoomRef> {
    return this.room((await this.service(ChatService).putGameRoom({ key, name, open })).roomId);
  }

  /** Puts a message in a player's inbox, and gives its id. */
  async notify(
    playerId: string,
    text: string,
    { metadata, until }: { metadata?: string; until?: Date } = {},
  ): Promise<string> {
    const request = { playerId, text, metadata, expiresAt: until && toMicros(until), clientId: randomId() };
    return (await this.service(proto.InboxService).notify(request)).notificationId;
  }

  /** What this game owes a player. */
  async rewards(playerId: string): Promise<proto.Reward[]> {
    return (await this.service(PromotionService).listRewards({ playerId })).rewards;
  }

  /** Succeeds for one `grantId` only, as often as it is repeated. Store that id before the call. */
  claimReward(campaignId: string, playerId: string, grantId: string): Promise<proto.Reward> {
    return this.service(PromotionService).claim({ campaignId, playerId, clientId: grantId });
  }

  /** @internal */
  async stamp(): Promise<bigint> {
    if (this.#clock.ageMs > CLOCK_AGE_MAX_MS || this.#clock.hasJumped) {
      this.#clock.correct((await this.service(proto.ClockService).getTime({})).serverTime);
    }
    return this.#clock.stamp();
  }
}
