// What cells mean to a player. It agrees with the server's answers to calls.

import { create, type DescMessage, fromJsonString, type MessageShape } from "@bufbuild/protobuf";
import { compareText, isLive } from "./cells.js";
import { toDate } from "./clock.js";
import * as proto from "./proto.js";
import type { Replica, Topic } from "./replica.js";

const UNREAD_MAX = 100;

/** `sent` and `received` are requests, seen from this player. */
export type Relation = "friend" | "sent" | "received" | "blocked";

export interface Value {
  type: string;
  key: string;
  value: string;
}

/** The player, a friend or a teammate. */
export interface Person {
  id: string;
  displayName: string;
  avatar: string;
  handle: string;
  /** The games that they are connected to. */
  onlineIn: string[];
  lastSeen?: Date;
  /** By game, and then by key. */
  presence: Record<string, Record<string, string>>;
  /** Their teams that friends may join, without the members. */
  openTeams: proto.Team[];
}

export interface LiveRoom extends proto.Room {
  /** Empty for a game's room, which has `RoomRef.members`. */
  members: proto.Member[];
  /** The newest, oldest first, without those of blocked players. `RoomRef.before` gives earlier ones. */
  messages: proto.ChatMessage[];
  /** The other players who are typing. */
  typing: string[];
}

const parsedCells = new WeakMap<proto.Cell, unknown>();

function parse<Schema extends DescMessage>(schema: Schema, cell: proto.Cell): MessageShape<Schema> {
  if (!parsedCells.has(cell)) parsedCells.set(cell, fromJsonString(schema, cell.value, { ignoreUnknownFields: true }));
  return parsedCells.get(cell) as MessageShape<Schema>;
}

function parseAll<Schema extends DescMessage>(
  schema: Schema,
  topic: Topic | undefined,
  type: string,
): MessageShape<Schema>[] {
  return topic?.live(type).map((cell) => parse(schema, cell)) ?? [];
}

/** Games choose the keys, so none may reach a prototype. */
function toRecord<T>(entries: Iterable<readonly [string, T]>): Record<string, T> {
  return Object.assign(Object.create(null) as Record<string, T>, Object.fromEntries(entries));
}

function toPresence(cells: Iterable<Value>): Person["presence"] {
  const presence = toRecord<Record<string, string>>([]);
  for (const { type, key, value } of cells) {
    if (type.startsWith("presence:")) (presence[type.slice("presence:".length)] ??= toRecord([]))[key] = value;
  }
  return presence;
}

export class Views {
  constructor(
    private readonly replica: Replica,
    private readonly session: { tokens: proto.Tokens },
  ) {}

