import type { Transport } from "@connectrpc/connect";
import { AccountHolder } from "./account.js";
import type { Fields } from "./caller.js";
import { Live } from "./live.js";
import * as proto from "./proto.js";
import { ChatService, FriendService, InboxService, ProfileService, PromotionService, TeamService } from "./proto.js";
import { randomId } from "./random.js";
import type { RoomRef } from "./room.js";
import type { Session } from "./session.js";
import type { Socket } from "./stream.js";
import { splitChanges, type TeamRef } from "./team.js";
import { allPages } from "./transport.js";
import type { Relation } from "./views.js";

const NOTIFICATIONS_PER_CALL = 100;

type Action = "request" | "accept" | "decline" | "cancel" | "remove" | "block" | "unblock";

/** A signed-in player, whose tokens are refreshed as needed. */
export class Player extends AccountHolder {
  /** Whether signing in made a new account, since the way in led to none. */
  readonly isNew: boolean;
  /** @internal */
  protected readonly session: Session;
  readonly #openSocket: (protocol: string) => Socket;

  /** @internal */
  constructor(transport: Transport, session: Session, openSocket: (protocol: string) => Socket) {
    super(transport);
    [this.session, this.#openSocket, this.isNew] = [session, openSocket, session.tokens.created];
  }

  /** Opens the event stream. The player is online until it is closed. */
  connect(): Live {
    return new Live(this.session, this.#openSocket);
  }

  /** Changes some of the player's keys for this game. `null` deletes one. */
  async setPresence(changes: Record<string, string | null>): Promise<void> {
    await this.service(proto.PresenceService).set({ ...splitChanges(changes), timestamp: await this.stamp() });
  }

  async updateProfile(changes: Fields<typeof proto.UpdateProfileRequestSchema>): Promise<proto.Card> {
    return this.service(ProfileService).update({ ...changes, timestamp: await this.stamp() });
  }

  async updateSettings(changes: Fields<typeof proto.UpdateSettingsRequestSchema>): Promise<proto.PlayerSettings> {
    return this.service(ProfileService).updateSettings({ ...changes, timestamp: await this.stamp() });
  }

  findByHandle(handle: string): Promise<proto.Card> {
    return this.service(ProfileService).find({ by: { case: "handle", value: handle } });
  }

  findByFriendCode(code: string): Promise<proto.Card> {
    return this.service(ProfileService).find({ by: { case: "friendCode", value: code } });
  }

  requestFriend(playerId: string): Promise<void> {
    return this.#relate("request", playerId);
  }

  acceptFriend(playerId: string): Promise<void> {
    return this.#relate("accept", playerId);
  }

  declineFriend(playerId: string): Promise<void> {
    return this.#relate("decline", playerId);
  }

  cancelFriendRequest(playerId: string): Promise<void> {
    return this.#relate("cancel", playerId);
  }

  removeFriend(playerId: string): Promise<void> {
    return this.#relate("remove", playerId);
  }

  block(playerId: string): Promise<void> {
    return this.#relate("block", playerId);
  }

  unblock(playerId: string): Promise<void> {
    return this.#relate("unblock", playerId);
  }

  /** All the player's friends, requests or blocks, with cards. */
  async list(relation: Relation): Promise<proto.Friend[]> {
    const pages = await allPages((pageToken) => this.service(FriendService).list({ relation, pageToken }));
    return pages.flatMap((page) => page.friends);
  }

  async mutualFriends(playerId: string): Promise<proto.Friend[]> {
    const pages = await allPages((pageToken) => this.service(FriendService).listMutual({ playerId, pageToken }));
    return pages.flatMap((page) => page.friends);
  }

  async recentPlayers(): Promise<proto.RecentPlayer[]> {
    return (await this.service(FriendService).listRecent({})).players;
  }

  /** Reports a player to the moderators. `RoomRef.report` adds the messages. */
  async report(playerId: string, reason: string): Promise<void> {
    await this.service(proto.SafetyService).report({ playerId, reason, clientId: randomId() });
  }

  async openDirect(playerId: string): Promise<RoomRef> {
    return this.room((await this.service(ChatService).openDirect({ playerId })).roomId);
  }

  async createGroup(name: string): Promise<RoomRef> {
    return this.room((await this.service(ChatService).createGroup({ name, clientId: randomId() })).roomId);
  }

  /** Unlike `Live.rooms`, it also counts what is unread in idle rooms. */
  async rooms(): Promise<proto.Room[]> {
    const pages = await allPages((pageToken) => this.service(ChatService).listRooms({ pageToken }));
    return pages.flatMap((page) => page.rooms);
  }

  async createTeam(team: Fields<typeof proto.CreateTeamRequestSchema>): Promise<TeamRef> {
    return this.team((await this.service(TeamService).create({ ...team, clientId: randomId() })).teamId);
  }

  /** One that is open to the player, or that has invited them. */
  async joinTeam(teamId: string): Promise<TeamRef> {
    return this.team((await this.service(TeamService).join({ by: { case: "teamId", value: teamId } })).teamId);
  }

  async joinTeamByCode(code: string): Promise<TeamRef> {
    return this.team((await this.service(TeamService).join({ by: { case: "code", value: code } })).teamId);
  }

  async teams(): Promise<proto.Team[]> {
    return (await this.service(TeamService).list({})).teams;
  }

  markNotificationsRead(ids: readonly string[]): Promise<void> {
    return this.#mark("markRead", ids);
  }

  dismissNotifications(ids: readonly string[]): Promise<void> {
    return this.#mark("dismiss", ids);
  }

  /** Says that the game has shown it. */
  async viewPromotion(campaignId: string): Promise<void> {
    await this.service(PromotionService).view({ campaignId });
  }

  async dismissPromotion(campaignId: string): Promise<void> {
    await this.service(PromotionService).dismiss({ campaignId });
  }

  /** Gives the link to open, and a hand-off for `Endpoint.redeemHandOff`. */
  clickPromotion(campaignId: string): Promise<proto.ClickResponse> {
    return this.service(PromotionService).click({ campaignId });
  }

  async #relate(action: Action, playerId: string): Promise<void> {
    await this.service(FriendService)[action]({ playerId, timestamp: await this.stamp() });
  }

  async #mark(action: "markRead" | "dismiss", ids: readonly string[]): Promise<void> {
    for (let from = 0; from < ids.length; from += NOTIFICATIONS_PER_CALL) {
      await this.service(InboxService)[action]({ ids: ids.slice(from, from + NOTIFICATIONS_PER_CALL) });
    }
  }
}
