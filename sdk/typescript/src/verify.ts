// Verifies the requests that Guildhall posts to a game's server, as the Standard Webhooks specification says.

import { fromJson, type JsonObject } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import * as proto from "./proto.js";

/** A request's time may differ from this machine's by this much. An older request could be a replay. */
const TOLERANCE_SECONDS = 5 * 60;
const SECRET_PREFIX = "whsec_";
const SIGNATURE_PREFIX = "v1,";
/** A newer server may send fields that this version does not know. */
const JSON_OPTIONS = { ignoreUnknownFields: true };

/** A `RawBody` is the body of a request exactly as it arrived, before any JSON parser has read it. */
export type RawBody = string | Uint8Array | ArrayBuffer;

/** `RequestHeaders` are a `Headers` or a plain object, such as Node's `request.headers`. Names may have any case. */
export type RequestHeaders = Headers | Record<string, string | string[] | undefined>;

/**
 * Verifies a request to a hook, and returns what the hook is asked.
 *
 * `secret` comes from `Admin.putHook`. Fails with `Unauthenticated` if the signature is wrong, or if the request's time
 * is more than five minutes from now. Fails with a `TypeError` if the secret or the body has the wrong form.
 *
 * ```js
 * const { point, text } = await verifyHook(secret, await request.text(), request.headers);
 * return Response.json({ allow: point !== "chat.send" || !text.includes("spoiler") });
 * ```
 */
export async function verifyHook(secret: string, body: RawBody, headers: RequestHeaders): Promise<proto.HookRequest> {
  const json = await verifiedJson(secret, body, headers);
  return fromJson(proto.HookRequestSchema, json, JSON_OPTIONS);
}

/**
 * Verifies a request to a webhook, and returns its events. The body may be one event or a batch.
 *
 * `secret` comes from `Admin.putWebhook`. It fails as `verifyHook` does. An event may arrive more than once, so skip
 * an `id` that you have already handled.
 */
export async function verifyWebhook(
  secret: string,
  body: RawBody,
  headers: RequestHeaders,
): Promise<proto.WebhookEvent[]> {
  const json = await verifiedJson(secret, body, headers);
  // Every event has a type, and a batch has none.
  if ("type" in json) return [fromJson(proto.WebhookEventSchema, json, JSON_OPTIONS)];
  return fromJson(proto.WebhookBatchSchema, json, JSON_OPTIONS).events;
}

async function verifiedJson(secret: string, body: RawBody, headers: RequestHeaders): Promise<JsonObject> {
  const key = await importKey(secret);
  const bodyBytes = toBytes(body);
  const id = requireHeader(headers, "webhook-id");
  const timestamp = requireHeader(headers, "webhook-timestamp");
  const signatures = requireHeader(headers, "webhook-signature");
  checkTimestamp(timestamp);

  const prefix = new TextEncoder().encode(`${id}.${timestamp}.`);
  const signed = new Uint8Array(prefix.length + bodyBytes.length);
  signed.set(prefix);
  signed.set(bodyBytes, prefix.length);

  for (const entry of signatures.split(" ")) {
    if (!entry.startsWith(SIGNATURE_PREFIX)) continue;
    const signature = decodeBase64(entry.slice(SIGNATURE_PREFIX.length));
    // WebCrypto compares the signatures in constant time.
    if (signature && (await crypto.subtle.verify("HMAC", key, signature, signed))) {
      return JSON.parse(new TextDecoder().decode(bodyBytes)) as JsonObject;
    }
  }
  throw unauthenticated("the request's signature is wrong");
}

function importKey(secret: string): Promise<CryptoKey> {
  // In JavaScript the secret may be undefined, as when an environment variable is not set.
  const hasPrefix = typeof secret === "string" && secret.startsWith(SECRET_PREFIX);
  const bytes = hasPrefix ? decodeBase64(secret.slice(SECRET_PREFIX.length)) : undefined;
  if (!bytes?.length) throw new TypeError(`the secret must be "${SECRET_PREFIX}" followed by base64`);
  return crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["verify"]);
}

function toBytes(body: RawBody): Uint8Array {
  if (typeof body === "string") return new TextEncoder().encode(body);
  if (ArrayBuffer.isView(body)) return body;
  if (body instanceof ArrayBuffer) return new Uint8Array(body);
  throw new TypeError("the body must be the string or the bytes that arrived, and not parsed JSON");
}

function requireHeader(headers: RequestHeaders, name: string): string {
  const value = findHeader(headers, name);
  if (!value) throw unauthenticated(`the request has no header ${name}`);
  return value;
}

function findHeader(headers: RequestHeaders, name: string): string | null | undefined {
  if (hasGetMethod(headers)) return headers.get(name);
  const entry = Object.entries(headers).find(([key]) => key.toLowerCase() === name);
  const value = entry?.[1];
  return Array.isArray(value) ? value.join(" ") : value;
}

/** A framework may have its own `Headers` class, which `instanceof` would not recognise. */
function hasGetMethod(headers: RequestHeaders): headers is Headers {
  return typeof headers.get === "function";
}

function checkTimestamp(timestamp: string): void {
  if (!/^\d+$/.test(timestamp)) throw unauthenticated("the header webhook-timestamp is not a whole number");
  const ageSeconds = Date.now() / 1000 - Number(timestamp);
  if (Math.abs(ageSeconds) > TOLERANCE_SECONDS) {
    throw unauthenticated("the request's time is more than five minutes from this machine's");
  }
}

/** Returns `undefined` if the text is not base64. */
function decodeBase64(text: string): Uint8Array<ArrayBuffer> | undefined {
  try {
    return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  } catch {
    return undefined;
  }
}

function unauthenticated(message: string): ConnectError {
  return new ConnectError(message, Code.Unauthenticated);
}