  get #home(): Topic | undefined {
    return this.replica.topic(`home/${this.session.tokens.playerId}`);
  }

  get #game(): Topic | undefined {
    return this.replica.topic(`game/${this.session.tokens.game}`);
  }

  related(relation: Relation): string[] {
    return (
      this.#home
        ?.live("relation")
        .filter((cell) => cell.value === relation)
        .map((cell) => cell.key) ?? []
    );
  }

  person(id: string): Person | undefined {
    const topic = this.replica.topic(`player/${id}`);
    const person = topic?.memo("person", (): Person => {
      const profile = (key: string): string => topic.value("profile", key) ?? "";
      const seen = topic.live("seen").map((cell) => Number(cell.value));
      return {
        id,
        displayName: profile("displayName"),
        avatar: profile("avatar"),
        handle: profile("handle"),
        onlineIn: [...new Set(topic.live("online").map((cell) => cell.value))].sort(),
        lastSeen: seen.length > 0 ? toDate(BigInt(Math.max(...seen))) : undefined,
        presence: toPresence(topic.live()),
        openTeams: parseAll(proto.TeamSchema, topic, "open-team"),
      };
    });
    if (!topic || !person || id !== this.session.tokens.playerId) return person;

    // An invisible player's own changes wait in the home topic, as "=value" or as "-" for a deletion.
    const own = new Map<string, Value>(topic.live().map((cell) => [`${cell.type}\n${cell.key}`, cell]));
    for (const cell of this.#home?.live().filter((cell) => cell.type.startsWith("hidden:")) ?? []) {
      const [type, key] = [cell.type.slice("hidden:".length), cell.key];
      if (cell.value === "-") own.delete(`${type}\n${key}`);
      else own.set(`${type}\n${key}`, { type, key, value: cell.value.slice(1) });
    }
    return { ...person, presence: toPresence(own.values()) };
  }

  settings(): proto.PlayerSettings {
    const value = (key: string): string => this.#home?.value("setting", key) ?? "anyone";
    return create(proto.PlayerSettingsSchema, {
      friendRequests: value("friendRequests"),
      messages: value("messages"),
      invisible: value("invisible") === "true",
    });
  }

  listings(): proto.Room[] {
    const all = [this.#game, this.#home].flatMap((root) => parseAll(proto.RoomSchema, root, "room"));
    const here = all.filter((room) => !room.game || room.game === this.session.tokens.game);
    return [...new Map(here.map((room) => [room.id, room])).values()];
  }

  room(listing: proto.Room): LiveRoom {
    const [topic, me] = [this.replica.topic(`room/${listing.id}`), this.session.tokens.playerId];
    const [joined, mark] = [
      listing.joinedAt.toString(16).padStart(16, "0"),
      this.#home?.value("read", listing.id) ?? "",
    ];
    const messages = this.#messages(listing.id);
    const unread = messages.filter(({ id, authorId }) => id > joined && id > mark && authorId !== me);
    return {
      ...listing,
      name: parseAll(proto.TeamSchema, topic, "info")[0]?.name ?? "",
      unread: Math.min(unread.length, UNREAD_MAX),
      members: parseAll(proto.MemberSchema, topic, "member").sort((one, other) =>
        Number(one.joinedAt - other.joinedAt),
      ),
      messages,
      typing:
        topic
          ?.live("typing")
          .map((cell) => cell.key)
          .filter((id) => id !== me && this.#hears(id)) ?? [],
    };
  }

  team(id: string): proto.Team | undefined {
    const topic = this.replica.topic(`room/${id}`);
    const [info] = parseAll(proto.TeamSchema, topic, "info");
    if (!topic || !info?.kind) return undefined;
    const members = parseAll(proto.MemberSchema, topic, "member").sort((one, other) =>
      Number(one.joinedAt - other.joinedAt),
    );
    return { ...info, members, values: toRecord(topic.live("value").map((cell) => [cell.key, cell.value])) };
  }

  inbox(): proto.Notification[] {
    const inbox = parseAll(proto.NotificationSchema, this.#home, "inbox").flatMap((notification) => {
      const mark = this.#home?.cell("inbox-mark", notification.id);
      const read = !!mark && isLive(mark, this.replica.now) && mark.timestamp >= notification.createdAt;
      return read && mark.value === "dismissed" ? [] : [{ ...notification, read }];
    });
    return inbox.sort((one, other) => Number(other.createdAt - one.createdAt) || compareText(other.id, one.id));
  }

  promotions(): proto.Campaign[] {
    const [home, { game, ageBand }] = [this.#home, this.session.tokens];
    // Until the home topic has come, nothing is known of the audience.
    if (!home) return [];
    const played = (other: string): boolean => other === game || home.value("played", other) !== undefined;
    return parseAll(proto.CampaignSchema, this.#game, "promotion").filter(({ id, audience }) => {
      const { hasPlayed, neverPlayed, ageBands } = audience ?? create(proto.AudienceSchema);
      const isForAge = ageBands.length === 0 || ageBands.includes(ageBand);
      return (
        isForAge && hasPlayed.every(played) && !neverPlayed.some(played) && home.value("dismissed", id) === undefined
      );
    });
  }

  #messages(roomId: string): proto.ChatMessage[] {
    const messages = new Map<string, proto.ChatMessage>();
    const cells = this.replica.topic(`chat/${roomId}`)?.live() ?? [];
    for (const cell of cells.filter((cell) => cell.key === "message")) {
      const message = parse(proto.ChatMessageSchema, cell);
      if (!message.authorId || this.#hears(message.authorId, message.onlyForFriends)) messages.set(cell.type, message);
    }
    const reactions = cells.filter((cell) => cell.key.startsWith("reaction:"));
    for (const cell of reactions.sort((one, other) => Number(one.timestamp - other.timestamp))) {
      const [[, playerId = "", ...rest], message] = [cell.key.split(":"), messages.get(cell.type)];
      if (!message || !this.#hears(playerId)) continue;
      const reaction = create(proto.ReactionSchema, { playerId, emoji: rest.join(":") });
      messages.set(cell.type, { ...message, reactions: [...message.reactions, reaction] });
    }
    return [...messages.values()];
  }

  #hears(author: string, isForFriends = false): boolean {
    const [{ playerId, chatsOnlyWithFriends }, relation] = [this.session.tokens, this.#home?.value("relation", author)];
    return (
      author === playerId || relation === "friend" || !(chatsOnlyWithFriends || isForFriends || relation === "blocked")
    );
  }
}
