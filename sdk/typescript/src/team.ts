import type { Client } from "@connectrpc/connect";
import type { Caller, Fields } from "./caller.js";
import { type Team, type TeamCode, TeamService, type UpdateTeamRequestSchema } from "./proto.js";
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

  /** Asks to join the team. The leader is notified, and answers with `admit` or `kick`. */
  async askToJoin(): Promise<void> {
    await this.#calls.askToJoin({ teamId: this.id });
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
   * In a party, any member may invite. In other teams, only moderators and the leader may.
   */
  async invite(playerId: string): Promise<void> {
    await this.#calls.invite({ teamId: this.id, playerId });
  }

  /** Adds a player who has asked to join. Moderators, the leader and the game's server may do this. */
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

  /**
   * Sets a member's role to `member`, `moderator` or `leader`.
   *
   * Only the leader and the game's server may do this. When there is a new leader, the old one becomes a moderator.
   */
  async setRole(playerId: string, role: Role): Promise<void> {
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
   * Changes the given fields of the team: its name, its capacity or who may join.
   *
   * Only the leader and the game's server may do this.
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
   * Any member may do this. A team can have 128 keys and 64 KiB.
   */
  async setValues(changes: Record<string, string | null>): Promise<void> {
    await this.#calls.setValues({ teamId: this.id, ...splitChanges(changes), timestamp: await this.#caller.stamp() });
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
