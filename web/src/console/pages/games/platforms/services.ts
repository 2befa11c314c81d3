// The outside services that a game can use, and the settings of each.

import type { PlatformSettings } from "guildhall/proto";
import { type Draft, type FieldSpec, type FieldSpecs, fromLines, toCheck, toLines } from "../../../editing/draft";

type Setting = Omit<FieldSpec, "value"> & { isSecret?: boolean };

export interface Service {
  /** Its name in `remove`, in checks and in the results of pushes. */
  id: string;
  field: Exclude<keyof PlatformSettings, `$${string}`>;
  name: string;
  purpose: string;
  settings: Record<string, Setting>;
}

const SECRET = { isSecret: true, required: true, hint: "It is never shown again. Give it with every change." };
const SHORT = { required: true, isShort: true };
const LIST = { kind: "lines", hint: "One on each line." } as const;
const TEST_URL: Setting = { label: "Address for tests", hint: "Leave this empty to use the real service." };
const APPLE_KEY: Record<string, Setting> = {
  teamId: { ...SHORT, label: "Team id" },
  keyId: { ...SHORT, label: "Key id" },
  privateKey: { ...SECRET, label: "Text of the .p8 file", kind: "textarea" },
};

export const SERVICES: Service[] = [
  {
    id: "steam",
    field: "steam",
    name: "Steam",
    purpose: "Sign-in and friends",
    settings: {
      appId: { ...SHORT, label: "App id", kind: "number", min: 1, max: 2 ** 32 - 1 },
      identity: { label: "Identity of tickets", hint: "The default is guildhall.", isShort: true },
      key: { ...SECRET, label: "Web API key", kind: "password" },
      refuseVacBanned: { label: "Refuse players with a VAC ban", kind: "check" },
      refusePublisherBanned: { label: "Refuse players whom you have banned on Steam", kind: "check" },
      apiUrl: TEST_URL,
    },
  },
  {
    id: "game_center",
    field: "gameCenter",
    name: "Game Center",
    purpose: "Sign-in",
    settings: {
      bundleIds: { ...LIST, label: "Bundle ids", required: true },
      keyOrigins: { ...LIST, label: "Other origins of keys" },
      issuerCertificates: { label: "Issuers' certificates", kind: "textarea", hint: "In PEM. They are optional." },
    },
  },
  {
    id: "play_games",
    field: "playGames",
    name: "Play Games",
    purpose: "Sign-in and friends",
    settings: {
      applicationId: { ...SHORT, label: "Application id" },
      clientId: { ...SHORT, label: "OAuth client id" },
      clientSecret: { ...SECRET, label: "Client secret", kind: "password" },
      apiUrl: TEST_URL,
    },
  },
  {
    id: "apple",
    field: "apple",
    name: "Sign in with Apple",
    purpose: "Tells Apple when an account is deleted",
    settings: {
      clientIds: { ...LIST, label: "Bundle ids and Services IDs", required: true },
      ...APPLE_KEY,
      apiUrl: TEST_URL,
    },
  },
  {
    id: "apns",
    field: "apns",
    name: "APNs",
    purpose: "Pushes to Apple devices",
    settings: {
      topic: { label: "Bundle id", required: true },
      ...APPLE_KEY,
      sandboxKeyId: { label: "Sandbox key id", hint: "Only if the sandbox has a key of its own." },
      sandboxPrivateKey: { ...SECRET, label: "Text of the sandbox's .p8 file", kind: "textarea", required: false },
      apiUrl: { ...TEST_URL, isShort: true },
      sandboxApiUrl: { ...TEST_URL, label: "Sandbox address for tests", isShort: true },
    },
  },
  {
    id: "fcm",
    field: "fcm",
    name: "FCM",
    purpose: "Pushes to Android",
    settings: { serviceAccount: { ...SECRET, label: "Service account's JSON", kind: "textarea" }, apiUrl: TEST_URL },
  },
  {
    id: "web_push",
    field: "webPush",
    name: "Web Push",
    purpose: "Pushes to browsers",
    settings: {
      contact: { label: "Contact", hint: "A mailto: address or an https:// URL.", required: true },
      origins: { ...LIST, label: "Other push services" },
    },
  },
];

export function hasSecret({ settings }: Service): boolean {
  return Object.values(settings).some((setting) => setting.isSecret);
}

export function serviceName(id: string): string {
  return SERVICES.find((service) => service.id === id)?.name ?? id;
}

type Stored = string | string[] | number | boolean;

function toText(value: Stored = ""): string {
  if (Array.isArray(value)) return toLines(value);
  return typeof value === "boolean" ? toCheck(value) : String(value);
}

function fromText({ kind }: Setting, text: string): Stored {
  if (kind === "lines") return fromLines(text);
  if (kind === "check") return text !== "";
  return kind === "number" ? Number(text) : text;
}

export function fieldsOf({ field, settings }: Service, all?: PlatformSettings): FieldSpecs {
  const stored = (all?.[field] ?? {}) as Record<string, Stored>;
  const fields = Object.entries(settings).map(([name, setting]): [string, FieldSpec] => [
    name,
    { ...setting, value: toText(stored[name]) },
  ]);
  return Object.fromEntries(fields);
}

export function settingsOf({ settings }: Service, draft: Draft): Record<string, Stored> {
  return Object.fromEntries(Object.entries(settings).map(([name, setting]) => [name, fromText(setting, draft[name]!)]));
}
