import type { GameSettings, KeyRule, Rank } from "guildhall/proto";
import type { ReactNode } from "react";
import { admin } from "../../../api/session";
import { type Draft, type FieldSpecs, fromLines, refuseRepeats, toCheck, toLines } from "../../../editing/draft";
import { type Change, Edit, type Source } from "../../../editing/edit";
import { Summary } from "../../../editing/summary";
import { Card } from "../../../parts/layout";
import { fromDays, toDays } from "./fields";

type Name = "ranks" | "teamKeys" | "memberKeys" | "leaderAwaySeconds" | "uniqueNames" | "uniqueTags";

const KEYS_HINT = "One on each line, such as “motd = elder”. A key without a rank is only for the game's server.";

function rankLine({ name, permissions }: Rank): string {
  return permissions.length > 0 ? `${name}: ${permissions.join(", ")}` : name;
}

function parseRank(line: string): Pick<Rank, "name" | "permissions"> {
  const [name = "", ...permissions] = line.split(/[\s:,]+/).filter(Boolean);
  return { name, permissions };
}

function keyRuleLine({ key, rank }: KeyRule): string {
  return rank ? `${key} = ${rank}` : key;
}

function parseKeyRule(line: string): Pick<KeyRule, "key" | "rank"> {
  const [, key = line, rank = ""] = /^(.+?)\s*=\s*([\w-]+)$/.exec(line) ?? [];
  if (!rank && /\s/.test(key)) throw new Error(`“${line}” must be a key, or a key and a rank such as “motd = elder”.`);
  return { key, rank };
}

function parseKeyRules(text: string): Pick<KeyRule, "key" | "rank">[] {
  const rules = fromLines(text).map(parseKeyRule);
  refuseRepeats(rules.map(({ key }) => key));
  return rules;
}

/** The server takes zero to mean never, so only an empty field may become zero. */
function parseLeaderAway(days: string): number {
  const seconds = fromDays(days);
  if (days && seconds === 0) throw new Error("A leader must be allowed some time away. An hour is about 0.04 days.");
  return seconds;
}

function fieldsOf(kind: string, settings: GameSettings): FieldSpecs<Name> {
  const rules = settings.teamRules.find((entry) => entry.kind === kind);
  const keys = { hint: KEYS_HINT, kind: "lines", isShort: true } as const;
  return {
    ranks: {
      label: "Ranks, from the lowest",
      hint: "One on each line, such as “elder: invite, kick”. The permissions are invite, admit, kick, ban, promote, edit and moderate. If this is empty, the ranks are member, moderator and leader.",
      kind: "textarea",
      value: toLines(rules?.ranks.map(rankLine) ?? []),
    },
    teamKeys: { ...keys, label: "Who writes shared keys", value: toLines(rules?.teamKeys.map(keyRuleLine) ?? []) },
    memberKeys: {
      ...keys,
      label: "Who writes members' keys",
      value: toLines(rules?.memberKeys.map(keyRuleLine) ?? []),
    },
    leaderAwaySeconds: {
      label: "Days until an absent leader is replaced",
      hint: "If this is empty, an absent leader stays.",
      kind: "number",
      value: rules?.leaderAwaySeconds ? toDays(rules.leaderAwaySeconds) : "",
    },
    uniqueNames: { label: "Names are unique", kind: "check", value: toCheck(rules?.uniqueNames), isShort: true },
    uniqueTags: { label: "Tags are unique", kind: "check", value: toCheck(rules?.uniqueTags), isShort: true },
  };
}

export function TeamRulesCard({ kind, source }: { kind: string; source: Source<GameSettings> }): ReactNode {
  const { game, teamRules } = source.value;
  const save = async (draft: Draft<Name>, { base }: Change<GameSettings>): Promise<void> => {
    const rules = {
      kind,
      ranks: fromLines(draft.ranks).map(parseRank),
      teamKeys: parseKeyRules(draft.teamKeys),
      memberKeys: parseKeyRules(draft.memberKeys),
      leaderAwaySeconds: parseLeaderAway(draft.leaderAwaySeconds),
      uniqueNames: draft.uniqueNames !== "",
      uniqueTags: draft.uniqueTags !== "",
    };
    // The server refuses rules for a kind that has been removed.
    const otherKinds = base.teamKinds.map(({ name }) => name).filter((name) => name !== kind);
    const others = base.teamRules.filter((entry) => otherKinds.includes(entry.kind));
    const isEmpty = Object.values(draft).every((text) => text === "");
    const all = isEmpty ? others : [...others, rules];
    await admin.putGameSettings({ game, teamRules: all, updateMask: ["teamRules"], ifVersion: base.version });
  };
  const edit = (
    <Edit
      needs="administer"
      label="Edit"
      submit="Save"
      title={`Rules for “${kind}” in ${game}`}
      source={source}
      fields={(settings) => fieldsOf(kind, settings)}
      save={save}
    />
  );
  const hasRules = teamRules.some((entry) => entry.kind === kind);
  return (
    <Card
      title={`Rules for “${kind}”`}
      about={!hasRules && "It has the default ranks, and no other rules."}
      actions={edit}
    >
      {hasRules && <Summary fields={fieldsOf(kind, source.value)} />}
    </Card>
  );
}
