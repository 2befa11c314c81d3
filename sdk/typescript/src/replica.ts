// A client's copy of its topics. A sync event replaces a topic, an update merges cells into it, and a drop removes it.
// This module does no I/O.

import { beats, compareAddresses, digest, isLive } from "./cells.js";
import { STAMP_AHEAD_MAX } from "./clock.js";
import type { Cell, Event } from "./proto.js";

const DIGESTS_MAX = 5000;
/** The server's snapshot of a chat topic usually has this many cells. A client may ask for fewer. */
export const LOG_WINDOW_CELLS = 200;
/** A message has one cell of its own, and up to 150 reactions. */
const MESSAGE_CELLS_MAX = 151;
/** When a chat topic has this many cells, and twice as many as its last sync, the older half is dropped. */
const LOG_CELLS_MAX = 2000;
const HOUR = 3_600_000_000n;
/** The copy keeps a deletion marker twice as long as the server does. */
const MARKER_LIFETIME = 48n * HOUR;

/** A `Change` says that a value the player can see has changed. `Live.onChange` reports it. */
export interface Change {
  /** The value is in this topic. */
  topic: string;
  /** This is the type of the value's cell. */
  type: string;
  /** This is the key of the value's cell. */
  key: string;
  /** This is the new value. It is `undefined` if the value was deleted, has expired or is now hidden. */
  value?: string;
}

/** A `Topic` is the local copy of one topic's cells. */
export class Topic {
  /** Holds the cells by type and key, including deletion markers. */
  readonly cells = new Map<string, Cell>();
  /** A chat topic keeps no message before this id, because that could leave a gap. */
  firstKept = "";
  /** The last sync had this many cells. */
  syncedCells = 0;
  readonly #memos = new Map<string, unknown>();

  constructor(
    /** This is the topic's name, such as `chat/<id>`. */
    readonly name: string,
    private readonly clock: { now: bigint },
  ) {}

  /** Returns the cell with this type and key. It may be deleted or expired. */
  cell(type: string, key: string): Cell | undefined {
    return this.cells.get(`${type}\n${key}`);
  }

  /** Returns a cell's value, or `undefined` if the cell is unknown, deleted or expired. */
  value(type: string, key: string): string | undefined {
    return visible(this.cell(type, key), this.clock.now);
  }

  /** Returns the cells that are neither deleted nor expired, in order. Pass `type` to get only one type. */
  live(type?: string): Cell[] {
    const isWanted = (cell: Cell): boolean => (type ?? cell.type) === cell.type && isLive(cell, this.clock.now);
    return this.memo(`live ${type ?? "\n"}`, () => [...this.cells.values()].filter(isWanted).sort(compareAddresses));
  }

  /** Returns the result of `compute`, and caches it under `name` until the topic changes. */
  memo<T>(name: string, compute: () => T): T {
    if (!this.#memos.has(name)) this.#memos.set(name, compute());
    return this.#memos.get(name) as T;
  }

  /** Stores a cell in place of any earlier version. It does not check which version wins. */
  put(cell: Cell): void {
    this.cells.set(`${cell.type}\n${cell.key}`, cell);
    this.touch();
  }

  /** Removes the cells for which `keep` returns false. */
  retain(keep: (cell: Cell) => boolean): void {
    for (const [address, cell] of this.cells) if (!keep(cell)) this.cells.delete(address);
    this.touch();
  }

  /** Clears the cached results, because the topic has changed. */
  touch(): void {
    this.#memos.clear();
  }
}

/** A `Replica` is the local copy of the topics that a player follows. */
export class Replica {
  /** Expiries have been applied up to this time on the server's clock. */
  now = 0n;
  /** No cell expires before this time. */
  nextExpiry?: bigint;
  /** Collects the changes until the owner takes them out. */
  changes: Change[] = [];
  readonly #topics = new Map<string, Topic>();
  readonly #mentioned = new Set<string>();
  #arriving: Cell[] = [];
  #sweptAt = 0n;
  /** A chat snapshot with this many cells may lack earlier messages. */
  readonly #windowCellsMin: number;

  /** Creates an empty copy. `logWindow` is the value in the stream's hello. */
  constructor(logWindow = 0) {
    // The server leaves out a message whose reactions do not all fit, so even a short snapshot may have been cut.
    this.#windowCellsMin = (logWindow || LOG_WINDOW_CELLS) - MESSAGE_CELLS_MAX;
  }

  /** Returns a topic, or `undefined` if it is not in the copy. */
  topic(name: string): Topic | undefined {
    return this.#topics.get(name);
  }

