// A game's settings as fields, and the way from each field back to its setting.

import type { GameSettings } from "guildhall/proto";
import { type Choice, type FieldSpecs, fromLines, toCheck, toLines } from "../../../editing/draft";
import { DAY_SECONDS } from "../../../parts/time";

const LASTING = /\s*\(lasting\)$/i;
const TEN_YEARS_DAYS = 3650;
const TEAM_FIELDS: Choice[] = [
  ["name", "name"],
  ["tag", "tag"],
  ["description", "description"],
  ["badge", "badge"],
  ["language", "language"],
  ["capacity", "capacity"],
  ["listed", "listed"],
  ["open", "open"],
  ["openToFriends", "open to friends"],
  ["closedToRequests", "closed to requests"],
];

export function chatFields(settings: GameSettings): FieldSpecs {
  return {
    blockedWords: {
      label: "Blocked words",
      hint: "One on each line. A * at either end also matches longer words.",
      kind: "lines",
      value: toLines(settings.blockedWords),
      isShort: true,
    },
    allowedWords: {
      label: "Allowed words",
      hint: "These pass although they contain a blocked word.",
      kind: "lines",
      value: toLines(settings.allowedWords),
      isShort: true,
    },
    chatRetentionSeconds: {
      label: "Days that messages are kept",
      kind: "number",
      value: toDays(settings.chatRetentionSeconds),
      required: true,
    },
    maskWords: { label: "Mask blocked words, and send the message", kind: "check", value: toCheck(settings.maskWords) },
    filterEverythingShown: {
      label: "Also filter what comes from other games",
      kind: "check",
      value: toCheck(settings.filterEverythingShown),
    },
  };
}

export function teamFields(settings: GameSettings): FieldSpecs {
  return {
    teamKinds: {
      label: "Kinds of team",
      hint: "One on each line. Add “(lasting)” if members keep their seats while offline.",
      kind: "lines",
      value: toLines(settings.teamKinds.map(({ name, lasting }) => (lasting ? `${name} (lasting)` : name))),
      isShort: true,
    },
    reservedTeamKeys: {
      label: "Reserved team keys",
      hint: "Only the game's server may set these. A * at the end matches any ending.",
      kind: "lines",
      value: toLines(settings.reservedTeamKeys),
      isShort: true,
    },
    partyGraceSeconds: {
      label: "Seconds that a party keeps a seat",
      kind: "number",
      min: 1,
      max: TEN_YEARS_DAYS * DAY_SECONDS,
      value: String(settings.partyGraceSeconds),
      required: true,
    },
    reservedTeamFields: {
      label: "Only the game's server may change",
      kind: "checks",
      choices: TEAM_FIELDS,
      value: toLines(settings.reservedTeamFields),
    },
  };
}

export function clientFields(settings: GameSettings): FieldSpecs {
  return {
    allowedOrigins: {
      label: "Allowed origins",
      hint: "Web pages that may call as this game's players, one on each line, such as https://play.example.com.",
      kind: "lines",
      value: toLines(settings.allowedOrigins),
    },
    reservedPresenceKeys: {
      label: "Reserved presence keys",
      hint: "Only the game's server may set these. A * at the end matches any ending.",
      kind: "lines",
      value: toLines(settings.reservedPresenceKeys),
    },
  };
}

export function toDays(seconds: number): string {
  return String(Number((seconds / DAY_SECONDS).toFixed(6)));
}

export function fromDays(text: string): number {
  const days = Number(text);
  if (days < 0 || days > TEN_YEARS_DAYS) throw new Error(`Give between 0 and ${TEN_YEARS_DAYS} days.`);
  return Math.round(days * DAY_SECONDS);
}

/** The server takes zero and an empty list to mean its default, so these are refused here. */
export function parseSetting(name: string, text: string): unknown {
  switch (name) {
    case "chatRetentionSeconds":
      if (fromDays(text) === 0) throw new Error("Messages must be kept for some time. An hour is about 0.04 days.");
      return fromDays(text);
    case "teamKinds":
      if (!text) throw new Error("A game needs at least one kind of team.");
      return fromLines(text).map((line) => ({ name: line.replace(LASTING, ""), lasting: LASTING.test(line) }));
    case "partyGraceSeconds":
      return Number(text);
    case "maskWords":
    case "filterEverythingShown":
      return text !== "";
    default:
      return fromLines(text);
  }
}
