// Layers around Connect's transport: safe retries, and credentials.

import { create, fromJsonString, toJsonString } from "@bufbuild/protobuf";
import { Code, ConnectError, type Transport } from "@connectrpc/connect";
import { Backoff } from "./backoff.js";
import { retryDelay } from "./errors.js";
import type { StreamCalls } from "./stream-calls.js";

/** The first attempt of a call may take this long. The time doubles after each timeout. */
const ATTEMPT_DEADLINE_MS = 10_000;

/**
 * Wraps a transport so that it repeats a request after temporary failures, for up to `patienceMs`. Timestamps and
 * client ids make the repeats safe.
 *
 * If `findStream` returns an event stream, the first attempt goes there. Every retry goes over HTTP, where it may reach
 * another node.
 */
export function retrying(
  inner: Transport,
  url: string,
  patienceMs: number,
  findStream?: () => StreamCalls | undefined,
): Transport {
  return {
    ...inner,
    async unary(method, cancel, timeoutMs, header, input) {
      let json: string;
      try {
        json = toJsonString(method.input, create(method.input, input));
      } catch (error) {
        // Connect would call this an internal error, which is retried.
        throw ConnectError.from(error, Code.InvalidArgument);
      }
      const signal = AbortSignal.any([cancel ?? [], timeoutMs ? AbortSignal.timeout(timeoutMs) : []].flat());
      const [started, backoff] = [performance.now(), new Backoff(100, 3000)];
      let deadline = ATTEMPT_DEADLINE_MS;
      for (let stream = findStream?.(); ; stream = undefined) {
        const late = AbortSignal.timeout(deadline);
        const stop = AbortSignal.any([signal, late]);
        try {
          if (!stream) return await inner.unary(method, stop, undefined, header, input);
          const reply = await stream.call(method, json, stop);
          // This needs no wait and no patience. Closing a stream must not make a call fail.
          if (reply === undefined) continue;
          const message = fromJsonString(method.output, reply, { ignoreUnknownFields: true });
          return {
            stream: false,
            service: method.parent,
            method,
            message,
            header: new Headers(),
            trailer: new Headers(),
          };
        } catch (cause) {
          if (late.aborted) stream?.pause();
          if (signal.aborted)
            throw new ConnectError(
              `no answer came from ${url}`,
              cancel?.aborted ? Code.Canceled : Code.DeadlineExceeded,
            );
          const error = ConnectError.from(cause);
          const delay = retryDelay(error);
          if (delay === undefined || performance.now() - started + delay >= patienceMs) {
            throw late.aborted || error.cause instanceof TypeError ? unreachable(url, error) : error;
          }
          if (late.aborted) deadline *= 2;
          await new Promise((wake) => setTimeout(wake, delay + backoff.next()));
        }
      }
    },
  };
}

function unreachable(url: string, cause: unknown): ConnectError {
  // A browser does not tell a page whether the server is unreachable or has refused the page's origin.
  const isForeign = "location" in globalThis && new URL(url).origin !== location.origin;
  const hint = isForeign ? `, or ${location.origin} is not among the game's allowedOrigins` : "";
  return new ConnectError(`cannot reach ${url}${hint}`, Code.Unavailable, undefined, undefined, cause);
}

/** `Credentials` supply the token or key that authorises each call. */
export interface Credentials {
  /** Returns the token or key for the `Authorization` header. */
  bearer(): Promise<string> | string;
  /** Records that the server refused a token. If this method exists, the refused call is made once more. */
  refused?(bearer: string): void;
  /** Returns `stamp`, or a new timestamp if the new credentials show that it came from a wrong clock. */
  corrected?(stamp: bigint): bigint;
}

/**
 * Wraps a transport so that every call carries the credentials.
 *
 * A call starts on `preferred`, which may use the event stream. The stream carries no headers, and may still have a
 * token that was refused. So `inner` gets a call that has headers of its own, and a call that is made once more.
 */
export function authorised(inner: Transport, credentials: Credentials, preferred = inner): Transport {
  return {
    ...inner,
    async unary(method, signal, timeoutMs, header, input) {
      const ownHeaders = [...new Headers(header)];
      const call = (
        transport: Transport,
        bearer: string,
      ): ReturnType<typeof inner.unary<typeof method.input, typeof method.output>> =>
        transport.unary(method, signal, timeoutMs, [...ownHeaders, ["authorization", `Bearer ${bearer}`]], input);
      const bearer = await credentials.bearer();
      try {
        return await call(ownHeaders.length > 0 ? inner : preferred, bearer);
      } catch (error) {
        if (!credentials.refused || ConnectError.from(error).code !== Code.Unauthenticated) throw error;
        credentials.refused(bearer);
        const renewed = await credentials.bearer();
        if ("timestamp" in input && typeof input.timestamp === "bigint" && input.timestamp && credentials.corrected) {
          input = { ...input, timestamp: credentials.corrected(input.timestamp) };
        }
        return call(inner, renewed);
      }
    },
  };
}

/** Fetches every page of a list. It calls `fetch` until a page has an empty `nextPageToken`. */
export async function allPages<Page extends { nextPageToken: string }>(
  fetch: (pageToken: string) => Promise<Page>,
): Promise<Page[]> {
  const pages = [];
  let token = "";
  do {
    const page = await fetch(token);
    pages.push(page);
    token = page.nextPageToken;
  } while (token);
  return pages;
}