  /** Applies one event from the server, and adds what it changed to `changes`. */
  apply({ kind }: Event): void {
    switch (kind.case) {
      case "sync":
        this.#arriving.push(...kind.value.cells);
        if (!kind.value.more) this.#replace(kind.value.topic, this.#arriving.splice(0));
        break;
      case "unchanged":
        this.#mentioned.add(kind.value.topic);
        break;
      case "update":
        this.#merge(kind.value.topic, kind.value.cells);
        break;
      case "drop":
        this.#forget(kind.value.topic);
        break;
      case "ready":
        for (const name of this.#topics.keys()) if (!this.#mentioned.has(name)) this.#forget(name);
        break;
      case "stale":
        this.disconnect();
    }
  }

  /** Discards an unfinished snapshot. The server must confirm each topic again before the next `ready`. */
  disconnect(): void {
    this.#arriving = [];
    this.#mentioned.clear();
  }

  /** Returns the hashes of up to 5,000 topics, so that a new connection can skip the unchanged ones. */
  digests(): Uint8Array {
    const topics = [...this.#topics.values()].slice(0, DIGESTS_MAX);
    const all = new Uint8Array(8 * topics.length);
    const isSent = (cell: Cell): boolean => cell.deleted || isLive(cell, this.now);
    topics.forEach((topic, index) =>
      all.set(
        topic.memo("digest", () => digest(topic.name, [...topic.cells.values()].filter(isSent))),
        8 * index,
      ),
    );
    return all;
  }

  /** Applies the expiries up to `now`. About once an hour it also forgets old deletion markers. */
  advance(now: bigint): void {
    const before = this.now;
    // A small step back is ignored. A large one means that the server's clock was wrong, and that cells which
    // seemed to have expired have not.
    const wasWrong = now < before - STAMP_AHEAD_MAX;
    if (now <= before && !wasWrong) return;
    this.now = now;
    if (wasWrong || (this.nextExpiry !== undefined && this.nextExpiry <= now)) {
      this.nextExpiry = undefined;
      for (const topic of this.#topics.values()) {
        for (const cell of topic.cells.values()) {
          this.#expect(cell);
          if (this.#note(topic, cell, visible(cell, before), visible(cell, now))) topic.touch();
        }
      }
    }
    if (now - this.#sweptAt > HOUR) {
      this.#sweptAt = now;
      const isKept = (cell: Cell): boolean =>
        isLive(cell, now) || now < (cell.expiresAt || cell.timestamp) + MARKER_LIFETIME;
      for (const topic of this.#topics.values()) topic.retain(isKept);
    }
  }

  #replace(name: string, cells: Cell[]): void {
    const [old, topic] = [this.#topics.get(name), new Topic(name, this)];
    for (const cell of cells) {
      topic.put(cell);
      this.#expect(cell);
      this.#note(topic, cell, old?.value(cell.type, cell.key), visible(cell, this.now));
    }
    for (const cell of old?.live() ?? []) if (!topic.cell(cell.type, cell.key)) this.#note(topic, cell, cell.value);
    if (name.startsWith("chat/") && cells.length >= this.#windowCellsMin) topic.firstKept = cells[0]?.type ?? "";
    topic.syncedCells = cells.length;
    this.#topics.set(name, topic);
    this.#mentioned.add(name);
  }

  #merge(name: string, cells: Cell[]): void {
    const topic = this.#topics.get(name);
    if (!topic) return;
    for (const cell of cells) {
      const held = topic.cell(cell.type, cell.key);
      if (cell.type < topic.firstKept) {
        // The cell is too old to keep, but a game that shows earlier pages needs to know of the change.
        this.changes.push({ topic: name, type: cell.type, key: cell.key, value: visible(cell, this.now) });
      } else if (!held || beats(cell, held)) {
        topic.put(cell);
        this.#expect(cell);
        this.#note(topic, cell, visible(held, this.now), visible(cell, this.now));
      }
    }
    const cellsMax = Math.max(LOG_CELLS_MAX, 2 * topic.syncedCells);
    if (name.startsWith("chat/") && topic.cells.size > cellsMax) {
      topic.firstKept = [...topic.cells.values()].sort(compareAddresses)[cellsMax / 2]!.type;
      topic.retain((cell) => cell.type >= topic.firstKept);
    }
  }

  #forget(name: string): void {
    this.#replace(name, []);
    this.#topics.delete(name);
    this.#mentioned.delete(name);
  }

  #expect({ expiresAt }: Cell): void {
    if (expiresAt > this.now && expiresAt <= (this.nextExpiry ?? expiresAt)) this.nextExpiry = expiresAt;
  }

  #note(topic: Topic, { type, key }: Cell, before?: string, value?: string): boolean {
    if (before !== value) this.changes.push({ topic: topic.name, type, key, value });
    return before !== value;
  }
}

function visible(cell: Cell | undefined, now: bigint): string | undefined {
  return cell && isLive(cell, now) ? cell.value : undefined;
}
