// A player's calls travel on the event stream while that is connected. One socket then carries everything.

import { create, type DescMethod, toJsonString } from "@bufbuild/protobuf";
import { fromEvent } from "./errors.js";
import { ClientFrameSchema, type Event, type ReplyEvent } from "./proto.js";

/** The server closes a stream that sends a larger frame. */
const FRAME_BYTES_MAX = 60_000;
const PACKAGE_PREFIX = "guildhall.v1.";

interface Waiting {
  /** Holds the parts of the reply that have come so far. */
  json: string;
  resolve(json: string | undefined): void;
  reject(error: unknown): void;
}

/** `StreamCalls` sends the calls of one connection, and gives each reply to its caller. */
export class StreamCalls {
  readonly #waiting = new Map<number, Waiting>();
  #lastId = 0;
  #isWelcome = false;
  #isStale = false;
  #isSilent = false;

  constructor(private readonly sendFrame: (frame: string) => void) {}

  /** Returns true if new calls may use this connection. */
  get takesCalls(): boolean {
    return this.#isWelcome && !this.#isStale && !this.#isSilent;
  }

  /**
   * Sends a request as JSON, and returns the reply as JSON. Fails if the server refuses the call, or `signal` aborts.
   *
   * Returns `undefined` if the call must go over HTTP, because it does not fit in a frame or the connection has ended.
   */
  async call(method: DescMethod, json: string, signal: AbortSignal): Promise<string | undefined> {
    signal.throwIfAborted();
    // An id has 32 bits, so it starts again from zero.
    this.#lastId = (this.#lastId + 1) % 2 ** 32;
    const id = this.#lastId;
    const frame = toFrame(id, method, json);
    if (frame === undefined) return undefined;

    const giveUp = (): void => this.#waiting.get(id)?.reject(signal.reason);
    signal.addEventListener("abort", giveUp);
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting.set(id, { json: "", resolve, reject });
        try {
          this.sendFrame(frame);
        } catch {
          // A game's own socket may throw while it is closing.
          resolve(undefined);
        }
      });
    } finally {
      this.#waiting.delete(id);
      signal.removeEventListener("abort", giveUp);
    }
  }

  /** Takes the events of one frame. Even a frame without events shows that the connection works. */
  receive(events: Event[]): void {
    this.#isSilent = false;
    for (const { kind } of events) {
      if (kind.case === "reply") this.#receiveReply(kind.value);
      if (kind.case === "welcome") this.#isWelcome = kind.value.takesCalls;
      if (kind.case === "stale") this.#isStale = true;
      if (kind.case === "ready") this.#isStale = false;
    }
  }

  /** Takes no new calls until a frame arrives. A call got no reply in time, so the connection may be dead. */
  pause(): void {
    this.#isSilent = true;
  }

  /** Records that the connection has ended. The calls that still wait then go over HTTP. */
  close(): void {
    this.#isWelcome = false;
    for (const waiting of this.#waiting.values()) waiting.resolve(undefined);
  }

  #receiveReply({ id, outcome, more }: ReplyEvent): void {
    const waiting = this.#waiting.get(id);
    // The caller may have given up already.
    if (!waiting) return;
    if (outcome.case === "error") return waiting.reject(fromEvent(outcome.value));
    if (outcome.case === "json") waiting.json += outcome.value;
    if (!more) waiting.resolve(waiting.json);
  }
}

/** Returns the frame that makes a call, or `undefined` if the stream cannot carry that call. */
function toFrame(id: number, method: DescMethod, json: string): string | undefined {
  const service = method.parent.typeName;
  if (!service.startsWith(PACKAGE_PREFIX)) return undefined;
  const name = `${service.slice(PACKAGE_PREFIX.length)}/${method.name}`;
  const message = create(ClientFrameSchema, {
    kind: { case: "call", value: { id, method: name, request: { case: "json", value: json } } },
  });
  const frame = toJsonString(ClientFrameSchema, message);
  return new TextEncoder().encode(frame).length <= FRAME_BYTES_MAX ? frame : undefined;
}
