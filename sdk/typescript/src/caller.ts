import type { DescMessage, DescService, MessageInitShape } from "@bufbuild/protobuf";
import { type Client, createClient, type Transport } from "@connectrpc/connect";
import { type Card, ProfileService, TopicService } from "./proto.js";
import { RoomRef } from "./room.js";
import { TeamRef } from "./team.js";
import { allPages } from "./transport.js";
import type { Value } from "./views.js";

const CARDS_MAX = 100;

/** The fields of a request that the SDK does not fill in. */
export type Fields<Schema extends DescMessage> = Omit<
  Exclude<MessageInitShape<Schema>, { $typeName: string }>,
  "clientId" | "timestamp" | "teamId" | "$typeName" | "$unknown"
>;

/** What a player and a game's server can both do. */
export abstract class Caller {
  readonly #transport: Transport;
  readonly #lastSends = new Map<string, Promise<unknown>>();

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** @internal */
  abstract stamp(): Promise<bigint>;

  /** Any service of `guildhall/proto`, with credentials and retries. Give its requests their own client ids. */
  service<Service extends DescService>(service: Service): Client<Service> {
    return createClient(service, this.#transport);
  }

  /** Makes no call. */
  room(id: string): RoomRef {
    return new RoomRef(this, id);
  }

  /** Makes no call. */
  team(id: string): TeamRef {
    return new TeamRef(this, id);
  }

  /** Public cards, by the id asked for. An id that names no player is left out. */
  async cards(ids: readonly string[]): Promise<Record<string, Card>> {
    const cards = {};
    for (let from = 0; from < ids.length; from += CARDS_MAX) {
      const playerIds = ids.slice(from, from + CARDS_MAX);
      Object.assign(cards, (await this.service(ProfileService).getCards({ playerIds })).cards);
    }
    return cards;
  }

  /** All the live values of a topic. */
  async read(topic: string): Promise<Value[]> {
    const pages = await allPages((pageToken) => this.service(TopicService).read({ topic, pageToken }));
    return pages.flatMap((page) => page.cells.map(({ type, key, value }) => ({ type, key, value })));
  }

  /**
   * Runs a room's sends one after another, so that retries cannot reorder them.
   * @internal
   */
  inTurn<T>(roomId: string, send: () => Promise<T>): Promise<T> {
    const sent = (this.#lastSends.get(roomId) ?? Promise.resolve()).then(send);
    const done: Promise<unknown> = sent
      .catch(() => {})
      .then(() => this.#lastSends.get(roomId) === done && this.#lastSends.delete(roomId));
    this.#lastSends.set(roomId, done);
    return sent;
  }
}
