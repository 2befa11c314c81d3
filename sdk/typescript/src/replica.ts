// A client's copy of its topics: replace on sync, merge on update, forget on drop. No I/O.

import { beats, compareAddresses, digest, isLive } from "./cells.js";
import { STAMP_AHEAD_MAX } from "./clock.js";
import type { Cell, Event } from "./proto.js";

const DIGESTS_MAX = 5000;
/** A window of 200 cells leaves out a message that it would cut in two, so even this short a one may be full. */
const WINDOW_CELLS_MIN = 49;
/** A chat topic that grows past this is cut back to half. */
const LOG_CELLS_MAX = 2000;
const HOUR = 3_600_000_000n;
/** Twice as long as the server keeps a marker. */
const MARKER_LIFETIME = 48n * HOUR;

/** A value that the player can see has changed. Without `value`, it is gone. */
export interface Change {
  topic: string;
  type: string;
  key: string;
  value?: string;
}

export class Topic {
  /** By type and key, markers included. */
  readonly cells = new Map<string, Cell>();
  /** In a chat topic: earlier messages are not kept, since some between may be missing. */
  firstKept = "";
  readonly #memos = new Map<string, unknown>();

  constructor(
    readonly name: string,
    private readonly clock: { now: bigint },
  ) {}

  cell(type: string, key: string): Cell | undefined {
    return this.cells.get(`${type}\n${key}`);
  }

  value(type: string, key: string): string | undefined {
    return visible(this.cell(type, key), this.clock.now);
  }

  /** The cells of one type, or of all, that are neither deleted nor expired, in order. */
  live(type?: string): Cell[] {
    const isWanted = (cell: Cell): boolean => (type ?? cell.type) === cell.type && isLive(cell, this.clock.now);
    return this.memo(`live ${type ?? "\n"}`, () => [...this.cells.values()].filter(isWanted).sort(compareAddresses));
  }

  /** Works something out once for each state of the topic. */
  memo<T>(name: string, compute: () => T): T {
    if (!this.#memos.has(name)) this.#memos.set(name, compute());
    return this.#memos.get(name) as T;
  }

  put(cell: Cell): void {
    this.cells.set(`${cell.type}\n${cell.key}`, cell);
    this.touch();
  }

  retain(keep: (cell: Cell) => boolean): void {
    for (const [address, cell] of this.cells) if (!keep(cell)) this.cells.delete(address);
    this.touch();
  }

  touch(): void {
    this.#memos.clear();
  }
}

export class Replica {
  /** The server's time, up to which expiries have been applied. */
  now = 0n;
  /** Nothing expires earlier. */
  nextExpiry?: bigint;
  /** Those since the last time that they were taken. */
  changes: Change[] = [];
  readonly #topics = new Map<string, Topic>();
  readonly #mentioned = new Set<string>();
  #arriving: Cell[] = [];
  #sweptAt = 0n;

  topic(name: string): Topic | undefined {
    return this.#topics.get(name);
  }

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

  disconnect(): void {
    this.#arriving = [];
    this.#mentioned.clear();
  }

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

  /** Applies the expiries up to `now`, and now and then forgets old markers. */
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
    if (name.startsWith("chat/") && cells.length >= WINDOW_CELLS_MIN) topic.firstKept = cells[0]!.type;
    this.#topics.set(name, topic);
    this.#mentioned.add(name);
  }

  #merge(name: string, cells: Cell[]): void {
    const topic = this.#topics.get(name);
    if (!topic) return;
    for (const cell of cells) {
      const held = topic.cell(cell.type, cell.key);
      if (cell.type < topic.firstKept) {
        // For a game that shows earlier pages too.
        this.changes.push({ topic: name, type: cell.type, key: cell.key, value: visible(cell, this.now) });
      } else if (!held || beats(cell, held)) {
        topic.put(cell);
        this.#expect(cell);
        this.#note(topic, cell, visible(held, this.now), visible(cell, this.now));
      }
    }
    if (name.startsWith("chat/") && topic.cells.size > LOG_CELLS_MAX) {
      topic.firstKept = [...topic.cells.values()].sort(compareAddresses)[LOG_CELLS_MAX / 2]!.type;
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
