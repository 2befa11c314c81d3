import { toMicros } from "guildhall";
import type { Account } from "guildhall/proto";
import type { ReactNode } from "react";
import { Field, type Values } from "../shared/forms";
import { Action, Card, GameOptions, Table, Time } from "./parts";
import { admin } from "./session";

const HOURS = { "An hour": 1, "A day": 24, "A week": 7 * 24, "30 days": 30 * 24, "For ever": 0 };
const KINDS = {
  mute: { label: "Mute", effect: "They can go on playing, but cannot say anything.", lift: "unmute" },
  ban: { label: "Ban", effect: "They are disconnected at once, and cannot sign in.", lift: "unban" },
} as const;

export function Impose({ kind, id }: { kind: keyof typeof KINDS; id: string }): ReactNode {
  const impose = async (values: Values): Promise<void> => {
    const hours = Number(values.text("hours"));
    const until = hours ? toMicros(new Date(Date.now() + hours * 3_600_000)) : 0n;
    await admin[kind]({ playerId: id, game: values.text("game"), until, reason: values.text("reason") });
  };
  return (
    <Action
      role="moderator"
      look="danger"
      label={KINDS[kind].label}
      title={`${KINDS[kind].label} this player?`}
      run={impose}
    >
      <p>{KINDS[kind].effect}</p>
      <Field label="Reason" hint="The player is shown this.">
        <input name="reason" required />
      </Field>
      <div className="pair">
        <Field label="Where">
          <select name="game">
            <option value="">All games</option>
            <GameOptions />
          </select>
        </Field>
        <Field label="For how long">
          <select name="hours" defaultValue={24}>
            {Object.entries(HOURS).map(([label, hours]) => (
              <option key={label} value={hours}>
                {label}
              </option>
            ))}
          </select>
        </Field>
      </div>
    </Action>
  );
}

export function Sanctions({ account }: { account: Account }): ReactNode {
  const rows = [
    ...account.bans.map((ban) => ({ ...ban, kind: "ban" as const })),
    ...account.mutes.map((mute) => ({ ...mute, kind: "mute" as const })),
  ];
  return (
    <Card title="Sanctions">
      <Table
        rows={rows}
        rowKey={(row) => `${row.kind} ${row.game} ${row.byAdmin}`}
        empty="No ban or mute is in force."
        columns={{
          Kind: ({ kind }) => <span className={kind === "ban" ? "badge bad" : "badge warn"}>{kind}</span>,
          Where: ({ game }) => game || "All games",
          Until: ({ until }) => (until ? <Time at={until} /> : "For ever"),
          Reason: ({ reason, byAdmin }) => (
            <>
              <bdi>{reason}</bdi>
              {!byAdmin && <div className="muted">by the game's server</div>}
            </>
          ),
          Actions: ({ kind, game }) => (
            <Action
              role="moderator"
              label="Lift"
              title={`Lift this ${kind}?`}
              run={async () => void (await admin[KINDS[kind].lift]({ playerId: account.playerId, game }))}
            />
          ),
        }}
      />
    </Card>
  );
}
