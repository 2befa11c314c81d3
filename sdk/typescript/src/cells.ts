// What a cell means: which version wins, when it is visible, and a topic's digest.

import { sha256 } from "@noble/hashes/sha2.js";
import type { Cell } from "./proto.js";

/** Compares two texts by their UTF-8 bytes, as the server does. JavaScript's own order is different. */
export function compareText(one: string, other: string): number {
  for (let index = 0; index < one.length && index < other.length; index++) {
    if (one[index] !== other[index]) return one.codePointAt(index)! - other.codePointAt(index)!;
  }
  return one.length - other.length;
}

/** Compares two cells by type and then by key. */
export function compareAddresses(one: Cell, other: Cell): number {
  return compareText(one.type, other.type) || compareText(one.key, other.key);
}

/**
 * Returns true if the version `cell` replaces the version `held`.
 *
 * The greater timestamp wins. A tie goes to a deletion, then to the greater value, and then to the later expiry.
 */
export function beats(cell: Cell, held: Cell): boolean {
  if (cell.timestamp !== held.timestamp) return cell.timestamp > held.timestamp;
  if (cell.deleted !== held.deleted) return cell.deleted;
  if (cell.value !== held.value) return compareText(cell.value, held.value) > 0;
  return held.expiresAt !== 0n && (cell.expiresAt === 0n || cell.expiresAt > held.expiresAt);
}

/** Returns true if the cell is neither deleted nor expired at the time `now`. */
export function isLive(cell: Cell, now: bigint): boolean {
  return !cell.deleted && (cell.expiresAt === 0n || now < cell.expiresAt);
}

/** Returns an 8-byte hash of a topic. At a reconnection, the server does not resend a topic whose hash matches. */
export function digest(topic: string, cells: Cell[]): Uint8Array {
  const utf8 = new TextEncoder();
  const hash = sha256.create().update(utf8.encode(topic));
  for (const { type, key, timestamp, expiresAt, deleted, value } of cells.toSorted(compareAddresses)) {
    const bytes = utf8.encode(value);
    hash.update(utf8.encode(`\n${type}\n${key}\n${timestamp}\n${expiresAt}\n${deleted ? -1 : bytes.length}\n`));
    hash.update(bytes);
  }
  return hash.digest().subarray(0, 8);
}
