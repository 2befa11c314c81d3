import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";

/** 128 random bits, fit for a client id or a device secret. */
export function randomId(): string {
  return bytesToHex(randomBytes(16));
}

/** This device's secret, made the first time and kept in a storage such as `localStorage`. */
export function deviceSecret(
  storage: { getItem(key: string): string | null; setItem(key: string, value: string): void },
  key = "guildhall-device-secret",
): string {
  const secret = storage.getItem(key) ?? randomId();
  storage.setItem(key, secret);
  return secret;
}
