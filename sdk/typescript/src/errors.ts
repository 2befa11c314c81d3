import { Code, ConnectError } from "@connectrpc/connect";
import type { ErrorEvent } from "./proto.js";

const REASON_HEADER = "guildhall-reason";
const RETRY_HEADER = "retry-after";
// The last three are how a connection that fails or breaks shows.
const PASSING = [Code.Unavailable, Code.Aborted, Code.DeadlineExceeded, Code.Internal, Code.Unknown, Code.Canceled];

/** Why a call was refused, where a game will want to react. A later server may give others. */
export type Reason =
  | "banned"
  | "signed_out"
  | "proof_needed"
  | "wrong_code"
  | "choice_needed"
  | "muted"
  | "filtered"
  | "full"
  | "in_team"
  | (string & {});

export function reasonOf(error: unknown): Reason | undefined {
  return (error instanceof ConnectError && error.metadata.get(REASON_HEADER)) || undefined;
}

/** From the `error` event of a stream. */
export function fromEvent({ code, message, reason, retryAfterSeconds }: ErrorEvent): ConnectError {
  const name = code.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
  const metadata = { [REASON_HEADER]: reason, [RETRY_HEADER]: String(retryAfterSeconds) };
  return new ConnectError(message, Code[name as keyof typeof Code] ?? Code.Unknown, metadata);
}

/** The least wait in milliseconds before trying again, or `undefined` if the answer is final. */
export function retryDelay(error: ConnectError): number | undefined {
  const seconds = Number(error.metadata.get(RETRY_HEADER));
  if (seconds > 0) return seconds * 1000;
  return PASSING.includes(error.code) ? 0 : undefined;
}
