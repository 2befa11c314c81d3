import { toDate, toMicros } from "guildhall";
import type { Campaign } from "guildhall/proto";
import type { ReactNode } from "react";
import { Check, Field, type Values } from "../shared/forms";
import { Action, GameOptions, localTime, Page, Paged, Table, Time } from "./parts";
import { admin } from "./session";

const AGE_BANDS = ["child", "teen", "adult"];
const STATES = { scheduled: "warn", running: "good", ended: "" };

function stateOf({ startsAt, endsAt }: Campaign): keyof typeof STATES {
  const now = toMicros(new Date());
  return endsAt <= now ? "ended" : startsAt > now ? "scheduled" : "running";
}

function Count({ count, of }: { count: bigint; of: bigint }): ReactNode {
  return (
    <>
      {count.toLocaleString()}{" "}
      {of > 0n && <span className="muted">({Math.round((100 * Number(count)) / Number(of))}%)</span>}
    </>
  );
}

export function Campaigns(): ReactNode {
  return (
    <Page title="Campaigns" about="Each player counts once. A percentage is of the step before." actions={<Edit />}>
      <div className="card stack">
        <Paged
          name={["campaigns"]}
          fetch={(pageToken) => admin.listCampaigns({ pageToken })}
          items={(page) => page.campaigns}
        >
          {(results) => (
            <Table
              rows={results.map((result) => ({ ...result, campaign: result.campaign! }))}
              rowKey={({ campaign }) => campaign.id}
              empty="No campaign yet. One advertises a game to the players of another."
              columns={{
                Campaign: ({ campaign }) => (
                  <>
                    <bdi>{campaign.title || campaign.id}</bdi>
                    <div className="muted">
                      {campaign.game} → {campaign.advertisedGame}
                    </div>
                  </>
                ),
                State: ({ campaign }) => (
                  <>
                    <span className={`badge ${STATES[stateOf(campaign)]}`}>{stateOf(campaign)}</span>
                    <div className="muted">
                      until <Time at={campaign.endsAt} />
                    </div>
                  </>
                ),
                Views: ({ views }) => views.toLocaleString(),
                Clicks: ({ views, clicks }) => <Count count={clicks} of={views} />,
                Claims: ({ clicks, claims }) => <Count count={claims} of={clicks} />,
                Actions: ({ campaign }) => (
                  <div className="row end">
                    <Edit old={campaign} /> <End campaign={campaign} />
                  </div>
                ),
              }}
            />
          )}
        </Paged>
      </div>
    </Page>
  );
}

function End({ campaign }: { campaign: Campaign }): ReactNode {
  // A little in the past, since the server's clock may be behind this one.
  const end = async (): Promise<void> =>
    void (await admin.putCampaign({ ...campaign, startsAt: 0n, endsAt: toMicros(new Date(Date.now() - 60_000)) }));
  return (
    stateOf(campaign) !== "ended" && (
      <Action role="admin" look="danger" label="End" title="End this campaign now?" run={end}>
        <p>It disappears for everyone. Rewards that have been earned can still be claimed.</p>
      </Action>
    )
  );
}

function Edit({ old }: { old?: Campaign }): ReactNode {
  const save = async (values: Values): Promise<void> => {
    const time = (name: string): bigint => (values.text(name) ? toMicros(new Date(values.text(name))) : 0n);
    const { id, game, advertisedGame } = old ?? {
      id: values.text("id"),
      game: values.text("game"),
      advertisedGame: values.text("advertised"),
    };
    const neverPlayed = old?.audience?.neverPlayed.filter((other) => other !== advertisedGame) ?? [];
    if (!old) await checkUnused(id);
    await admin.putCampaign({
      id,
      game,
      advertisedGame,
      rewardingGame: old?.rewardingGame ?? (values.has("rewardHere") ? game : advertisedGame),
      title: values.text("title"),
      link: values.text("link"),
      reward: values.text("reward"),
      metadata: values.text("metadata"),
      startsAt: time("starts"),
      endsAt: time("ends"),
      audience: {
        neverPlayed: values.has("newcomers") ? [...neverPlayed, advertisedGame] : neverPlayed,
        hasPlayed: old?.audience?.hasPlayed,
        ageBands: values.all("ages"),
      },
    });
  };
  const shown = (at?: bigint): string => (at ? localTime(toDate(at)) : "");
  return (
    <Action
      role="admin"
      look={old ? undefined : "primary"}
      label={old ? "Edit" : "New campaign"}
      submit="Save"
      title={old ? `Edit ${old.id}` : "New campaign"}
      run={save}
    >
      {!old && (
        <>
          <Field label="Id" hint="Lower-case letters, digits, - and _.">
            <input name="id" required />
          </Field>
          <div className="pair">
            <Field label="Shown in">
              <select name="game" required>
                <GameOptions />
              </select>
            </Field>
            <Field label="Advertises">
              <select name="advertised" required>
                <option value="">Choose…</option>
                <GameOptions />
              </select>
            </Field>
          </div>
        </>
      )}
      <Field label="Title">
        <input name="title" defaultValue={old?.title} />
      </Field>
      <Field label="Link" hint="{handOff} in it is replaced by the hand-off.">
        <input name="link" defaultValue={old?.link} />
      </Field>
      <div className="pair">
        <Field label="Reward">
          <input name="reward" defaultValue={old?.reward} />
        </Field>
        <Field label="Metadata">
          <input name="metadata" defaultValue={old?.metadata} />
        </Field>
        <Field label="Starts" hint="At once, if empty.">
          <input name="starts" type="datetime-local" step={1} defaultValue={shown(old?.startsAt)} />
        </Field>
        <Field label="Ends">
          <input name="ends" type="datetime-local" step={1} defaultValue={shown(old?.endsAt)} required />
        </Field>
      </div>
      {!old && <Check name="rewardHere" label="The game where it is shown pays the reward" />}
      <Check
        name="newcomers"
        label="Only for those who have never played the advertised game"
        checked={!old || old.audience?.neverPlayed.includes(old.advertisedGame)}
      />
      <fieldset>
        <legend>Only for these ages, if any is ticked</legend>
        {AGE_BANDS.map((band) => (
          <Check key={band} name="ages" value={band} label={band} checked={old?.audience?.ageBands.includes(band)} />
        ))}
      </fieldset>
    </Action>
  );
}

/** Saving under an id that is in use would replace that campaign. */
async function checkUnused(id: string, pageToken = ""): Promise<void> {
  const { campaigns, nextPageToken } = await admin.listCampaigns({ pageToken });
  if (campaigns.some(({ campaign }) => campaign?.id === id)) throw new Error("another campaign has this id");
  if (nextPageToken) await checkUnused(id, nextPageToken);
}
