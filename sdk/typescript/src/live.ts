import { Code, ConnectError } from "@connectrpc/connect";
import type { Campaign, Event, Notification, PlayerSettings, Team } from "./proto.js";
import { type Change, Replica } from "./replica.js";
import type { Session } from "./session.js";
import { type Socket, type Status, Stream } from "./stream.js";
import { apart, Source, type View } from "./view.js";
import { type LiveRoom, type Person, type Relation, type Value, Views } from "./views.js";

/** Well within what `setTimeout` takes. */
const TIMER_MAX_MS = 3_600_000;
const NAMED_VIEWS_MAX = 25_000;

/** A player's connection, and views of all that it follows. It reconnects by itself until it is closed. */
export class Live {
  readonly #replica = new Replica();
  readonly #source = new Source();
  readonly #listeners = new Set<(change: Change) => void>();
  /** So that asking again, as a component does at each render, gives the same view. */
  readonly #named = new Map<string, View<unknown>>();
  readonly #session: Session;
  readonly #views: Views;
  readonly #stream: Stream;
  #status: Status = { state: "connecting" };
  #expiryTimer?: ReturnType<typeof setTimeout>;

  readonly status: View<Status> = this.#source.view(() => this.#status);
  readonly friends: View<Person[]> = this.#source.view(() =>
    this.#views.related("friend").flatMap((id) => this.#views.person(id) ?? []),
  );
  readonly settings: View<PlayerSettings> = this.#source.view(() => this.#views.settings());
  /** The player's rooms in this game. */
  readonly rooms: View<LiveRoom[]> = this.#source.view(() =>
    this.#views.listings().map((room) => this.#views.room(room)),
  );
  /** The player's teams in this game. Those who ask to join are in the leader's inbox. */
  readonly teams: View<Team[]> = this.#source.view(() =>
    this.#views.listings().flatMap(({ id }) => this.#views.team(id) ?? []),
  );
  /** Newest first. */
  readonly inbox: View<Notification[]> = this.#source.view(() => this.#views.inbox());
  /** The running campaigns that are for this player, and that they have not dismissed. */
  readonly promotions: View<Campaign[]> = this.#source.view(() => this.#views.promotions());

  /** @internal */
  constructor(session: Session, openSocket: (protocol: string) => Socket) {
    [this.#session, this.#views] = [session, new Views(this.#replica, session)];
    this.#stream = new Stream(session, openSocket, {
      digests: () => this.#replica.digests(),
      receive: (events) => this.#receive(events),
      disconnected: (error) => {
        this.#replica.disconnect();
        this.#status = { state: "disconnected", error };
        this.#source.changed();
      },
    });
    void this.#stream.run().then((error) => error && this.#end(error));
  }

  /** The ids of those with this relation to the player. `Player.cards` has their names. */
  related(relation: Relation): View<string[]> {
    return this.#view(relation, () => this.#views.related(relation));
  }

  /** The player, a friend or a teammate. */
  person(id: string): View<Person | undefined> {
    return this.#view(`person ${id}`, () => this.#views.person(id));
  }

  room(id: string): View<LiveRoom | undefined> {
    return this.#view(`room ${id}`, () => {
      const listing = this.#views.listings().find((room) => room.id === id);
      return listing && this.#views.room(listing);
    });
  }

  team(id: string): View<Team | undefined> {
    return this.#view(`team ${id}`, () => this.#views.team(id));
  }

  /** Any topic's values in order, such as those of `custom/<game>/<name>`, while the player follows it. */
  topic(name: string): View<Value[] | undefined> {
    return this.#view(`topic ${name}`, () => {
      const topic = this.#replica.topic(name);
      return topic?.memo("values", () => topic.live().map(({ type, key, value }) => ({ type, key, value })));
    });
  }

  /** Calls `listener` for each value that changes in any topic, until the function that it returns is called. */
  onChange(listener: (change: Change) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  close(): void {
    this.#stream.close();
    this.#end(new ConnectError("the stream was closed", Code.Canceled));
  }

  #view<T>(name: string, compute: () => T): View<T> {
    const view = this.#named.get(name) ?? this.#source.view(compute);
    this.#named.delete(name);
    this.#named.set(name, view);
    // One that is forgotten here goes on working for whoever holds it.
    if (this.#named.size > NAMED_VIEWS_MAX) this.#named.delete(this.#named.keys().next().value!);
    return view as View<T>;
  }

  #receive(events: Event[]): void {
    const now = this.#session.clock.now();
    this.#replica.advance(now);
    for (const event of events) {
      this.#replica.apply(event);
      if (event.kind.case === "ready" || event.kind.case === "stale") this.#status = { state: event.kind.case };
    }
    clearTimeout(this.#expiryTimer);
    if (this.#replica.nextExpiry !== undefined) {
      const waitMs = Number(this.#replica.nextExpiry - now) / 1000 + 1;
      this.#expiryTimer = setTimeout(() => this.#receive([]), Math.min(waitMs, TIMER_MAX_MS));
    }
    this.#source.changed();
    for (const change of this.#replica.changes.splice(0)) {
      for (const listener of this.#listeners) apart(() => listener(change));
    }
  }

  #end(error: ConnectError): void {
    if (this.#status.state === "ended") return;
    clearTimeout(this.#expiryTimer);
    this.#status = { state: "ended", error };
    this.#source.changed(error);
  }
}
