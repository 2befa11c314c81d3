import type { Client } from "@connectrpc/connect";
import type { Caller, Fields } from "./caller.js";
import {
  type Application,
  type ListTeamActivityResponse,
  type Team,
  type TeamBan,
  type TeamCode,
  TeamService,
  type UpdateTeamRequestSchema,
} from "./proto.js";
import { randomId } from "./random.js";
import type { Role, RoomRef } from "./room.js";

/** A `TeamRef` makes the calls on one team. `Live.team` has the team's live state. */
export class TeamRef {
  readonly #caller: Caller;
  readonly #calls: Client<typeof TeamService>;

  /**
   * Creates a handle without sending anything.
   * @internal
   */
  constructor(
    caller: Caller,
    /** This is the team's id, which is also the id of its chat room. */
    readonly id: string,
  ) {
    [this.#caller, this.#calls] = [caller, caller.service(TeamService)];
  }

  /** Returns a handle to the team's chat room. */
  room(): RoomRef {
    return this.#caller.room(this.id);
  }

  /** Fetches the team, with its members and shared keys. Only members and the game's server may do this. */
  get(): Promise<Team> {
    return this.#calls.get({ teamId: this.id });
  }

  /** Fetches the card of a listed team. The caller need not be a member. */
  preview(): Promise<Team> {
    return this.#calls.preview({ teamId: this.id });
  }

  /** Asks to join the team. The officers are notified, and answer with `admit` or `kick`. */
  async askToJoin(): Promise<void> {
    await this.#calls.askToJoin({ teamId: this.id });
  }

  /**
   * Asks to join the team, with a text of up to 512 bytes for its officers.
   *
   * `Live.applications` then shows the application, and later its answer.
   */
  async apply(text: string): Promise<void> {
    await this.#calls.apply({ teamId: this.id, text });
  }

  /** Fetches the pending applications, oldest first. It needs the permission `admit`. */
  async applications(): Promise<Application[]> {
    return (await this.#calls.listApplications({ teamId: this.id })).applications;
  }

  /**
   * Leaves the team, declines an invitation to it, or withdraws a request to join it.
   *
   * The team ends when its last member leaves.
   */
  async leave(): Promise<void> {
    await this.#calls.leave({ teamId: this.id });
  }

  /**
   * Invites a player to the team. The invitation lasts seven days.
   *
   * It needs the permission `invite`, which by default moderators have, and any member of a party. `metadata` is up to
   * 512 bytes of the game's own text, which the player gets in their notification.
   */
  async invite(playerId: string, { metadata = "" } = {}): Promise<void> {
    await this.#calls.invite({ teamId: this.id, playerId, metadata });
  }

  /** Adds a player who has asked to join. It needs the permission `admit`. */
  async admit(playerId: string): Promise<void> {
    await this.#calls.admit({ teamId: this.id, playerId });
  }

  /**
   * Removes a member whose role is lower than the caller's. It also withdraws an invitation, or declines a request to
   * join.
   *
   * For the next ten minutes, a removed player needs an invitation to come back.
   */
  async kick(playerId: string): Promise<void> {
    await this.#calls.kick({ teamId: this.id, playerId });
  }

  /** Removes a player, and keeps them out until `unban`. It needs the permission `ban`. */
  async ban(playerId: string): Promise<void> {
    await this.#calls.ban({ teamId: this.id, playerId });
  }

  /** Lets a banned player come back. It needs the permission `ban`. */
  async unban(playerId: string): Promise<void> {
    await this.#calls.unban({ teamId: this.id, playerId });
  }

  /** Fetches the team's bans, oldest first. It needs the permission `ban`. */
  async bans(): Promise<TeamBan[]> {
    return (await this.#calls.listBans({ teamId: this.id })).bans;
  }

  /** Returns a page of what has happened in a lasting team in the last 30 days, newest first. */
  activity(pageToken = ""): Promise<ListTeamActivityResponse> {
    return this.#calls.listActivity({ teamId: this.id, pageToken });
  }

  /** Removes every member, and ends the team. Only the leader and the game's server may do this. */
  async disband(): Promise<void> {
    await this.#calls.disband({ teamId: this.id });
  }

  /**
   * Gives a member one of the game's ranks, or the role `member`, `moderator` or `leader`.
   *
   * It needs the permission `promote`, which by default only the leader has. When there is a new leader, the old one
   * gets the rank below.
   */
  async setRole(playerId: string, role: Role | (string & {})): Promise<void> {
    await this.#calls.setRole({ teamId: this.id, playerId, role });
  }

  /**
   * Creates a code for `Player.joinTeamByCode`.
   *
   * The code lasts 24 hours and replaces any earlier one. Anyone who may invite may create it.
   */
  createCode(): Promise<TeamCode> {
    return this.#calls.createCode({ teamId: this.id, clientId: randomId() });
  }

  /**
   * Changes the given fields of the team: its card, its capacity or who may join.
   *
   * It needs the permission `edit`, which by default only the leader has. Only the game's server may change `numbers`.
   */
  async update(changes: Fields<typeof UpdateTeamRequestSchema>): Promise<void> {
    await this.#calls.update({ ...changes, teamId: this.id });
  }

  /** Marks the player as ready or not ready. `signRoster` needs all members to be ready. */
  async setReady(ready = true): Promise<void> {
    await this.#calls.setReady({ teamId: this.id, ready, timestamp: await this.#caller.stamp() });
  }

  /**
   * Sets some of the team's shared keys. A value of `null` deletes its key.
   *
   * Any member may do this, unless the game has rules for a key. A team can have 128 keys and 64 KiB.
   */
  async setValues(changes: Record<string, string | null>): Promise<void> {
    await this.#calls.setValues({ teamId: this.id, ...splitChanges(changes), timestamp: await this.#caller.stamp() });
  }

  /**
   * Sets some of one member's keys. A value of `null` deletes its key.
   *
   * Unless the game's rules say otherwise, only that member and the game's server may do this. A member can have 16 keys
   * and 1 KiB.
   */
  async setMemberValues(playerId: string, changes: Record<string, string | null>): Promise<void> {
    const timestamp = await this.#caller.stamp();
    await this.#calls.setMemberValues({ teamId: this.id, playerId, ...splitChanges(changes), timestamp });
  }

  /**
   * Returns a signed list of the members, as a JWT for the game's server. Its audience is `<game>:roster`.
   *
   * Only the leader may ask for it, and only when all members are ready. It lasts five minutes.
   */
  async signRoster(): Promise<string> {
    return (await this.#calls.signRoster({ teamId: this.id })).token;
  }
}

/** Splits changes into the values to set and the keys to remove. A value of `null` removes its key. */
export function splitChanges(changes: Record<string, string | null>): {
  values: Record<string, string>;
  remove: string[];
} {
  const kept = Object.entries(changes).filter((entry): entry is [string, string] => entry[1] !== null);
  return { values: Object.fromEntries(kept), remove: Object.keys(changes).filter((key) => changes[key] === null) };
}
