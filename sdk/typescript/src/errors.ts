import { Code, ConnectError } from "@connectrpc/connect";
import type { ErrorEvent } from "./proto.js";
import type { ErrorFields, Reason } from "./reasons.js";

const REASON_HEADER = "guildhall-reason";
/** The fields are encoded as in the query of a URL. */
const FIELDS_HEADER = "guildhall-fields";
const RETRY_HEADER = "retry-after";
// These failures are temporary. A connection that fails or breaks gives one of the last three codes.
const PASSING = [Code.Unavailable, Code.Aborted, Code.DeadlineExceeded, Code.Internal, Code.Unknown, Code.Canceled];

/**
 * Returns the reason of an error, or `undefined` if it has none.
 *
 * Every refusal by the server has a reason. A failure of the network has none, and nor do most errors from a server of
 * release 0.1.0.
 */
export function reasonOf(error: unknown): Reason | undefined {
  return (error instanceof ConnectError && error.metadata.get(REASON_HEADER)) || undefined;
}

/**
 * Returns the values that go with an error's reason. The result is empty if there are none.
 *
 * ```js
 * if (reasonOf(error) === "denied") show(fieldsOf(error).message);
 * ```
 */
export function fieldsOf(error: unknown): ErrorFields {
  if (!(error instanceof ConnectError)) return {};
  const encoded = error.metadata.get(FIELDS_HEADER) ?? "";
  return Object.fromEntries(new URLSearchParams(encoded));
}

/** Converts an error on the stream to the error that a call would throw over HTTP. */
export function fromEvent({ code, message, reason, fields, retryAfterSeconds }: ErrorEvent): ConnectError {
  const error = new ConnectError(message, parseCode(code));
  const encodedFields = new URLSearchParams(fields).toString();
  if (reason) error.metadata.set(REASON_HEADER, reason);
  if (encodedFields) error.metadata.set(FIELDS_HEADER, encodedFields);
  if (retryAfterSeconds > 0) error.metadata.set(RETRY_HEADER, String(retryAfterSeconds));
  return error;
}

function parseCode(code: string): Code {
  const name = code.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
  return Code[name as keyof typeof Code] ?? Code.Unknown;
}

/** Returns the shortest wait in milliseconds before a retry, or `undefined` if the error is final. */
export function retryDelay(error: ConnectError): number | undefined {
  const seconds = Number(error.metadata.get(RETRY_HEADER));
  if (seconds > 0) return seconds * 1000;
  return PASSING.includes(error.code) ? 0 : undefined;
}
