import type { Ban, PlayerDetails } from "guildhall/proto";
import type { ReactNode } from "react";
import { admin } from "../../api/session";
import { type Change, Edit } from "../../editing/edit";
import { Badge, Card, Noted } from "../../parts/layout";
import { PlayerName } from "../../parts/names";
import { Table } from "../../parts/table";
import { Time } from "../../parts/time";
import { SANCTION_ACTIONS } from "../audit/actions";
import { AuditEvents } from "../audit/events";
import { ReportList } from "../reports/report-list";
import { restrictionsOf, type SanctionKind, sanctionInWords, sanctionsOf } from "./restrictions";

/** All that a moderator weighs before a decision about a player. */
export function Conduct({ details }: { details: PlayerDetails }): ReactNode {
  const { playerId } = details.account!;
  return (
    <>
      <Sanctions details={details} />
      <Card title="Past sanctions" about="Every ban and mute that the audit log still has.">
        <AuditEvents filter={{ playerId, actions: SANCTION_ACTIONS }} empty="They have not been banned or muted." />
      </Card>
      <Card title="Reports about them">
        <ReportList
          filter={{ playerId }}
          empty="No report was found. Those from before release 0.2 are only under Reports."
        />
      </Card>
    </>
  );
}

function Sanctions({ details }: { details: PlayerDetails }): ReactNode {
  const kinds: SanctionKind[] = ["ban", "mute"];
  const rows = kinds.flatMap((kind) => sanctionsOf(details, kind).map((sanction) => ({ kind, sanction })));
  return (
    <Card title="Sanctions in force">
      <Table
        rows={rows}
        rowKey={({ kind, sanction }) => `${kind} ${sanction.game} ${sanction.byAdmin}`}
        empty="No ban or mute is in force."
        columns={{
          Kind: ({ kind }) => <Badge tone={kind === "ban" ? "bad" : "warn"}>{kind}</Badge>,
          Where: ({ sanction }) => sanction.game || "All games",
          Until: ({ sanction }) => (sanction.until ? <Time at={sanction.until} /> : "For ever"),
          Reason: ({ sanction }) => (
            <Noted note={`by ${authorOf(sanction)}`}>
              <bdi>{sanction.reason}</bdi>
            </Noted>
          ),
          Actions: (row) => <Lift {...row} details={details} />,
        }}
      />
    </Card>
  );
}

function authorOf(sanction: Ban): string {
  return sanction.byAdmin ? "staff" : "the game's server";
}

function Lift({ kind, sanction, details }: { kind: SanctionKind; sanction: Ban; details: PlayerDetails }): ReactNode {
  const { playerId } = details.account!;
  // The call names only the place and the author, so it would also lift a sanction that has replaced this one.
  const warn = (_: unknown, { base }: Change<PlayerDetails>): string | undefined => {
    const current = sanctionsOf(base, kind).find(
      ({ game, byAdmin }) => game === sanction.game && byAdmin === sanction.byAdmin,
    );
    if (!current || sanctionInWords(current) === sanctionInWords(sanction)) return undefined;
    return `That ${kind} has been replaced. This would lift the new one, ${sanctionInWords(current)}.`;
  };
  const save = async (_: unknown, { base }: Change<PlayerDetails>): Promise<void> => {
    const imposedBy = sanction.byAdmin ? "admin" : "game";
    const request = { playerId, game: sanction.game, imposedBy, ifVersion: base.version };
    await (kind === "ban" ? admin.unban(request) : admin.unmute(request));
  };
  const title = (
    <>
      Lift this {kind} of <PlayerName id={playerId} />?
    </>
  );
  return (
    <Edit needs="moderate" label="Lift" title={title} source={restrictionsOf(details)} warn={warn} save={save}>
      <p>
        It was imposed by {authorOf(sanction)}, and holds <bdi>{sanctionInWords(sanction)}</bdi>. Any other {kind}{" "}
        stays.
      </p>
    </Edit>
  );
}
