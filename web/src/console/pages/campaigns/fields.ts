// A campaign's form, and the way from it back to a campaign.

import type { Campaign } from "guildhall/proto";
import {
  type Choice,
  choicesOf,
  type Draft,
  type FieldSpecs,
  fromLines,
  refuseRepeats,
  toLines,
} from "../../editing/draft";
import { DAY_SECONDS, fromTimeInput, toTimeInput } from "../../parts/time";
import { AGE_BANDS } from "../players/parental";

export type IdentityName = "id" | "game" | "advertisedGame" | "rewardHere";
export type ContentName =
  | "title"
  | "link"
  | "reward"
  | "metadata"
  | "startsAt"
  | "endsAt"
  | "neverPlayed"
  | "hasPlayed"
  | "ageBands"
  | "titleTranslations";

type Content = Pick<Campaign, Exclude<ContentName, "neverPlayed" | "hasPlayed" | "ageBands">> & {
  audience: Record<"neverPlayed" | "hasPlayed" | "ageBands", string[]>;
};

/** No game can have this id. */
export const ADVERTISED_GAME = "(advertised)";

const TEN_YEARS_MICROS = BigInt(10 * 365 * DAY_SECONDS) * 1_000_000n;
/** The server takes no time before September 2001. */
const EARLIEST_START_MICROS = 10n ** 15n;

/** These cannot change once the campaign exists. */
export function identityFields(games: string[]): FieldSpecs<IdentityName> {
  const choices: Choice[] = [["", "Choose…"], ...choicesOf(games)];
  const game = { kind: "select", choices, value: "", required: true, isShort: true } as const;
  return {
    id: { label: "Id", hint: "Lower-case letters, digits, - and _.", value: "", required: true },
    game: { ...game, label: "Shown in" },
    advertisedGame: { ...game, label: "Advertises" },
    rewardHere: { label: "The game where it is shown pays the reward", kind: "check", value: "" },
  };
}

export function contentFields(games: string[], campaign?: Campaign): FieldSpecs<ContentName> {
  const { neverPlayed = campaign ? [] : [ADVERTISED_GAME], hasPlayed = [], ageBands = [] } = campaign?.audience ?? {};
  const translations = Object.entries(campaign?.titleTranslations ?? {}).map(([tag, title]) => `${tag}: ${title}`);
  const time = { kind: "time", isShort: true } as const;
  // A new campaign's games are not chosen yet, so a choice of its own stands for the advertised one.
  const advertised: Choice[] = campaign ? [] : [[ADVERTISED_GAME, "the advertised game"]];
  return {
    title: { label: "Title", value: campaign?.title ?? "", isShort: true },
    reward: { label: "Reward", value: campaign?.reward ?? "", isShort: true },
    link: {
      label: "Link",
      hint: "Guildhall replaces {handOff} with a code that signs the player in to the advertised game.",
      value: campaign?.link ?? "",
    },
    startsAt: {
      ...time,
      label: "Starts",
      hint: "Leave this empty to start at once.",
      value: toTimeInput(campaign?.startsAt ?? 0n),
    },
    endsAt: { ...time, label: "Ends", value: toTimeInput(campaign?.endsAt ?? 0n), required: true },
    neverPlayed: {
      kind: "checks",
      choices: [...advertised, ...choicesOf(games)],
      label: "Only for those who have never played",
      value: toLines(neverPlayed),
    },
    hasPlayed: {
      kind: "checks",
      choices: choicesOf(games),
      label: "Only for those who have played",
      value: toLines(hasPlayed),
    },
    ageBands: { label: "Only for these ages", kind: "checks", choices: choicesOf(AGE_BANDS), value: toLines(ageBands) },
    titleTranslations: {
      label: "Title in other languages",
      hint: "One on each line, such as “de: Sommerfest”.",
      kind: "lines",
      value: toLines(translations.sort()),
      isShort: true,
    },
    metadata: { label: "Metadata", kind: "textarea", value: campaign?.metadata ?? "", isShort: true },
  };
}

function parseTranslation(line: string): [string, string] {
  const [, tag, title] = /^([\w-]+)\s*:\s*(.+)$/.exec(line) ?? [];
  if (!tag || !title) throw new Error(`“${line}” must be a language, a colon and a title, such as “de: Sommerfest”.`);
  return [tag, title];
}

function parseTranslations(text: string): Record<string, string> {
  const translations = fromLines(text).map(parseTranslation);
  refuseRepeats(translations.map(([tag]) => tag));
  return Object.fromEntries(translations);
}

export function contentOf(draft: Draft<ContentName>, now: bigint, old?: Campaign): Content {
  // The form has only whole seconds, so a time that was left alone is taken from the old campaign.
  const timeOf = (name: "startsAt" | "endsAt"): bigint =>
    old && draft[name] === toTimeInput(old[name]) ? old[name] : fromTimeInput(draft[name]) || now;
  const startsAt = timeOf("startsAt");
  const endsAt = timeOf("endsAt");
  if (endsAt <= startsAt) throw new Error("The campaign must end after it starts.");
  if (endsAt > now + TEN_YEARS_MICROS) throw new Error("The campaign must end within ten years.");
  if ((startsAt || endsAt) < EARLIEST_START_MICROS) throw new Error("That is too long ago. Check the years.");
  return {
    title: draft.title,
    link: draft.link,
    reward: draft.reward,
    metadata: draft.metadata,
    startsAt,
    endsAt,
    titleTranslations: parseTranslations(draft.titleTranslations),
    audience: {
      neverPlayed: [...new Set(fromLines(draft.neverPlayed))],
      hasPlayed: fromLines(draft.hasPlayed),
      ageBands: fromLines(draft.ageBands),
    },
  };
}
