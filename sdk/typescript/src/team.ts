import type { Client } from "@connectrpc/connect";
import type { Caller, Fields } from "./caller.js";
import { type Team, type TeamCode, TeamService, type UpdateTeamRequestSchema } from "./proto.js";
import { randomId } from "./random.js";
import type { Role, RoomRef } from "./room.js";

/** The calls on one team. Its live state is `Live.team`. */
export class TeamRef {
  readonly #caller: Caller;
  readonly #calls: Client<typeof TeamService>;

  /** @internal */
  constructor(
    caller: Caller,
    readonly id: string,
  ) {
    [this.#caller, this.#calls] = [caller, caller.service(TeamService)];
  }

  /** The team's own chat. */
  room(): RoomRef {
    return this.#caller.room(this.id);
  }

  get(): Promise<Team> {
    return this.#calls.get({ teamId: this.id });
  }

  async askToJoin(): Promise<void> {
    await this.#calls.askToJoin({ teamId: this.id });
  }

  /** Also declines an invitation, or withdraws a request to join. */
  async leave(): Promise<void> {
    await this.#calls.leave({ teamId: this.id });
  }

  async invite(playerId: string): Promise<void> {
    await this.#calls.invite({ teamId: this.id, playerId });
  }

  /** Seats a player who has asked to join. */
  async admit(playerId: string): Promise<void> {
    await this.#calls.admit({ teamId: this.id, playerId });
  }

  /** Also ends an invitation, or turns down a request to join. */
  async kick(playerId: string): Promise<void> {
    await this.#calls.kick({ teamId: this.id, playerId });
  }

  async setRole(playerId: string, role: Role): Promise<void> {
    await this.#calls.setRole({ teamId: this.id, playerId, role });
  }

  /** For `Player.joinTeamByCode`. It replaces any earlier one. */
  createCode(): Promise<TeamCode> {
    return this.#calls.createCode({ teamId: this.id, clientId: randomId() });
  }

  async update(changes: Fields<typeof UpdateTeamRequestSchema>): Promise<void> {
    await this.#calls.update({ ...changes, teamId: this.id });
  }

  async setReady(ready = true): Promise<void> {
    await this.#calls.setReady({ teamId: this.id, ready, timestamp: await this.#caller.stamp() });
  }

  /** Changes some of the shared keys. `null` deletes one. */
  async setValues(changes: Record<string, string | null>): Promise<void> {
    await this.#calls.setValues({ teamId: this.id, ...splitChanges(changes), timestamp: await this.#caller.stamp() });
  }

  /** For the leader, once all are ready: a JWT for the game's server. */
  async signRoster(): Promise<string> {
    return (await this.#calls.signRoster({ teamId: this.id })).token;
  }
}

export function splitChanges(changes: Record<string, string | null>): {
  values: Record<string, string>;
  remove: string[];
} {
  const kept = Object.entries(changes).filter((entry): entry is [string, string] => entry[1] !== null);
  return { values: Object.fromEntries(kept), remove: Object.keys(changes).filter((key) => changes[key] === null) };
}
