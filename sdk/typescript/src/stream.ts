// The event stream: it stays connected, and keeps its token fresh.

import { create, fromJsonString, type MessageInitShape, toJsonString } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { Backoff } from "./backoff.js";
import { fromEvent, reasonOf, retryDelay } from "./errors.js";
import { ClientFrameSchema, type Event, ServerFrameSchema } from "./proto.js";
import type { Session } from "./session.js";

const CONNECT_DEADLINE_MS = 10_000;
/** The server sends a heartbeat every 20 seconds. */
const SILENCE_MAX_MS = 50_000;
const RENEWAL_PAUSE_MIN_MS = 250;

/** As much of a WebSocket as the SDK uses. */
export interface Socket {
  send(data: string): void;
  close(): void;
  addEventListener(type: "open" | "close" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
}

export type OpenSocket = (url: string, protocol: string) => Socket;

/**
 * The views are complete and current while it is `ready`. The SDK recovers by itself from `disconnected`, and from
 * `stale`, where the server is cut off from its cluster. `ended` is final.
 */
export type Status =
  { state: "connecting" | "ready" | "stale" } | { state: "disconnected" | "ended"; error: ConnectError };

export interface Receiver {
  digests(): Uint8Array;
  receive(events: Event[]): void;
  disconnected(error: ConnectError): void;
}

export class Stream {
  readonly #backoff = new Backoff(500, 15_000);
  #isClosed = false;
  /** Cuts short the connection, or the wait for the next. */
  #interrupt = (): void => {};

  constructor(
    private readonly session: Session,
    private readonly openSocket: (protocol: string) => Socket,
    private readonly receiver: Receiver,
  ) {}

  /** Returns when it is closed, or with the error that trying again will not mend. */
  async run(): Promise<ConnectError | undefined> {
    while (!this.#isClosed) {
      const error = await this.session
        .bearer()
        .then((token) => this.#connect(token))
        .catch((cause: unknown) => ConnectError.from(cause));
      if (this.#isClosed) break;
      const delay = retryDelay(error);
      if (isFinal(error)) return error;
      this.receiver.disconnected(error);
      await this.#pause((delay ?? 0) + this.#backoff.next());
    }
    return undefined;
  }

  close(): void {
    this.#isClosed = true;
    this.#interrupt();
  }

  #connect(token: string): Promise<ConnectError> {
    return new Promise((resolve) => {
      if (this.#isClosed) return resolve(broken("it was closed"));
      const socket = this.openSocket("guildhall.v1.json");
      let [isOpen, presented] = [true, token];
      let [watchdog, renewal]: (ReturnType<typeof setTimeout> | undefined)[] = [];

      const end = (error: ConnectError): void => {
        if (!isOpen) return;
        isOpen = false;
        [watchdog, renewal].forEach(clearTimeout);
        socket.close();
        if (error.code === Code.Unauthenticated) this.session.refused(presented);
        resolve(error);
      };
      const watch = (ms: number): void => {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => end(broken("the server fell silent")), ms);
      };
      const send = (kind: MessageInitShape<typeof ClientFrameSchema>["kind"]): void =>
        socket.send(toJsonString(ClientFrameSchema, create(ClientFrameSchema, { kind })));
      const renew = (accessToken: string): void => {
        if (!isOpen) return;
        if (accessToken !== presented) send({ case: "renew", value: { accessToken: (presented = accessToken) } });
        const again = (): void => void this.session.bearer().then(renew, (error) => end(ConnectError.from(error)));
        renewal = setTimeout(again, Math.max(this.session.untilDueMs(), RENEWAL_PAUSE_MIN_MS));
      };

      this.#interrupt = () => end(broken("it was closed"));
      watch(CONNECT_DEADLINE_MS);
      socket.addEventListener("error", () => end(broken("the server cannot be reached")));
      socket.addEventListener("close", () => end(broken("the connection was closed")));
      socket.addEventListener("open", () => {
        if (!isOpen) return;
        watch(SILENCE_MAX_MS);
        send({ case: "hello", value: { accessToken: token, digests: this.receiver.digests() } });
        renew(token);
      });
      socket.addEventListener("message", ({ data }) => {
        if (!isOpen) return;
        watch(SILENCE_MAX_MS);
        try {
          const { events } = fromJsonString(ServerFrameSchema, String(data), { ignoreUnknownFields: true });
          this.receiver.receive(events);
          for (const { kind } of events) {
            if (kind.case === "ready") this.#backoff.reset();
            if (kind.case === "error") end(fromEvent(kind.value));
          }
        } catch (error) {
          end(ConnectError.from(error));
        }
      });
    });
  }

  /** Also ends when a browser says that its network is back. */
  #pause(ms: number): Promise<void> {
    const page: Partial<EventTarget> = globalThis;
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        page.removeEventListener?.("online", wake);
        resolve();
      };
      const timer = setTimeout(wake, this.#isClosed ? 0 : ms);
      page.addEventListener?.("online", wake);
      this.#interrupt = wake;
    });
  }
}

/** Only the server's refusal of a refresh has no reason and is final; that of a stream's token is mended by one. */
function isFinal(error: ConnectError): boolean {
  const isFromStream = error.metadata.has("guildhall-reason");
  const isRefusal = error.code === Code.PermissionDenied || (error.code === Code.Unauthenticated && !isFromStream);
  return isRefusal || reasonOf(error) === "signed_out";
}

function broken(why: string): ConnectError {
  return new ConnectError(`the event stream broke: ${why}`, Code.Unavailable);
}
