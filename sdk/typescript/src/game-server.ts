import { Caller, type Fields } from "./caller.js";
import { Clock, toMicros } from "./clock.js";
import * as proto from "./proto.js";
import { ChatService, GameService, PromotionService, TopicService } from "./proto.js";
import { randomId } from "./random.js";
import type { RoomRef } from "./room.js";
import type { TeamRef } from "./team.js";
import { allPages } from "./transport.js";

/** The server's time is fetched again after this long. Clocks drift by only a few milliseconds in this time. */
const CLOCK_AGE_MAX_MS = 60_000;
/** The server looks up at most this many players in one call. */
const LOOKUP_IDS_MAX = 100;

/**
 * A `GameServer` makes the calls of a game's own server, with that game's server key.
 *
 * `Endpoint.gameServer` creates one. Use `service(GameService)` for bans, mutes, age bands and matches.
 */
export class GameServer extends Caller {
  readonly #clock = new Clock();

  /**
   * Signs in a player by their external id, which is the game's own id for them.
   *
   * An unknown id gets a new account. Send the refresh token to the game's client, which passes it to
   * `Endpoint.resume`. A player can have one id in each `namespace` of the game, such as `psn` or `xbox`.
   */
  signIn(externalId: string, { namespace = "" } = {}): Promise<proto.Tokens> {
    return this.service(proto.AccountService).signInExternal({ externalId, namespace, clientId: randomId() });
  }

  /** Creates a proof with which a player adds this id to their account, by `Player.link`, within five minutes. */
  async externalProof(externalId: string, { namespace = "" } = {}): Promise<string> {
    return (await this.service(GameService).createExternalProof({ externalId, namespace })).proof;
  }

  /**
   * Looks up a player of this game by their Guildhall id.
   *
   * The id of a merged account gives the account that it was merged into.
   */
  player(playerId: string): Promise<proto.GamePlayer> {
    return this.service(GameService).lookUpPlayer({ by: { case: "playerId", value: playerId } });
  }

  /** Looks up a player by the game's own id for them. Fails with `NotFound` if there is none. */
  playerByExternalId(externalId: string, { namespace = "" } = {}): Promise<proto.GamePlayer> {
    return this.service(GameService).lookUpPlayer({ by: { case: "externalId", value: externalId }, namespace });
  }

  /**
   * Looks up any number of players by their Guildhall ids. The result's keys are the ids that you gave.
   *
   * An id that names no player of this game is left out.
   */
  players(playerIds: readonly string[]): Promise<Record<string, proto.GamePlayer>> {
    return lookUpInBatches(playerIds, async (batch) => {
      const reply = await this.service(GameService).lookUpPlayers({ playerIds: batch });
      return reply.byPlayerId;
    });
  }

  /**
   * Looks up any number of players by the game's own ids. The result's keys are the ids that you gave.
   *
   * An id that names no player is left out.
   */
  playersByExternalId(
    externalIds: readonly string[],
    { namespace = "" } = {},
  ): Promise<Record<string, proto.GamePlayer>> {
    return lookUpInBatches(externalIds, async (batch) => {
      const reply = await this.service(GameService).lookUpPlayers({ externalIds: batch, namespace });
      return reply.byExternalId;
    });
  }

  /** Fetches all of a player's friends who play this game. */
  async friends(playerId: string): Promise<proto.GameFriend[]> {
    const pages = await allPages((pageToken) => this.service(GameService).listFriends({ playerId, pageToken }));
    return pages.flatMap((page) => page.friends);
  }

  /**
   * Says how another player is related to a player.
   *
   * The result's `relation` is `friend`, `sent`, `received`, `blocked` or empty. Its `blockedByOther` is true if the
   * other player has blocked the player. Never tell that to the player.
   */
  relation(playerId: string, otherPlayerId: string): Promise<proto.GetRelationResponse> {
    return this.service(GameService).getRelation({ playerId, otherPlayerId });
  }

  /** Fetches a player's teams in this game. */
  async teams(playerId: string): Promise<proto.Team[]> {
    return (await this.service(GameService).listTeams({ playerId })).teams;
  }

  /**
   * Returns a page of the cards of the game's teams of a lasting kind, listed or not.
   *
   * The default `kind` is the first lasting kind.
   */
  pageOfTeams({ kind = "", pageToken = "" } = {}): Promise<proto.ListAllTeamsResponse> {
    return this.service(GameService).listAllTeams({ kind, pageToken });
  }

  /** Creates a team that one of the game's players leads. */
  async createTeam(leaderId: string, team: Fields<typeof proto.CreateTeamRequestSchema>): Promise<TeamRef> {
    const created = await this.service(GameService).createTeam({ leaderId, team: { ...team, clientId: randomId() } });
    return this.team(created.teamId);
  }

  /**
   * Puts a player in a team, even if that is not open to them.
   *
   * With `leaveCurrent`, the player leaves their team of that kind in the same step.
   */
  async addToTeam(teamId: string, playerId: string, { leaveCurrent = false } = {}): Promise<void> {
    await this.service(GameService).addTeamMember({ teamId, playerId, leaveCurrent });
  }

