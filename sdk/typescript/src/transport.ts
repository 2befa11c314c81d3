// Layers around Connect's transport: safe retries, and credentials.

import { create, toJson } from "@bufbuild/protobuf";
import { Code, ConnectError, type Transport } from "@connectrpc/connect";
import { Backoff } from "./backoff.js";
import { retryDelay } from "./errors.js";

/** The first attempt's time. Each one that runs out gives the next twice as long. */
const ATTEMPT_DEADLINE_MS = 10_000;

/** Sends the very same request until it is answered. Stamps and client ids make that safe. */
export function retrying(inner: Transport, url: string, patienceMs: number): Transport {
  return {
    ...inner,
    async unary(method, cancel, timeoutMs, header, input) {
      try {
        toJson(method.input, create(method.input, input));
      } catch (error) {
        // Connect would call this an internal error, which is retried.
        throw ConnectError.from(error, Code.InvalidArgument);
      }
      const signal = AbortSignal.any([cancel ?? [], timeoutMs ? AbortSignal.timeout(timeoutMs) : []].flat());
      const [started, backoff] = [performance.now(), new Backoff(100, 3000)];
      for (let deadline = ATTEMPT_DEADLINE_MS; ;) {
        const late = AbortSignal.timeout(deadline);
        try {
          return await inner.unary(method, AbortSignal.any([signal, late]), undefined, header, input);
        } catch (cause) {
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
  // A browser does not tell a page which of the two it is.
  const isForeign = "location" in globalThis && new URL(url).origin !== location.origin;
  const hint = isForeign ? `, or ${location.origin} is not among the game's allowedOrigins` : "";
  return new ConnectError(`cannot reach ${url}${hint}`, Code.Unavailable, undefined, undefined, cause);
}

export interface Credentials {
  bearer(): Promise<string> | string;
  /** If there is one, a call that was refused as unauthenticated is made once more. */
  refused?(bearer: string): void;
  /** Gives the stamp, or a new one if the new credentials show that it came from a wrong clock. */
  corrected?(stamp: bigint): bigint;
}

export function authorised(inner: Transport, credentials: Credentials): Transport {
  return {
    ...inner,
    async unary(method, signal, timeoutMs, header, input) {
      const call = (bearer: string): ReturnType<typeof inner.unary<typeof method.input, typeof method.output>> =>
        inner.unary(method, signal, timeoutMs, [...new Headers(header), ["authorization", `Bearer ${bearer}`]], input);
      const bearer = await credentials.bearer();
      try {
        return await call(bearer);
      } catch (error) {
        if (!credentials.refused || ConnectError.from(error).code !== Code.Unauthenticated) throw error;
        credentials.refused(bearer);
        const renewed = await credentials.bearer();
        if ("timestamp" in input && typeof input.timestamp === "bigint" && input.timestamp && credentials.corrected) {
          input = { ...input, timestamp: credentials.corrected(input.timestamp) };
        }
        return call(renewed);
      }
    },
  };
}

/** Calls `fetch` with each page's token, until it gives an empty one. */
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