  /**
   * Empties fields of a player's card in this game only, until the player changes them.
   *
   * By default it empties the display name.
   */
  async resetName(playerId: string, fields: readonly ("displayName" | "handle" | "avatar")[] = []): Promise<void> {
    await this.service(GameService).resetName({ playerId, fields: [...fields] });
  }

  /** Deletes a message in one of this game's rooms or teams, or one that was sent from this game to any other room. */
  async deleteMessage(roomId: string, messageId: string): Promise<void> {
    await this.service(GameService).deleteMessage({ roomId, messageId });
  }

  /**
   * Replaces this game's parental controls for a player. Pass `null` to withdraw them.
   *
   * The strictest controls that any game has set apply in all games, and the player cannot loosen them.
   */
  async setParentalControls(
    playerId: string,
    controls: Fields<typeof proto.ParentalControlsSchema> | null,
  ): Promise<void> {
    await this.service(GameService).setParentalControls({ playerId, controls: controls ?? undefined });
  }

  /**
   * Stores up to 1,024 values, and sends them to the players who follow their topics.
   *
   * A value of `null` deletes its key. A value with `until` expires at that time. The write is atomic within each
   * topic.
   */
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

  /** Makes one player follow a custom topic, `custom/<game>/<name>`, while they are in this game. */
  async link(playerId: string, topic: string): Promise<void> {
    await this.service(TopicService).link({ playerId, topic, timestamp: await this.stamp() });
  }

  /** Undoes `link`. The player keeps the topic if it is open to all players. */
  async unlink(playerId: string, topic: string): Promise<void> {
    await this.service(TopicService).unlink({ playerId, topic, timestamp: await this.stamp() });
  }

  /** Makes all of the game's players follow a custom topic, `custom/<game>/<name>`. */
  async open(topic: string): Promise<void> {
    await this.service(TopicService).open({ topic, timestamp: await this.stamp() });
  }

  /** Undoes `open`. Players who were linked one by one keep the topic. */
  async close(topic: string): Promise<void> {
    await this.service(TopicService).close({ topic, timestamp: await this.stamp() });
  }

  /**
   * Creates or changes one of the game's rooms. The same key always gives the same room.
   *
   * If `open` is true, every player of the game is in the room without being added.
   */
  async putRoom(key: string, name: string, { open = false } = {}): Promise<RoomRef> {
    return this.room((await this.service(ChatService).putGameRoom({ key, name, open })).roomId);
  }

  /** Creates or changes a channel, and returns the room of its first instance. The same key gives the same channel. */
  async putChannel(channel: Fields<typeof proto.PutChannelRequestSchema>): Promise<RoomRef> {
    return this.room((await this.service(ChatService).putChannel(channel)).roomId);
  }

  /**
   * Puts a notification in a player's inbox, and returns its id.
   *
   * It stays until the time `until`, or for 30 days by default. The text may have 4,000 bytes and the metadata 2,000.
   * `translations` has the text in other languages, and `values` fills in names in braces, such as `{count}`.
   */
  async notify(
    playerId: string,
    text: string,
    {
      until,
      ...more
    }: { metadata?: string; until?: Date; translations?: Record<string, string>; values?: Record<string, string> } = {},
  ): Promise<string> {
    const request = { ...more, playerId, text, expiresAt: until && toMicros(until), clientId: randomId() };
    return (await this.service(proto.InboxService).notify(request)).notificationId;
  }

  /**
   * Claims a gift that a player has received, so that the game grants it only once.
   *
   * A repeat with the same `grantId` succeeds again. Any other id fails with `AlreadyExists`. Store the id before the
   * call, so that you can finish the grant after a crash.
   */
  async claimGift(giftId: string, playerId: string, grantId: string): Promise<proto.Gift> {
    const { gift } = await this.service(proto.GiftService).claim({ playerId, giftId, clientId: grantId });
    return gift as proto.Gift;
  }

  /** Returns up to 100 rewards that this game owes a player. Claim them to see the next ones. */
  async rewards(playerId: string): Promise<proto.Reward[]> {
    return (await this.service(PromotionService).listRewards({ playerId })).rewards;
  }

  /**
   * Claims a player's reward, so that the game grants it only once.
   *
   * A repeat with the same `grantId` succeeds again. Any other id fails with `AlreadyExists`. Store the id before the
   * call, so that you can finish the grant after a crash.
   */
  claimReward(campaignId: string, playerId: string, grantId: string): Promise<proto.Reward> {
    return this.service(PromotionService).claim({ campaignId, playerId, clientId: grantId });
  }

  /**
   * Returns a timestamp for a change, from the server's clock.
   * @internal
   */
  async stamp(): Promise<bigint> {
    if (this.#clock.ageMs > CLOCK_AGE_MAX_MS || this.#clock.hasJumped) {
      this.#clock.correct((await this.service(proto.ClockService).getTime({})).serverTime);
    }
    return this.#clock.stamp();
  }
}

async function lookUpInBatches(
  ids: readonly string[],
  lookUp: (batch: string[]) => Promise<Record<string, proto.GamePlayer>>,
): Promise<Record<string, proto.GamePlayer>> {
  const players = {};
  for (let from = 0; from < ids.length; from += LOOKUP_IDS_MAX) {
    const batch = ids.slice(from, from + LOOKUP_IDS_MAX);
    Object.assign(players, await lookUp(batch));
  }
  return players;
}
